"""The demo's steps, and the queries that give its findings."""

import logging
import tempfile
from pathlib import Path
from typing import Any

from copylab.demo.grammar import AMBIGUOUS, DOMAINS, TITLES, Grammar
from copylab.lab import Lab
from copylab.systems.marian.program import MarianMissing

log = logging.getLogger(__name__)

POOL, DEV, TEST = "demo-pool", "demo-dev", "demo-test"
SELECTION, RANDOM, SYSTEM, TRANSLATION = "demo-fda", "demo-random", "demo-marian", "demo-output"
PHRASE_SYSTEM, PHRASE_TRANSLATION = "demo-phrase", "demo-phrase-output"
CONTEXT_PROBE, CASING_PROBE = "demo-contexts", "demo-casing"

_PROBED_IN_CONTEXTS, _PROBED_IN_CASINGS = 4_000, 1_500
_MIN_TYPES = 4  # the grammar has only so many words for some places
_PAIRS_A_DOMAIN, _DEV_PAIRS, _TEST_PAIRS, _BUDGET_WORDS = 15_000, 200, 1_000, 120_000

# Sorts source tokens into the kinds that the demo is about.
_KINDS = """
    WITH source AS (
        SELECT line, position, token, copied,
               lag(token) OVER (PARTITION BY line ORDER BY position) AS before
        FROM {tokens}
    )
    SELECT CASE WHEN list_contains($1, token) AND list_contains($2, before) THEN 'after a title'
                WHEN list_contains($1, token) THEN 'elsewhere'
                WHEN regexp_full_match(token, '[0-9]{{3,}}') THEN 'numbers'
                WHEN list_contains($2, before) AND token NOT IN (
                    SELECT token FROM word_copy_rates WHERE corpus = $3) THEN 'unseen names'
           END AS kind, count(*) AS seen, count(*) FILTER (copied) AS copied
    FROM source GROUP BY kind HAVING kind IS NOT NULL"""


def run(lab: Lab) -> dict[str, Any]:
    """Run every step that this machine can, and return the findings."""
    log.info("Generating a synthetic English–German corpus.")
    _import_corpora(lab)
    log.info("Selecting training data for the test set, by feature decay and at random.")
    selection = lab.select(
        SELECTION, pool=POOL, for_=TEST, method="fda", words=_BUDGET_WORDS, replace=True
    )
    lab.select(RANDOM, pool=POOL, method="random", words=_BUDGET_WORDS, replace=True)
    coverage = {name: lab.coverage(name, TEST).summary for name in (SELECTION, RANDOM)}
    log.info("Labelling copied tokens.")
    findings = {
        "pool_pairs": lab.corpus.show(POOL).lines,
        "selected_pairs": selection.lines,
        "tcov": {name: measured["tcov"] for name, measured in coverage.items()},
        "copy_rate": lab.copies.stats(SELECTION).summary["source"]["rate"],
        "in_training": _copies(lab, "tokens WHERE corpus = $3 AND side = 'source'"),
    }
    log.info("Training a tiny Marian transformer on the selection.")
    systems = {SYSTEM: TRANSLATION, PHRASE_SYSTEM: PHRASE_TRANSLATION}
    try:
        lab.system.train(SYSTEM, train=SELECTION, dev=DEV, preset="tiny", replace=True)
    except MarianMissing as missing:
        log.warning("%s The demo goes on without it.", missing)
        del systems[SYSTEM]
    log.info("Training and tuning a phrase-based system on it.")
    lab.system.train(
        PHRASE_SYSTEM, engine="phrase", train=SELECTION, dev=DEV, iterations=3, replace=True
    )
    log.info("Translating and scoring the test set.")
    translated = {system: _translated(lab, system, name) for system, name in systems.items()}
    first = next(iter(systems))
    log.info("Probing the system with words in many contexts, and with names in three casings.")
    shared: dict[str, Any] = {"system": first, "train": SELECTION, "test": TEST, "pos": "PROPN"}
    shared |= {"min_types": _MIN_TYPES, "replace": True}
    contexts = lab.probe.contexts(CONTEXT_PROBE, budget=_PROBED_IN_CONTEXTS, **shared)
    casing = lab.probe.casing(CASING_PROBE, budget=_PROBED_IN_CASINGS, **shared)
    return (
        findings
        | translated[first]
        | {
            "systems": translated,
            "context_probe": contexts.summary | {"run": contexts.run},
            "casing_probe": casing.summary | {"run": casing.run},
        }
    )


def _translated(lab: Lab, system: str, name: str) -> dict[str, Any]:
    translation = lab.translate(system, TEST, name=name, replace=True)
    return {
        "system": system,
        "translation": name,
        "translation_run": translation.run,
        "score": lab.score(name).summary,
        "in_output": _copies(lab, f"output_tokens WHERE translation = '{name}'"),
        "examples": lab.sql(
            """SELECT source, output FROM outputs WHERE translation = ?
               AND regexp_matches(source, '(Mrs?|Ms) (June|May|Church|King)\\b')
               ORDER BY regexp_matches(source, '(in|the) (June|May|Church|King)') DESC, line
               LIMIT 2""",
            name,
        ),
    }


def _import_corpora(lab: Lab) -> None:
    grammar = Grammar(seed=1)
    parts = {f"demo-{domain}": list(grammar.pairs(domain, _PAIRS_A_DOMAIN)) for domain in DOMAINS}
    seen = set(parts["demo-news"])
    held_out = [pair for pair in dict.fromkeys(grammar.pairs("news", 2_000)) if pair not in seen]
    tests = {DEV: held_out[:_DEV_PAIRS], TEST: held_out[_DEV_PAIRS:][:_TEST_PAIRS]}
    with tempfile.TemporaryDirectory() as folder:
        for name, pairs in (parts | tests).items():
            file = Path(folder, f"{name}.tsv")
            file.write_text("".join(f"{en}\t{de}\n" for en, de in pairs), encoding="utf-8")
            lab.corpus.import_(name, file, langs="en-de", workers=1, replace=True)
    lab.corpus.merge(POOL, list(parts), replace=True)


def _copies(lab: Lab, tokens: str) -> dict[str, dict[str, int]]:
    titles = [english for english, _ in TITLES]
    rows = lab.sql(_KINDS.format(tokens=tokens), list(AMBIGUOUS), titles, SELECTION)
    return {row.pop("kind"): row for row in rows}
