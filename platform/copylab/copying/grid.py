"""The sentences of a probe: each word in each template of its tag (Knowles and Koehn 2018, §5).

The grid is never held. Its cells, one a context and category, take turns to give their next
sentence, and each cell goes through all its words and templates before it repeats either. So any
first N sentences are a balanced sample, and a larger sample extends a smaller one.
"""

import math
import random
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from copylab.copying.templates import Context, Template
from copylab.model.pairs import Segment
from copylab.text.casing import lowercase, uppercase
from copylab.text.tokenizing import Tokenizer

CASINGS = ("lower", "natural", "upper")
_TRIALS = ("Qzxw", "qzxw", "90817")

# For each tag, the words of each category.
Words = Mapping[str, Mapping[str, Sequence[str]]]


class Item(NamedTuple):
    context: Context
    template: Template
    category: str
    natural_word: str
    casing: str
    segment: Segment
    slot: int

    @property
    def word(self) -> str:
        return self.segment.tokens[self.slot]


def casings(word: str, language: str) -> dict[str, str]:
    return dict(
        zip(CASINGS, (lowercase(word, language), word, uppercase(word, language)), strict=True)
    )


def _shuffle(size: int, chance: random.Random) -> tuple[int, int]:
    """The step and start of a permutation of range(size) that takes no memory."""
    while math.gcd(step := chance.randint(1, size), size) != 1:
        pass
    return step, chance.randrange(size)


def _pairings(words: int, templates: int, chance: random.Random) -> Iterator[tuple[int, int]]:
    """Every pair of a word and a template once, using each as evenly as can be."""
    word_step, first_word = _shuffle(words, chance)
    template_step, first_template = _shuffle(templates, chance)
    cycle = math.lcm(words, templates)
    return (
        (
            (first_word + k * word_step) % words,
            (first_template + (k + k // cycle) * template_step) % templates,
        )
        for k in range(words * templates)
    )


@dataclass
class Grid:
    contexts: Sequence[Context]
    words: Words
    tokenize: Tokenizer
    recase: bool  # whether each word goes in in all three casings
    seed: int
    skipped: int = 0
    hopeless: int = 0  # of those skipped, the ones in a template that no word survives
    _takes_words: dict[Template, bool] = field(default_factory=dict)  # of those that have failed

    @property
    def size(self) -> int:
        """Sentences, before any is skipped."""
        pairs = sum(len(context.templates) * len(words) for context, _, words in self.cells())
        return pairs * (len(CASINGS) if self.recase else 1)

    def cells(self) -> list[tuple[Context, str, Sequence[str]]]:
        return [
            (context, category, words)
            for context in self.contexts
            for category, words in self.words.get(context.pos, {}).items()
            if words and context.templates
        ]

    def items(self, budget: int | None) -> Iterator[Item]:
        chance = random.Random(self.seed)
        shuffled = {
            (pos, category): chance.sample(words, len(words))
            for pos, categories in self.words.items()
            for category, words in categories.items()
        }
        cells = [
            self._cell(
                context,
                category,
                shuffled[context.pos, category],
                _pairings(len(words), len(context.templates), chance),
            )
            for context, category, words in self.cells()
        ]
        chance.shuffle(cells)
        turns, left = deque(cells), self.size if budget is None else budget
        self.skipped = self.hopeless = 0
        while turns and left >= (len(CASINGS) if self.recase else 1):
            if group := next(turns[0], None):
                left -= len(group)
                yield from group
                turns.rotate(-1)
            else:
                turns.popleft()

    def _cell(
        self,
        context: Context,
        category: str,
        words: Sequence[str],
        pairings: Iterator[tuple[int, int]],
    ) -> Iterator[list[Item]]:
        """A word's casings come together or not at all, so that like is compared with like."""
        for word_index, template_index in pairings:
            word, template = words[word_index], context.templates[template_index]
            forms = casings(word, self.tokenize.language) if self.recase else {"natural": word}
            if not self._takes_words.get(template, True):
                self.skipped += len(forms)
                self.hopeless += len(forms)
                continue
            group = [
                Item(context, template, category, word, casing, *filled)
                for casing, form in forms.items()
                if (filled := self._filled(template, form, keep_case=self.recase))
            ]
            if len(group) == len(forms):
                yield group
                continue
            self.skipped += len(forms)
            if template not in self._takes_words:
                fits = (self._filled(template, trial, keep_case=False) for trial in _TRIALS)
                self._takes_words[template] = any(fits)

    def _filled(self, template: Template, word: str, keep_case: bool) -> tuple[Segment, int] | None:
        """Nothing if the template holds the word, or if tokenising alters word or context."""
        text = template.filled(word, self.tokenize.language)
        tokens = self.tokenize(text)
        if tokens.count(word) != 1 or f" {word} " in f" {template.before} {template.after} ":
            return None
        slot = tokens.index(word)
        if " ".join(tokens[max(slot - 2, 0) : slot]) != template.context:
            return None
        return Segment(text, tokens, word if keep_case else None), slot
