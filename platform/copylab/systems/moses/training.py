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
from pathlib import Path

from copylab.model.pairs import SIDES
from copylab.runtime.work import Progress
from copylab.systems.interface import Resources, TrainingJob
from copylab.systems.moses import programs, tables
from copylab.systems.moses.config import FILE, Config
from copylab.systems.moses.text import escape, unescape
from copylab.systems.phrase import lexicon, texts
from copylab.systems.phrase.setup import Setup
from copylab_schemas.params.systems import TrainSystem
from copylab_schemas.summaries.systems import SystemFacts

_CLASSES = ("-c50", "-n3")  # the script would run mkcls only twice
_MGIZA = "m1=7,m2=3,m3=5,m4=5,mh=7,maxfertility=10"
_MAX_RATIO = 9  # of a pair's lengths: mgiza cannot align more with a fertility under 10
_LANGUAGE_MODEL = "language-model.bin"
_STEPS = {"1-2": "Aligning words with mgiza", "3-4,9": "Joining the alignments"}  # 9 is moses.ini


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


def _make_classes(resources: Resources, seed: int) -> None:
    work = resources.scratch
    (work / "corpus").mkdir()
    one, other = (
        [*_CLASSES, f"-r{seed}", f"-ptrain.{side}", f"-Vcorpus/{side}.vcb.classes", "opt"]
        for side in SIDES
    )
    with programs.running("mkcls", one, resources.log, cwd=work):
        programs.run("mkcls", other, resources.log, cwd=work)


def _align(resources: Resources, order: int, progress: Progress) -> None:
    workers = resources.workers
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
        for steps, task in _STEPS.items():
            progress(task, 0, None)
            arguments = [*flags, "-do-steps", steps]
            programs.run(
                programs.SCRIPT, arguments, resources.log, cwd=links, env=settings, forks=True
            )


def _make_language_model(lines: Iterable[str], order: int, resources: Resources) -> int:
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
    job: TrainingJob, params: TrainSystem, setup: Setup, lm_order: int, folder: Path
) -> SystemFacts:
    resources, progress = job.resources, job.progress
    work, model = resources.scratch, resources.scratch / "model"
    written = texts.Texts(setup, folder, work, escape)
    facts = written.write(job.train, _MAX_RATIO)
    progress("Estimating the language model", 0, None)
    facts["lm_words"] = _make_language_model(written.target(job.monolingual), lm_order, resources)
    progress("Learning word classes", 0, None)
    _make_classes(resources, params.seed)
    _align(resources, lm_order, progress)
    facts["phrase_pairs"] = tables.make(model, facts["pairs_used"], resources, progress)
    lexicon.write(_links(model / "lex.counts.f2e"), folder, unescape)
    for made in (model / tables.PHRASES, model / tables.ORIENTATIONS, work / _LANGUAGE_MODEL):
        shutil.move(made, folder)
    config = Config.read(model / FILE).relocated(lambda _, path: Path(path).name)
    search = {
        "distortion-limit": [str(setup.max_jump)],
        "search-algorithm": ["1"],
        "cube-pruning-pop-limit": [str(params.pop_limit)],
    }
    Config(config.sections | search).write(folder / FILE)
    replace(setup, weights=config.weights()).save(folder)
    return facts
