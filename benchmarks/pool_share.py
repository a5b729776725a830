"""The BLEU of parfda's selections against their share of the pool, as a table and one figure.

python benchmarks/pool_share.py FIGURE.png --curve LABEL LAB POOL_BLEU WORDS... [--curve ...]

Each lab needs the corpora pool, dev and news2018. POOL_BLEU is the score of a system that was
trained on the whole pool, or `train` to train it here. Systems that a lab already has are reused.
"""

import argparse

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from copylab import Lab
from copylab.reports.drawing import STYLE

TEST, LOOKS = "news2018", (("#0072B2", "o"), ("#D55E00", "s"), ("#009E73", "D"))


def scored(lab, train, size):
    system = lab.system.train(f"pb-{size}", engine="phrase", train=train, dev="dev", iterations=5)
    return lab.score(lab.translate(system.name, TEST, name=f"out-{size}").name).summary


def points(lab, pool_bleu, sizes):
    """Each selection's share of the pool's source words, and its BLEU minus the pool's."""
    whole = scored(lab, "pool", "pool")["bleu"] if pool_bleu == "train" else float(pool_bleu)
    pool_words = lab.coverage("pool", TEST).summary["source_words"]
    for words in map(int, sizes):
        name = f"parfda-{words}"
        lab.select(name, pool="pool", for_=TEST, held_out="dev", words=words)
        score, tcov = scored(lab, name, words), lab.coverage(name, TEST).summary["tcov"][1]
        share, gap = words / pool_words, score["bleu"] - whole
        print(
            f"{words:>10,} words {share:>4.0%}  TCOV 2 {tcov:.3f}  chrF {score['chrf']:.1f}"
            f"  BLEU {score['bleu']:.2f} ({gap:+.2f})",
            flush=True,
        )
        yield share, gap


def draw(curves, path):
    canvas = Figure((6.4, 4.2), layout="constrained")
    axes = canvas.subplots()
    axes.axhline(0, color="0.4", linewidth=0.9)
    axes.text(0.01, 0.02, "the whole pool", va="bottom", color="0.3")
    for (label, found), (colour, marker) in zip(curves.items(), LOOKS, strict=False):
        axes.plot(*zip(*found, strict=True), color=colour, marker=marker, label=label)
    axes.set(
        title="How much of the pool parfda needs",
        xlabel="Share of the pool's source words",
        ylabel="BLEU minus that of the whole pool",
        xlim=(0, 1),
    )
    axes.margins(y=0.12)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.2)
    axes.legend(frameon=False, loc="lower right")
    canvas.savefig(path, dpi=150)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figure")
    parser.add_argument("--curve", nargs="+", action="append", required=True)
    arguments, curves = parser.parse_args(), {}
    for label, folder, pool_bleu, *sizes in arguments.curve:
        print(label)
        with Lab(folder, tracking=False) as lab:
            curves[label] = [*points(lab, pool_bleu, sizes)]
    with rc_context(STYLE):
        draw(curves, arguments.figure)


if __name__ == "__main__":
    main()
