"""Views of scores and of the tests between them."""

from collections.abc import Iterable

from copylab_schemas.views.base import CORPUS, LINE, MADE_BY, TRANSLATION, View

_METRICS = {"bleu": "BLEU", "chrf": "chrF", "chrfpp": "chrF++", "ter": "TER"}
_SIGNATURES = {
    "signature" if key == "bleu" else f"{key}_signature": name for key, name in _METRICS.items()
}
_PAIR = """{"translation": "VARCHAR", "other": "VARCHAR", "metric": "VARCHAR",
    "difference": "DOUBLE", "interval": ["DOUBLE"], "p": "DOUBLE", "p_corrected": "DOUBLE"}"""


def _latest(kind: str, also_by: str = "NULL") -> str:
    """Each translation `t`, with its last measurement `m` of a kind."""
    return f"""(
        FROM store.result WHERE kind = '{kind}'
        QUALIFY id = max(id) OVER (PARTITION BY parent_id, {also_by})
    ) m JOIN store.result t ON t.id = m.parent_id"""


def _fields(keys: Iterable[str], kind: str) -> str:
    return ", ".join(f"json_extract_string(m.summary, '$.{key}')::{kind}" for key in keys)


VIEWS = (
    View(
        "scores",
        "One row a scored translation, with its latest scores",
        {
            "translation": TRANSLATION,
            "corpus": CORPUS,
            **{key: f"{name}, in percent" for key, name in _METRICS.items()},
            **{key: f"sacrebleu's signature of {name}" for key, name in _SIGNATURES.items()},
            "transductive": "Whether the system's training data was selected for this corpus",
            "tokenized": "Whether the output or a reference is tokenised text",
            "run": MADE_BY,
        },
        f"""SELECT t.name, c.name, {_fields(_METRICS, "DOUBLE")}, {_fields(_SIGNATURES, "VARCHAR")},
                   {_fields(["transductive", "tokenized"], "BOOLEAN")}, m.run_id
            FROM {_latest("score")} JOIN store.result c ON c.id = t.parent_id""",
    ),
    View(
        "sentence_scores",
        "One row a line of a scored translation",
        {
            "translation": TRANSLATION,
            "line": LINE,
            **{key: f"sacrebleu's sentence {name}, in percent" for key, name in _METRICS.items()},
        },
        f"""SELECT t.name, s.line, s.bleu, s.chrf, s.chrfpp, s.ter
            FROM {_latest("score")} JOIN store.sentence_score s ON s.data_id = m.data_id""",
    ),
    View(
        "imported_scores",
        "One row a line of a translation and a metric from another tool",
        {
            "translation": TRANSLATION,
            "line": LINE,
            "metric": "The name that it was imported under",
            "score": "The tool's score",
        },
        f"""SELECT t.name, s.line, {_fields(["metric"], "VARCHAR")}, s.score
            FROM {_latest("metric", "json_extract_string(summary, '$.metric')")}
            JOIN store.imported_score s ON s.data_id = m.data_id""",
    ),
    View(
        "comparisons",
        "One row a metric and a pair of translations that a ranking tested",
        {
            "run": "Number of the ranking's run",
            "translation": TRANSLATION,
            "other": "Name of the translation that it is tested against",
            "metric": "'bleu', 'chrf', 'chrfpp', 'ter' or an imported metric",
            "difference": "Its score less the other's",
            "low": "Start of the difference's 95% interval, corrected for the run's comparisons",
            "high": "End of that interval",
            "p": "Two-sided p-value of the paired bootstrap",
            "p_corrected": "The same, corrected for the run's comparisons in this metric",
        },
        f"""SELECT run_id, x.translation, x.other, x.metric, x.difference, x."interval"[1],
                   x."interval"[2], x.p, x.p_corrected
            FROM (
                SELECT run_id, unnest(from_json(json_extract(summary, '$.pairs'), '[{_PAIR}]')) AS x
                FROM store.result WHERE kind = 'ranking'
            )""",
    ),
    View(
        "non_translations",
        "One row an output token that is copied though training data translates it",
        {
            "translation": TRANSLATION,
            "line": LINE,
            "output_position": "Position in the output, from 1",
            "token": "The copied token",
            "best": "Its best entry in the lexical table, in lower case",
        },
        f"""SELECT t.name, n.line, n.position, n.token, n.best
            FROM {_latest("untranslated")} JOIN store.non_translation n ON n.data_id = m.data_id""",
    ),
)
