"""`probe contexts` and `probe casing`."""

import hashlib
import logging
import tempfile
from pathlib import Path
from typing import Any

from copylab.copying.categories import CATEGORIES, LISTED
from copylab.copying.grid import Item
from copylab.copying.outcomes import Judge, Outcome
from copylab.copying.probes import Tally
from copylab.errors import LabError, counted
from copylab.runtime.work import SERIAL, batched
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.probes.design import Design
from copylab.steps.probes.prober import Prober, estimate, trusted_runs
from copylab.steps.shared import engine
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import bulk, lexicons, lineage, results
from copylab.store.journal import Draft
from copylab.systems.translator import Translator
from copylab_schemas.params.probes import Probe, ProbeContexts

log = logging.getLogger(__name__)

_CHUNK = 10_000  # sentences in memory, and in one start of the engine
_MANY = 100_000
_NAMEABLE = (*CATEGORIES, LISTED)  # a user's own label may be no name to MLflow


class ProbeStep(Step[Probe]):
    libraries = engine.LIBRARIES

    @classmethod
    def figures(cls, params: Probe, summary: Summary) -> dict[str, float | None]:
        groups = summary.get("categories") or summary["casings"]
        measure, by = ("slope", "category") if "categories" in summary else ("share", "casing")
        return {f"{measure}/{g[by]}": g[measure] for g in groups if g["pos"] == groups[0]["pos"]}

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
        self._design = Design(self)
        if not params.dry_run:
            self.inputs["lexicon"] = self.supplier.lexicon(train)
        return Draft("probe", params.name, *self._languages)

    def settings(self) -> Summary:
        rates = [
            [c[key] for key in ("context", "pos", "seen", "copied")] for c in self._design.own_rates
        ]
        return super().settings() | ({"template_rates": rates} if rates else {})

    def _prober(self, translate: Translator, run: int) -> Prober:
        trusted = None if self.reusable else {run, *trusted_runs(self.db, self.params)}
        return Prober(translate, self._engine.cache(trusted), run)

    def preview(self, workers: int) -> Summary:
        self.db.folder.work.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.db.folder.work) as scratch:
            translate = self._engine.translator(Path(scratch), self.db.folder.work, workers, SERIAL)
            prober = self._prober(translate, run=0)
            summary = self._facts() | estimate(self._design.grid, self.params.budget, prober)
        aligned = results.latest(self.db, "lexicon", self.inputs["train"].id)
        return self.describe(summary | {"trains_aligner": aligned is None})

    def _facts(self) -> Summary:
        grid, cells = self._design.grid, self._design.grid.cells()
        return {
            "probe": self.params.step.split()[-1],
            "links": self.inputs["system"].summary["links"],
            "tagger": self._design.tagger,
            "thresholds": self._design.thresholds,
            "contexts": len({(context.context, context.pos) for context, *_ in cells}),
            "words": sum(
                {(context.pos, name): len(words) for context, name, words in cells}.values()
            ),
            "grid": grid.size,
        }

    def compute(self, job: Job) -> Computed:
        params, grid = self.params, self._design.grid
        total = min(params.budget or grid.size, grid.size)
        if params.budget is None and total > _MANY:
            log.info("The whole grid has %s sentences. --budget N takes a sample.", f"{total:,}")
        lexicon = lexicons.read(self.db, self.inputs["lexicon"])
        judge = Judge(self._languages, params.similarity, params.support, lexicon.translations)
        prober = self._prober(self._engine.translator_for(job), job.run)
        tally, digest, line = Tally(grid, params.resamples), hashlib.sha256(), 0

        def progress(done: int) -> None:
            job.progress("Probing", line + done, total)

        try:
            with bulk.RowAppender(self.db, "probe_item", job.run) as rows:
                for chunk in batched(grid.items(params.budget), _CHUNK):
                    probed = prober.probe(chunk, judge, lexicon, progress)
                    for item, (output, outcome, subwords) in zip(chunk, probed, strict=True):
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
            if group.get(measure) is not None and group.get("category", LISTED) in _NAMEABLE
        }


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
