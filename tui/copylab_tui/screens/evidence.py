"""How often the training data copies a word, or the words in its context, with examples."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import ClassVar, NamedTuple

from rich.text import Text

from copylab import Result
from copylab.errors import counted
from copylab.lab.browsing import Browsing
from copylab.model.sentences import (
    Bitext,
    Concordance,
    Occurrence,
    Rate,
    Sentence,
    Span,
    Token,
    TrainingData,
    Word,
)
from copylab_tui.destinations import Place
from copylab_tui.keys import Keys, key
from copylab_tui.looks import HEADING, fitted, plain, wrapped
from copylab_tui.screens.base import LabScreen
from copylab_tui.widgets import concordance
from copylab_tui.widgets.paged import PagedRows
from copylab_tui.widgets.pane import Pane
from copylab_tui.widgets.tokens import FIRST_OUTPUT, SOURCE, TARGET, Spot

_TITLES = ("Copied", "Not copied")


class Lookup(NamedTuple):
    side: str
    word: str
    context: Sequence[str]  # the two tokens before it, or fewer at a sentence's start
    pos: str | None

    @classmethod
    def about(cls, side: str, tokens: Sequence[Token], position: int) -> "Lookup":
        before = [token.text for token in tokens[max(position - 2, 0) : position]]
        return cls(side, tokens[position].text, before, tokens[position].pos)


def word_under(
    sentence: Sentence, source: Span | None, output: Span | None
) -> tuple[Spot | None, Lookup | None]:
    """The token under the source's span, or else under the output's."""
    version = sentence.renderings[0] if sentence.renderings else None
    given = version.source if version else sentence.source
    written = (FIRST_OUTPUT, version.output) if version else (TARGET, sentence.target)
    for span, (side, passage) in ((source, (SOURCE, given)), (output, written)):
        if span and passage and (at := passage.token_under(span)) is not None:
            name = "source" if side == SOURCE else "target"
            return Spot(side, at), Lookup.about(name, passage.tokens, at)
    return None, None


def rate_in_words(rate: Rate, eligible: bool = True) -> str:
    if not rate.seen:
        return "never seen"
    seen = f"seen {counted(rate.seen, 'time')}"
    if not eligible:
        return f"{seen}; not labelled (too short, or excluded)"
    return f"{seen}, copied {rate.copied:,} ({rate.copied / rate.seen:.1%})"


class EvidenceScreen(LabScreen):
    DEFAULT_CSS = "EvidenceScreen #facts { height: 5; padding: 0 1; }"
    BINDINGS: ClassVar[Keys] = [
        key("enter", "open", "Open the training pair", "Open"),
        key("tab,shift+tab,left,right,h,l", "other_list", "Go to the other list", "Other list"),
        key("c", "context", "List the examples of the word, or of its context", "Word/context"),
        key("t", "training", "Choose another training corpus", "Corpus"),
    ]
    ABOUT = (
        "A token is copied if it occurs equally often on both sides of its sentence pair.\n"
        "A token's context is the two tokens before it. The line 'after ...' shows how often any "
        "word is copied in that context. If those words are tagged, the line 'as ...' counts only "
        "the words with this token's part of speech."
    )

    def __init__(self, subject: Result, lookup: Lookup, *, of_context: bool = False) -> None:
        """`subject` is the translation, probe or corpus in which the word occurs."""
        super().__init__()
        self._subject, self._lookup, self._of_context = subject, lookup, of_context
        self._corpus: Result | None = None
        self._training: TrainingData | None = None
        self._word: Word | None = None
        self._pairs: Concordance | None = None
        self._contexts: tuple[Concordance, Concordance | None] | None = None
        self._facts = Pane(self._draw_facts, id="facts")
        self._lists: list[PagedRows[Occurrence, Sentence]] = [
            PagedRows(self.load, self._fetch, self._draw_pair, self.retitle) for _ in _TITLES
        ]
        for at, rows in enumerate(self._lists):
            rows.heading = partial(self._list_heading, at)
        self.body = [self._facts, *self._lists]

    @property
    def _list(self) -> PagedRows[Occurrence, Sentence]:
        return self._lists[self.focused is self._lists[1]]

    def heading(self) -> tuple[Text, str]:
        where = f" in {self._corpus.name} ({self._lookup.side} side)" if self._corpus else ""
        return plain(f"Evidence for {self._lookup.word}{where}"), self._list.place

    def hint(self) -> Text:
        corpus, trained_on = self._corpus, self.contents.trained_on(self._subject)
        has_system = self._subject.kind in ("translation", "probe")
        if corpus and has_system and corpus.digest != (trained_on and trained_on.digest):
            return plain(f"{corpus.name} is not known to be the system's training data.", "dim")
        return Text()

    def renew(self) -> None:
        self._corpus = self.session.training_for(self._subject)
        training = self.contents.training(self._corpus) if self._corpus else None
        self._facts.redraw()
        if training == self._training:
            return
        self._training, self._word, self._pairs, self._contexts = training, None, None, None
        self._show()
        for group in ("word", "context"):
            self.errands.call_off(group)
        if training:
            side, word, _, _ = self._lookup
            self.load("word", lambda b: b.words(training, side, [word])[word], self._found_word)

    def _found_word(self, word: Word) -> None:
        training, (side, text, context, pos) = self._training, self._lookup
        assert training is not None
        self._word = word
        self._of_context |= not word.rate.seen and len(context) == 2
        self._show()

        def found_pairs(pairs: Concordance) -> None:
            self._pairs = pairs
            self._show()

        def found_contexts(contexts: tuple[Concordance, Concordance | None]) -> None:
            self._contexts = contexts
            self._show()

        self.load("word", lambda b: b.concordance(training, side, text, word.rate), found_pairs)
        if len(context) == 2:
            self.load("context", lambda b: b.context(training, side, context, pos), found_contexts)

    @property
    def _concordance(self) -> Concordance | None:
        if not self._of_context:
            return self._pairs
        any_tag, this_tag = self._contexts or (None, None)
        return this_tag if this_tag and this_tag.rate.seen else any_tag

    def _show(self) -> None:
        found = self._concordance
        self._facts.redraw()
        wanted = (found.copied, found.not_copied) if found else ([], [])
        if any(rows.keys is not keys for rows, keys in zip(self._lists, wanted, strict=True)):
            for rows, keys in zip(self._lists, wanted, strict=True):
                # A short list leaves its room to the other.
                rows.styles.max_height = 1 + concordance.LINES * len(keys)
                rows.margin = concordance.gutter(self._corpus.lines if self._corpus else 0)
                rows.show(keys)
            self.set_focus(self._lists[not wanted[0]])

    def _draw_facts(self, width: int, height: int) -> Iterator[Text]:
        if self._training is None:
            yield from wrapped(plain(self._what_is_lacking()), width)
            return
        _, text, context, pos = self._lookup
        word, (any_tag, this_tag) = self._word, self._contexts or (None, None)
        rows = [(text, rate_in_words(word.rate, word.eligible) if word else "…")]
        if word and word.translations:
            linked = "  ".join(f"{w} {share:.0%}" for w, share in word.translations)
            rows.append(("  aligned to", linked))
        if len(context) < 2:
            rows.append(("context", "none, since the word is one of the first two"))
        else:
            rate = rate_in_words(any_tag.rate) if any_tag else "…"
            rows.append((f"after {' '.join(context)}", rate))
        if this_tag:
            rows.append((f"  as {pos}", rate_in_words(this_tag.rate)))
        margin = min(max(plain(name).cell_len for name, _ in rows), width // 3)
        for name, value in rows:
            label = fitted(plain(name, "dim" if name.startswith("  ") else "bold"), margin)
            yield fitted(Text.assemble(label, "  ", plain(value)), width)

    def _what_is_lacking(self) -> str:
        if self._corpus is None:
            return (
                "No training data is known. Import it with `copylab corpus import`, and label it "
                "with `copylab copies label`. Or press t to choose one of the lab's corpora."
            )
        if not self._corpus.references:
            return f"{self._corpus.name} has no target side. Press t to choose another corpus."
        return (
            f"{self._corpus.name} has no copy labels yet. Run `copylab copies label "
            f"{self._corpus.name}` in another terminal, or press t to choose another corpus."
        )

    def _list_heading(self, at: int, width: int) -> list[Text]:
        if self._training is None:
            return []
        found, (_, word, context, _) = self._concordance, self._lookup
        what = f"after {' '.join(context)}" if self._of_context else word
        size = "…"
        if found:
            total = found.rate.seen - found.rate.copied if at else found.rate.copied
            listed = self._lists[at].count
            size = f"{total:,}" + f", the first {listed:,} listed" * (listed < total)
        title = plain(f"─ {_TITLES[at]}, {what}: {size} ", HEADING)
        return [fitted(title + "─" * max(width - title.cell_len, 0), width)]

    def _fetch(self, browsing: Browsing, places: list[Occurrence]) -> list[Sentence]:
        assert self._training is not None
        text = Bitext(self._training.corpus, self._training.labels)
        return browsing.sentences(text, [place.line for place in places])

    def _draw_pair(self, place: Occurrence, sentence: Sentence, width: int) -> list[Text]:
        word = None if self._of_context else self._word
        usual = [text for text, _ in word.translations] if word else []
        return concordance.lines(
            sentence, self._lookup.side, place.position, usual, self._lists[0].margin, width
        )

    def action_other_list(self) -> None:
        other = self._lists[self._list is self._lists[0]]
        if other.count:
            self.set_focus(other)
            self.retitle()

    def action_context(self) -> None:
        if len(self._lookup.context) == 2:
            self._of_context = not self._of_context
            self._show()

    async def action_training(self) -> None:
        def chosen(corpus: int) -> None:
            self.session.evidence[self._subject.id] = corpus
            self.renew()
            self.retitle()

        corpora = self.contents.parallel(self._subject)
        unlabelled = {corpus.id for corpus in corpora if not self.contents.training(corpus)}
        options = [
            (f"{c.name}, {counted(c.lines, 'line')}{', not labelled' * (c.id in unlabelled)}", c.id)
            for c in sorted(corpora, key=lambda corpus: corpus.id in unlabelled)
        ]
        if options:
            await self.choose("Training data", options, chosen, self._corpus and self._corpus.id)
        else:
            self.say(f"The lab has no parallel corpus for {self._subject.langs}.")

    async def action_open(self) -> None:
        rows, side = self._list, int(self._lookup.side == "target")

        def start(index: int) -> Spot:
            return Spot(side, rows.keys[index].position)

        if self._corpus and rows.count:
            text, lines = self.contents.text(self._corpus), [place.line for place in rows.keys]
            await self.open(Place(text, lines, rows.cursor, moved=rows.go_to, start=start))
