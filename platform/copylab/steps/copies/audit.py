import logging
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, zip_longest
from typing import NamedTuple

from copylab.copying import lists, names, outcomes, slices
from copylab.copying.audit import Audited, Auditor, Line
from copylab.copying.categories import Categorizer
from copylab.copying.expectations import Expectation, Training
from copylab.copying.literals import Literals
from copylab.copying.outcomes import Judge, Split
from copylab.copying.terms import Terms, divided
from copylab.corpus.files import read_lines
from copylab.errors import some
from copylab.languages.language import Language
from copylab.model.pairs import Segment
from copylab.model.records import ALIGNER, Result
from copylab.model.shares import few_tokens, marked, shown_recall, shows_name_recall
from copylab.steps.base import Computed, Job, Settings, Step
from copylab.steps.shared import long_lines, word_breaks
from copylab.steps.shared.outputs import sources
from copylab.steps.shared.requirements import require_fit, require_pairs, require_same_tags
from copylab.store import bulk, corpora, lexicons, lineage, results, translations
from copylab.store.annotated import Annotated
from copylab.store.database import Row
from copylab.store.evidence import evidence
from copylab.store.journal import Draft
from copylab.text import lexicon, linking
from copylab.text.stems import has_chinese_characters
from copylab.text.tagging.extent import Extent
from copylab_schemas.params.copies import Audit, PartialAudit
from copylab_schemas.params.corpus import AlignCorpus
from copylab_schemas.summaries.copies import AuditSummary, ComputedAudit
from copylab_schemas.summaries.corpus import TagsSummary
from copylab_schemas.summaries.translations import TranslationSummary

log = logging.getLogger(__name__)

_COUNTED_COLUMNS = "text, tokens, held, source_subwords, source_owners"
_OUTPUT_COLUMNS = f"{_COUNTED_COLUMNS}, output_subwords, output_owners, links"
_PROGRESS_LINES, _PROGRESS_TOKENS = 200, 1_000


class _Stored(NamedTuple):
    source: Segment
    reference: Segment | None
    labels: list[bool]
    tags: list[str] | None
    output: Row


