import logging
from collections import Counter
from collections.abc import Iterator
from itertools import count

from copylab.augmentation import weakness
from copylab.augmentation.augmenter import METHODS, Augmenter, Made, Task
from copylab.augmentation.words import Words
from copylab.checks.checker import Checker
from copylab.checks.interface import Settings as CheckSettings
from copylab.checks.registry import CHECKS
from copylab.errors import LabError, counted
from copylab.languages.language import Language
from copylab.model.pairs import Pairs
from copylab.runtime.work import batched, tracked
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.corpus.augment.candidates import LONGEST, Candidates, Survey
from copylab.steps.corpus.augment.held_out import HeldOut
from copylab.steps.shared import word_breaks
from copylab.steps.shared.requirements import require_fit, require_pairs
from copylab.store import lexicons, probe_items
from copylab.store.corpus_writer import write_corpus
from copylab.store.journal import Draft
from copylab.text.leftovers import Leftovers
from copylab.text.pairing import Lines, PairMaker
from copylab_schemas.params.corpus import AugmentCorpus
from copylab_schemas.summaries.corpus import AugmentedSummary

log = logging.getLogger(__name__)

_BATCH = 2_000  # parents, and new pairs, in one task
_CANDIDATES = 10  # for each new pair, since many have no place for a given variant
_FEWEST_CANDIDATES = 2 * _BATCH


