"""Views of corpora and selections."""

from copylab_schemas.views.base import CORPUS, LANGUAGES, LINE, MADE_BY, POS, SIDE, TOKEN, View

VIEWS = (
    View(
        "corpora",
        "One row a corpus or selection",
        {
            "corpus": CORPUS,
            "kind": "'corpus' or 'selection'",
            **LANGUAGES,
            "lines": "Number of lines",
            "labels_run": "Number of the run that made its copy labels; NULL without labels",
            "run": MADE_BY,
        },
        """SELECT c.name, c.kind, c.source_language, c.target_language, c.lines, l.run_id, c.run_id
           FROM store.result c LEFT JOIN store.result l ON l.kind = 'labels' AND l.parent_id = c.id
           WHERE c.kind IN ('corpus', 'selection')""",
    ),
    View(
        "pairs",
        "One row a line of a corpus or selection",
        {
            "corpus": CORPUS,
            "line": LINE,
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
            "corpus": CORPUS,
            "line": LINE,
            "side": SIDE,
            "position": "Position in the sentence, from 1",
            "token": TOKEN,
            "pos": POS,
            "copied": "Its copy label; NULL until the corpus is labelled",
        },
        """SELECT t.corpus, t.line, t.side, t.position, v.token, t.pos, t.copied
           FROM (
               SELECT corpus, text_id, line, side, unnest(ids) AS id, unnest(tags) AS pos,
                      unnest(range(1, len(ids) + 1)) AS position, unnest(copied) AS copied
               FROM store.side_line
           ) t JOIN store.vocabulary v ON v.data_id = t.text_id AND v.id = t.id""",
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
        "lexicon",
        "One row a pair of lowercased words that the word aligner linked in a corpus",
        {
            "corpus": CORPUS,
            "source": "The source word",
            "target": "The target word",
            "links": "How often the target word was linked to the source word",
            "share": "Their share of all links to the source word",
        },
        """SELECT c.name, x.source, x.target, x.forward,
                  x.forward / sum(x.forward) OVER (PARTITION BY c.name, x.source)
           FROM store.result r JOIN store.result c ON c.id = r.parent_id
           JOIN store.lexicon x ON x.data_id = r.data_id
           WHERE r.kind = 'lexicon' AND x.forward > 0 AND x.source != '' AND x.target != ''
        """,
    ),
)
