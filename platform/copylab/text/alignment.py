"""Word alignment by Thot's eflomal model, in a process of its own.

Native code cannot be interrupted and may crash, so `align` runs this module as a program.
"""

import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from copylab.errors import LabError
from copylab.runtime.processes import child, describe_exit, python_module
from copylab.runtime.saving import replacing
from copylab.runtime.work import Progress, batched, no_progress

MAX_TRAINING_PAIRS = 300_000  # Thot holds them in memory; the rest are only aligned
_BATCH_PAIRS = 2_000


def align(
    tasks: Sequence[tuple[Path, Path, Path]], *, pairs: int, seed: int, progress: Progress
) -> None:
    """Link each target token to at most one source token, as lines of 0-based `source-target`.

    A task is a source, a target and an output file. Tasks run at the same time.
    """
    with ExitStack() as running:
        processes = []
        for task in tasks:
            command = [*python_module(__name__), *map(str, (*task, pairs, seed))]
            started = child(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            processes.append(running.enter_context(started))
        progress("Training the word aligner", 0, None)
        for process in processes:
            _follow(process, progress if process is processes[0] else no_progress)


def align_both_ways(
    source: Path,
    target: Path,
    folder: Path,
    *,
    workers: int,
    pairs: int,
    seed: int,
    progress: Progress,
) -> None:
    """Write `forward` (one link for each target word) and `backward` into the folder.

    A file that is there already is from an earlier attempt, and is kept.
    """
    tasks = [(source, target, folder / "forward"), (target, source, folder / "backward")]
    for together in batched((task for task in tasks if not task[2].exists()), workers):
        align(together, pairs=pairs, seed=seed, progress=progress)


def links_in(path: Path) -> Iterator[list[tuple[int, int]]]:
    with path.open() as lines:
        for line in lines:
            places = list(map(int, line.replace("-", " ").split()))
            yield list(zip(places[::2], places[1::2], strict=True))


def partners(
    source: Sequence[str], target: Sequence[str], links: list[tuple[int, int]], unlinked: str
) -> Iterator[tuple[str, str]]:
    """Pair each target word with its linked source word, or else with `unlinked`."""
    chosen = {j: source[i] for i, j in links}
    return ((chosen.get(j, unlinked), word) for j, word in enumerate(target))


def _follow(process: subprocess.Popen[bytes], progress: Progress) -> None:
    assert process.stdout is not None
    last = ""
    for line in process.stdout:
        match line.decode(errors="replace").strip().split("\t"):
            case [task, done, total]:
                progress(task, int(done), int(total))
            case [other, *_]:
                last = other
    if process.wait():
        raise LabError(f"The word aligner failed with {describe_exit(process.returncode)}. {last}")


def pairs_in(source: Path, target: Path) -> Iterator[tuple[list[str], list[str]]]:
    with source.open(encoding="utf-8") as sources, target.open(encoding="utf-8") as targets:
        for source_line, target_line in zip(sources, targets, strict=True):
            yield source_line.split(), target_line.split()


def _main(source: Path, target: Path, output: Path, pairs: int, seed: int) -> None:
    from thot.alignment import EflomalAlignmentModel

    model = EflomalAlignmentModel()
    model.seed, model.deterministic, model.num_samplers = seed, True, 1
    # Iterations of IBM 1, the HMM and the fertility model. A small corpus needs more of them.
    sweeps = min(max(100_000 // pairs, 4), 100)
    model.set_iterations(sweeps, sweeps, sweeps)
    stride = -(-pairs // MAX_TRAINING_PAIRS)
    for pair in islice(pairs_in(source, target), 0, None, stride):
        model.add_sentence_pair(*pair)
    model.start_training()
    for iteration in range(model.scheduled_iterations):
        model.train()
        print(f"Training the word aligner\t{iteration + 1}\t{3 * sweeps}", flush=True)
    model.end_training()
    done = 0
    with replacing(output) as draft, draft.open("w") as file:
        for batch in batched(pairs_in(source, target), _BATCH_PAIRS):
            sources, targets = zip(*batch, strict=True)
            for _, matrix in model.get_best_alignments(sources, targets):
                links = zip(*matrix.to_numpy().nonzero(), strict=True)
                file.write(" ".join(f"{i}-{j}" for i, j in links) + "\n")
            done += len(batch)
            print(f"Aligning\t{done}\t{pairs}", flush=True)


if __name__ == "__main__":
    _main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), *map(int, sys.argv[4:]))
