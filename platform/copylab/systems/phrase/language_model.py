"""An n-gram model with interpolated modified Kneser-Ney smoothing (Chen and Goodman 1998).

    p(w | h) = (a(h w) − D(a(h w))) / a(h •) + γ(h) · p(w | h without its first word)

a is an n-gram's count at the top order and after <s>, and otherwise the number of different words
that come before it. γ(h) is what the discounts D, and any pruned n-grams, leave over.

Thot knows only Jelinek-Mercer models, λ(c(h)) · c(h w) / c(h) + (1 − λ(c(h))) · p(w | ...), where a
table gives λ for each band of counts. So the "count" that is written for h is the number of the
band whose λ is 1 − γ(h), and that of h w is its share of it.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np

from copylab.arrays.ragged import Array
from copylab.runtime.work import Progress
from copylab_schemas.summaries.systems import SystemFacts

PRUNED_FROM = 3  # the order from which n-grams that occur once are left out

_START, _END = "<s>", "</s>"
_BANDS = 1_000
_FALLBACK = (0.5, 1.0, 1.5)  # the discounts for text that is too small to estimate them
_WRITTEN_AT_ONCE = 200_000


class _Order(NamedTuple):
    """Columns with an item for each different n-gram."""

    place: Array  # of its first occurrence in the text
    counts: Array
    history: Array  # the n-gram without its last word, as an index into the order below
    rest: Array  # the n-gram without its first word, likewise


def _counted(text: Array, order: int) -> Iterator[_Order]:
    """`text` has each sentence between the ids 0 and 1, for its start and its end."""
    places, ids, words = np.arange(len(text)), np.zeros(len(text) + 1, np.int64), text.max() + 1
    for n in range(order):
        keys = ids[places] * words + text[places + n]
        _, first, inverse, counts = np.unique(keys, True, True, True)
        yield _Order(places[first], counts, ids[places[first]], ids[places[first] + 1])
        ids[places] = inverse
        places = places[text[places + n] != 1]


def _discounts(adjusted: Array) -> Array:
    """For the counts 0, 1, 2 and 3 or more."""
    n = np.bincount(adjusted.clip(max=5), minlength=5)[1:5].astype(float)
    if n.all():
        k = np.arange(1, 4)
        found = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (found > 0).all():
            return np.array([0, *found])
    return np.array([0, *_FALLBACK])


def _rows(text: Array, orders: list[_Order], n: int) -> tuple[Array, Array, Array]:
    """The place, and Thot's two counts, of each n-gram that is kept."""
    grams = orders[n - 1]
    adjusted, starts = grams.counts, text[grams.place] == 0
    if n < len(orders):
        adjusted = np.where(starts, adjusted, np.bincount(orders[n].rest, minlength=len(adjusted)))
    if n == 1:
        adjusted = adjusted * ~starts  # <s> is never predicted
    kept = adjusted - _discounts(adjusted)[adjusted.clip(max=3)]
    kept *= (grams.counts > 1) | (n < PRUNED_FROM)
    whole, all_kept = (np.bincount(grams.history, part)[grams.history] for part in (adjusted, kept))
    used = kept > 0
    band = np.rint(all_kept[used] / whole[used] * _BANDS).clip(1, _BANDS - 1) + 0.5
    return grams.place[used], band, band * kept[used] / all_kept[used]


def write(lines: Iterable[str], order: int, path: Path, progress: Progress) -> SystemFacts:
    ids = defaultdict[str, int](count(2).__next__, {_START: 0, _END: 1})
    text = np.fromiter((ids[w] for line in lines for w in (_START, *line.split(), _END)), np.int32)
    words, orders, written = np.array(list(ids), object), list[_Order](), 0
    for grams in _counted(text, order):
        orders.append(grams)
        progress("Counting the language model's n-grams", len(orders), order)
    orders = [grams for grams in orders if len(grams.place)]
    with path.open("w", encoding="utf-8") as file:
        for n in range(1, len(orders) + 1):
            progress("Writing the language model", n - 1, len(orders))
            columns = _rows(text, orders, n)
            written += len(columns[0])
            for at in range(0, len(columns[0]), _WRITTEN_AT_ONCE):
                places, bands, shares = (column[at : at + _WRITTEN_AT_ONCE] for column in columns)
                spelt = map(" ".join, words[text[places[:, None] + np.arange(n)]].tolist())
                file.writelines(
                    map("{} {} {:.6g}\n".format, spelt, bands.tolist(), shares.tolist())
                )
    weights = " ".join(f"{band / _BANDS:g}" for band in range(_BANDS))
    path.with_suffix(".weights").write_text(f"{order} {_BANDS} 1 {' '.join([weights] * order)}\n")
    return {"lm_words": int((text > 1).sum()), "lm_ngrams": written}
