"""`copies audit`."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat
from typing import Any, NamedTuple

from copylab.copying import lists, outcomes, slices
from copylab.copying.audit import Auditor, Line, Verdict, is_word
from copylab.copying.categories import Categorizer, Counts
from copylab.copying.outcomes import Judge, Split
from copylab.copying.templates import Context
from copylab.copying.thresholds import thresholds
from copylab.corpus.files import read_lines
from copylab.pairs import Segment
from copylab.steps.annotated import Annotated
from copylab.steps.base import Computed, Job, Step, Summary
from copylab.steps.checks import require_fit, require_pairs, require_same_tags
from copylab.steps.evidence import evidence
from copylab.steps.outputs import sources
from copylab.store import bulk, corpora, lexicons, lineage, results, translations
from copylab.store.journal import Draft
from copylab.systems.interface import ALIGNER
from copylab.text import lexicon, linking, numbers
from copylab.text.tagging import tagset
from copylab.text.tokenizing import Tokenizer
from copylab_schemas.params import AlignCorpus, Audit

Row = dict[str, Any]

_OUTPUT_COLUMNS = (
    "text, tokens, held, source_subwords, output_subwords, source_owners, output_owners, links"
)
_SHORTEST_NAME = 3
_PROGRESS_LINES = 200


class _Stored(NamedTuple):
    source: Segment
    reference: Segment | None
    labels: list[bool]
    tags: list[str]
    output: Row


@dataclass(frozen=True)
class _Training:
    """What the training data says about the source's words and contexts."""

    side: Annotated
    counts: dict[str, Counts]
    contexts: dict[tuple[str, str], Context]
    categorize: Categorizer

    def is_translated(self, word: str) -> bool:
        seen, copied = self.counts[word]
        return seen > 0 and copied / seen <= self.categorize.non_copy_to

    def facts(self, word: str, context: str | None, pos: str) -> Row:
        known = self.contexts.get((context or "", pos))
        rate, band = known.rate if known else None, "rare"
        if rate is not None:
            low, high = rate <= self.categorize.non_copy_to, rate >= self.categorize.copy_from
            band = "low" if low else "high" if high else "middle"
        return {
            "novelty": self.categorize.novelty(self.counts[word]),
            "frequency": slices.frequency_band(self.counts[word].seen),
            "context_rate": rate,
            "context_band": band,
        }


