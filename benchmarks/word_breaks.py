"""Word breaks against a Universal Dependencies test set, and what joining the words restores.

python benchmarks/word_breaks.py zh zh_gsdsimp-ud-test.conllu
"""

import argparse
import re
import time
from pathlib import Path

from sacrebleu import corpus_bleu

from copylab.text.detokenizing import detokenize
from copylab.text.spans import spans
from copylab.text.tokenizing import Tokenizer


def read_treebank(path):
    """Each sentence's text and words."""
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n")]
        words = [part for row in rows if row[0].isdigit() for part in row[1].split()]
        yield re.search(r"(?m)^# text = (.*)", block)[1], words


def f1(tokenize, sentences):
    """A word is right if both its ends are."""
    right = total = 0
    for text, words in sentences:
        gold, given = (set(spans(text, tokens) or ()) for tokens in (words, tokenize(text)))
        right, total = right + len(gold & given), total + len(gold) + len(given)
    return 2 * right / total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language")
    parser.add_argument("treebank", type=Path)
    arguments = parser.parse_args()
    language, sentences = arguments.language, list(read_treebank(arguments.treebank))
    texts = [text for text, _ in sentences]
    print(f"{len(texts):,} sentences")
    for name, breaks_words in (("copylab", True), ("Moses alone", False)):
        tokenize = Tokenizer(language, breaks_words=breaks_words)
        tokenize(texts[0])
        started = time.process_time()
        tokens = list(map(tokenize, texts))
        speed = len(texts) / (time.process_time() - started)
        print(f"{name:12} F1 {f1(tokenize, sentences):.2f}, {speed:,.0f} sentences a CPU second")
        if breaks_words:
            joined = [detokenize(words, language) for words in tokens]
            restored = sum(map(str.__eq__, joined, texts)) / len(texts)
            bleu = corpus_bleu(joined, [texts], tokenize="zh" if language == "zh" else "13a").score
            print(f"{'':12} joining restores {restored:.1%} of the lines; BLEU {bleu:.1f}")


if __name__ == "__main__":
    main()
