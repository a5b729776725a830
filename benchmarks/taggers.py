"""Each tagger's F1 for PROPN, NOUN and NUM on a Universal Dependencies test set.

python benchmarks/taggers.py en en_ewt-ud-test.conllu.gz [SPACY_MODEL...]
"""

import argparse
from pathlib import Path

from xopen import xopen

from copylab.text.tagging import hanta, tagset
from copylab.text.tagging.taggers import Tagger

TAGS = ("PROPN", "NOUN", "NUM")


def read_treebank(path):
    """Each sentence's syntactic words, as pairs of a form and a tag."""
    with xopen(path, encoding="utf-8") as file:
        blocks = [
            [line.split("\t") for line in block.split("\n")] for block in file.read().split("\n\n")
        ]
    sentences = [[(row[1], row[3]) for row in block if row[0].isdigit()] for block in blocks]
    return [sentence for sentence in sentences if sentence]


def f1_scores(tagger, sentences):
    gold = [tag for sentence in sentences for _, tag in sentence]
    given = [tag for tags in tagger([[form for form, _ in s] for s in sentences]) for tag in tags]
    scores = {}
    for tag in TAGS:
        own = tagset.fitted(tag, shapes=tagger.name == "shapes")
        right = sum(g == tag and t == own for g, t in zip(gold, given, strict=True))
        scores[tag] = 2 * right / (gold.count(tag) + given.count(own))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("treebank", type=Path)
    parser.add_argument("spacy_models", nargs="*")
    arguments = parser.parse_args()
    language, sentences = arguments.language, read_treebank(arguments.treebank)
    taggers = [Tagger("hanta", language)] if language in hanta.LANGUAGES else []
    taggers += [Tagger("spacy", language, model) for model in arguments.spacy_models]
    for tagger in [*taggers, Tagger("shapes", language)]:
        scores = "  ".join(f"{tag} {f1:.2f}" for tag, f1 in f1_scores(tagger, sentences).items())
        print(f"{Path(tagger.model).name or tagger.name:24}{scores}")


if __name__ == "__main__":
    main()
