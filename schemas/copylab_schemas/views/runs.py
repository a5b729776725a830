"""Views of runs."""

from copylab_schemas.views.base import RUN, View

VIEWS = (
    View(
        "runs",
        "One row per run",
        {
            "run": RUN,
            "step": "The step that it ran, such as 'system train'",
            "status": "'running', 'finished', 'failed', 'interrupted' or 'killed'",
            "started": "When it began",
            "finished": "When it ended; NULL while it runs, and if it was killed",
            "mlflow_run_id": "Id of the run in MLflow; NULL until it is sent there",
            "subject": "Name of the result that the run made or measured",
            "parameters": "Its parameters",
            "inputs": "Role, name and content digest of each input",
            "libraries": "Versions of the libraries that affect its result",
            "seed": "Its random seed, if it has one",
            "peak_memory": "Peak resident memory of all its processes together, in bytes",
            "error": "Why it failed",
            "reused_run": "Number of the run whose result it reused",
            "experiment": "Number of the experiment run that started this run",
        },
        """SELECT id, step, status, started, finished, mlflow_run_id, subject, parameters::JSON,
                  inputs::JSON, libraries::JSON, seed, peak_memory, error, reused_run, experiment
           FROM store.run""",
    ),
    View(
        "metrics",
        "One row per value of a metric that a run logged",
        {
            "run": RUN,
            "name": "Name of the metric",
            "step": "For a point on a training curve, the update number; otherwise 0",
            "value": "The value",
        },
        "SELECT data_id, name, step, value FROM store.metric",
    ),
    View(
        "experiment_results",
        "One row per number in the results table of each finished run of an experiment file",
        {
            "experiment": "Name of the experiment",
            "run": RUN,
            "latest": "Whether it is the experiment's last finished run",
            "name": "Name of the row's translation, probe, system or corpus",
            "point": "The row's sweep values, as JSON. Read one with point->>'method'",
            "metric": "Name of the measure, such as 'bleu', 'bleu/lowercase' or 'tcov_2'",
            "value": "The value",
            "transductive": "Whether the row's training data was selected for its test set",
        },
        """WITH listed AS (
               SELECT json_extract_string(summary, '$.experiment') AS experiment, run_id,
                      run_id = max(run_id) OVER (PARTITION BY experiment) AS latest,
                      json_extract(summary, '$.rows[*]') AS entries
               FROM store.result WHERE kind = 'experiment'
           ), entry AS (
               SELECT * EXCLUDE (entries), unnest(entries) AS entry FROM listed
           ), figure AS (
               SELECT *, unnest(map_entries(json_extract(entry, '$.figures')::MAP(VARCHAR, DOUBLE)))
                      AS figure
               FROM entry
           )
           SELECT experiment, run_id, latest, json_extract_string(entry, '$.name'),
                  json_extract(entry, '$.point'), figure.figure.key, figure.figure.value,
                  json_extract(entry, '$.transductive')::BOOLEAN
           FROM figure""",
    ),
)
