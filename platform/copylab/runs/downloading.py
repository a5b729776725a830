"""`corpus download`: a fetch, and then an import."""

from collections.abc import Callable

from copylab.corpus.downloads import fetched
from copylab.records import Result
from copylab.store.database import Database
from copylab.work import Progress
from copylab_schemas.params import DownloadCorpus, ImportCorpus, Params


def download(
    params: DownloadCorpus, db: Database, run: Callable[[Params], Result], progress: Progress
) -> Result:
    with fetched(params.dataset, params.langs.split("-"), progress) as files:
        return run(
            ImportCorpus(
                params.name or f"{params.dataset}.{params.langs}",
                langs=params.langs,
                origin=params.dataset,
                workers=params.workers,
                replace=params.replace,
                **files,
            )
        )
