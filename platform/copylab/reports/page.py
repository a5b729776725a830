"""Reports as one HTML page, which loads nothing and runs no script."""

import base64
import html
from collections.abc import Iterable, Iterator, Mapping, Sequence

from copylab.reports.document import Column, Figure, Highlighted, Report, Table
from copylab.reports.terminal import printable

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c1c1c; max-width: 60rem; margin: 2rem auto;
       padding: 0 1rem }
h1 { font-size: 1.5rem; margin-top: 3rem } h2, summary { font-size: 1.1rem; font-weight: 600 }
h2, details { margin: 2rem 0 .5rem } summary { cursor: pointer }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top }
th { border-bottom: 1px solid #444 } tbody tr:nth-child(even) { background: #f3f4f6 }
.group { text-align: center; border-inline: .5rem solid white } .blank { border: 0 }
.figure { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
figure { margin: 2rem 0 } img { width: 44rem; max-width: 100% } p, figcaption { color: #555 }
"""


def _text(text: str) -> str:
    return html.escape(printable(text))


def _cell(column: Column, value: object) -> str:
    if not isinstance(value, Highlighted):
        return _text(column.cell(value))
    marked = value.span and f"<mark>{_text(value.span)}</mark>"
    return f"<bdi>{_text(value.before)}{marked}{_text(value.after)}</bdi>"


def _table(table: Table) -> Iterator[str]:
    def row(tag: str, cells: Iterable[str]) -> str:
        opened = [f'{tag} class="figure"' if right else tag for right in table.figures]
        tagged = (f"<{o}>{c}</{tag}>" for o, c in zip(opened, cells, strict=True))
        return f"<tr>{''.join(tagged)}</tr>"

    box, heading = ("section", "h2") if table.in_terminal else ("details", "summary")
    yield f"<{box}><{heading}>{_text(table.title)}</{heading}>"
    groups = "".join(
        f'<th colspan="{span}" class="{"group" if name else "blank"}">{_text(name)}</th>'
        for name, span in table.groups
    )
    yield "<table><thead>" + (f"<tr>{groups}</tr>" if groups else "")
    yield row("th", [_text(column.heading) for column in table.columns]) + "</thead><tbody>"
    yield from (row("td", map(_cell, table.columns, values)) for values in table.rows)
    yield "</tbody></table>" + (f"<p>{_text(table.note)}</p>" if table.note else "")
    yield f"</{box}>"


def _figure(figure: Figure, png: bytes) -> str:
    source = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    caption = f"<figcaption>{_text(figure.note)}</figcaption>"
    return f'<figure><img alt="{_text(figure.title)}" src="{source}">{caption}</figure>'


def page(reports: Sequence[Report], images: Mapping[str, bytes]) -> str:
    """`images` has each figure's PNG, by the figure's name."""
    lines = [
        '<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{_text(reports[0].title)}</title><style>{_STYLE}</style></head><body>",
    ]
    for report in reports:
        lines.append(f"<h1>{_text(report.title)}</h1>")
        lines += (f"<p>{_text(note)}</p>" for note in report.notes)
        for part in report.parts:
            if isinstance(part, Figure):
                lines.append(_figure(part, images[part.name]))
            elif part.rows:
                lines += _table(part)
    return "\n".join([*lines, "</body></html>\n"])
