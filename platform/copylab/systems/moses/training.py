"""Biçici's pipeline: mkcls, mgiza, Moses's phrase and reordering tables, and KenLM."""

import os
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from copylab.model.pairs import SIDES
from copylab.runtime.stages import Stages
from copylab.runtime.work import Progress
from copylab.systems.interface import Resources, TrainingJob
from copylab.systems.moses import programs, tables
from copylab.systems.moses.config import FILE, Config
from copylab.systems.moses.text import escape, unescape
from copylab.systems.phrase import lexicon, texts
from copylab.systems.phrase.setup import Setup
from copylab.systems.phrase.training import SYSTEM
from copylab_schemas.params.systems import TrainSystem
from copylab_schemas.summaries.systems import SystemFacts

_CLASSES = ("-c50", "-n3")  # the script would run mkcls only twice
_MGIZA = "m1=7,m2=3,m3=5,m4=5,mh=7,maxfertility=10"
_MAX_RATIO = 9  # of a pair's lengths: mgiza cannot align more with a fertility under 10
_LANGUAGE_MODEL = "language-model.bin"


class _Scripted(NamedTuple):
    name: str
    task: str
    steps: str  # of train-model.perl, in which 9 writes moses.ini
    outputs: tuple[str, ...]


_SCRIPTED = (
    _Scripted("word alignment", "Aligning words with mgiza", "1-2", ("giza.*", "corpus/*.snt")),
    _Scripted("symmetrisation", "Joining the alignments", "3-4,9", ("model",)),
)


@contextmanager
def _plain_paths(work: Path) -> Iterator[Path]:
    """Make symlinks with safe names, because train-model.perl does not quote its paths."""
    plain = re.fullmatch(r"[\w/.-]+", tempfile.gettempdir())
    with tempfile.TemporaryDirectory(dir=None if plain else "/tmp") as folder:
        links = Path(folder)
        (links / "work").symlink_to(work.absolute())
        (links / "python").symlink_to(sys.executable)  # merge_alignment.py asks for it
        for name, path in zip(programs.MGIZA, programs.require(*programs.MGIZA), strict=True):
            (links / name).symlink_to(path)
        yield links


def _make_classes(resources: Resources, seed: int, progress: Progress) -> None:
    progress("Learning word classes", 0, None)
    work = resources.scratch
    (work / "corpus").mkdir(exist_ok=True)
    one, other = (
        [*_CLASSES, f"-r{seed}", f"-ptrain.{side}", f"-Vcorpus/{side}.vcb.classes", "opt"]
        for side in SIDES
    )
    with programs.running("mkcls", one, resources.log, cwd=work):
        programs.run("mkcls", other, resources.log, cwd=work)


def _run_script(stage: _Scripted, resources: Resources, order: int, progress: Progress) -> None:
    progress(stage.task, 0, None)
    workers = resources.workers
    # The script would reuse the half-written files of a stopped attempt.
    for stale in chain.from_iterable(map(resources.scratch.glob, stage.outputs)):
        (shutil.rmtree if stale.is_dir() else os.unlink)(stale)
    with _plain_paths(resources.scratch) as links:
        root = links / "work"
        flags: list[object] = ["-root-dir", root, "-corpus", root / "train"]
        flags += ["-f", "source", "-e", "target", "-external-bin-dir", links]
        flags += ["-mgiza", "-mgiza-cpus", max(workers // 2, 1), "-giza-option", _MGIZA]
        flags += ["-alignment", tables.ALIGNMENT, "-write-lexical-counts"]
        flags += ["-reordering", tables.REORDERING]
        flags += ["-lm", f"0:{order}:{root / _LANGUAGE_MODEL}:8"]
        flags += ["-parallel"] * (workers > 1)
        settings = os.environ | {"PATH": f"{links}{os.pathsep}{os.environ.get('PATH', '')}"}
        flags += ["-do-steps", stage.steps]
        programs.run(programs.SCRIPT, flags, resources.log, cwd=links, env=settings, forks=True)


def _make_language_model(
    lines: Iterable[str], order: int, resources: Resources, progress: Progress
) -> int:
    progress("Estimating the language model", 0, None)
    work, words = resources.scratch, 0
    with (work / "lm.txt").open("w", encoding="utf-8") as file:
        for line in lines:
            words += line.count(" ") + 1
            file.write(line)
    flags = ["-o", order, "--discount_fallback", "-S", "1G", "-T", "."]
    programs.run(
        "lmplz", [*flags, "--text", "lm.txt", "--arpa", "lm.arpa"], resources.log, cwd=work
    )
    programs.run("build_binary", ["lm.arpa", _LANGUAGE_MODEL], resources.log, cwd=work)
    return words


def _links(counts: Path) -> lexicon.Links:
    with counts.open(encoding="utf-8") as file:
        rows = (line.split(" ") for line in file)
        return Counter({(source, target): int(links) for target, source, links, _ in rows})


def train(
    job: TrainingJob, params: TrainSystem, setup: Setup, lm_order: int, stages: Stages
) -> SystemFacts:
    work, progress = stages.folder, job.progress
    resources, folder, model = replace(job.resources, scratch=work), work / SYSTEM, work / "model"
    written = texts.Texts(setup, folder, work, escape)
    facts = stages.once("text", lambda: written.write(job.train, _MAX_RATIO)).copy()
    lines = written.target(job.monolingual)
    facts["lm_words"] = stages.once(
        "language model", lambda: _make_language_model(lines, lm_order, resources, progress)
    )
    stages.once("word classes", lambda: _make_classes(resources, params.seed, progress))
    for stage in _SCRIPTED:
        stages.once(stage.name, partial(_run_script, stage, resources, lm_order, progress))
    facts["phrase_pairs"] = tables.make(stages, facts["pairs_used"], resources.log, progress)
    lexicon.write(_links(model / "lex.counts.f2e"), folder, unescape)
    for made in (model / tables.PHRASES, model / tables.ORIENTATIONS, work / _LANGUAGE_MODEL):
        if made.exists():  # or an earlier attempt has moved it
            made.rename(folder / made.name)
    config = Config.read(model / FILE).relocated(lambda _, path: Path(path).name)
    search = {
        "distortion-limit": [str(setup.max_jump)],
        "search-algorithm": ["1"],
        "cube-pruning-pop-limit": [str(params.pop_limit)],
    }
    Config(config.sections | search).write(folder / FILE)
    replace(setup, weights=config.weights()).save(folder)
    return facts
