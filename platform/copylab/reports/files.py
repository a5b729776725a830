"""Writing reports into a folder."""

from collections.abc import Sequence
from pathlib import Path

from copylab.errors import LabError
from copylab.reports import page, tables
from copylab.reports.document import Figure, Report
from copylab.saving import replacing

PAGE = "report.html"


def _save(path: Path, content: str | bytes) -> None:
    with replacing(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def _save_figure(figure: Figure, folder: Path) -> bytes:
    from copylab.reports.drawing import draw  # matplotlib takes most of a second to import

    images = draw(figure)
    for ending, image in images.items():
        _save(folder / f"{figure.name}.{ending}", image)
    return images["png"]


def write_artifacts(report: Report, folder: Path) -> dict[str, bytes]:
    """Figures as PNG and PDF, and tables as CSV. Returns the PNGs by name."""
    images = {}
    for part in report.parts:
        if isinstance(part, Figure):
            images[part.name] = _save_figure(part, folder)
        elif part.rows:
            _save(folder / f"{part.name}.csv", tables.comma_separated(part))
    return images


def write_report(reports: Sequence[Report], folder: Path) -> Path:
    """The artifacts, each table as Markdown and LaTeX too, and the page."""
    if folder.suffix in (".html", ".htm") or folder.is_file():
        raise LabError(
            f"--output takes a folder, not a file such as {folder}. The page is {PAGE} in it."
        )
    folder.mkdir(parents=True, exist_ok=True)
    images: dict[str, bytes] = {}
    for report in reports:
        images |= write_artifacts(report, folder)
        for part in report.parts:
            if not isinstance(part, Figure) and part.rows:
                _save(folder / f"{part.name}.md", tables.markdown(part))
                _save(folder / f"{part.name}.tex", tables.latex(part))
    _save(folder / PAGE, page.page(reports, images))
    return folder / PAGE