class AugmentStep(Step[AugmentCorpus, AugmentedSummary]):
    # New pairs must pass the checks, so raise `version` when their findings change.
    libraries = ("sacremoses", *(name for k in CHECKS.built_in for name in CHECKS[k].libraries))

    def prepare(self) -> Draft:
        params = self.params
        corpus = self.read("corpus", "corpus", params.corpus)
        tags = require_pairs(corpus, "augmenting")
        self._held_out = [
            *(self.read(f"held-out-{n}", "corpus", one) for n, one in enumerate(params.held_out)),
            *(
                self.read(f"held-probe-{n}", "probe", one)
                for n, one in enumerate(params.held_out_probe)
            ),
        ]
        word_breaks.warn_of_unsplit(self)
        if corpus.tokenized and params.method in ("numbers", "literals"):
            log.warning(
                "%r was imported with --tokenized, but new amounts, dates and literals are written "
                "as in plain text. Augment the plain text, or tokenise the new pairs yourself.",
                corpus.name,
            )
        self._method = METHODS[params.method]
        self._weights = self._from_probe(params.probe) if params.probe else ({}, {})
        self._languages = Language.of(tags[0]), Language.of(tags[1])
        self._tokenizers = [
            word_breaks.tokenizer(self, tag, like=corpus, tokenized=corpus.tokenized)
            for tag in tags
        ]
        self.inputs["labels"] = self.supplier.labels(corpus)
        if self._method.needs_links:
            self.inputs["lexicon"] = self.supplier.lexicon(corpus)
        return Draft("corpus", params.name, *tags, origins=[params.name])

    def _from_probe(self, name: str) -> tuple[dict[str, float], dict[str, float]]:
        """The weights of variants, and of the contexts of names."""
        probe = self.read("probe", "probe", name)
        require_fit(self.inputs["corpus"], probe)
        probed = {variant.probed_as for variant in self._method.variants.values()}
        # New pairs teach only copying.
        items = [item for item in probe_items.read(self.db, probe) if not item.should_translate]
        by_class = weakness.tally(
            (item.category if item.variant else item.casing, item.has_failed) for item in items
        )
        names = (item for item in items if item.pos == "PROPN" and not item.variant)
        by_context = weakness.tally((item.context, item.has_failed) for item in names)
        by_class = {group: counts for group, counts in by_class.items() if group in probed}
        if self.params.method not in ("names", "casing"):
            by_context = {}
        if len(by_class) < 2 and len(by_context) < 2:
            raise LabError(
                f"The probe {name!r} cannot guide --method {self.params.method}. Names follow a "
                "contexts probe, casing follows a casing probe, and numbers and literals follow a "
                "literals probe that has at least two of their classes."
            )
        return weakness.weights(by_class), weakness.weights(by_context)

    def settings(self) -> Settings:
        return super().settings() | {"roles": list(self.inputs)}

    def compute(self, job: Job) -> Computed[AugmentedSummary]:
        corpus, params = self.inputs["corpus"], self.params
        self._variants, self._rejected, self._parents = Counter[str](), Counter[str](), set[int]()
        make = PairMaker(self._tokenizers, Leftovers(False, False))

        def pairs(made: list[Made]) -> Pairs:
            fields = [{"parent": str(one.parent), "variant": one.variant} for one in made]
            return make(Lines([[m.source for m in made], [m.target for m in made]], (), fields))

        batches = tracked(map(pairs, self._made(job)), job.progress, "Making pairs", params.pairs)
        digest, lines, summary = write_corpus(self.db, job.run, batches, corpus.tokenized)
        if not lines:
            raise LabError(
                f"No pair could be made from {corpus.name!r}. --method {params.method} needs pairs "
                f"with {self._method.needs}, of at most {LONGEST} tokens, that are not held out "
                "and that `check` does not flag."
            )
        if lines < params.pairs:
            log.warning("%r gives only %s.", corpus.name, counted(lines, "distinct pair"))
        favoured = {g: w for own in self._weights for g, w in own.items() if w > 1}
        own: AugmentedSummary = {
            **summary,
            "method": params.method,
            "parents": len(self._parents),
            "variants": dict(self._variants.most_common()),
            "rejected": dict(self._rejected.most_common()),
            "favoured": dict(sorted(favoured.items(), key=lambda item: -item[1])),
        }
        return Computed(digest, lines, own)

    def _made(self, job: Job) -> Iterator[list[Made]]:
        """Go through the candidates again and again, until there are enough pairs."""
        params, held_out = self.params, HeldOut(self.db, self._held_out)
        candidates = Candidates(job, self.inputs["corpus"], self.inputs["labels"], self._languages)
        most = max(_CANDIDATES * params.pairs, _FEWEST_CANDIDATES)
        survey = candidates.survey(self._method, most, params.seed)
        words = Words(survey.names, survey.words, held_out.words, self._languages)
        checker = Checker.of(CheckSettings(*self._languages))
        for warning in checker.warnings():
            log.warning("%s", warning)
        augment, seen = Augmenter(params.method, words, checker, *self._weights), set[int]()
        for round_ in count():
            wanted = params.pairs - len(seen)
            tasks = self._tasks(candidates, survey, held_out, wanted, round_)
            for batch in job.executor.map(augment, tasks):
                distinct = {hash(one[2:]): one for one in batch.made}
                made = [one for key, one in distinct.items() if key not in seen]
                seen.update(distinct)
                self._variants.update(one.variant for one in made)
                self._parents.update(one.parent for one in made)
                self._rejected.update(batch.rejected)
                yield made
            if params.pairs - len(seen) in (0, wanted):
                return

    def _tasks(
        self, candidates: Candidates, survey: Survey, held_out: HeldOut, wanted: int, round_: int
    ) -> Iterator[Task]:
        """Each batch of parents gets its share of the pairs that are wanted."""
        lexicon = (
            lexicons.read(self.db, self.inputs["lexicon"]) if self._method.needs_links else None
        )
        given = 0
        for parents in batched(candidates.parents(survey.lines, held_out, lexicon), _BATCH):
            is_last = len(parents) < _BATCH
            passed = int(survey.lines.searchsorted(parents[-1].line))
            due = wanted if is_last else -(-wanted * passed // len(survey.lines))
            while given < due:
                pairs = min(due - given, _BATCH)
                yield Task(parents, pairs, f"{self.params.seed} {round_} {given}")
                given += pairs

    def metrics(self, summary: AugmentedSummary) -> dict[str, float]:
        return super().metrics(summary) | {"rejected": sum(summary["rejected"].values())}
