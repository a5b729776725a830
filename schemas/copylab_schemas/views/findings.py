"""Views of audits and probes."""

from copylab_schemas.views.base import (
    ALIGNED_TO,
    CATEGORY,
    CONTEXT,
    DETAIL,
    LINE,
    MADE_BY,
    OUTCOME,
    POS,
    TRANSLATION,
    View,
)

VIEWS = (
    View(
        "audits",
        "One row an audited translation. The audit views show its latest audit",
        {
            "translation": TRANSLATION,
            "copy_ratio": "Output tokens also in the source / output tokens",
            "copy_error_rate": "Copies that the reference lacks / copies; NULL without a reference",
            "copy_recall": "Expected copies that the output holds / expected copies",
            "expected_from": "'reference', 'list', or as an estimate 'proper nouns'",
            "links": "'guided attention', 'raw attention', 'phrase pairs' or 'aligner'",
            "train": "Name of the corpus given as training data, if any",
            "run": MADE_BY,
        },
        """SELECT t.name, json_extract(r.summary, '$.copy_ratio')::DOUBLE,
                  json_extract(r.summary, '$.copy_error_rate')::DOUBLE,
                  json_extract(r.summary, '$.copy_recall')::DOUBLE,
                  json_extract_string(r.summary, '$.expected_from'),
                  json_extract_string(r.summary, '$.links'),
                  json_extract_string(r.summary, '$.train'), r.run_id
           FROM store.latest r JOIN store.result t ON t.id = r.parent_id WHERE r.kind = 'audit'
        """,
    ),
    View(
        "audit_lines",
        "One row a line of an audited translation",
        {
            "translation": TRANSLATION,
            "line": LINE,
            "tokens": "Output tokens that hold a letter or digit",
            "copied": "Those that are also in the source",
            "flags": "Any of 'sentence copy', 'empty', 'long' and 'short'",
        },
        """SELECT a.translation, x.line, x.tokens, x.copied, x.flags
           FROM store.audit a JOIN store.audit_line x USING (data_id)""",
    ),
    View(
        "audit_tokens",
        "One row a source token of an audited translation that is a name, expected or copied",
        {
            "translation": TRANSLATION,
            "line": LINE,
            "position": "Position in the source, from 1",
            "token": "The source token",
            "name": "Whether it is a proper noun",
            "expected": "Whether the output should hold it",
            "copied": "Whether the output holds it. Repeats are clipped to the smaller count",
            "wrong": "Whether it is copied and the reference lacks it",
            "outcome": f"{OUTCOME}; NULL where the source was cropped",
            "detail": DETAIL,
            "aligned_to": ALIGNED_TO,
            "pos": POS,
            "casing": "'lower', 'capitalised', 'upper', 'mixed' or 'none'",
            "subwords": "Its number of subwords, up to '5+'; NULL if the system shows none",
            "novelty": "'novel' if absent from the training corpus, else 'rare' or 'observed'",
            "frequency": "The band of its occurrences in training, as '10-99'",
            "context": CONTEXT,
            "context_rate": "The context's copy rate in training; NULL if it is rare there",
            "context_band": "That rate as 'low', 'middle' or 'high', else 'rare'",
        },
        """SELECT a.translation, x.* EXCLUDE (data_id)
           FROM store.audit a JOIN store.audit_token x USING (data_id)""",
    ),
    View(
        "audit_literals",
        "One row a number or URL in the source of an audited translation",
        {
            "translation": TRANSLATION,
            "line": LINE,
            "kind": "'number' or 'url'",
            "text": "As the source has it",
            "found": "Whether the output holds it, a number in either language's convention",
        },
        """SELECT a.translation, x.line, x.kind, x.text, x.found
           FROM store.audit a JOIN store.audit_literal x USING (data_id)""",
    ),
    View(
        "probe_outcomes",
        "One row a sentence of a probe",
        {
            "probe": "Name of the probe",
            "context": "The two tokens left of the slot, with a space between",
            "pos": "Tag of the slot",
            "template": "The sentence, with its tag in brackets as the slot",
            "word": "The word, in the casing in which it was put into the slot",
            "category": f"{CATEGORY}; for your own words also 'listed', or your own label",
            "casing": "'natural', or in a casing probe also 'lower' or 'upper'",
            "subwords": "Number of subwords of the word; NULL if the system shows none",
            "copied": "Whether the output holds the word",
            "outcome": f"{OUTCOME}; NULL without links, as where the source was cropped",
            "output": "The system's output",
            "detail": DETAIL,
            "aligned_to": "The output words linked to a word that was not copied",
            "source": "The sentence that the system was given",
            "natural_word": "The word in its natural casing",
            "context_rate": "The context's copy rate in training; NULL if it is too rare there",
            "line": "Its place in the sample, from 1",
            "links": "'guided attention', 'raw attention', 'phrase pairs' or 'aligner'",
        },
        """SELECT p.name, x.context, x.pos, x.template, x.word, x.category, x.casing, x.subwords,
                  coalesce(x.outcome = 'copied', false), x.outcome, x.output, x.detail,
                  x.aligned_to, x.source,
                  x.natural_word, x.context_rate, x.line, json_extract_string(p.summary, '$.links')
           FROM store.result p JOIN store.probe_item x USING (data_id) WHERE p.kind = 'probe'
        """,
    ),
)
