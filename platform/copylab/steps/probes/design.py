"""What a probe is made of: contexts with their templates, and words by tag and category."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import TypeVar

from copylab.copying import lists
from copylab.copying.categories import CATEGORIES, LISTED, UNSEEN, Categorizer
from copylab.copying.grid import Grid, casings
from copylab.copying.templates import Context, Template
from copylab.copying.thresholds import thresholds
from copylab.corpus.files import read_lines
from copylab.errors import LabError, some
from copylab.model.records import Result
from copylab.runtime.work import no_progress
from copylab.steps.base import Step, Summary
from copylab.steps.shared.requirements import require_same_tags
from copylab.store import bulk, corpora
from copylab.store.annotated import Annotated
from copylab.store.contexts import read_contexts
from copylab.text.tagging import tagset
from copylab.text.tagging.extent import Extent
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params.base import Params
from copylab_schemas.params.copies import CategorizeWords, FindContexts
from copylab_schemas.params.probes import Probe, ProbeCasing

log = logging.getLogger(__name__)

_RATED_FROM = 10  # occurrences of the context of a user's template

_Entry = TypeVar("_Entry")
Word = tuple[str, str, str]  # with its tag and its category


class Design:
    """Making one adds all that the grid rests on to the step's inputs."""

    def __init__(self, step: Step[Probe]) -> None:
        self._step, self._params = step, step.params
        self._train = step.inputs["train"]
        self._tokenize = Tokenizer(self._train.source_language)
        self.thresholds: Summary = {}
        self.tagger = ""
        self.own_rates: list[Summary] = []  # in place of the tags, which may be widened later
        # The user's files first, so that a mistake in one is seen before any long work.
        listed = self._read("words", self._params.words, lists.probe_words)
        templates = self._read("templates", self._params.templates, lists.templates)
        recase = isinstance(self._params, ProbeCasing)
        contexts = self._own_contexts(templates) if templates else self._frequent_contexts()
        usual = ["PROPN"] if recase else [context.pos for context in contexts if templates]
        tags = tagset.studied(self._params.pos or usual, self._shapes)
        words = self._own_words(listed, tags[0]) if listed else self._test_words(tags)
        if recase:
            words = self._unseen_in_any_casing(words)
        grouped: dict[str, dict[str, list[str]]] = {
            pos: {c: [] for c in CATEGORIES} for pos in tags
        }
        for word, pos, category in words:
            if pos in tags:
                grouped[pos].setdefault(category, []).append(word)
        if listed and (others := [word for word, pos, _ in words if pos not in tags]):
            log.warning("Leaving out the words of tags that --pos does not name: %s.", some(others))
        contexts = [context for context in contexts if context.pos in tags]
        self.grid = Grid(contexts, grouped, self._tokenize, recase, self._params.seed)
        self._require_sentences()

    @property
    def _shapes(self) -> bool:
        return self.tagger == "shapes"

    def _read(
        self,
        role: str,
        path: Path | None,
        parse: Callable[[Iterable[str], object, Tokenizer], Iterable[_Entry]],
    ) -> list[_Entry]:
        if path is None:
            return []
        lines = read_lines(self._step.open(role, path), self._params.encoding)
        return list(parse(lines, path, self._tokenize))

    def _supplied(self, role: str, model: type[Params], **given: object) -> Result:
        """Run another step with those of the probe's parameters that it shares."""
        shared = {field.name for field in fields(model)} & vars(self._params).keys()
        values = {name: getattr(self._params, name) for name in shared} | given
        result = self._step.inputs[role] = self._step.supplier.run(model(**values))
        self.thresholds |= result.summary["thresholds"]
        return result

    def _labelled(self, role: str, tags: Result | None = None) -> Annotated:
        step = self._step
        labels = step.inputs[f"{role} labels"] = step.supplier.labels(step.inputs[role])
        return Annotated(step.db, no_progress, step.inputs[role], labels, tags)

    def _frequent_contexts(self) -> list[Context]:
        stored = self._supplied("contexts", FindContexts, corpus=self._train.name)
        self.tagger = stored.summary["tagger"]
        return read_contexts(self._step.db, stored)

    def _own_contexts(self, templates: list[tuple[str | None, Template]]) -> list[Context]:
        """One that is too rare in training has no rate, and so no part in a slope."""
        extent = Extent(context=sorted({template.context for _, template in templates}))
        tags = self._step.supplier.tags(self._train, "source", extent=extent)
        self.tagger = tags.summary["tagger"]
        grouped: dict[tuple[str, str], dict[Template, None]] = defaultdict(dict)
        for pos, template in templates:
            grouped[template.context, tagset.fitted(pos or "PROPN", self._shapes)][template] = None
        bigrams = (context.partition(" ")[::2] for context in extent.context)
        known = self._labelled("train", tags).rates(bigrams, self._params.min_seen or _RATED_FROM)
        self.own_rates = [vars(known[key]) for key in grouped if key in known]
        return [
            replace(known.get(key) or Context(*key, 0, 0, 0), templates=list(own))
            for key, own in grouped.items()
        ]

    def _test_words(self, tags: list[str]) -> list[Word]:
        pos = tags if self._params.templates else self._params.pos
        stored = self._supplied("categories", CategorizeWords, pos=pos)
        require_same_tags(
            self.tagger, stored.summary["tagger"], self._train, self._step.inputs["test"]
        )
        table = bulk.read_lines(self._step.db, "category", stored, "*", 1, stored.lines)
        rows = corpora.whole(table, stored, stored.lines).to_pylist()
        return [(row["word"], row["pos"], row["category"]) for row in rows]

    def _own_words(self, listed: list[lists.Listed], usual_pos: str) -> list[Word]:
        """A word without a category gets the paper's if it has one."""
        params, words = self._params, [entry.word for entry in listed]
        in_training = self._labelled("train").counts(words)
        in_test = self._labelled("test").counts(words) if params.test else {}
        observed = params.min_observed or thresholds(params.preset, self._train.lines).min_observed
        categorize = Categorizer(observed, params.copy_from, params.non_copy_to)
        self.thresholds |= vars(categorize)
        categories = {}
        for word, pos, given in listed:
            category = given or categorize(in_training[word], in_test.get(word, UNSEEN)) or LISTED
            categories[word, tagset.fitted(pos, self._shapes) if pos else usual_pos] = category
        return [(*key, category) for key, category in categories.items()]

    def _unseen_in_any_casing(self, words: list[Word]) -> list[Word]:
        forms = {word: set(casings(word, self._tokenize.language).values()) for word, *_ in words}
        counts = self._labelled("train").counts(set().union(*forms.values()))
        usable = {
            w for w, own in forms.items() if len(own) > 1 and not any(counts[f].seen for f in own)
        }
        if self._params.words and len(usable) < len(forms):
            left_out = some([word for word in forms if word not in usable])
            log.warning(
                "Leaving out what has no case, or is in %s in some casing: %s.",
                self._train.name,
                left_out,
            )
        return [word for word in words if word[0] in usable]

    def _require_sentences(self) -> None:
        tags, train, limits = " or ".join(self.grid.words), self._train.name, self.thresholds
        if not self.grid.contexts and not self._params.templates:
            raise LabError(
                f"No context of {tags} in {train!r} is seen {limits['min_seen']:,} times before "
                f"{limits['min_types']:,} distinct words. Lower --min-seen and --min-types, or "
                "give --templates."
            )
        if not self.grid.size:
            kind = (
                f"absent from {train!r} in all three casings"
                if self.grid.recase
                else "in a category"
            )
            raise LabError(
                f"No {tags} word is {kind} and has a template. See `copylab copies categories`, "
                "or give --words and --templates of the same tag."
            )
