"""Finding Moses's programs, running them, and saying why one failed."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from copylab.errors import LabError
from copylab.systems import subprocesses

SETTING = "COPYLAB_MOSES"
DECODER, SCRIPT = "moses", "train-model.perl"
MGIZA = ("mgiza", "mkcls", "snt2cooc", "merge_alignment.py")
# These are taken from the script's own checkout, where it looks for them too.
_OF_THE_SCRIPT = ("symal", "extract", "score", "consolidate", "lexical-reordering-score")
ALL = (DECODER, "lmplz", "build_binary", SCRIPT, *_OF_THE_SCRIPT, *MGIZA, "perl", "sort")
_HINT = (
    "Build Moses and mgiza (https://github.com/moses-smt), and put their bin folders on PATH, or "
    f"name their folders in {SETTING}, as in {SETTING}=~/mosesdecoder:~/mgiza/mgizapp."
)

_INSIDE = ("", "bin", "tools", "scripts", "scripts/training")


def _folders() -> Iterator[Path]:
    """The folders in COPYLAB_MOSES, then the build folders of moses and mgiza on PATH."""
    named = [Path(f).expanduser() for f in os.environ.get(SETTING, "").split(os.pathsep) if f]
    for folder in named:
        if not folder.is_dir():
            raise LabError(f"{SETTING} names {folder}, which is no folder.")
    on_path = filter(None, map(shutil.which, (DECODER, "mgiza")))
    for root in (*named, *(Path(program).resolve().parents[1] for program in on_path)):
        yield from (root / inside for inside in _INSIDE)


def find(name: str) -> Path | None:
    if name in _OF_THE_SCRIPT:
        script = find(SCRIPT)
        found = script and shutil.which(name, path=script.parent.parent.parent / "bin")
    else:
        found = shutil.which(name, path=os.pathsep.join(map(str, _folders()))) or shutil.which(name)
    return Path(found).resolve() if found else None


def require(*names: str, hint: str = _HINT) -> list[Path]:
    found = {name: find(name) for name in names}
    if missing := [name for name, path in found.items() if path is None]:
        raise LabError(f"Moses needs {', '.join(missing)}, which could not be found. {hint}")
    return list(filter(None, found.values()))


def versions(*names: str) -> dict[str, str]:
    """Return digests, because a build outside a git checkout does not know its version."""
    return {
        name: f"sha256:{hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"
        for name, path in zip(names, require(*names), strict=True)
    }


def running(
    name: str, arguments: Sequence[object], log: Path, **options: Any
) -> AbstractContextManager[subprocess.Popen[bytes]]:
    return subprocesses.running(name, [*require(name), *arguments], log, **options)


def run(name: str, arguments: Sequence[object], log: Path, **options: Any) -> None:
    with running(name, arguments, log, **options):
        pass
