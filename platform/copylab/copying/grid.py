"""The sentences of a probe: each word in each template of its tag (Knowles and Koehn 2018, §5).

The grid is never held in memory. It has one cell for each context and category. The cells take
turns to give a sentence, and a cell uses all its words and templates before it repeats one. So the
first N sentences are a balanced sample, and a larger sample extends a smaller one.
"""

import math
import random
from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from copylab.copying import verbatim
from copylab.copying.probes import Trial
from copylab.copying.templates import Context, Template
from copylab.languages.normal_forms import nfc
from copylab.model.pairs import Segment
from copylab.text.casing import lowercase, uppercase
from copylab.text.spans import spans
from copylab.text.tokenizing import Tokenizer

CASINGS: dict[str, Callable[[str, str], str]] = {
    "lower": lowercase,
    "natural": lambda word, language: word,
    "upper": uppercase,
}
_TEST_WORDS = ("Qzxw", "qzxw", "90817")  # if none of these fits a template, no word does

# For each tag, the words of each category.
Words = Mapping[str, Mapping[str, Sequence[str]]]


def _shuffle(size: int, chance: random.Random) -> tuple[int, int]:
    """The step and start of a permutation of range(size) that takes no memory."""
    while math.gcd(step := chance.randint(1, size), size) != 1:
        pass
    return step, chance.randrange(size)


def _pairings(words: int, templates: int, chance: random.Random) -> Iterator[tuple[int, int]]:
    """Yield each pair of a word and a template once. Both are used as evenly as possible."""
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
    casings: Sequence[str]  # each word is tried in all of these
    seed: int
    as_text: Container[str] = ()  # the words that need not be one token; see `verbatim`
    skipped: int = 0
    unusable: int = 0  # the skipped sentences whose template fits no word at all
    _usable: dict[Template, bool] = field(default_factory=dict)  # for templates that failed once

    @property
    def size(self) -> int:
        """The number of sentences, including those that will be skipped."""
        pairs = sum(len(context.templates) * len(words) for context, _, words in self._cells)
        return pairs * len(self.casings)

    @cached_property
    def _cells(self) -> list[tuple[Context, str, Sequence[str]]]:
        return [
            (context, category, words)
            for context in self.contexts
            for category, words in self.words.get(context.pos, {}).items()
            if words and context.templates
        ]

    @cached_property
    def used_contexts(self) -> list[Context]:
        """Those that have templates and words. A trial's context number is an index into this."""
        return list({id(context): context for context, _, _ in self._cells}.values())

    @cached_property
    def word_numbers(self) -> dict[tuple[str, str], int]:
        """For each tag and word that has a context."""
        tags = {context.pos for context in self.used_contexts}
        used = ((pos, w) for pos, by in self.words.items() for ws in by.values() for w in ws)
        return {key: n for n, key in enumerate(key for key in used if key[0] in tags)}

    def __iter__(self) -> Iterator[Trial]:
        chance = random.Random(self.seed)
        shuffled = {
            (pos, category): chance.sample(words, len(words))
            for pos, categories in self.words.items()
            for category, words in categories.items()
        }
        numbers = {id(context): n for n, context in enumerate(self.used_contexts)}
        cells = [
            self._cell(
                numbers[id(context)],
                category,
                shuffled[context.pos, category],
                _pairings(len(words), len(context.templates), chance),
            )
            for context, category, words in self._cells
        ]
        chance.shuffle(cells)
        turns = deque(cells)
        self.skipped = self.unusable = 0
        while turns:
            if trials := next(turns[0], None):
                yield from trials
                turns.rotate(-1)
            else:
                turns.popleft()

    def _cell(
        self, number: int, category: str, words: Sequence[str], pairings: Iterator[tuple[int, int]]
    ) -> Iterator[list[Trial]]:
        """If one casing of a word does not fit, all are skipped, so that they stay comparable."""
        context, count = self.used_contexts[number], len(self.casings)
        for word_index, template_index in pairings:
            word, template = words[word_index], context.templates[template_index]
            is_text = word in self.as_text
            if not is_text and not self._usable.get(template, True):
                self.skipped += count
                self.unusable += count
                continue
            place, trials = (number, self.word_numbers[context.pos, word]), []
            for casing in self.casings:
                form = CASINGS[casing](word, self.tokenize.language)
                if filled := (self._with_text if is_text else self._filled)(template, form):
                    segment, slot = filled
                    setting = context.context, context.rate, context.pos, template.text, word
                    trials.append(
                        Trial(segment, form, category, place, slot[0], *setting, casing, len(slot))
                    )
            if len(trials) == count:
                yield trials
                continue
            self.skipped += count
            if template not in self._usable:
                self._usable[template] = any(self._filled(template, w) for w in _TEST_WORDS)

    def _filled(self, template: Template, word: str) -> tuple[Segment, range] | None:
        """None if the template has the word already, or the tokenizer splits word or context."""
        text = template.filled(word, self.tokenize.language)
        tokens = self.tokenize(text)
        if tokens.count(word) != 1 or f" {word} " in f" {template.before} {template.after} ":
            return None
        slot = tokens.index(word)
        if " ".join(tokens[max(slot - 2, 0) : slot]) != template.context:
            return None
        return self._segment(text, tokens, range(slot, slot + 1))

    def _with_text(self, template: Template, word: str) -> tuple[Segment, range] | None:
        """None if the template has the word already, or makes it part of a longer word."""
        before, after = template.sides(self.tokenize.language)
        text, start, end = before + word + after, len(before), len(before + word)
        found = verbatim.occurrences(word, nfc(text))
        if [first for first, _ in found] != [start]:
            return None
        tokens = self.tokenize(text)
        slot = [at for at, (a, b) in enumerate(spans(text, tokens) or ()) if a < end and start < b]
        return self._segment(text, tokens, range(slot[0], slot[-1] + 1)) if slot else None

    def _segment(self, text: str, tokens: list[str], slot: range) -> tuple[Segment, range]:
        kept = " ".join(tokens[slot.start : slot.stop]) if len(self.casings) > 1 else None
        return Segment(text, tokens, kept), slot
