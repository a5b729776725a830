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
        "One row a word type of either side of a labelled corpus",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "token": TOKEN,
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
        "copy_rates",
        "One row a side of a labelled corpus",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "tokens": "Tokens",
            "eligible": "Those that can be copies",
            "copied": "Those labelled as copied",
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
        "One row a pair of a labelled corpus",
        {
            "corpus": CORPUS,
            "line": LINE,
            "origin": "Where the pair came from",
            "tokens": "Source tokens",
            "copied": "Those labelled as copied",
        },
        """SELECT corpus, line, origin, len(source_ids),
                  coalesce(list_sum(source_copied), 0)::BIGINT
           FROM store.labelled_line WHERE labels_id IS NOT NULL""",
    ),
    View(
        "tag_copy_rates",
        "One row a tag of a side of a labelled corpus, if that side is tagged in full",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "pos": "Universal POS tag, or word shape",
            "seen": "Eligible tokens with this tag",
            "copied": "Those labelled as copied",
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
        "One row a left context and tag of the eligible words of a labelled corpus. If it is "
        "tagged in part, a rare context's untagged occurrences are in a row of their own",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "context": CONTEXT,
            "pos": POS,
            "seen": "Eligible words seen in this context",
            "types": "Distinct words among them",
            "copied": "Those labelled as copied",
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
        "One row a context and tag that `copies contexts` or a probe last kept for a corpus's side",
        {
            "corpus": CORPUS,
            "side": SIDE,
            "context": CONTEXT,
            "pos": "Tag of the word",
            "seen": "Eligible words seen in this context",
            "types": "Distinct words among them",
            "copied": "Those labelled as copied",
            "rate": "copied / seen",
            "near_duplicates": "Share of its templates that are repeated, or nearly so",
            "neighbours": "The commonest tokens to the right of the word",
            "neighbour_shares": "How often each of them comes there",
            "templates": "The templates drawn for it, with the tag as the slot",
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
        "One row a word of a test set that `copies categories` or a probe last put in a category",
        {
            "train": "Name of the training corpus",
            "test": "Name of the test corpus",
            "word": "The word",
            "pos": "Its most frequent tag in the test set",
            "category": CATEGORY,
            "seen": "Occurrences in training if it is observed, else in the test set",
            "copied": "Those labelled as copied",
            "run": MADE_BY,
        },
        """SELECT train.name, test.name, x.word, x.pos, x.category, x.seen, x.copied, r.run_id
           FROM store.latest r JOIN store.result train ON train.id = r.inputs[1]
           JOIN store.result test ON test.id = r.parent_id
           JOIN store.category x ON x.data_id = r.data_id WHERE r.kind = 'categories'
        """,
    ),
)
