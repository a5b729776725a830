"""Long work in stages, so that a later attempt skips those that are finished."""

import json
import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, cast

from copylab.runtime.saving import replacing

_Out = TypeVar("_Out")

log = logging.getLogger(__name__)


class Stages:
    def __init__(self, folder: Path) -> None:
        self.folder, self._file = folder, folder / "stages.json"
        self.finished = json.loads(self._file.read_bytes()) if self._file.exists() else {}

    def once(self, name: str, work: Callable[[], _Out]) -> _Out:
        """`work` returns plain JSON. It must overwrite whatever a stopped attempt has left."""
        if name not in self.finished:
            self.finished[name] = work()
            with replacing(self._file) as draft:
                draft.write_text(json.dumps(self.finished))
        return cast(_Out, self.finished[name])


@contextmanager
def resumable(folder: Path) -> Iterator[Stages]:
    """The folder is removed if the work fails before any stage is finished."""
    folder.mkdir(exist_ok=True)
    stages = Stages(folder)
    if stages.finished:
        log.info("Resuming. These stages are finished: %s.", ", ".join(stages.finished))
    try:
        yield stages
    except BaseException:
        if not stages.finished:
            shutil.rmtree(folder, ignore_errors=True)
        raise
