"""Views of what `copylab check` found."""

from copylab_schemas.views.base import CORPUS, LINE, MADE_BY, TRANSLATION, View

# One row for each kind that a translation or corpus was checked for, with its latest result.
CHECKED_KINDS = """
    SELECT CASE WHEN s.kind = 'translation' THEN s.name END AS translation, c.name AS corpus,
           s.id AS subject_id, c.id AS corpus_id, r.kind, r.id AS result_id, r.data_id, r.run_id,
           r.lines
    FROM (
        SELECT id, parent_id, data_id, run_id, lines,
               unnest(json_extract_string(summary, '$.checked[*]')) AS kind
        FROM store.result WHERE kind = 'findings'
    ) r JOIN store.result s ON s.id = r.parent_id
    JOIN store.result c ON c.id = CASE WHEN s.kind = 'translation' THEN s.parent_id ELSE s.id END
    QUALIFY r.id = max(r.id) OVER (PARTITION BY r.parent_id, r.kind)"""

SHOWN_FINDINGS = """
    SELECT k.translation, k.corpus, k.subject_id, k.corpus_id, k.run_id, f.*, v.verdict
    FROM store.checked_kind k JOIN store.finding f ON f.data_id = k.data_id AND f.kind = k.kind
    LEFT JOIN store.verdict v ON v.key = f.key"""

_SUBJECT = {"translation": f"{TRANSLATION}; NULL if a corpus was checked", "corpus": CORPUS}
_KIND = "The kind of finding, such as 'number'"
_ID = "Findings with the same languages, texts, kind and spans share this id, and their verdict"
_FINDING = {
    "line": LINE,
    "kind": _KIND,
    "message": "What is wrong, in one sentence",
    "source_start": "Number of code points of the source before the span; NULL if there is none",
    "source_end": "Number of code points up to the span's end. In SQL, the span is "
    "source[source_start + 1:source_end]",
    "source_text": "The text of the source's span",
    "output_start": "As source_start, in the output. For a corpus, this is its target side",
    "output_end": "As source_end, in the output",
    "output_text": "The text of the output's span",
    "verdict": "'real' or 'false' if you have reviewed the finding; otherwise NULL",
}

VIEWS = (
    View(
        "findings",
        "One row per finding. Each kind shows the latest check that looked for it",
        {**_SUBJECT, **_FINDING, "id": _ID, "run": MADE_BY},
        f"SELECT translation, corpus, {', '.join(_FINDING)}, key, run_id FROM store.shown_finding",
    ),
    View(
        "finding_counts",
        "One row per kind that a translation or corpus was checked for. A skipped kind has none",
        {
            **_SUBJECT,
            "kind": _KIND,
            "lines": "Number of lines that were checked",
            "flagged": "Number of lines with a finding of this kind",
            "findings": "Number of findings",
            "reviewed": "Number of findings with a verdict",
            "reviewed_precision": "Findings marked 'real' / reviewed; NULL if none is reviewed",
            "run": MADE_BY,
        },
        """SELECT k.translation, k.corpus, k.kind, k.lines, count(DISTINCT f.line), count(f.line),
                  count(v.verdict), avg((v.verdict = 'real')::INTEGER), k.run_id
           FROM store.checked_kind k
           LEFT JOIN store.finding f ON f.data_id = k.data_id AND f.kind = k.kind
           LEFT JOIN store.verdict v ON v.key = f.key
           GROUP BY k.translation, k.corpus, k.kind, k.lines, k.run_id""",
    ),
    View(
        "checked_lines",
        "One row per line of a checked translation or corpus",
        {
            **_SUBJECT,
            "line": LINE,
            "origin": "Where the line came from, as in the view pairs",
            "kinds": "The kinds of its findings, sorted; an empty list if it has none",
            "findings": "Number of its findings",
            "similarity": "How close the output's meaning is to the source's, from the latest "
            "check with --encoder; NULL without one",
            "adequacy": "The similarity, lowered for findings that suggest a hallucination. The "
            "worst lines have the lowest values. NULL without --encoder",
        },
        """SELECT k.translation, k.corpus, c.line, c.origin, coalesce(f.kinds, []),
                  coalesce(f.findings, 0), s.similarity, s.adequacy
           FROM (SELECT DISTINCT translation, corpus, subject_id, corpus_id
                 FROM store.checked_kind) k
           JOIN store.corpus_line c ON c.corpus_id = k.corpus_id
           LEFT JOIN (
               SELECT subject_id, line, list_sort(list(DISTINCT kind)) AS kinds,
                      count(*) AS findings
               FROM store.shown_finding GROUP BY subject_id, line
           ) f ON f.subject_id = k.subject_id AND f.line = c.line
           LEFT JOIN (
               SELECT parent_id, arg_max(data_id, id) AS data_id FROM store.result
               WHERE kind = 'findings' AND json_extract_string(summary, '$.encoder') IS NOT NULL
               GROUP BY parent_id
           ) e ON e.parent_id = k.subject_id
           LEFT JOIN store.similarity s ON s.data_id = e.data_id AND s.line = c.line""",
    ),
    View(
        "finding_changes",
        "One row per finding that is new or fixed, in the latest check against each baseline",
        {
            "translation": TRANSLATION,
            "baseline": "Name of the baseline",
            "change": "'new' if only the translation has the finding. 'fixed' if only the baseline "
            "has it; the output's span is then in the baseline's output",
            **_FINDING,
            "id": _ID,
        },
        f"""SELECT t.name, b.name, x.change, f.{", f.".join([*_FINDING][:-1])}, v.verdict, f.key
            FROM (
                SELECT r.data_id, r.input, own.parent_id AS own_id, own.data_id AS own_data,
                       base.parent_id AS base_id, base.data_id AS base_data
                FROM (
                    SELECT id, data_id, unnest(inputs) AS own,
                           unnest(range(len(inputs))) AS input,
                           inputs[json_extract(summary, '$.baseline_place')::INTEGER + 2] AS base
                    FROM store.result WHERE kind = 'check'
                ) r JOIN store.result own ON own.id = r.own AND own.kind = 'findings'
                JOIN store.result base ON base.id = r.base
                QUALIFY r.id = max(r.id) OVER (PARTITION BY own.parent_id, base.parent_id)
            ) p JOIN store.result t ON t.id = p.own_id JOIN store.result b ON b.id = p.base_id
            JOIN store.finding_change x ON x.data_id = p.data_id AND x.input = p.input
            JOIN store.finding f ON f.number = x.number
                 AND f.data_id = CASE x.change WHEN 'new' THEN p.own_data ELSE p.base_data END
            LEFT JOIN store.verdict v ON v.key = f.key""",
    ),
)
