"""Which MLflow store a lab is mirrored to."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from urllib.parse import unquote

from copylab.store.folder import Folder

LOCAL = "the lab's own store"
# Relative to the lab's MLflow folder, so that no character of the lab's path needs escaping.
LOCAL_FILE = "mlflow.db"
LOCAL_URI = f"sqlite:///{LOCAL_FILE}"

_WORD = re.compile(r"[^\W_]+")
_QUIET = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}
# With MLflow's defaults, one call to a server that is down blocks for four minutes.
_IMPATIENT = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": "5"}


def without_credentials(text: str) -> str:
    """Remove everything up to the last @, since an unescaped password may hold any character."""
    text = re.sub(r"(?is)([?&;][\w-]*(?:password|token|pwd|secret|key)=)[^&;]*", r"\1…", text)
    return re.sub(r"(?s)(^(?!.*://)|(?<=://)).*@", "", text)


def without_secrets(message: str, uri: str) -> str:
    """A driver's message may quote the URI, or any piece of a password that it has misread."""
    shown = without_credentials(uri)
    message = message.replace(uri, shown)
    hidden = {*_WORD.findall(f"{uri} {unquote(uri)}")} - {*_WORD.findall(shown)}
    return _WORD.sub(
        lambda word: "…" if word[0].lower() in map(str.lower, hidden) else word[0], message
    )


@dataclass(frozen=True)
class Target:
    folder: Folder
    uri: str | None  # None for the lab's own store

    @classmethod
    def of(cls, folder: Folder) -> Self:
        return cls(folder, os.environ.get("MLFLOW_TRACKING_URI") or None)

    @property
    def name(self) -> str:
        """The store's name without credentials, which is safe to store and to print."""
        return LOCAL if self.uri is None else without_credentials(self.uri)

    @property
    def working_folder(self) -> Path | None:
        if self.uri is not None:
            return None
        self.folder.mlflow.mkdir(exist_ok=True)
        return self.folder.mlflow

    @property
    def environment(self) -> dict[str, str]:
        uri = {"MLFLOW_TRACKING_URI": self.uri or LOCAL_URI}
        return _IMPATIENT | dict(os.environ) | _QUIET | uri
