"""`check --encoder`: how well it ranks hallucinations, its false alarms, and its speed.

python benchmarks/encoder.py DATA [--encoder MODEL] [--tuning]

It measures the held-out half of each set. While you change a rule, use --tuning. It exits with 1
if the adequacy's AUROC is under the floor, which is meant for LaBSE.
"""

import argparse
import random
import sys
import time
from collections import Counter
from pathlib import Path

import labelled
import numpy as np
from scipy.stats import bootstrap
from sentence_transformers import SentenceTransformer
from sklearn.metrics import roc_auc_score

from copylab.checks import encoder

FLOOR = 0.92
KINDS = ["name", "omission", "addition"]  # those that an encoder changes


def speed(name, rows):
    """Both ways get the same lines, after a warm-up. Loading the model is not counted."""
    texts = [row[side] for row in rows for side in ("source", "output")]
    ways = {
        "sentence-transformers": SentenceTransformer(name, device="cpu").encode,
        "copylab": encoder.Encoder.of(name).embed,
    }
    seconds, cosines = [], []
    for way, encode in ways.items():
        encode(["This is a warm-up."])
        start = time.process_time()
        vectors = encode(texts)
        seconds.append(time.process_time() - start)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        cosines.append((vectors[::2] * vectors[1::2]).sum(axis=1))
        print(f"{way}: {len(rows) / seconds[-1]:.1f} pairs a CPU second")
    difference = np.abs(cosines[0] - cosines[1]).max()
    print(
        f"{seconds[0] / seconds[1]:.1f} times as fast; cosines differ by {difference:.3f} at most"
    )


def ranking(name, rows):
    """Returns the adequacy's AUROC."""
    start = time.process_time()
    rows = labelled.checked(rows, encoder=name)
    print(f"all checks: {len(rows) / (time.process_time() - start):.1f} pairs a CPU second")
    truth = np.array([labelled.is_hallucination(row) for row in rows])
    print(f"{truth.sum()} hallucinations in {len(rows)} lines")
    for score in ("similarity", "adequacy"):
        sample = truth, -np.array([row[score] for row in rows])
        low, high = bootstrap(
            sample, roc_auc_score, paired=True, n_resamples=1000, method="percentile", rng=1
        ).confidence_interval
        auroc = roc_auc_score(*sample)
        print(f"{score}: AUROC {auroc:.3f}, 95% interval {low:.3f} to {high:.3f}")
    groups = {
        "hallucinations": [row for row in rows if labelled.is_hallucination(row)],
        "omissions": [row for row in rows if row["labels"] == ["omission"]],
        "lines without a label": [row for row in rows if not row["labels"]],
    }
    for label, group in groups.items():
        flagged = sum(any(f.kind in KINDS[1:] for f in row["findings"]) for row in group)
        print(f"{label}: {flagged} of {len(group)} have an omission or addition")
    return auroc


def false_alarms(name, rows):
    without, with_ = (labelled.checked(rows, KINDS, encoder=model) for model in (None, name))
    changes = Counter(
        (before["langs"], bool(after["findings"]) - bool(before["findings"]))
        for before, after in zip(without, with_, strict=True)
    )
    for langs, lines in Counter(row["langs"] for row in without).items():
        added, cleared = changes[langs, 1], changes[langs, -1]
        print(f"NTREX {langs}: of {lines} lines, the encoder flags {added} and clears {cleared}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds labelled/")
    parser.add_argument("--encoder", default="sentence-transformers/LaBSE")
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--ntrex", type=int, default=800, help="how many of its lines to sample")
    args = parser.parse_args()
    encoder.use_threads(1)
    print(encoder.identity(args.encoder))
    correct = labelled.read(args.data, "ntrex", held_out=not args.tuning)
    rows = labelled.read(args.data, "hallucinations", held_out=not args.tuning)
    speed(args.encoder, labelled.read(args.data, "hallucinations", held_out=args.tuning)[:128])
    auroc = ranking(args.encoder, rows)
    false_alarms(args.encoder, random.Random(1).sample(correct, args.ntrex))
    sys.exit(int(auroc < FLOOR))


if __name__ == "__main__":
    main()
