"""Converting a sentence's attention (to words, or to hard links), and saving it as an image."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from copylab.model.sentences import Attention, Rendering
from copylab.reports.terminal import printable
from copylab.runtime.saving import replacing

IMAGE_ENDINGS = (".png", ".pdf", ".svg")
_INCHES_A_CELL, _LONGEST_LABEL = 0.2, 30


def of_links(rendering: Rendering) -> Attention | None:
    """A matrix of zeros and ones from the word links, for a system without attention."""
    if rendering.links is None or not (rendering.source.tokens and rendering.output.tokens):
        return None
    source = [token.text for token in rendering.source.tokens]
    output = [token.text for token in rendering.output.tokens]
    links: list[list[int]] = [[] for _ in output]
    for at, linked in enumerate(rendering.links):
        for word in linked:
            links[word].append(at)
    return hard(Attention(source, output, range(len(source)), range(len(output)), [], links))


def hard(attention: Attention) -> Attention:
    columns = range(len(attention.source))
    weights = [[float(at in linked) for at in columns] for linked in attention.links]
    return replace(attention, weights=weights)


def _words(owners: Sequence[int]) -> list[list[int]]:
    """Group subword indexes by word. A subword outside any token forms its own group."""
    runs = groupby(range(len(owners)), lambda at: owners[at] if owners[at] >= 0 else -1 - at)
    return [list(units) for _, units in runs]


def by_word(attention: Attention, rendering: Rendering) -> Attention:
    """Weights are summed over a source word's subwords, and averaged over an output word's."""
    columns, rows = _words(attention.source_owners), _words(attention.output_owners)
    column_of = [word for word, units in enumerate(columns) for _ in units]
    summed = [[sum(row[u[0] : u[-1] + 1]) for u in columns] for row in attention.weights]
    source_owners = [attention.source_owners[units[0]] for units in columns]
    output_owners = [attention.output_owners[units[0]] for units in rows]
    return Attention(
        [
            rendering.source.tokens[owner].text if owner >= 0 else attention.source[units[0]]
            for owner, units in zip(source_owners, columns, strict=True)
        ],
        [
            rendering.output.tokens[owner].text if owner >= 0 else attention.output[units[0]]
            for owner, units in zip(output_owners, rows, strict=True)
        ],
        source_owners,
        output_owners,
        [[sum(c) / len(c) for c in zip(*summed[u[0] : u[-1] + 1], strict=True)] for u in rows],
        [sorted({column_of[s] for o in units for s in attention.links[o]}) for units in rows],
    )


def save_image(attention: Attention, title: str, path: Path) -> bool:
    """Save the heat map. Return False if the font lacks a character of the labels."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    from copylab.reports.drawing import STYLE

    source = [printable(unit[:_LONGEST_LABEL]) for unit in attention.source]
    output = [printable(unit[:_LONGEST_LABEL]) for unit in attention.output]
    with (
        rc_context(STYLE),  # type: ignore[arg-type]
        warnings.catch_warnings(record=True) as complaints,
        replacing(path) as draft,
    ):
        warnings.simplefilter("always")
        canvas = Figure((_INCHES_A_CELL * len(source), _INCHES_A_CELL * len(output)))
        axes = canvas.add_axes((0, 0, 1, 1))
        cells = axes.pcolormesh(attention.weights, cmap="Blues", vmin=0, vmax=1)
        axes.invert_yaxis()
        axes.xaxis.tick_top()
        axes.spines[:].set_visible(True)
        axes.set_xticks([at + 0.5 for at in range(len(source))], source, rotation=90, fontsize=9)
        axes.set_yticks([at + 0.5 for at in range(len(output))], output, fontsize=9)
        axes.set_xlabel(printable(title))
        scale = axes.inset_axes((1 + 1 / len(source), 0, 0.7 / len(source), 1))
        canvas.colorbar(cells, scale)
        dpi = 150 if len(source) * len(output) < 100**2 else 72  # a larger one takes gigabytes
        canvas.savefig(draft, format=path.suffix[1:].lower(), dpi=dpi, bbox_inches="tight")
    return not any("missing from font" in str(complaint.message) for complaint in complaints)
