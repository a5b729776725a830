"""Views of what a corpus copies."""

from copylab_schemas.views.base import (
    CATEGORY,
    CONTEXT,
    CORPUS,
    LINE,
    MADE_BY,
    POS,
    SIDE,
    TOKEN,
    View,
)

VIEWS = (
    View(
        "word_copy_rates",
        "One row per distinct word on each side of a labelled corpus",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "token": TOKEN,
            "seen": "Number of occurrences",
            "copied": "Number of occurrences labelled as copied",
            "rate": "copied / seen",
            "eligible": "Whether the word can count as a copy: long enough, and not in --exclude",
        },
        """SELECT c.name, w.side, w.token, w.seen, w.copied, w.copied / w.seen, w.eligible
           FROM store.result l JOIN store.result c ON c.id = l.parent_id
           JOIN store.word_count w ON w.data_id = l.data_id WHERE l.kind = 'labels'""",
    ),
    View(
        "copy_rates",
        "One row per side of a labelled corpus",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "tokens": "Number of tokens",
            "eligible": "Number of tokens that can count as copies",
            "copied": "How many of these tokens are labelled as copied",
            "rate": "copied / eligible",
            "rate_of_all": "copied / tokens",
        },
        """SELECT corpus, side, sum(seen)::BIGINT AS tokens,
                  sum(seen * eligible::INT)::BIGINT AS can,
                  sum(copied)::BIGINT AS copies, copies / nullif(can, 0), copies / tokens
           FROM main.word_copy_rates GROUP BY corpus, side""",
    ),
    View(
        "sentence_copies",
        "One row per sentence pair of a labelled corpus",
        {
            "corpus": CORPUS,
            "line": LINE,
            "origin": "Where the pair came from",
            "tokens": "Number of source tokens",
            "copied": "How many of these tokens are labelled as copied",
        },
        """SELECT corpus, line, origin, len(source_ids),
                  coalesce(list_sum(source_copied), 0)::BIGINT
           FROM store.labelled_line WHERE labels_id IS NOT NULL""",
    ),
    View(
        "tag_copy_rates",
        "One row per tag on each side of a labelled corpus. Only fully tagged sides are listed",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "pos": "Universal POS tag, or word shape",
            "seen": "Number of eligible tokens with this tag",
            "copied": "How many of these tokens are labelled as copied",
            "rate": "copied / seen",
        },
        """SELECT corpus, side, pos, count(*), count(*) FILTER (t.copied),
                  count(*) FILTER (t.copied) / count(*)
           FROM main.tokens t JOIN main.word_copy_rates w USING (corpus, side, token)
           WHERE w.eligible GROUP BY corpus, side, pos
           QUALIFY bool_and(pos IS NOT NULL) OVER (PARTITION BY corpus, side)""",
    ),
    View(
        "context_copy_rates",
        "One row per context and tag in a labelled corpus, counting eligible words. In a partly "
        "tagged corpus, the untagged occurrences of a rare context have their own row",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "context": CONTEXT,
            "pos": POS,
            "seen": "Number of eligible tokens that follow this context",
            "types": "Number of distinct words among these tokens",
            "copied": "How many of these tokens are labelled as copied",
            "rate": "copied / seen",
        },
        """SELECT t.corpus, t.side, a.token || ' ' || b.token, t.pos, t.seen, t.types, t.copied,
                  t.copied / t.seen
           FROM (
               SELECT t.corpus, t.text_id, t.side, t.a, t.b, t.pos, count(*) AS seen,
                      count(DISTINCT t.id) AS types, count(*) FILTER (t.copied) AS copied
               FROM (
                   SELECT corpus, text_id, labels_id, side, unnest(ids[:-3]) AS a,
                          unnest(ids[2:-2]) AS b, unnest(ids[3:]) AS id, unnest(tags[3:]) AS pos,
                          unnest(copied[3:]) AS copied
                   FROM store.side_line WHERE len(ids) > 2
               ) t JOIN store.vocabulary v ON v.data_id = t.text_id AND v.id = t.id
               JOIN store.word_count w
                 ON w.data_id = t.labels_id AND w.side = t.side AND w.token = v.token
               WHERE w.eligible GROUP BY ALL
           ) t JOIN store.vocabulary a ON a.data_id = t.text_id AND a.id = t.a
           JOIN store.vocabulary b ON b.data_id = t.text_id AND b.id = t.b""",
    ),
    View(
        "frequent_contexts",
        "One row per frequent context and tag, from the latest `copies contexts` or probe",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "context": CONTEXT,
            "pos": "Tag of the word that follows the context",
            "seen": "Number of eligible tokens that follow this context",
            "types": "Number of distinct words among these tokens",
            "copied": "How many of these tokens are labelled as copied",
            "rate": "copied / seen",
            "near_duplicates": "Share of the context's templates that are (near-)duplicates",
            "neighbours": "The tokens that most often follow the word",
            "neighbour_shares": "For each of these tokens, the share of cases in which it follows",
            "templates": "The templates sampled for the context. The tag marks the slot",
            "run": MADE_BY,
        },
        """SELECT c.name, r.side, x.context, x.pos, x.seen, x.types, x.copied, x.copied / x.seen,
                  x.near_duplicates, x.neighbours, x.neighbour_shares, x.templates, r.run_id
           FROM store.latest r JOIN store.result c ON c.id = r.parent_id
           JOIN store.context x ON x.data_id = r.data_id WHERE r.kind = 'contexts'
        """,
    ),
    View(
        "word_categories",
        "One row per categorised word of a test set, from the latest `copies categories` or probe",
        {
            "train": "Name of the training corpus",
            "test": "Name of the test corpus",
            "word": "The word",
            "pos": "Its most frequent tag in the test set",
            "category": CATEGORY,
            "seen": "Occurrences in the training corpus; for a novel word, in the test set",
            "copied": "How many of these occurrences are labelled as copied",
            "run": MADE_BY,
        },
        """SELECT train.name, test.name, x.word, x.pos, x.category, x.seen, x.copied, r.run_id
           FROM store.latest r JOIN store.result train ON train.id = r.inputs[1]
           JOIN store.result test ON test.id = r.parent_id
           JOIN store.category x ON x.data_id = r.data_id WHERE r.kind = 'categories'
        """,
    ),
)
