"""An audit's totals: overall, by word, and by slice (a kind of word, such as rare words)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any, cast

from copylab.copying.audit import Audited
from copylab.copying.expectations import Training, names
from copylab.copying.outcomes import NOT_COPIED, Outcome, Split
from copylab.copying.statistics import share
from copylab.model.records import SLICES
from copylab_schemas.summaries.copies import AuditCounts, CopyMeasures, SliceMeasures, WorstWord

Row = dict[str, Any]

_FREQUENCIES = dict(zip((0, 1, 10, 100, 1_000), SLICES["frequency"], strict=True))
_MOST_SUBWORDS = len(SLICES["subwords"])


def _casing(token: str) -> str:
    if token.lower() == token.upper():
        return "none"
    if token.islower():
        return "lower"
    if token.isupper() and len(token) > 1:
        return "upper"
    return "capitalised" if token.istitle() else "mixed"


def _in_training(word: str, context: str | None, pos: str, training: Training) -> Row:
    counts, categorize = training.counts[word], training.categorize
    known = training.contexts.get((context or "", pos))
    rate, band = known.rate if known else None, "rare"
    if rate is not None:
        low, high = rate <= categorize.non_copy_to, rate >= categorize.copy_from
        band = "low" if low else "high" if high else "middle"
    return {
        "novelty": categorize.novelty(counts),
        "frequency": _FREQUENCIES[max(least for least in _FREQUENCIES if least <= counts.seen)],
        "context_rate": rate,
        "context_band": band,
    }


def token_rows(
    source: Split, tags: Sequence[str] | None, audited: Audited, training: Training | None
) -> Iterator[Row]:
    """A row for each source token that is a name, is expected in the output, or is copied."""
    tokens = source.tokens
    are_names = repeat(None) if tags is None else names(tokens, tags)
    for at, (name, verdict) in enumerate(zip(are_names, audited.verdicts, strict=False)):
        if name or verdict.expected or verdict.copied:
            context = " ".join(tokens[at - 2 : at]) if at >= 2 else None
            subwords = min(len(source.subwords_by_token.get(at, ())), _MOST_SUBWORDS)
            row: Row = {
                "position": at + 1,
                "token": tokens[at],
                "name": name,
                "pos": tags[at] if tags else None,
                "context": context,
                "casing": _casing(tokens[at]),
                "subwords": SLICES["subwords"][subwords - 1] if subwords else None,
            }
            row["expected"], row["copied"], row["wrong"], outcome = verdict
            row["outcome"], row["detail"], row["aligned_to"], _ = outcome
            if training and tags:
                row |= _in_training(tokens[at], context, tags[at], training)
            yield row


class Sums:
    def __init__(self, has_reference: bool) -> None:
        self._has_reference = has_reference
        self._all: Counter[str] = Counter()
        self._slices: dict[str, dict[str, Counter[str]]] = {s: defaultdict(Counter) for s in SLICES}
        self._words: dict[str, Counter[str]] = defaultdict(Counter)  # by fact, which is smaller
        self._became: dict[str, Counter[str | None]] = defaultdict(Counter)
        self._lost_names: Counter[str] = Counter()

    def add_name(self, name: str, found: bool) -> None:
        self._all["source_names"] += 1
        if not found:
            self._lost_names[name] += 1

    def add_line(self, audited: Audited) -> None:
        self._all["output_tokens"] += audited.tokens
        self._all.update(audited.flags)

    def add_literal(self, kind: str, found: bool) -> None:
        self._all.update({f"{kind}s": 1, f"{kind}s_missed": int(not found)})

    def add_token(self, row: Mapping[str, Any]) -> None:
        facts = [fact for fact in ("expected", "copied", "wrong") if row[fact]]
        if row["expected"] and not row["copied"]:
            facts.append("missed")
            self._all.update(Outcome(row["outcome"], row["detail"]).counts_as)
            self._became[row["token"]][row["aligned_to"]] += 1
        if not facts:
            return
        for fact in facts:
            self._words[fact][row["token"]] += 1
        counters = [self._all]
        counters += [self._slices[name][row[name]] for name in SLICES if row.get(name) is not None]
        for counts in counters:
            for fact in facts:
                counts[fact] += 1

    def _measures(self, counts: Counter[str]) -> CopyMeasures:
        judged = self._has_reference
        return {
            "copy_error_rate": share(counts["wrong"], counts["copied"]) if judged else None,
            "copy_recall": share(counts["expected"] - counts["missed"], counts["expected"]),
            "copied": counts["copied"],
            "wrong": counts["wrong"] if judged else None,
            "expected": counts["expected"],
            "missed": counts["missed"],
        }

    def summary(self, worst_words: int) -> AuditCounts:
        counts, lost = self._all, self._lost_names.total()
        return {
            "copy_ratio": share(counts["copied"], counts["output_tokens"]),
            **self._measures(counts),
            "name_recall": share(counts["source_names"] - lost, counts["source_names"]),
            "source_names": counts["source_names"],
            "names_lost": lost,
            "most_lost": self._lost_names.most_common(worst_words),
            "output_tokens": counts["output_tokens"],
            "sentence_copies": counts["sentence copy"],
            "empty": counts["empty"],
            "long": counts["long"],
            "short": counts["short"],
            "numbers": counts["numbers"],
            "numbers_missed": counts["numbers_missed"],
            "urls": counts["urls"],
            "urls_missed": counts["urls_missed"],
            "outcomes": {name: counts[name] for name in NOT_COPIED},
            "slices": {name: self._slice(name) for name in SLICES if self._slices[name]},
            "worst": self._worst(worst_words),
        }

    def _slice(self, name: str) -> list[SliceMeasures]:
        counts = self._slices[name]
        order = SLICES[name] or sorted(counts, key=lambda value: -counts[value].total())
        return [{"value": v, **self._measures(counts[v])} for v in order if v in counts]

    def _word(self, word: str) -> WorstWord:
        counts = Counter({fact: words[word] for fact, words in self._words.items()})
        measures, became = self._measures(counts), self._became[word].most_common(3)
        # mypy refuses ** for a TypedDict that has an optional key.
        return cast(WorstWord, {"word": word, **measures, "became": became})

    def _worst(self, count: int) -> list[WorstWord]:
        """The words that are most often missed or wrongly copied.

        Wrong copies of one or two letters do not count. Most are homographs, such as `in`.
        """
        wrong = Counter({word: n for word, n in self._words["wrong"].items() if len(word) > 2})
        errors = self._words["missed"] + wrong
        ranked = sorted(errors, key=lambda word: (-errors[word], word))
        return [self._word(word) for word in ranked[:count]]