class AuditStep(Step[Audit]):
    libraries = ("sacremoses", "sil-thot")
    views_show_latest = True

    def prepare(self) -> Draft:
        params, supplier = self.params, self.supplier
        translation = self.read("translation", "translation", params.translation)
        corpus = self.inputs["corpus"] = results.parent_of(self.db, translation)
        train = None if params.train is None else self.read("train", "corpus", params.train)
        self._listed = None
        if params.expect:
            lines = read_lines(self.open("expect", params.expect), params.encoding)
            tokenize = Tokenizer(corpus.source_language, corpus.summary["tokenized"])
            self._listed = lists.expected_words(lines, params.expect, tokenize)
        if train:
            require_pairs(train, "--train")
            require_fit(train, translation)
        if corpus.summary["references"]:
            self.inputs["labels"] = supplier.labels(corpus)
        tags = self.inputs["tags"] = supplier.tags(corpus, "source", like=train)
        if train:
            self._usual = thresholds(params.preset, train.lines)
            least = self._usual.min_seen_other, self._usual.min_types
            self.inputs["train labels"] = supplier.labels(train)
            own = self.inputs["train tags"] = supplier.tags(
                train, "source", contexts=least, like=corpus
            )
            require_same_tags(own.summary["tagger"], tags.summary["tagger"], train, corpus)
        self._links = translation.summary["links"]
        if train or (corpus.summary["references"] and self._links == ALIGNER):
            self.inputs["lexicon"] = supplier.lexicon(train or corpus)
        return Draft(
            "audit", None, corpus.source_language, translation.target_language, translation.id
        )

    def settings(self) -> Summary:
        # A translation's digest is of its text alone, but its links count too.
        return super().settings() | {"made_as": self.inputs["translation"].reuse_key[:16]}

    def _stored(self, side: Annotated) -> Iterator[_Stored]:
        rows = translations.rows(self.db, self.inputs["translation"], _OUTPUT_COLUMNS)
        for batch, text in zip(corpora.pairs(self.db, side.corpus), side.texts(), strict=True):
            references = batch.target.segments() if batch.target else repeat(None)
            bounds = pairwise(text.ids.offsets.tolist())
            for source, reference, (start, end) in zip(
                batch.source.segments(), references, bounds, strict=False
            ):
                tags = [tagset.ALL[tag] for tag in text.tags[start:end].tolist()]
                yield _Stored(source, reference, text.copied[start:end].tolist(), tags, next(rows))

    def _training(self, job: Job, side: Annotated) -> _Training | None:
        if "train" not in self.inputs:
            return None
        params = self.params
        corpus, labels, tags = (self.inputs[r] for r in ("train", "train labels", "train tags"))
        train = Annotated(self.db, job.progress, corpus, labels, tags)
        bigrams = (pair for source in sources(job, side.corpus) for pair in pairwise(source.tokens))
        observed = params.min_observed or self._usual.min_observed
        categorize = Categorizer(observed, params.copy_from, params.non_copy_to)
        return _Training(
            train, train.counts(side.vocabulary), train.rates(bigrams, params.min_seen), categorize
        )

    def _lexicon(self, job: Job, side: Annotated) -> lexicon.Lexicon | None:
        if "lexicon" in self.inputs:
            return lexicons.read(self.db, self.inputs["lexicon"])
        if self._links != ALIGNER:
            return None
        # With no parallel text at hand, the outputs themselves teach the aligner.
        pairs = ((line.source.tokens, line.output["tokens"]) for line in self._stored(side))
        share = min(AlignCorpus.max_pairs / side.corpus.lines, 1)
        entries, _ = lexicon.learn(
            pairs, job.scratch, share=share, seed=1, workers=job.workers, progress=job.progress
        )
        return lexicon.Lexicon(entries)

    def _expected(
        self, stored: _Stored, names: list[bool], training: _Training | None
    ) -> list[bool]:
        tokens = stored.source.tokens
        if self._listed is not None:
            return [token in self._listed for token in tokens]
        if stored.reference is not None:
            return stored.labels
        return [
            name
            and len(token) >= _SHORTEST_NAME
            and not (training and training.is_translated(token))
            for token, name in zip(tokens, names, strict=True)
        ]

    def _line(self, stored: _Stored, expected: list[bool], words: lexicon.Lexicon | None) -> Line:
        row = stored.output
        source = Split(stored.source.tokens, row["source_subwords"], row["source_owners"] or ())
        output = Split(row["tokens"], row["output_subwords"], row["output_owners"] or ())
        links = None
        if row["links"] is not None:
            links = outcomes.word_links(source, output, row["links"])
        elif words and self._links == ALIGNER:
            links = linking.link(source.tokens, output.tokens, words)
        reference = stored.reference and stored.reference.tokens
        return Line(
            stored.source.text, row["text"], source, output, reference, expected, row["held"], links
        )

    def compute(self, job: Job) -> Computed:
        params, corpus = self.params, self.inputs["corpus"]
        side = Annotated(
            self.db, job.progress, corpus, self.inputs.get("labels"), self.inputs["tags"]
        )
        training, words = self._training(job, side), self._lexicon(job, side)
        languages = self.draft.source_language, self.draft.target_language
        known = words.translations if words and "lexicon" in self.inputs else None
        judge = Judge(languages, params.similarity, params.support, known)
        audit = Auditor(judge, params.sentence_copy, params.length_ratio)
        sums = slices.Sums(has_reference=side.labels is not None)
        with (
            bulk.RowAppender(self.db, "audit_line", job.run) as line_rows,
            bulk.RowAppender(self.db, "audit_token", job.run) as token_rows,
            bulk.RowAppender(self.db, "audit_literal", job.run) as literal_rows,
        ):
            for number, stored in enumerate(self._stored(side), 1):
                names = _names(stored)
                line = self._line(stored, self._expected(stored, names, training), words)
                audited = audit(line)
                sums.add_line(audited)
                fates = [verdict.outcome for verdict in audited.verdicts]
                line_rows.append(
                    {
                        "line": number,
                        "tokens": audited.tokens,
                        "copied": audited.copied,
                        "flags": audited.flags,
                    }
                    | {
                        name: [fate[at] for fate in fates]
                        for at, name in enumerate(("outcomes", "details", "aligned_to"))
                    }
                )
                for at, verdict in enumerate(audited.verdicts):
                    if names[at] or verdict.expected or verdict.copied:
                        row = {"line": number, "name": names[at]} | _token_row(
                            line, at, verdict, stored.tags[at], training
                        )
                        sums.add_token(row)
                        token_rows.append(row)
                for kind, text, found in numbers.literals(
                    line.source_text, line.output_text, languages
                ):
                    sums.add_literal(kind, found)
                    literal_rows.append(
                        {"line": number, "kind": kind, "text": text, "found": found}
                    )
                if number % _PROGRESS_LINES == 0:
                    job.progress(f"Auditing {self.subject}", number, corpus.lines)
        worst = sums.worst(params.worst)
        if training and words:
            shown = evidence([row["word"] for row in worst], training.side, words)
            worst = [row | {"training": facts} for row, facts in zip(worst, shown, strict=True)]
        basis = (
            "list" if self._listed is not None else "reference" if side.labels else "proper nouns"
        )
        summary = {
            "lines": corpus.lines,
            "expected_from": basis,
            "estimate": basis == "proper nouns",
        }
        summary |= {"links": self._links, "tagger": self.inputs["tags"].summary["tagger"]}
        summary["thresholds"] = vars(training.categorize) if training else {}
        return Computed(job.reuse_key, corpus.lines, sums.summary() | summary | {"worst": worst})

    def describe(self, summary: Summary) -> Summary:
        translation, train = self.inputs["translation"], self.inputs.get("train")
        systems = (
            given for given in lineage.inputs_of(self.db, translation) if given.kind == "system"
        )
        taught = self.inputs["lexicon"].name if "lexicon" in self.inputs else translation.name
        return summary | {
            "translation": translation.name,
            "corpus": self.inputs["corpus"].name,
            "train": train and train.name,
            "trained_on": any(train and lineage.was_trained_on(self.db, s, train) for s in systems),
            "aligner_trained_on": taught if self._links == ALIGNER else None,
        }


def _names(stored: _Stored) -> list[bool]:
    """By shape alone, a sentence's first word is no name."""
    first = next((at for at, token in enumerate(stored.source.tokens) if is_word(token)), 0)
    return [
        tag == "PROPN" or (tag == "capitalised" and at != first)
        for at, tag in enumerate(stored.tags)
    ]


def _token_row(line: Line, at: int, verdict: Verdict, pos: str, training: _Training | None) -> Row:
    token = line.source.tokens[at]
    context = " ".join(line.source.tokens[at - 2 : at]) if at >= 2 else None
    row = {"position": at + 1, "token": token, "pos": pos, "context": context}
    row |= {"casing": slices.casing(token)}
    row |= {"subwords": slices.subword_band(len(line.source.subwords_by_token.get(at, ())))}
    row |= verdict._asdict() | verdict.outcome._asdict()
    return row | (training.facts(token, context, pos) if training else {})
