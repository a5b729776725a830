"""The view of where tokens are in their text. `copylab.text.spans` explains the method."""

from copylab_schemas.views.base import CORPUS, LINE, SIDE, TOKEN, View

COMPOSING_WINDOW = 8  # NFC joins a mark to a letter at most this far before it

_BEFORE = f"greatest(i - {COMPOSING_WINDOW}, 1)"
_GROWTH = f"""length(nfc_normalize(text[{_BEFORE}:i]))
              - length(nfc_normalize(text[{_BEFORE}:i - 1]))"""
# DuckDB sorts a run of combining marks in quadratic time, so a very long run gets no spans.
_TEXT = r"""CASE WHEN length(text) <= 1000 THEN text WHEN 1000 >= coalesce(
    list_max([length(marks) FOR marks IN regexp_extract_all(text, '\pM+')]), 0) THEN text END"""

VIEWS = (
    View(
        "token_spans",
        "One row per token of a corpus or selection, with its place in the text as read",
        {
            "corpus": CORPUS,
            "line": LINE,
            "side": SIDE,
            "position": "Position in the sentence, from 1",
            "token": TOKEN,
            "span_start": "Number of code points of the text before the token",
            "span_end": "Number of code points up to its end. In SQL, the token as written is "
            "text[span_start + 1:span_end]",
        },
        f"""WITH token AS (
                SELECT t.corpus, t.line, t.side, t.text, t.position, v.token,
                       sum(length(v.token)) OVER (
                           PARTITION BY t.corpus, t.line, t.side ORDER BY t.position
                       )::BIGINT AS stop
                FROM (
                    SELECT corpus, text_id, line, side, text, unnest(ids) AS id,
                           unnest(range(1, len(ids) + 1)) AS position
                    FROM (SELECT * REPLACE ({_TEXT} AS text) FROM store.side_line)
                ) t JOIN store.vocabulary v ON v.data_id = t.text_id AND v.id = t.id
            ), sentence AS (
                SELECT corpus, line, side, any_value(text) AS text,
                       string_split(nfc_normalize(any_value(text)), '') AS normal,
                       list(token ORDER BY position) AS tokens,
                       list(stop ORDER BY position) AS stops, string_agg(token, '') AS joined
                FROM token GROUP BY corpus, line, side
            ), placed AS (
                SELECT corpus, line, side, tokens, stops, len(normal) AS size,
                       [i FOR i IN range(1, size + 1) IF contains(joined, normal[i])] AS kept,
                       CASE WHEN text = nfc_normalize(text) THEN range(length(text))
                       ELSE flatten([
                           repeat([i - 1], {_GROWTH}) FOR i IN range(1, length(text) + 1)
                       ]) END || [length(text)] AS origins
                FROM sentence
            ), bounded AS (
                SELECT corpus, line, side, tokens,
                       len(kept) = stops[-1] AND len(origins) = size + 1 AS matches,
                       [origins[kept[stop + 1]] FOR stop IN [0] || stops[:-2]] AS starts,
                       [origins[kept[stop] + 1] FOR stop IN stops] AS ends
                FROM placed
            )
            SELECT corpus, line, side, unnest(range(1, len(tokens) + 1)), unnest(tokens),
                   unnest(CASE WHEN matches THEN starts END),
                   unnest(CASE WHEN matches THEN ends END)
            FROM bounded""",
    ),
)
