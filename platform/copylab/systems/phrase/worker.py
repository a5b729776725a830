"""Thot's decoder as a program: it answers each line of JSON with a line of hypotheses."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from thot.alignment import AlignmentModelType
from thot.translation import SmtDecoder, SmtModel, TranslationData

from copylab.systems.phrase.setup import LANGUAGE_MODEL, PHRASE_WORDS, TABLES

_OPTIONS = 10  # the translations of a phrase that are tried
_FUTURE_COST = 6  # Thot's estimate from both translation and distortion
_PATHS = 3  # search paths to examine for each entry of an n-best list


def _load(folder: Path) -> SmtModel:
    model = SmtModel(AlignmentModelType.IBM1)
    if not (
        model.load_translation_model(str(folder / TABLES))
        and model.load_language_model(str(folder / LANGUAGE_MODEL))
    ):
        sys.exit(f"it could not read the system's files in {folder}")
    model.a, model.w, model.heuristic = PHRASE_WORDS, _OPTIONS, _FUTURE_COST
    return model


def _links(model: SmtModel, source: Sequence[str], found: TranslationData) -> list[int]:
    """Link each word within its phrase: to an identical word, or else to the likeliest."""
    there, back = model.direct_word_alignment_model, model.inverse_word_alignment_model
    ids, links, words = (
        [there.get_src_word_index(word) for word in source],
        list[int](),
        found.target,
    )
    for (first, last), end in zip(
        found.source_segmentation, found.target_segment_cuts, strict=True
    ):
        for word in words[len(links) : end]:
            t = there.get_trg_word_index(word)
            chances = {
                at: (
                    source[at] == word,
                    there.translation_prob(ids[at], t) * back.translation_prob(t, ids[at]),
                )
                for at in range(first - 1, last)
            }
            links.append(max(chances, key=chances.__getitem__))
    return links


def _distinct(paths: Sequence[TranslationData], most: int) -> list[TranslationData]:
    first: dict[tuple[str, ...], TranslationData] = {}
    for path in paths:
        first.setdefault(tuple(path.target), path)
    return list(first.values())[:most]


def _search(
    model: SmtModel, sentences: Sequence[str], max_jump: int, beam: int, nbest: int | None
) -> list[list[TranslationData]]:
    model.non_monotonicity = max_jump
    decoder = SmtDecoder(model)
    decoder.s, decoder.i, decoder.is_breadth_first = beam, 1, True
    if nbest:
        lists = [
            _distinct(paths, nbest)
            for paths in decoder.translate_n_batch(sentences, nbest * _PATHS)
        ]
    else:  # which needs no word graph
        lists = [[found] for found in decoder.translate_batch(sentences)]
    for at, sentence in enumerate(sentences):
        spans = lists[at][0].source_segmentation if lists[at] else ()
        if sum(last - first + 1 for first, last in spans) <= sentence.count(" "):
            if not max_jump:
                sys.exit(f"it found no translation of {sentence[:80]!r}")
            # Every hypothesis in the beam had left a word out of reach.
            [lists[at]] = _search(model, [sentence], 0, beam, nbest)
    return lists


def _answer(
    model: SmtModel, sentences: list[str], weights: list[float], links: bool, **search: Any
) -> list[list[list[Any]]]:
    model.weights = weights
    return [
        [
            [
                found.target,
                found.score_components if search["nbest"] else [],  # the others are weighted
                _links(model, sentence.split(" "), found) if links else [],
                sorted(found.target_unknown_words),
            ]
            for found in hypotheses
        ]
        for sentence, hypotheses in zip(sentences, _search(model, sentences, **search), strict=True)
    ]


if __name__ == "__main__":
    loaded = _load(Path(sys.argv[1]))
    for line in sys.stdin:
        print(json.dumps(_answer(loaded, **json.loads(line))), flush=True)
