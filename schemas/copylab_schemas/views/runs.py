"""Views of runs."""

from copylab_schemas.views.base import RUN, View

VIEWS = (
    View(
        "runs",
        "One row a run",
        {
            "run": RUN,
            "step": "The step that it ran, such as 'system train'",
            "status": "'running', 'finished', 'failed', 'interrupted' or 'killed'",
            "started": "When it began",
            "finished": "When it ended; NULL while it runs, and if it was killed",
            "mlflow_run_id": "Its run in MLflow; NULL until it is mirrored",
            "subject": "The name that it made or measured",
            "parameters": "Its parameters",
            "inputs": "Role, name and content digest of each input",
            "libraries": "Versions of the libraries that shape its result",
            "seed": "Its random seed, if it has one",
            "peak_memory": "Peak resident bytes of its processes together",
            "error": "Why it failed",
            "reused_run": "The run whose result it reused",
        },
        """SELECT id, step, status, started, finished, mlflow_run_id, subject, parameters::JSON,
                  inputs::JSON, libraries::JSON, seed, peak_memory, error, reused_run
           FROM store.run""",
    ),
    View(
        "metrics",
        "One row a value of a run's metric",
        {
            "run": RUN,
            "name": "Name of the metric",
            "step": "The training update for a point of a curve, else 0",
            "value": "Its value",
        },
        "SELECT data_id, name, step, value FROM store.metric",
    ),
)
