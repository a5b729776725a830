"""`probe contexts` and `probe casing`."""

import hashlib
import logging
import tempfile
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from copylab.copying import lists
from copylab.copying.categories import CATEGORIES, Categorizer
from copylab.copying.grid import Grid, Item
from copylab.copying.outcomes import Judge, Outcome
from copylab.copying.probes import Tally
from copylab.copying.templates import Context
from copylab.copying.thresholds import thresholds
from copylab.corpus.files import read_lines
from copylab.errors import LabError, counted
from copylab.records import Result
from copylab.steps import engine, material
from copylab.steps.annotated import Annotated
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import require_fit, require_pairs, require_same_tags
from copylab.steps.probing import Prober, estimate, trusted_runs
from copylab.store import bulk, lexicons, lineage
from copylab.store.journal import Draft
from copylab.text.tagging import tagset
from copylab.text.tokenizing import Tokenizer
from copylab.work import batched, no_progress
from copylab_schemas.params import CategorizeWords, FindContexts, Params, Probe, ProbeContexts

log = logging.getLogger(__name__)

CHUNK = 10_000  # sentences in memory, and in one start of the engine
_MANY = 100_000


class ProbeStep(Step[Probe]):
    libraries = engine.LIBRARIES

    def prepare(self) -> Draft:
        params = self.params
        system = self.read("system", "system", params.system)
        train = self.read("train", "corpus", params.train)
        self._languages = require_pairs(train, "a probe")
        require_fit(train, system)
        if params.test is not None:
            require_fit(self.read("test", "corpus", params.test), system)
            require_pairs(self.inputs["test"], "telling copy words from others")
        self._engine = engine.Engine(self, system, params)
        self._tokenize = Tokenizer(self._languages[0])
        self._listed = self._own("words", params.words, lists.probe_words)
        templates = self._own("templates", params.templates, lists.templates)
        self._train = Annotated(self.db, no_progress, train, self.supplier.labels(train))
        self._thresholds: Summary = {}
        contexts = self._contexts(templates)
        self._grid = self._grid_of(contexts)
        if not params.dry_run:
            self.inputs["lexicon"] = self.supplier.lexicon(train)
        return Draft("probe", params.name, *self._languages)

    def _own(self, role: str, path: Path | None, parse: Callable[..., Any]) -> list[Any]:
        if path is None:
            return []
        lines = read_lines(self.open(role, path), self.params.encoding)
        return list(parse(lines, path, self._tokenize))

    def _supplied(self, role: str, model: type[Params], **given: Any) -> Result:
        """Run another step with those of the probe's parameters that it shares."""
        shared = {field.name for field in fields(model)} & vars(self.params).keys()
        values = {name: getattr(self.params, name) for name in shared} | given
        self.inputs[role] = self.supplier.run(model(**values))
        self._thresholds |= self.inputs[role].summary["thresholds"]
        return self.inputs[role]

    def _contexts(self, templates: list[Any]) -> list[Context]:
        train = self._train
        if not templates:
            stored = self._supplied("contexts", FindContexts, corpus=train.corpus.name)
            self._tagger = stored.summary["tagger"]
            return material.read_contexts(self.db, stored)
        assert train.labels is not None
        tags = self.supplier.tags(train.corpus, "source")
        self.inputs |= {"labels": train.labels, "tags": tags}
        self._tagger = tags.summary["tagger"]
        tagged = Annotated(self.db, no_progress, train.corpus, train.labels, tags)
        return material.own_contexts(templates, tagged, self._tagger == "shapes")

    def _grid_of(self, contexts: list[Context]) -> Grid:
        params, shapes = self.params, self._tagger == "shapes"
        recase = not isinstance(params, ProbeContexts)
        own_tags = list(dict.fromkeys(c.pos for c in contexts)) if params.templates else []
        tags = tagset.studied(params.pos or (["PROPN"] if recase else own_tags), shapes)
        words = self._words(tags)
        if recase:
            assert self._train.labels is not None
            self.inputs["labels"] = self._train.labels
            unseen = material.unseen_in_any_casing(words, self._train)
            if self._listed and len(unseen) < len(words):
                left_out = counted(len(words) - len(unseen), "word")
                log.warning(
                    "Leaving out %s that %s has in some casing, or without case.",
                    left_out,
                    params.train,
                )
            words = unseen
        contexts = [context for context in contexts if context.pos in tags]
        grid = Grid(contexts, material.grouped(words, tags), self._tokenize, recase, params.seed)
        if not contexts and not params.templates:
            raise LabError(
                "No context of {} in {!r} is seen {min_seen:,} times before {min_types:,} "
                "distinct words. Lower --min-seen and --min-types, or give --templates.".format(
                    " or ".join(tags), params.train, **self._thresholds
                )
            )
        if not grid.size:
            kind = (
                f"absent from {params.train!r} in all three casings" if recase else "in a category"
            )
            raise LabError(
                f"No word is {kind} and has the tag of a template ({', '.join(tags)}). See `copylab "
                "copies categories`, or give --words and --templates of the same tags."
            )
        return grid

    def _words(self, tags: list[str]) -> list[material.Word]:
        params, train = self.params, self._train
        if not self._listed:
            pos = tags if params.templates else params.pos
            stored = self._supplied("categories", CategorizeWords, pos=pos)
            require_same_tags(
                self._tagger, stored.summary["tagger"], train.corpus, self.inputs["test"]
            )
            return material.read_words(self.db, stored)
        assert train.labels is not None
        self.inputs["labels"], test = train.labels, None
        if corpus := self.inputs.get("test"):
            self.inputs["test labels"] = self.supplier.labels(corpus)
            test = Annotated(self.db, no_progress, corpus, self.inputs["test labels"])
        usual = thresholds(params.preset, train.corpus.lines).min_observed
        categorize = Categorizer(params.min_observed or usual, params.copy_from, params.non_copy_to)
        self._thresholds |= vars(categorize)
        shapes = self._tagger == "shapes"
        return material.own_words(
            self._listed, train, test, categorize, shapes=shapes, usual_pos=tags[0]
        )

    def _prober(self, scratch: Path, logs: Path, workers: int, run: int) -> Prober:
        trusted = None if self.reusable else {run, *trusted_runs(self.db, self.params)}
        resources = self._engine.resources(scratch, logs, workers)
        return Prober(self._engine, self._engine.cache(trusted), resources, run)

    def preview(self, workers: int) -> Summary:
        self.db.folder.work.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.db.folder.work) as scratch:
            prober = self._prober(Path(scratch), self.db.folder.work, workers, run=0)
            return self.describe(self._facts() | estimate(self._grid, self.params.budget, prober))

    def _facts(self) -> Summary:
        grid = self._grid
        return {
            "probe": self.params.step.split()[-1],
            "links": self.inputs["system"].summary["links"],
            "tagger": self._tagger,
            "thresholds": self._thresholds,
            "contexts": len(grid.contexts),
            "words": sum(len(words) for by in grid.words.values() for words in by.values()),
            "grid": grid.size,
        }

    def compute(self, job: Job) -> Computed:
        params, grid = self.params, self._grid
        total = min(params.budget or grid.size, grid.size)
        if params.budget is None and total > _MANY:
            log.info("The whole grid has %s sentences. --budget N takes a sample.", f"{total:,}")
        lexicon = lexicons.read(self.db, self.inputs["lexicon"])
        judge = Judge(self._languages, params.similarity, params.support, lexicon.translations)
        prober = self._prober(job.scratch, job.artifacts, job.workers, job.run)
        tally, digest, line = Tally(grid, params.resamples), hashlib.sha256(), 0

        def progress(done: int) -> None:
            job.progress("Probing", line + done, total)

        try:
            with bulk.RowAppender(self.db, "probe_item", job.run) as rows:
                for chunk in batched(grid.items(params.budget), CHUNK):
                    results = prober.probe(chunk, judge, lexicon, progress)
                    for item, (output, outcome, subwords) in zip(chunk, results, strict=True):
                        line += 1
                        tally.add(item, outcome, subwords)
                        rows.append(_row(line, item, output, outcome, subwords))
                        digest.update(f"{item.segment.text}\n{output}\n".encode())
        except (KeyboardInterrupt, LabError):
            if prober.translated:
                log.info("The outputs so far are saved. The same command will resume this probe.")
            raise
        if not line:
            raise LabError("No word fits into any template: each holds it already, or alters it.")
        if prober.cropped:
            log.warning(
                "%s were cropped. --max-length raises the limit.",
                counted(prober.cropped, "sentence"),
            )
        job.progress("Resampling", 0, None)
        counts = {"sentences": line, "skipped": grid.skipped, "translated": prober.translated}
        found = (
            tally.by_context(params.outlier)
            if isinstance(params, ProbeContexts)
            else tally.by_casing()
        )
        return Computed(digest.hexdigest(), line, self._facts() | counts | found)

    def describe(self, summary: Summary) -> Summary:
        system, train = self.inputs["system"], self.inputs["train"]
        names = {"system": system.name, "train": train.name}
        return summary | names | {"trained_on": lineage.was_trained_on(self.db, system, train)}

    def metrics(self, summary: Summary) -> dict[str, float]:
        groups = summary.get("categories") or summary["casings"]
        return super().metrics(summary) | {
            f"{measure}_{group['pos']}_{group.get('category') or group['casing']}": group[measure]
            for group in groups
            for measure in ("share", "slope")
            if group.get(measure) is not None and group.get("category", "listed") in _NAMEABLE
        }


_NAMEABLE = (*CATEGORIES, material.LISTED)  # a user's own label may be no name to MLflow


def _row(
    line: int, item: Item, output: str, outcome: Outcome, subwords: int | None
) -> dict[str, Any]:
    return outcome._asdict() | {
        "line": line,
        "context": item.context.context,
        "context_rate": item.context.rate,
        "pos": item.context.pos,
        "template": item.template.text,
        "word": item.word,
        "natural_word": item.natural_word,
        "category": item.category,
        "casing": item.casing,
        "source": item.segment.text,
        "output": output,
        "subwords": subwords,
    }
