"""Reports on scores, on test suites and on ways of casing."""

from collections.abc import Sequence

from copylab.reports.document import Column, Report, Table, columns
from copylab.reports.wording import Summary

METRICS = {"bleu": "BLEU", "chrf": "chrF", "chrfpp": "chrF++", "ter": "TER"}
TRANSDUCTIVE = "* Transductive: its training data was selected for this text's source."

_ORDERS = range(1, 5)


def marked(summary: Summary, key: str = "translation") -> str:
    name: str = summary[key] + " *" * bool(summary.get("transductive"))
    return name


def caveats(systems: Sequence[Summary]) -> list[str]:
    notes = [TRANSDUCTIVE] if any(system.get("transductive") for system in systems) else []
    if tokenized := [system["translation"] for system in systems if system.get("tokenized")]:
        notes.append(
            f"Scored on tokenised text, so not comparable with others: {', '.join(tokenized)}"
        )
    return notes


def signatures(summaries: Sequence[Summary]) -> list[str]:
    keys = {
        name: "signature" if key == "bleu" else f"{key}_signature" for key, name in METRICS.items()
    }
    lines = (f"{name}: {s[key]}" for name, key in keys.items() for s in summaries if key in s)
    return list(dict.fromkeys(lines))


def _ranked(summaries: Sequence[Summary]) -> list[Summary]:
    return sorted(summaries, key=lambda s: (s["corpus"], -s["bleu"]))


def by_order(summaries: Sequence[Summary], *, in_terminal: bool) -> list[Table]:
    """Biçici's Table 12."""
    notes = {
        "BLEU": "Over n-grams of up to this length; lc is lowercased.",
        "F1": "Against the first reference. The paper's F1 is not defined, and not comparable.",
    }
    return [
        Table(
            f"{name.lower()}-by-order",
            f"{name} by order",
            [
                Column("translation"),
                *(Column(f"{n}{case}", "score") for n in _ORDERS for case in (" lc", "")),
            ],
            [
                [
                    marked(s),
                    *(
                        s[f"{name.lower()}_orders{case}"][n - 1]
                        for n in _ORDERS
                        for case in ("_lc", "")
                    ),
                ]
                for s in _ranked(summaries)
            ],
            note,
            in_terminal,
            caveats(summaries),
        )
        for name, note in notes.items()
    ]


def scores(summaries: Sequence[Summary]) -> Report:
    notes = [*signatures(summaries), *caveats(summaries)]
    table = Table(
        "scores",
        "Scores",
        [
            *columns(translation="text", corpus="text"),
            *(Column(n, "score") for n in METRICS.values()),
        ],
        [[marked(s), s["corpus"], *(s[key] for key in METRICS)] for s in _ranked(summaries)],
        small_print=notes,
    )
    return Report("Scores", notes, [table, *by_order(summaries, in_terminal=False)])


def phrases(summaries: Sequence[Summary]) -> Report:
    """Biçici's Tables 5 and 11."""
    ranked = sorted(summaries, key=lambda s: (s["corpus"], -(s["line_f1"] or 0)))
    totals = Table(
        "phrase-totals",
        "All phrases",
        columns(
            translation="text",
            F1="f1",
            clipped_F1="f1",
            by_line="f1",
            output="count",
            expected="count",
        ),
        [
            [s[key] for key in ("translation", "f1", "clipped_f1", "line_f1", "output", "expected")]
            for s in ranked
        ],
        "F1 is the paper's, of the summed counts, where a surplus of one phrase hides the lack of "
        "another. Clipped F1 counts no phrase more often than it is expected, and by line none "
        "more often than its own line expects it.",
    )
    each = Table(
        "phrases",
        "Each phrase",
        columns(
            translation="text",
            phrase="text",
            F1="f1",
            output="count",
            expected="count",
            missing_in_lines="text",
        ),
        [
            [
                s["translation"],
                f"{row['term']} → {row['phrase']}" if row["term"] else row["phrase"],
                *(row[key] for key in ("f1", "output", "expected")),
                " ".join(map(str, row["missing_in"])),
            ]
            for s in ranked
            for row in s["phrases"]
            if row["f1"] is not None
        ],
        "Up to 20 lines are named.",
    )
    return Report("Key phrases", parts=[each, totals])


def untranslated(summaries: Sequence[Summary]) -> Report:
    """Biçici's Tables 3 and 4."""
    ranked = sorted(summaries, key=lambda s: (s["corpus"], s["non_translations"]))
    keys = (
        "translation clean_share non_translations non_translation_share not_in_table oov oov_share"
    )
    counts = Table(
        "non-translations",
        "Copies of words that training translates",
        [
            *columns(translation="text", clean="share", copies="count", of_output="fine share"),
            *columns(not_in_table="count", OOV="count", of_source="fine share"),
        ],
        [[s[key] for key in keys.split()] for s in ranked],
        "Clean is the share of sentences without one. Not in table counts copies of words that the "
        "lexical table lacks, and OOV the source's words that training lacks.",
    )
    tables = Table(
        "lexical-tables",
        "The lexical table",
        columns(training_corpus="text", entries="count", of_a_word_to_itself="fine share"),
        list(
            {
                s["train"]: [s["train"], s["table_entries"], s["self_entry_share"]] for s in ranked
            }.values()
        ),
    )
    words = Table(
        "non-translated-words",
        "The commonest",
        columns(translation="text", word="text", copies="count", best_entry="text"),
        [[s["translation"], *row.values()] for s in ranked for row in s["words"]],
        "The view non_translations has them all, with their lines.",
        in_terminal=len(ranked) == 1,
    )
    return Report("Non-translations", parts=[counts, tables, words])


def casing(summaries: Sequence[Summary]) -> Report:
    """Biçici's Table 6."""
    several = len({s["corpus"] for s in summaries}) > 1
    headings = [
        f"{marked(s, 'system')} ({s['casing']}{', recased input' * s['recase_input']})"
        + f" on {s['corpus']}" * several
        for s in summaries
    ]
    table = Table(
        "casing",
        "BLEU over tokens" + ("" if several else f" on {summaries[0]['corpus']}"),
        [Column("output"), *(Column(heading, "fine score") for heading in headings)],
        [[variant, *(s["bleu"][variant] for s in summaries)] for variant in summaries[0]["bleu"]],
        "0 detruecases, 1 only truecases, and 2 does both; align takes each word's casing from the "
        "source; lc scores in lower case. These are not the BLEU of `score`.",
        small_print=caveats(summaries),
    )
    return Report("Ways of casing", caveats(summaries), [table])
