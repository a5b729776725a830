"""The kinds of word that an audit tells apart, and its sums: overall, by slice and by word."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from copylab.copying.audit import Audited
from copylab.copying.expectations import Training, names
from copylab.copying.outcomes import NOT_COPIED, Outcome, Split
from copylab.model.records import SLICES

Row = dict[str, Any]

_FREQUENCIES = dict(zip((0, 1, 10, 100, 1_000), SLICES["frequency"], strict=True))
_MOST_SUBWORDS = len(SLICES["subwords"])
_FLAGS = {"sentence copy": "sentence_copies", "empty": "empty", "long": "long", "short": "short"}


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
    source: Split, tags: Sequence[str], audited: Audited, training: Training | None
) -> Iterator[Row]:
    """Each source token that is a name, expected or copied, with its verdict and its slices."""
    tokens = source.tokens
    for at, (name, verdict) in enumerate(zip(names(tokens, tags), audited.verdicts, strict=True)):
        if name or verdict.expected or verdict.copied:
            context = " ".join(tokens[at - 2 : at]) if at >= 2 else None
            subwords = min(len(source.subwords_by_token.get(at, ())), _MOST_SUBWORDS)
            row: Row = {
                "position": at + 1,
                "token": tokens[at],
                "name": name,
                "pos": tags[at],
                "context": context,
                "casing": _casing(tokens[at]),
                "subwords": SLICES["subwords"][subwords - 1] if subwords else None,
            }
            row |= verdict._asdict() | verdict.outcome._asdict()
            yield row | (_in_training(tokens[at], context, tags[at], training) if training else {})


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


class Sums:
    def __init__(self, has_reference: bool) -> None:
        self._has_reference = has_reference
        self._all: Counter[str] = Counter()
        self._slices: dict[str, dict[str, Counter[str]]] = {s: defaultdict(Counter) for s in SLICES}
        self._errors: dict[str, Counter[str]] = defaultdict(Counter)
        self._became: dict[str, Counter[str | None]] = defaultdict(Counter)

    def add_line(self, audited: Audited) -> None:
        self._all["output_tokens"] += audited.tokens
        self._all.update(_FLAGS[flag] for flag in audited.flags)

    def add_literal(self, kind: str, found: bool) -> None:
        self._all.update({f"{kind}s": 1, f"{kind}s_missed": not found})

    def add_token(self, row: Mapping[str, Any]) -> None:
        facts = [fact for fact in ("expected", "copied", "wrong") if row[fact]]
        if row["expected"] and not row["copied"]:
            facts.append("missed")
            self._all.update(Outcome(row["outcome"], row["detail"]).counts_as)
            self._became[row["token"]][row["aligned_to"]] += 1
        if not facts:
            return
        self._all.update(facts)
        self._errors[row["token"]].update(facts)
        for name, values in self._slices.items():
            if row.get(name) is not None:
                values[row[name]].update(facts)

    def _measures(self, counts: Counter[str]) -> Row:
        judged = self._has_reference
        return {
            "copy_error_rate": _share(counts["wrong"], counts["copied"]) if judged else None,
            "copy_recall": _share(counts["expected"] - counts["missed"], counts["expected"]),
            "copied": counts["copied"],
            "wrong": counts["wrong"] if judged else None,
            "expected": counts["expected"],
            "missed": counts["missed"],
        }

    def summary(self) -> Row:
        counts = self._all
        listed = (
            "output_tokens",
            *_FLAGS.values(),
            "numbers",
            "numbers_missed",
            "urls",
            "urls_missed",
        )
        slices = {
            name: [
                {"value": value} | self._measures(values[value])
                for value in SLICES[name] or sorted(values, key=lambda v: -values[v].total())
                if value in values
            ]
            for name, values in self._slices.items()
            if values
        }
        return (
            {"copy_ratio": _share(counts["copied"], counts["output_tokens"])}
            | self._measures(counts)
            | {name: int(counts[name]) for name in listed}
            | {"outcomes": {name: counts[name] for name in NOT_COPIED}, "slices": slices}
        )

    def worst(self, count: int) -> list[Row]:
        """The words most often missed or wrongly copied, with what the missed ones became.

        The wrong copies of a very short word are mostly those of a homograph, such as `in`.
        """
        errors = {
            word: counts["missed"] + counts["wrong"] * (len(word) > 2)
            for word, counts in self._errors.items()
        }
        return [
            {"word": word}
            | self._measures(self._errors[word])
            | {"became": [list(pair) for pair in self._became[word].most_common(3)]}
            for word in sorted(errors, key=lambda word: (-errors[word], word))[:count]
            if errors[word]
        ]
