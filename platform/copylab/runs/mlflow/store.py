"""Making a lab's own MLflow store, and mending it after a move. Paths are from its folder."""

import sqlite3
from contextlib import closing
from pathlib import Path

from mlflow import MlflowClient

from copylab.runs.mlflow.target import LOCAL_FILE

ARTIFACTS = "artifacts"


def prepare(location: str) -> None:
    """`location` is where its artifacts are now."""
    if not Path(LOCAL_FILE).exists():
        _create()
    _mend(location)


def _create() -> None:
    """Under another name first: a store that is left half-made can never be opened."""
    draft = Path(f"new-{LOCAL_FILE}")
    for stale in Path().glob(f"{draft}*"):
        stale.unlink()
    MlflowClient(f"sqlite:///{draft}").search_experiments(max_results=1)
    draft.rename(LOCAL_FILE)


def _mend(location: str) -> None:
    """MLflow stores absolute paths, so a copied lab would write into the original."""
    with closing(sqlite3.connect(LOCAL_FILE, timeout=60)) as store, store:
        moved = store.execute(
            """SELECT DISTINCT artifact_location FROM experiments
               WHERE artifact_location LIKE ? AND artifact_location != ?""",
            [f"%/{ARTIFACTS}", location],
        )
        for (old,) in moved.fetchall():
            for table, column in (("experiments", "artifact_location"), ("runs", "artifact_uri")):
                store.execute(
                    f"""UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1)
                        WHERE substr({column}, 1, length(:old)) = :old""",
                    {"old": old, "new": location},
                )
