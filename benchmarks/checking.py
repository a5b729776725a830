"""`copylab check` against other people's labels, beside OpusFilter and pofilter.

python -m venv peers && peers/bin/pip install opusfilter 'py3langid<0.4' translate-toolkit
python benchmarks/checking.py DATA --peers peers/bin/python [--tuning]

It measures the held-out half of each set. While you change a rule, use --tuning.
"""

import argparse
import gc
import json
import subprocess
import time
from pathlib import Path

import labelled

PEERS = {
    "OpusFilter": ("number", "repetition", "language"),
    "pofilter": ("number", "name", "untranslated", "repetition"),
}


def flagged(rows, kind=None, tool="copylab"):
    """The share of the rows that a tool flags, by one kind or by any. None if it lacks the kind."""
    if kind:
        rows = [row for row in rows if kind in PEERS.get(tool, row["kinds"])]
    hits = [kind in row[tool] if kind else bool(row[tool]) for row in rows]
    return sum(hits) / len(hits) if hits else None


def checked(rows, references=False):
    return [
        row | {"copylab": {finding.kind for finding in row["findings"]}}
        for row in labelled.checked(rows, references=references)
    ]


def measure(data, held_out):
    """Each set's rows, with the kinds that copylab flags in each."""
    ntrex, mqm, demetr = (
        labelled.read(data, name, held_out) for name in ("ntrex", "mqm", "demetr")
    )
    return {
        "ntrex": checked(ntrex),
        "mqm": checked(list(filter(labelled.is_correct, mqm))),
        "demetr": checked(demetr),
        "demetr+reference": checked(demetr, references=True),
    }


def having(rows, **fields):
    return [row for row in rows if all(row[key] == value for key, value in fields.items())]


def languages(rows):
    return list(dict.fromkeys(row["langs"] for row in rows))


def headline(sets):
    """Each measure's name, its rows, and the kind that should find its fault."""
    yield "NTREX: lines flagged", sets["ntrex"], None
    yield "MQM: correct outputs flagged", sets["mqm"], None
    for name, how in (("demetr", "no reference"), ("demetr+reference", "with a reference")):
        yield f"DEMETR, {how}: correct outputs flagged", having(sets[name], fault=None), None
        for fault, kind in labelled.KIND_OF.items():
            yield f"DEMETR, {how}: recall of {fault}", having(sets[name], fault=fault), kind


def precision(rows, kind):
    """The faulty share of the flagged outputs, among correct ones and this kind's faults."""
    judged = [row for row in rows if labelled.KIND_OF.get(row["fault"], kind) == kind]
    faulty = [bool(row["fault"]) for row in judged if kind in row["copylab"]]
    return sum(faulty) / len(faulty) if faulty else None


def recall(rows, kind):
    return flagged([row for row in rows if labelled.KIND_OF.get(row["fault"]) == kind], kind)


def percent(share, digits=1):
    return "–" if share is None else f"{100 * share:.{digits}f}"


def print_table(title, heading, rows):
    print(f"\n{title}\n")
    for cells in (heading, ["---"] * len(heading), *rows):
        print("| " + " | ".join(map(str, cells)) + " |")


def print_false_alarms(sets):
    groups = [
        (f"NTREX {one}", having(sets["ntrex"], langs=one)) for one in languages(sets["ntrex"])
    ]
    groups += [(f"MQM {one}", having(sets["mqm"], langs=one)) for one in languages(sets["mqm"])]
    groups.append(("DEMETR", having(sets["demetr"], fault=None)))
    kinds = [*dict.fromkeys(kind for _, rows in groups for kind in rows[0]["kinds"]), None]
    print_table(
        "Correct lines flagged (%), with no reference",
        ["", "Lines", *kinds[:-1], "Any"],
        [[name, len(rows), *(percent(flagged(rows, k)) for k in kinds)] for name, rows in groups],
    )


def print_precision_and_recall(name, rows):
    kinds = list(dict.fromkeys(labelled.KIND_OF.values()))
    groups = [(one, having(rows, langs=one)) for one in languages(rows)] + [("All", rows)]
    cells = [
        [one, *(f"{percent(precision(of, k), 0)} / {percent(recall(of, k), 0)}" for k in kinds)]
        for one, of in groups
    ]
    print_table(f"Precision / recall (%) on {name}", ["", *kinds], cells)


def run_peers(python, rows):
    """Add the peers' flags to the rows. Return OpusFilter's CPU seconds."""
    given = json.dumps([{key: row[key] for key in ("langs", "source", "output")} for row in rows])
    program = [python, Path(__file__).with_name("peer_filters.py")]
    answer = json.loads(subprocess.check_output(program, input=given, text=True))
    for tool, flags in answer["flags"].items():
        for row, kinds in zip(rows, flags, strict=True):
            row[tool] = kinds
    return answer["seconds"]


def print_speed(data, held_out, python):
    """Both have loaded their models. copylab has seen the other half's words, but not these."""
    rows = labelled.read(data, "ntrex", not held_out)
    gc.freeze()  # or the collector would walk through the other tables' rows
    start = time.process_time()
    labelled.checked(rows)
    ours, theirs = time.process_time() - start, run_peers(python, rows)
    print(
        f"\nPairs a CPU second: copylab {len(rows) / ours:,.0f}, with all its kinds; OpusFilter's"
    )
    print(f"three filters {len(rows) / theirs:,.0f}. copylab is {theirs / ours:.2f} times as fast.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("--peers", help="a Python that has opusfilter and translate-toolkit")
    parser.add_argument("--tuning", action="store_true", help="measure the other half")
    args = parser.parse_args()
    sets, tools = measure(args.data, not args.tuning), ["copylab"]
    if args.peers:
        run_peers(args.peers, [row for rows in sets.values() for row in rows])
        tools += PEERS
    cells = [
        [name, len(rows), *(percent(flagged(rows, kind, tool)) for tool in tools)]
        for name, rows, kind in headline(sets)
    ]
    print_table("Shares of lines (%)", ["", "Lines", *tools], cells)
    print_false_alarms(sets)
    print_precision_and_recall("DEMETR, with no reference", sets["demetr"])
    print_precision_and_recall("DEMETR, with a reference", sets["demetr+reference"])
    if args.peers:
        print_speed(args.data, not args.tuning, args.peers)


if __name__ == "__main__":
    main()
