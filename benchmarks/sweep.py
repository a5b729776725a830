"""A sweep of single-threaded Marian trainings: one at a time, with `--jobs 2`, and on Dask.

python benchmarks/sweep.py FOLDER [--updates 300]

It times whole commands, with MLflow, and checks that all three make the same systems.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from distributed import LocalCluster

from copylab import Lab

STUDY = """
[corpus.generate.train]
pairs = 2_000
[corpus.generate.dev]
pairs = 50
part = "test"
[system.train.s]
train = "train"
dev = "dev"
preset = "tiny"
updates = {updates}
seed = [1, 2, 3, 4]
workers = 1
"""


def marians_speed(lab):
    """Cores that share hardware slow each other down, whatever starts the work."""
    [row] = Lab(lab).sql("SELECT avg(value) AS mean FROM metrics WHERE name = 'words_per_second'")
    return row["mean"]


def timed(study, lab, *options):
    started = time.monotonic()
    command = [sys.executable, "-m", "copylab_cli", "run", study, "--lab", lab, *options]
    subprocess.run(command, check=True, capture_output=True)
    seconds = time.monotonic() - started
    return seconds, marians_speed(lab), {one.name: one.digest for one in Lab(lab).system.list()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--updates", type=int, default=300)
    arguments = parser.parse_args()
    folder, study = arguments.folder, arguments.folder / "study.toml"
    folder.mkdir()
    study.write_text(STUDY.format(updates=arguments.updates))
    found = {"One at a time": timed(study, folder / "serial")}
    found["--jobs 2"] = timed(study, folder / "jobs", "--jobs", "2")
    two = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **two) as cluster:
        options = "--jobs", "2", "--scheduler", cluster.scheduler_address
        found["--jobs 2 on two Dask workers"] = timed(study, folder / "dask", *options)
    serial, _, systems = found["One at a time"]
    for way, (seconds, speed, own) in found.items():
        same = "the same systems" if own == systems else "OTHER SYSTEMS"
        print(f"{way}: {seconds:.1f} s, {serial / seconds:.2f} times as fast, {same}")
        print(f"  Each Marian trained on {speed:,.0f} words a second.")


if __name__ == "__main__":
    main()
