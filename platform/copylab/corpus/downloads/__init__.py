"""Fetching public data through sacrebleu and mtdata, which keep it in their own caches."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from copylab.corpus.downloads import from_mtdata, from_sacrebleu
from copylab.corpus.downloads.shared import Files
from copylab.errors import LabError, did_you_mean
from copylab.languages.language import Language
from copylab.runtime.work import Progress


@contextmanager
def fetched(name: str, languages: Sequence[str], progress: Progress) -> Iterator[Files]:
    from sacrebleu.dataset import DATASETS

    progress(f"Downloading {name}", 0, None)
    if name not in DATASETS and name.count("-") not in (3, 4):
        hint = did_you_mean(name.lower(), DATASETS) or "See `sacrebleu --list` and `mtdata list`."
        raise LabError(f"There is no data set {name!r}. {hint}")
    sides = list(map(Language.of, languages))
    with tempfile.TemporaryDirectory() as folder:
        if name in DATASETS:
            yield from_sacrebleu.fetch(DATASETS[name], sides, Path(folder))
        else:
            yield from_mtdata.fetch(name, sides, Path(folder), progress)
