"""The public schema: views keyed by names, with a comment on every column."""

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class View:
    name: str
    comment: str
    columns: dict[str, str]
    query: str


# Shared by the public views. A selection reads its pool's segments, with its rank as the line.
_HELPERS = {
    "store.corpus_line": """
        SELECT c.id AS corpus_id, c.name AS corpus, c.text_id, s.line, s.source, s.target,
               s.other_references, c.origins[s.origin + 1] AS origin, s.source_ids, s.target_ids
        FROM store.result c JOIN store.segment s ON s.data_id = c.text_id
        WHERE c.kind = 'corpus'
        UNION ALL
        SELECT c.id, c.name, c.text_id, m.rank, s.source, s.target,
               s.other_references, c.origins[s.origin + 1], s.source_ids, s.target_ids
        FROM store.result c JOIN store.member m ON m.data_id = c.data_id
        JOIN store.segment s ON s.data_id = c.text_id AND s.line = m.text_line
        WHERE c.kind = 'selection'""",
    "store.labelled_line": """
        SELECT c.*, l.source_copied, l.target_copied
        FROM store.corpus_line c
        LEFT JOIN store.result r ON r.kind = 'labels' AND r.parent_id = c.corpus_id
        LEFT JOIN store.label l ON l.data_id = r.data_id AND l.line = c.line""",
    "store.output_line": """
        SELECT t.name AS translation, t.parent_id AS corpus_id, o.*
        FROM store.result t JOIN store.output o ON o.data_id = t.data_id
        WHERE t.kind = 'translation'""",
}

_CORPUS = "Name of the corpus or selection"
_LINE = "Line in the corpus, from 1; in a selection, the rank"
_SIDE = "'source' or 'target'"
_TRANSLATION = "Name of the translation"
_TOKEN = "The token, in its natural case"
_POS = "Universal POS tag; NULL while the corpus has no tags"
_RUN = "Number of the run"
_MADE_BY = "Number of the run that made it"
_LANGUAGES = {
    "source_language": "Language code of the source side",
    "target_language": "Language code of the target side",
}

