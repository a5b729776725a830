"""The audit's sums: overall, by slice and by word."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from copylab.copying.audit import Audited

Row = dict[str, Any]

_FREQUENCIES = {0: "0", 1: "1-9", 10: "10-99", 100: "100-999", 1_000: "1000+"}
_MOST_SUBWORDS = 5
# The slices, each with the order of its values. Tags go by size.
SLICES = {
    "novelty": ("novel", "rare", "observed"),
    "frequency": tuple(_FREQUENCIES.values()),
    "pos": (),
    "casing": ("lower", "capitalised", "upper", "mixed", "none"),
    "subwords": (*map(str, range(1, _MOST_SUBWORDS)), f"{_MOST_SUBWORDS}+"),
    "context_band": ("low", "middle", "high", "rare"),
}
_OUTCOMES = "drop change embedded reformatted other translation substitution".split()
_FLAGS = {"sentence copy": "sentence_copies", "empty": "empty", "long": "long", "short": "short"}


def casing(token: str) -> str:
    if token.lower() == token.upper():
        return "none"
    if token.islower():
        return "lower"
    if token.isupper() and len(token) > 1:
        return "upper"
    return "capitalised" if token.istitle() else "mixed"


def frequency_band(seen: int) -> str:
    return _FREQUENCIES[max(least for least in _FREQUENCIES if least <= seen)]


def subword_band(subwords: int) -> str | None:
    return SLICES["subwords"][min(subwords, _MOST_SUBWORDS) - 1] if subwords else None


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
            self._all.update(filter(None, (row["outcome"], row["detail"])))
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
            | {"outcomes": {name: counts[name] for name in _OUTCOMES}, "slices": slices}
        )

    def worst(self, count: int) -> list[Row]:
        """The words most often missed or wrongly copied, with what the missed ones became."""
        errors = {word: counts["missed"] + counts["wrong"] for word, counts in self._errors.items()}
        return [
            {"word": word}
            | self._measures(self._errors[word])
            | {"became": [list(pair) for pair in self._became[word].most_common(3)]}
            for word in sorted(errors, key=lambda word: (-errors[word], word))[:count]
            if errors[word]
        ]
