"""What the probes of Knowles and Koehn (2018) share: they put words into templates.

The templates come from the frequent contexts of --train, or from --templates. The words come from
--test, or from --words. With both files, --train is optional.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, TypeVar, cast

from copylab.copying import lists, outcomes, verbatim
from copylab.copying.categories import CATEGORIES, LISTED, UNSEEN, Categorizer
from copylab.copying.grid import Grid
from copylab.copying.outcomes import Judge, Outcome
from copylab.copying.probes import Observation, Tally, Trial
from copylab.copying.templates import Context, Template
from copylab.corpus.files import read_lines
from copylab.errors import LabError, some
from copylab.model.records import ALIGNER, NO_LINKS, Result
from copylab.runtime.work import no_progress
from copylab.steps.base import Settings
from copylab.steps.probes.items import item_shares
from copylab.steps.probes.step import Design, ProbeStep
from copylab.steps.shared import word_breaks
from copylab.steps.shared.outputs import split
from copylab.steps.shared.requirements import require_fit, require_pairs, require_same_tags
from copylab.store import bulk, lexicons, lineage, results
from copylab.store.annotated import Annotated
from copylab.store.contexts import read_contexts
from copylab.systems.interface import Output
from copylab.text import linking
from copylab.text.lexicon import Lexicon
from copylab.text.tagging import tagset
from copylab.text.tagging.extent import Extent
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.base import Params
from copylab_schemas.params.copies import CategorizeWords, FindContexts
from copylab_schemas.params.probes import WordProbe
from copylab_schemas.summaries import probes as summaries
from copylab_schemas.summaries.copies import CategoriesSummary, ContextsSummary
from copylab_schemas.summaries.corpus import TagsSummary
from copylab_schemas.summaries.probes import ProbeSummary, WordProbeSummary

log = logging.getLogger(__name__)

_RATED_FROM = 10  # a user's template gets a copy rate if --train has its context this often

_Entry = TypeVar("_Entry")
_Params = TypeVar("_Params", bound=WordProbe)
_Summary = TypeVar("_Summary", bound=WordProbeSummary)
Word = tuple[str, str, str]  # with its tag and its category


class WordProbeStep(ProbeStep[_Params, _Summary]):
    asks_for_tags = True
    casings: ClassVar[Sequence[str]] = ("natural",)  # each word is tried in all of these
    default_tags: ClassVar[Sequence[str]] = ()  # if empty, those of the user's templates
    requirement: ClassVar[str] = "in a category"  # what a word must be, for an error message

    def usable(self, words: list[Word]) -> list[Word]:
        return words

    def design(self) -> Design:
        params, system = self.params, self.inputs["system"]
        train = self.train = self.read("train", "corpus", params.train) if params.train else None
        self.languages = require_pairs(train, "a probe") if train else _languages(system)
        if train:
            require_fit(train, system)
        if params.test is not None:
            require_fit(self.read("test", "corpus", params.test), system)
            require_pairs(self.inputs["test"], "telling copy words from others")
        self.tokenize, self._tokenize_output = (
            word_breaks.tokenizer(self, tag, like=train or system) for tag in self.languages
        )
        word_breaks.warn_of_unsplit(self)
        self._thresholds: summaries.ProbeThresholds = {}
        self._tagger: str | None = None
        self._rated: list[Context] = []  # the contexts of the user's templates
        self.grid = grid = self._make_grid()
        self._require_sentences()
        if train and not params.dry_run:
            self.inputs["lexicon"] = self.supplier.lexicon(train)
        return Design(self.languages, grid.size, len(grid.used_contexts), len(grid.word_numbers))

    @property
    def _train(self) -> Result:
        return self.inputs["train"]

    def settings(self) -> Settings:
        # The rates stand in for the tags, whose digest changes if more lines are tagged later.
        rates = [[c.context, c.pos, c.seen, c.copied] for c in self._rated]
        return super().settings() | ({"template_rates": rates} if rates else {})

    def trials(self) -> Iterator[Trial]:
        return iter(self.grid)

    def likely_sentences(self, taken: int) -> int:
        grid = self.grid
        return round((grid.size - grid.unusable) * (taken / (taken + grid.skipped - grid.unusable)))

    @cached_property
    def _lexicon(self) -> Lexicon | None:
        return lexicons.read(self.db, self.inputs["lexicon"]) if self.train else None

    def outcome(self, trial: Trial, output: Output) -> Outcome:
        assert trial.slot is not None
        tokens = self._tokenize_output(output.text)
        if trial.natural_word in self.as_text:
            if found := verbatim.outcome(trial.word, output.text, self.languages):
                return found
        # The target's tokenizer may split what the source's keeps whole, such as "Mrs.".
        elif outcomes.held([trial.word], tokens, self.languages)[0] or (
            trial.word in output.text and trial.word in self.tokenize(output.text)
        ):
            return Outcome("copied")
        source = split(trial.segment.tokens, output.subwords and output.subwords[0])
        target = split(tokens, output.subwords and output.subwords[1])
        params, lexicon = self.params, self._lexicon
        if output.links is None:
            links = linking.link(source.tokens, tokens, lexicon) if lexicon else None
        else:
            links = outcomes.word_links(source, target, output.links)
        slot = range(trial.slot, trial.slot + trial.width)
        linked = sorted({word for token in slot for word in links[token]}) if links else None
        translations = lexicon.translations if lexicon else None
        judge = Judge(self.languages, params.similarity, params.support, translations)
        source = verbatim.as_one_token(source, slot, trial.word)
        return judge(source, trial.slot, target, linked, copied=False)

    def _training(self) -> summaries.TrainingFacts:
        if not self.train:
            return {"train": None, "trained_on": False, "tagger": None, "thresholds": {}}
        return {
            "train": self._train.name,
            "trained_on": lineage.was_trained_on(self.db, self.inputs["system"], self._train),
            "tagger": self._tagger,
            "thresholds": self._thresholds,
        }

    def _size(self, sentences: int) -> summaries.ProbeSize:
        size = super()._size(sentences)
        if size["links"] == ALIGNER and not self.train:
            size["links"] = NO_LINKS
        return size

    def word_summary(self, tally: Tally, common: ProbeSummary) -> WordProbeSummary:
        shared = {**common, **self._training(), "skipped": self.grid.skipped}
        summary = cast(WordProbeSummary, shared)
        if not self.train:
            templates = [(one.pos, one.templates[0].text) for one in self.grid.used_contexts]
            tables = {casing: tally.tables[casing] for casing in self.casings}
            summary["by_word"] = item_shares(self.grid.word_numbers, tables, axis=0)
            summary["by_template"] = item_shares(templates, tables, axis=1)
        return summary

    def groups(self, seen: Observation) -> list[Hashable]:
        return [] if self.train else [seen.trial.casing]

    def preview(self, workers: int) -> summaries.WordDryRun:
        trains = bool(self.train) and not results.latest(self.db, "lexicon", self._train.id)
        return {**super().preview(workers), **self._training(), "trains_aligner": trains}

    def describe(self, summary: _Summary) -> _Summary:
        described, now = super().describe(summary), self._training()
        described["train"], described["trained_on"] = now["train"], now["trained_on"]
        return described

    def _make_grid(self) -> Grid:
        params = self.params
        # The user's files are read first, so that a mistake in one shows before any long work.
        paths = cast(list[Path | None], [params.words, params.templates])  # mypy mistypes these
        listed = self._read("words", paths[0], lists.probe_words)
        templates = self._read("templates", paths[1], lists.templates)
        if self.train:
            contexts = self._own_contexts(templates) if templates else self._frequent_contexts()
            default = self.default_tags or [context.pos for context in contexts if templates]
            tags = tagset.studied(params.pos or default, self._shapes)
            words = self._own_words(listed, tags[0]) if listed else self._test_words(tags)
        else:  # each template is a context of its own, and a tag only pairs it with words
            own = dict.fromkeys((pos or "PROPN", template) for pos, template in templates)
            contexts = [Context(one.context, pos, 0, 0, 0, [one]) for pos, one in own]
            tags = tagset.studied(params.pos or [*dict.fromkeys(pos for pos, _ in own)], None)
            given = {(word, pos or tags[0]): category for word, pos, category in listed}
            words = [(*key, category or LISTED) for key, category in given.items()]
        self.as_text = {
            w for w, *_ in listed if not (self.train and lists.is_one_token(w, self.tokenize))
        }
        words = self.usable(words)
        grouped = {pos: {category: list[str]() for category in CATEGORIES} for pos in tags}
        for word, pos, category in words:
            if pos in tags:
                grouped[pos].setdefault(category, []).append(word)
        if listed and (others := [word for word, pos, _ in words if pos not in tags]):
            log.warning(
                "Leaving out the words whose tag is not %s: %s.", " or ".join(tags), some(others)
            )
        contexts = [context for context in contexts if context.pos in tags]
        return Grid(contexts, grouped, self.tokenize, self.casings, params.seed, self.as_text)

    @property
    def _shapes(self) -> bool:
        return self._tagger == "shapes"

    def _read(
        self,
        role: str,
        path: Path | None,
        parse: Callable[[Iterable[str], object, Tokenizer], Iterable[_Entry]],
    ) -> list[_Entry]:
        if path is None:
            return []
        lines = read_lines(self.open(role, path), self.params.encoding)
        return list(parse(lines, path, self.tokenize))

    def _supplied(self, role: str, model: type[Params], **given: object) -> Result:
        """Run another step, and pass on the parameters that it shares with the probe."""
        shared = {field.name for field in fields(model)} & vars(self.params).keys()
        values = {name: getattr(self.params, name) for name in shared} | given
        self.inputs[role] = self.supplier.run(model(**values))
        return self.inputs[role]

    def labelled(self, role: str, tags: Result | None = None) -> Annotated:
        labels = self.inputs[f"{role} labels"] = self.supplier.labels(self.inputs[role])
        return Annotated(self.db, no_progress, self.inputs[role], labels, tags)

    def _frequent_contexts(self) -> list[Context]:
        stored = self._supplied("contexts", FindContexts, corpus=self._train.name)
        summary = stored.summary_as(ContextsSummary)
        self._tagger = summary["tagger"]
        self._thresholds = {**self._thresholds, **summary["thresholds"]}
        return read_contexts(self.db, stored)

    def _own_contexts(self, templates: list[tuple[str | None, Template]]) -> list[Context]:
        """A context that is rare in --train has no copy rate, and does not count in a slope."""
        extent = Extent(context=sorted({template.context for _, template in templates}))
        tags = self.supplier.tags(self._train, "source", extent=extent)
        self._tagger = tags.summary_as(TagsSummary)["tagger"]
        grouped: dict[tuple[str, str], dict[Template, None]] = defaultdict(dict)
        for pos, template in templates:
            grouped[template.context, tagset.fitted(pos or "PROPN", self._shapes)][template] = None
        bigrams = (context.partition(" ")[::2] for context in extent.context)
        known = self.labelled("train", tags).rates(bigrams, self.params.min_seen or _RATED_FROM)
        self._rated = [known[key] for key in grouped if key in known]
        return [
            replace(known.get(key) or Context(*key, 0, 0, 0), templates=list(own))
            for key, own in grouped.items()
        ]

    def _test_words(self, tags: list[str]) -> list[Word]:
        pos = tags if self.params.templates else self.params.pos
        stored = self._supplied("categories", CategorizeWords, pos=pos)
        summary = stored.summary_as(CategoriesSummary)
        self._thresholds = {**self._thresholds, **summary["thresholds"]}
        assert self._tagger is not None
        require_same_tags(self._tagger, summary["tagger"], self._train, self.inputs["test"])
        rows = bulk.read_all(self.db, "category", stored).to_pylist()
        return [(row["word"], row["pos"], row["category"]) for row in rows]

    def _own_words(self, listed: list[lists.Listed], default_pos: str) -> list[Word]:
        """A word that is listed without a category gets one as the words of --test do."""
        params, words = self.params, [entry.word for entry in listed]
        in_training = self.labelled("train").counts(words)
        in_test = self.labelled("test").counts(words) if params.test else {}
        categorize = Categorizer.of(params, self._train.lines)
        self._thresholds = {**self._thresholds, **categorize.thresholds}
        categories = {}
        for word, pos, given in listed:
            category = given or categorize(in_training[word], in_test.get(word, UNSEEN)) or LISTED
            categories[word, tagset.fitted(pos, self._shapes) if pos else default_pos] = category
        return [(*key, category) for key, category in categories.items()]

    def _require_sentences(self) -> None:
        tags, train, limits = " or ".join(self.grid.words), self.params.train, self._thresholds
        if not self.train and not self.grid.size:
            raise LabError(
                f"No word of {self.params.words} is left for a template with a {tags} slot. Give "
                "words and templates of the same tag. A casing probe needs words that have case."
            )
        if not self.grid.contexts and not self.params.templates:
            raise LabError(
                f"No context of {tags} in {train!r} is seen {limits['min_seen']:,} times before "
                f"{limits['min_types']:,} distinct words. Lower --min-seen and --min-types, or "
                "give --templates."
            )
        if not self.grid.size:
            raise LabError(
                f"No {tags} word is {self.requirement} and has a template. See `copylab copies "
                "categories`, or give --words and --templates of the same tag."
            )


def _languages(system: Result) -> tuple[str, str]:
    assert system.target_language is not None
    return system.source_language, system.target_language