VIEWS = (
    View(
        "corpora",
        "One row a corpus or selection",
        {
            "corpus": _CORPUS,
            "kind": "'corpus' or 'selection'",
            **_LANGUAGES,
            "lines": "Number of lines",
            "labels_run": "Number of the run that made its copy labels; NULL without labels",
            "run": _MADE_BY,
        },
        """SELECT c.name, c.kind, c.source_language, c.target_language, c.lines, l.run_id, c.run_id
           FROM store.result c LEFT JOIN store.result l ON l.kind = 'labels' AND l.parent_id = c.id
           WHERE c.kind IN ('corpus', 'selection')""",
    ),
    View(
        "pairs",
        "One row a line of a corpus or selection",
        {
            "corpus": _CORPUS,
            "line": _LINE,
            "source": "Source text, as read",
            "target": "Target text or first reference, as read; NULL without a target side",
            "origin": "Where the pair came from: the name it was imported under, or --origin",
            "other_references": "The references after the first",
        },
        "SELECT corpus, line, source, target, origin, other_references FROM store.corpus_line",
    ),
    View(
        "tokens",
        "One row a token of either side of a corpus or selection",
        {
            "corpus": _CORPUS,
            "line": _LINE,
            "side": _SIDE,
            "position": "Position in the sentence, from 1",
            "token": _TOKEN,
            "pos": _POS,
            "copied": "Its copy label; NULL until the corpus is labelled",
        },
        """SELECT t.corpus, t.line, t.side, t.position, v.token, NULL::VARCHAR, t.copied
           FROM (
               SELECT corpus, text_id, line, 'source' AS side, unnest(source_ids) AS id,
                      unnest(range(1, len(source_ids) + 1)) AS position,
                      unnest(source_copied) AS copied
               FROM store.labelled_line
               UNION ALL
               SELECT corpus, text_id, line, 'target', unnest(target_ids),
                      unnest(range(1, len(target_ids) + 1)), unnest(target_copied)
               FROM store.labelled_line
           ) t JOIN store.vocabulary v ON v.data_id = t.text_id AND v.id = t.id""",
    ),
    View(
        "word_copy_rates",
        "One row a word type of either side of a labelled corpus",
        {
            "corpus": _CORPUS,
            "side": _SIDE,
            "token": _TOKEN,
            "seen": "Occurrences",
            "copied": "Occurrences labelled as copied",
            "rate": "copied / seen",
            "eligible": "Whether it can be a copy: long enough, and not listed as a homograph",
        },
        """SELECT c.name, w.side, w.token, w.seen, w.copied, w.copied / w.seen, w.eligible
           FROM store.result l JOIN store.result c ON c.id = l.parent_id
           JOIN store.word_count w ON w.data_id = l.data_id WHERE l.kind = 'labels'""",
    ),
    View(
        "context_copy_rates",
        "One row a left context of the eligible words of a labelled corpus",
        {
            "corpus": _CORPUS,
            "side": _SIDE,
            "context": "The two tokens left of the word, with a space between",
            "pos": "Tag of the word; NULL while the corpus has no tags",
            "seen": "Eligible words seen in this context",
            "types": "Distinct words among them",
            "copied": "Those labelled as copied",
            "rate": "copied / seen",
        },
        """SELECT t.corpus, t.side, t.context, t.pos, count(*), count(DISTINCT t.token),
                  count(*) FILTER (t.copied), count(*) FILTER (t.copied) / count(*)
           FROM (
               SELECT *, lag(token, 2) OVER sentence || ' ' || lag(token) OVER sentence AS context
               FROM main.tokens WHERE copied IS NOT NULL
               WINDOW sentence AS (PARTITION BY corpus, side, line ORDER BY position)
           ) t JOIN main.word_copy_rates w USING (corpus, side, token)
           WHERE w.eligible AND t.context IS NOT NULL
           GROUP BY t.corpus, t.side, t.context, t.pos""",
    ),
    View(
        "selected",
        "One row a sentence of a selection",
        {
            "selection": "Name of the selection",
            "rank": "Order in which it was taken, from 1",
            "corpus": "Name of the pool",
            "line": "Its line in the pool",
            "log_score": "Natural logarithm of its score when taken; NULL if taken at random",
        },
        """SELECT s.name, m.rank, p.name, m.pool_line, m.log_score
           FROM store.result s JOIN store.result p ON p.id = s.parent_id
           JOIN store.member m ON m.data_id = s.data_id WHERE s.kind = 'selection'""",
    ),
    View(
        "systems",
        "One row a translation system",
        {
            "system": "Name of the system",
            "engine": "The toolkit that runs it",
            **_LANGUAGES,
            "links": "What its word links come from: 'guided attention' or 'raw attention'",
            "run": _MADE_BY,
        },
        """SELECT name, json_extract_string(summary, '$.engine'), source_language, target_language,
                  json_extract_string(summary, '$.links'), run_id
           FROM store.result WHERE kind = 'system'""",
    ),
    View(
        "translations",
        "One row a translation of a corpus",
        {
            "translation": _TRANSLATION,
            "corpus": _CORPUS,
            "system": "Name of the system; NULL for an imported translation",
            "links": "What its word links come from; NULL without links",
            "run": _MADE_BY,
        },
        """SELECT t.name, c.name, s.name, json_extract_string(t.summary, '$.links'), t.run_id
           FROM store.result t JOIN store.result c ON c.id = t.parent_id
           LEFT JOIN store.result s ON s.kind = 'system' AND list_contains(t.inputs, s.id)
           WHERE t.kind = 'translation'""",
    ),
    View(
        "scores",
        "One row a scored translation",
        {
            "translation": _TRANSLATION,
            "corpus": _CORPUS,
            "bleu": "BLEU, from 0 to 100",
            "chrf": "chrF, from 0 to 100",
            "signature": "sacrebleu's signature of the BLEU score",
            "chrf_signature": "sacrebleu's signature of the chrF score",
            "transductive": "Whether the system's training data was selected for this corpus",
            "tokenized": "Whether the output or a reference is tokenised text",
            "run": _MADE_BY,
        },
        """SELECT t.name, c.name, json_extract(s.summary, '$.bleu')::DOUBLE,
                  json_extract(s.summary, '$.chrf')::DOUBLE,
                  json_extract_string(s.summary, '$.signature'),
                  json_extract_string(s.summary, '$.chrf_signature'),
                  json_extract(s.summary, '$.transductive')::BOOLEAN,
                  json_extract(s.summary, '$.tokenized')::BOOLEAN, s.run_id
           FROM store.result s JOIN store.result t ON t.id = s.parent_id
           JOIN store.result c ON c.id = t.parent_id WHERE s.kind = 'score'
           QUALIFY s.id = max(s.id) OVER (PARTITION BY t.id)""",
    ),
    View(
        "outputs",
        "One row a line of a translation",
        {
            "translation": _TRANSLATION,
            "corpus": _CORPUS,
            "line": _LINE,
            "source": "Source text",
            "reference": "First reference; NULL if there is none",
            "output": "The system's detokenised output",
            "cropped": "Whether the source was longer than the system takes, and was cut",
        },
        """SELECT o.translation, c.corpus, o.line, c.source, c.target, o.text, o.cropped
           FROM store.output_line o
           JOIN store.corpus_line c ON c.corpus_id = o.corpus_id AND c.line = o.line""",
    ),
    View(
        "output_tokens",
        "One row a source token of a translation",
        {
            "translation": _TRANSLATION,
            "line": _LINE,
            "position": "Position in the source, from 1",
            "token": "The source token",
            "should_copy": "Its copy label against the reference; NULL without a reference",
            "copied": "Whether the output holds it",
            "outcome": "'copied', else by its links 'drop', 'change' or 'other'; "
            "NULL without links, and where the source was cropped",
            "aligned_to": "The output words linked to it; NULL if there are none",
        },
        """SELECT t.translation, t.line, t.position, v.token, t.should_copy, t.held, t.outcome,
                  t.aligned_to
           FROM (
               SELECT o.translation, o.line, c.text_id, unnest(c.source_ids) AS id,
                      unnest(range(1, len(c.source_ids) + 1)) AS position,
                      unnest(c.source_copied) AS should_copy, unnest(o.held) AS held,
                      unnest(o.outcomes) AS outcome, unnest(o.aligned_to) AS aligned_to
               FROM store.output_line o
               JOIN store.labelled_line c ON c.corpus_id = o.corpus_id AND c.line = o.line
           ) t JOIN store.vocabulary v ON v.data_id = t.text_id AND v.id = t.id""",
    ),
    View(
        "attention",
        "One row a pair of source and output subwords; the last of each side is '</s>'",
        {
            "translation": _TRANSLATION,
            "line": _LINE,
            "source_position": "Position among the source subwords, from 1",
            "output_position": "Position among the output subwords, from 1",
            "source_subword": "The source subword, as the system saw it",
            "output_subword": "The output subword, as the system wrote it",
            "weight": "Attention of the output subword to the source subword, in steps of 1/255",
        },
        """SELECT translation, line, cell % width + 1, cell // width + 1,
                  source_subwords[cell % width + 1], output_subwords[cell // width + 1],
                  weight / 255
           FROM (
               SELECT translation, line, source_subwords, output_subwords,
                      len(source_subwords) AS width, unnest(range(len(attention))) AS cell,
                      unnest(attention) AS weight
               FROM store.output_line
           )""",
    ),
    View(
        "probe_outcomes",
        "One row a probe sentence. Reserved: no command runs probes, so it is empty",
        {
            "probe": "Name of the probe",
            "context": "The two tokens left of the slot, with a space between",
            "pos": "Tag of the slot",
            "template": "The sentence with the slot",
            "word": "The word put into the slot",
            "category": "Whether the word is novel or observed, and usually copied or not",
            "casing": "How the word was cased",
            "subwords": "Number of subwords of the word",
            "copied": "Whether the output holds the word",
            "outcome": "What became of the word",
            "output": "The system's output",
        },
        """SELECT '', '', '', '', '', '', '', 0, false, '', '' WHERE false""",
    ),
    View(
        "runs",
        "One row a run",
        {
            "run": _RUN,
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
            "run": _RUN,
            "name": "Name of the metric",
            "step": "The training update for a point of a curve, else 0",
            "value": "Its value",
        },
        "SELECT data_id, name, step, value FROM store.metric",
    ),
)


def _literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def view_statements() -> Iterator[str]:
    """The SQL that creates or renews every view and comment."""
    for name, query in _HELPERS.items():
        yield f"CREATE OR REPLACE VIEW {name} AS {query}"
    for view in VIEWS:
        columns = ", ".join(f'"{column}"' for column in view.columns)
        yield f"CREATE OR REPLACE VIEW {view.name} ({columns}) AS {view.query}"
        yield f"COMMENT ON VIEW {view.name} IS {_literal(view.comment)}"
        for column, comment in view.columns.items():
            yield f'COMMENT ON COLUMN {view.name}."{column}" IS {_literal(comment)}'
