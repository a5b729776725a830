"""The coverage that each method of selection reaches at equal budgets, and what shards cost.

python benchmarks/methods.py LAB POOL TEST WORDS...

Shards are tried at the middle budget. It leaves its selections in the lab.
"""

import argparse
from pathlib import Path

from copylab import Lab

METHODS, SHARDS = ("parfda", "fda", "cross-entropy", "random"), (2, 4, 8, 16)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lab", type=Path)
    parser.add_argument("pool")
    parser.add_argument("test")
    parser.add_argument("words", type=int, nargs="+")
    arguments = parser.parse_args()
    lab, pool, test = Lab(arguments.lab, tracking=False), arguments.pool, arguments.test

    def report(name):
        found = lab.coverage(name, test)
        shares = (f"{share:.3f}" for side in ("scov", "tcov") for share in found.summary[side][:3])
        print(
            f"{name:<24} run {found.run:<4}{found.summary['train_lines']:>9,}", *shares, flush=True
        )

    def select(name, **options):
        report(lab.select(name, pool=pool, for_=test, replace=True, **options).name)

    print(f"{'':<33}{'lines':>9} SCOV and TCOV, for n = 1 to 3")
    for words in arguments.words:
        for method in METHODS:
            select(f"{method}-{words}", method=method, words=words)
    for shards in SHARDS:
        select(f"shards-{shards}", shards=shards, words=arguments.words[len(arguments.words) // 2])
    report(pool)


if __name__ == "__main__":
    main()
