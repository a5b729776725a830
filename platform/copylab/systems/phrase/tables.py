"""From word links to Thot's lexical tables and phrase table. This runs as a program of its own.

Thot's phrase model is inverted: what it calls the source is our target.
"""

import math
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from thot.alignment import Ibm1AlignmentModel, NormalSentenceLengthModel
from thot.translation import AlignmentExtractor, PhraseExtractParameters, PhraseModel

from copylab.systems.phrase import lexicon
from copylab.systems.phrase.lexicon import NULL, Links
from copylab.systems.phrase.setup import PHRASE_WORDS, TABLES, unshield
from copylab.text.alignment import links_in, pairs_in, partners

_TRANSLATIONS = 20  # the most translations that are kept for one source phrase
# The phrase table's share beside the lexical tables, and how the lengths of phrases are scored.
_SETTINGS = {
    "lambda": "0.7 0.7",
    "srcsegmlentable": "Uniform",
    "trgsegmlentable": "Geometric",
    "trgcutstable": "0.999",
}
_LEXICAL_ROW = np.dtype([("given", "u4"), ("word", "u4"), ("links", "f4"), ("all_links", "f4")])


def _as_giza(source: Sequence[str], target: Sequence[str], links: list[tuple[int, int]]) -> str:
    places = [""] * len(target)
    for i, j in links:
        places[j] += f"{i + 1} "
    linked = " ".join(f"{word} ({{ {found}}})" for word, found in zip(target, places, strict=True))
    return f"# 1\n{' '.join(source)}\n{NULL} ({{ }}) {linked}\n"


def _read_links(work: Path) -> tuple[Links, Links]:
    """Count each direction's links, and write them as Thot's extraction reads them."""
    forward, backward = Links(), Links()
    with (
        (work / "forward.giza").open("w", encoding="utf-8") as one,
        (work / "backward.giza").open("w", encoding="utf-8") as other,
    ):
        for (source, target), there, back in zip(
            pairs_in(work / "train.source", work / "train.target"),
            links_in(work / "forward"),
            links_in(work / "backward"),
            strict=True,
        ):
            one.write(_as_giza(source, target, there))
            other.write(_as_giza(source, target, [(i, j) for j, i in back]))
            forward.update(partners(source, target, there, NULL))
            backward.update(partners(target, source, back, NULL))
    return forward, backward


def _write_lexical_model(links: Links, given: Path, predicted: Path, stem: Path) -> None:
    """An IBM Model 1 whose probabilities are the shares of the aligner's links."""
    model, lengths = Ibm1AlignmentModel(), NormalSentenceLengthModel()
    vocabularies: tuple[dict[str, None], dict[str, None]] = {}, {}
    for pair in pairs_in(given, predicted):
        lengths.train_sentence_pair(len(pair[0]), len(pair[1]))
        for vocabulary, words in zip(vocabularies, pair, strict=True):
            vocabulary.update(dict.fromkeys(words))
    # Both directions must number a side's words alike, as they do in the order of the text.
    givens = {word: model.add_src_word(word) for word in vocabularies[0]} | {NULL: 0}
    others = {word: model.add_trg_word(word) for word in vocabularies[1]}
    if not model.print(str(stem)):
        raise OSError(f"Thot could not write {stem.name}")
    lengths.print(f"{stem}.slmodel")
    totals = lexicon.totals(links)
    rows = [
        (givens[one], others[other], math.log(count), math.log(totals[one]))
        for (one, other), count in links.items()
    ]
    np.array(rows, _LEXICAL_ROW).tofile(f"{stem}.ibm_lexnd")


def _extract_phrases(work: Path, table: Path) -> None:
    links, phrases, settings = AlignmentExtractor(), PhraseModel(), PhraseExtractParameters()
    settings.max_target_phrase_length, settings.constrain_source_length = PHRASE_WORDS, False
    forward, backward, both = (f"{work}/{name}.giza" for name in ("forward", "backward", "both"))
    if not (
        links.open(forward)
        and links.symmetrize1(backward, both)
        and phrases.build(both, settings, False)
        and phrases.print_phrase_table(str(table), _TRANSLATIONS)
    ):
        raise OSError("Thot could not extract the phrases")


def _main(work: Path, folder: Path) -> None:
    source, target = work / "train.source", work / "train.target"
    forward, backward = _read_links(work)
    _write_lexical_model(forward, source, target, folder / f"{TABLES}_invswm")
    _write_lexical_model(backward, target, source, folder / f"{TABLES}_swm")
    lexicon.write(forward, folder, unshield)
    del forward, backward
    _extract_phrases(work, folder / f"{TABLES}.ttable")
    for ending, setting in _SETTINGS.items():
        (folder / f"{TABLES}.{ending}").write_text(f"{setting}\n")
    os._exit(0)  # freeing Thot's tries would take long


if __name__ == "__main__":
    _main(*map(Path, sys.argv[1:]))
