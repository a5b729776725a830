"""Telling a failure from Ctrl-C and from a bug, and wording its cause."""

import traceback
from typing import NamedTuple, Self

from copylab.errors import LabError


def is_failure(error: BaseException) -> bool:
    """All but Ctrl-C and a cancelled task. A library may call `sys.exit`, and Rust code panic."""
    return isinstance(error, Exception | SystemExit) or type(error).__name__ == "PanicException"


def follows_ctrl_c(error: BaseException | None) -> bool:
    """A library may turn Ctrl-C into an error of its own, or fail while it cleans up."""
    while error is not None and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def is_expected(error: BaseException) -> bool:
    """Whether the cause says all, so that no one needs the traceback."""
    is_systems = isinstance(error, OSError) and error.errno is not None
    return is_systems or isinstance(error, LabError | MemoryError)


def cause(error: BaseException) -> str:
    if isinstance(error, LabError):
        text = str(error)
    elif isinstance(error, MemoryError):
        text = "There is not enough memory. Try fewer --workers, or a larger machine."
    elif isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    else:
        text = f"{type(error).__name__}: {error}"
    return text.encode(errors="replace").decode()  # a file's name need not be Unicode


class Failure(NamedTuple):
    """An error as plain text, which can pass between processes."""

    cause: str
    traceback: str = ""  # only of a bug

    @classmethod
    def of(cls, error: BaseException) -> Self:
        lines = () if is_expected(error) else traceback.format_exception(error)
        return cls(cause(error), "".join(lines).rstrip())