class AuditStep(Step[Audit, AuditSummary, ComputedAudit]):
    asks_for_tags = True
    version = 2
    libraries = ("sacremoses", "sil-thot", "regex", *names.LIBRARIES)
    views_show_latest = True

    @classmethod
    def figures(cls, params: Audit, summary: AuditSummary) -> dict[str, float | None]:
        variant = {"proper nouns": "/estimate", "list": "/listed"}.get(summary["expected_from"], "")
        by_names = {"name_recall": shown_recall(summary)} if shows_name_recall(summary) else {}
        return by_names | {
            f"copy_recall{variant}": marked(summary["copy_recall"], summary["expected"]),
            "copy_error_rate": marked(summary["copy_error_rate"], summary["copied"]),
        }

    def prepare(self) -> Draft:
        params, supplier = self.params, self.supplier
        translation = self.read("translation", "translation", params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        train = None if params.train is None else self.read("train", "corpus", params.train)
        word_breaks.warn_of_unsplit(self)
        self._listed, self._terms = None, Terms(())
        if params.expect:
            lines = read_lines(self.open("expect", params.expect), params.encoding)
            tokenize = word_breaks.tokenizer(
                self, corpus.source_language, like=corpus, tokenized=corpus.tokenized
            )
            listed = lists.expected_phrases(lines, params.expect, tokenize)
            self._listed, self._terms = divided(listed)
        if train:
            require_pairs(train, "--train")
            require_fit(train, translation)
        if corpus.references:
            self.inputs["labels"] = supplier.labels(corpus)
        self._partial, self._tagger = isinstance(params, PartialAudit), None
        if not (self._partial and corpus.references):  # else no count depends on tags
            self._tagger = self._supply_tags(corpus, train)
        self._links = translation.summary_as(TranslationSummary)["links"]
        if (train or corpus.references) and not self._partial:
            self.inputs["lexicon"] = supplier.lexicon(train or corpus)
        return Draft(
            "audit", None, corpus.source_language, translation.target_language, translation.id
        )

    def _supply_tags(self, corpus: Result, train: Result | None) -> str:
        """Return the tagger's name."""
        tags = self.inputs["tags"] = self.supplier.tags(corpus, "source", like=train)
        tagger = tags.summary_as(TagsSummary)["tagger"]
        if train:
            self.inputs["train labels"] = self.supplier.labels(train)
            own = self.inputs["train tags"] = self.supplier.tags(
                train, "source", extent=Extent(self.params.min_seen), like=corpus
            )
            require_same_tags(own.summary_as(TagsSummary)["tagger"], tagger, train, corpus)
        return tagger

    def settings(self) -> Settings:
        # A translation's digest covers only its text, but an audit also reads its word links.
        translation = self.inputs["translation"]
        settings = super().settings() | {"made_as": translation.reuse_key[:16]}
        if has_chinese_characters(translation.langs.split("-")):
            settings["chinese_characters"] = True
        if self._partial:
            settings["partial"] = True
        return settings | ({"sought_as_text": True} if self._terms else {})

    def _stored(self, side: Annotated) -> Iterator[_Stored]:
        columns = _COUNTED_COLUMNS if self._partial else _OUTPUT_COLUMNS
        rows = translations.rows(self.db, self.inputs["translation"], columns)
        pairs = (
            pair
            for batch in corpora.pairs(self.db, side.corpus)
            for pair in zip_longest(
                batch.source.segments(), batch.target.segments() if batch.target else ()
            )
        )
        for (source, reference), (labels, tags), row in zip(pairs, side.lines(), rows, strict=True):
            yield _Stored(source, reference, labels, tags, row)

    def _training(self, job: Job, side: Annotated, train: Annotated) -> Training:
        params = self.params
        bigrams = (pair for source in sources(job, side.corpus) for pair in pairwise(source.tokens))
        categorize = Categorizer.of(params, train.corpus.lines)
        return Training(
            train.counts(side.vocabulary), train.rates(bigrams, params.min_seen), categorize
        )

    def _lexicon(self, job: Job, side: Annotated) -> lexicon.Lexicon | None:
        if "lexicon" in self.inputs:
            return lexicons.read(self.db, self.inputs["lexicon"])
        if self._links != ALIGNER or self._partial:
            return None
        # There is no parallel text, so the aligner is trained on the sources and the outputs.
        pairs = ((line.source.tokens, line.output["tokens"]) for line in self._stored(side))
        share = min(AlignCorpus.max_pairs / side.corpus.lines, 1)
        used = lexicon.write_pairs(pairs, job.scratch, share)
        return lexicon.Lexicon(job.host.run(partial(lexicon.learn, job.scratch, used, 1)))

    def _line(self, stored: _Stored, expect: Expectation, words: lexicon.Lexicon | None) -> Line:
        row = stored.output
        expected = expect(stored.source.tokens, stored.tags or (), stored.labels)
        source = Split(stored.source.tokens, row["source_subwords"], row["source_owners"] or ())
        output = Split(row["tokens"], row.get("output_subwords"), row.get("output_owners") or ())
        links = None
        if row.get("links") is not None:
            links = outcomes.word_links(source, output, row["links"])
        elif words and self._links == ALIGNER:
            links = linking.link(source.tokens, output.tokens, words)
        reference = stored.reference and stored.reference.tokens
        texts = stored.source.text, row["text"]
        terms = self._terms(texts[0], source.tokens, texts[1])
        held = [*row["held"]]
        for at, term in terms.items():
            held[at] = term.kept
        return Line(*texts, source, output, reference, expected, held, links, terms)

    def compute(self, job: Job) -> Computed[ComputedAudit]:
        inputs, train, training = self.inputs, None, None
        annotated = partial(Annotated, self.db, job.progress)
        side = annotated(inputs["corpus"], inputs.get("labels"), inputs.get("tags"))
        if "train tags" in inputs:
            train = annotated(inputs["train"], inputs["train labels"], inputs["train tags"])
            training = self._training(job, side, train)
        expect = Expectation(self._listed, side.labels is not None, training)
        words = self._lexicon(job, side)
        sums = self._audit_lines(job, side, expect, words)
        phrases = map(" ".join, (self._listed or set()) - expect.matched)
        if unmatched := sorted([*phrases, *self._terms.unseen]):
            log.warning("These lines of --expect do not occur in the source: %s.", some(unmatched))
        counts = sums.summary(self.params.worst)
        if train and words:
            found = evidence([row["word"] for row in counts["worst"]], train, words)
            for row, facts in zip(counts["worst"], found, strict=True):
                row["training"] = facts
        summary: ComputedAudit = {
            **counts,  # type: ignore[typeddict-item]  # `partial` may be absent
            "lines": side.corpus.lines,
            "expected_from": expect.basis,
            "estimate": expect.basis == "proper nouns",
            "links": self._links,
            "tagger": self._tagger,
            "thresholds": training.categorize.thresholds if training else {},
        }
        if self._partial:
            summary["partial"] = True
        return Computed(job.reuse_key, side.corpus.lines, summary)

    def _audit_lines(
        self, job: Job, side: Annotated, expect: Expectation, words: lexicon.Lexicon | None
    ) -> slices.Sums:
        params, languages = self.params, (self.draft.source_language, self.draft.target_language)
        # A lexicon trained on the outputs cannot judge them: it would accept every word.
        known = words.translations if words and "lexicon" in self.inputs else None
        judge = Judge(languages, params.similarity, params.support, known)
        audit = Auditor(judge, params.sentence_copy, params.length_ratio)
        carried, long = names.CarriedNames(*languages), 0
        sums, literals = slices.Sums(expect.has_reference), Literals(*languages)
        with (
            bulk.RowAppender(self.db, "audit_line", job.run) as line_rows,
            bulk.RowAppender(self.db, "audit_token", job.run) as token_rows,
            bulk.RowAppender(self.db, "audit_literal", job.run) as literal_rows,
        ):
            for number, stored in enumerate(self._stored(side), 1):
                line = self._line(stored, expect, words)
                audited = audit(line)
                long += len(line.output_text) > long_lines.LONG_LINE
                sums.add_line(audited)
                fates = {} if self._partial else _fates(line, audited)
                counts = {
                    "tokens": audited.tokens,
                    "copied": audited.copied,
                    "flags": audited.flags,
                }
                line_rows.append({"line": number} | counts | fates)
                for row in slices.token_rows(line.source, stored.tags, audited, expect.training):
                    if term := line.terms.get(row["position"] - 1):
                        row["token"] = term.text
                    sums.add_token(row)
                    token_rows.append({"line": number} | row)
                reference = stored.reference and stored.reference.text
                for literal in literals(line.source_text, line.output_text, reference):
                    sums.add_literal(literal.kind, literal.found)
                    literal_rows.append({"line": number} | literal._asdict())
                for name in carried(line.source_text, line.output_text):
                    sums.add_name(name.text, name.found)
                    literal_rows.append({"line": number} | name._asdict())
                if number % _PROGRESS_LINES == 0 or len(line.held) > _PROGRESS_TOKENS:
                    job.progress(f"Auditing {self.subject}", number, side.corpus.lines)
        long_lines.warn(self.subject, long)
        return sums

    def describe(self, summary: ComputedAudit) -> AuditSummary:
        translation, train = self.inputs["translation"], self.inputs.get("train")
        system = lineage.system_of(self.db, translation)
        scripts = {Language.of(tag).script for tag in translation.langs.split("-")}
        aligner_data = self.inputs["lexicon"].name if "lexicon" in self.inputs else translation.name
        is_aligned = self._links == ALIGNER and not self._partial
        return {
            **summary,
            "translation": translation.name,
            "corpus": self.inputs["corpus"].name,
            "train": train.name if train else None,
            "trained_on": bool(system and train and lineage.was_trained_on(self.db, system, train)),
            "aligner_trained_on": aligner_data if is_aligned else None,
            "few_tokens": few_tokens(summary),
            "scripts_differ": len(scripts) > 1,
        }


def _fates(line: Line, audited: Audited) -> Row:
    """These outcomes feed the view `output_tokens`, which does not clip repeated words."""
    unclipped = [
        verdict.outcome._replace(outcome="copied", detail=None) if held else verdict.outcome
        for verdict, held in zip(audited.verdicts, line.held, strict=True)
    ]
    return {
        "outcomes": [one.outcome for one in unclipped],
        "details": [one.detail for one in unclipped],
        "aligned_to": [one.aligned_to for one in unclipped],
        "word_links": line.links,
    }
