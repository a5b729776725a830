"""Sparing the tests most of matplotlib's work on the figures that each run saves.

Rendering a figure as PNG and PDF takes longer than most steps do, and the tests make hundreds that
nobody looks at. So the first figure of each kind is rendered. For later ones copylab's own drawing
code still runs, but the files get the first one's images. `copylab report` always renders.
"""

from contextlib import contextmanager
from unittest.mock import patch

from copylab.reports import files

_images = {}


@contextmanager
def rendered_once(step):
    draw = files._draw

    def once(figure):
        kind = (step, figure.name, *(bool(series.points) for series in figure.series))
        if kind in _images:
            with patch("matplotlib.figure.Figure.savefig"):
                draw(figure)
        else:
            _images[kind] = draw(figure)
        return _images[kind]

    with patch.object(files, "_draw", once):
        yield
