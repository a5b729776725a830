import importlib.util
import logging
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from checked import check_two
from copylab import Lab
from copylab.corpus.grammar import Grammar
from copylab.runs import recording
from copylab.store.database import Database
from copylab_cli.main import main
from figures import rendered_once
from planted import import_planted, study
from summary_types import assert_has_its_type
from support import Outcome, has_marian, import_pairs

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("quick")
# Any test may be the first to compile a loop, and some assert that nothing is said.
logging.getLogger("copylab.arrays.compiled").disabled = True

DATA = Path(os.environ.get("COPYLAB_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
LONGEST = {"test_kills", "test_docs", "test_examples", "test_real_data", "test_huggingface"}
# These train a model or the word aligner, or need real data. `trained` and `studied` use them.
SLOW_FIXTURES = {"marian", "data", "_planted_lab", "_compared"}
SHARED_FIXTURES = ("trained", "studied", "mtdata_cache")
# These go to one worker too, since torch and transformers are slow to import.
WITH_TORCH = {
    "test_huggingface",
    "test_chat_models",
    "test_language_codes",
    "test_encoder",
    "test_real_server",
}
SHARING_THE_FILE = {"faults", "store", "tui", "mlflow", "test_runs", "test_cluster", "test_upkeep"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The longest modules start first. Tests that share a costly fixture go to one worker."""
    items.sort(key=lambda item: item.path.stem not in LONGEST)
    for item in items:
        costly = (name for name in SHARED_FIXTURES if name in item.fixturenames)
        group = next(costly, "torch" if item.path.stem in WITH_TORCH else item.module.__name__)
        item.add_marker(pytest.mark.xdist_group(group))
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _isolated_environment(tmp_path_factory):
    """No test may reach a developer's own lab, tracking server or SQL history."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("MLFLOW_") or name in ("COPYLAB_LAB", "NO_COLOR"):
                patch.delenv(name)
        patch.setenv("COPYLAB_TRACKING", "off")
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        patch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
        yield


@pytest.fixture(scope="session", autouse=True)
def _typed_summaries():
    """Every summary that a test makes must be of the type that its step declares.

    Its figures are rendered only if they are the first of their kind.
    """
    save = recording.save_report

    def checked(db, run, step, subject, summary):
        assert_has_its_type(step, summary)
        with rendered_once(step):
            save(db, run, step, subject, summary)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "save_report", checked)
        yield


@pytest.fixture(scope="module", autouse=True)
def _few_openings(request):
    """Opening and closing the database is half the work of a step on a few lines.

    So each step keeps it open while it computes, as the steps of `compare` do. The modules that
    test the sharing of the file, and the kills of every step, leave that as it is for users.
    """
    with pytest.MonkeyPatch.context() as patch:
        if not {request.path.stem, request.path.parent.name} & SHARING_THE_FILE:
            patch.setattr(Database, "bookkeeping", Database.in_bursts)
        yield


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def data():
    if not (DATA / "expected" / "figures.json").exists():
        if os.environ.get("COPYLAB_TEST_DATA"):
            pytest.fail(f"COPYLAB_TEST_DATA is set, but {DATA} does not hold the data")
        pytest.skip("needs the real data, in ../shared/data or COPYLAB_TEST_DATA")
    return DATA


# mtdata builds its index when it is first imported. The tests need only two of its groups.
MTDATA_INDEX = """
import importlib
real = importlib.import_module
def some(name, package=None):
    if package != "mtdata.index" or name in (".statmt", ".paracrawl"):
        return real(name, package)
importlib.import_module = some
import mtdata.index
"""


@pytest.fixture
def mtdata_cache(tmp_path_factory, monkeypatch):
    if importlib.util.find_spec("mtdata") is None:
        pytest.skip("needs the extra `download`")
    folder = tmp_path_factory.getbasetemp() / "mtdata"
    monkeypatch.setenv("MTDATA", str(folder))
    if not folder.exists():
        subprocess.run([sys.executable, "-c", MTDATA_INDEX], check=True)
    return folder


@pytest.fixture(scope="session")
def _empty_lab(tmp_path_factory):
    root = tmp_path_factory.mktemp("empty")
    Database(root).create()
    return root


@pytest.fixture
def lab(_empty_lab, tmp_path):
    """An empty lab at ./lab, where commands find it too."""
    with Lab(shutil.copytree(_empty_lab, tmp_path / "lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def _planted_lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("planted") / "lab") as lab:
        import_planted(lab)
        lab.copies.contexts("train")
        lab.copies.categories("train", "test")
        lab.corpus.align("train")
    return lab.path


@pytest.fixture
def planted(_planted_lab, tmp_path):
    """A lab at ./lab with `train` and `test`, whose contexts copy at known rates."""
    with Lab(shutil.copytree(_planted_lab, tmp_path / "lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def studied(_planted_lab, tmp_path_factory):
    """The planted lab, with all that the browser can show but attention. Read-only."""
    with Lab(shutil.copytree(_planted_lab, tmp_path_factory.mktemp("studied") / "lab")) as lab:
        study(lab)
    return lab


@pytest.fixture
def studied_copy(studied, tmp_path):
    with Lab(shutil.copytree(studied.path, tmp_path / "lab")) as lab:
        yield lab


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run a command in this process. Its first argument is split at spaces."""

    def run(command, *arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["copylab", *command.split(), *map(str, arguments)])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as ended:
            main()
        return Outcome(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def marian():
    if not has_marian():
        pytest.skip("needs Marian: the pymarian wheel, or its programs on PATH")


@pytest.fixture(scope="session")
def trained(marian, tmp_path_factory):
    """A lab with a real Marian system, `tiny`, and its translation of `test`, `out`. Read-only."""
    grammar = Grammar(seed=7)
    with Lab(tmp_path_factory.mktemp("trained") / "lab") as lab:
        for name, count in (("train", 8_000), ("dev", 50), ("test", 200)):
            import_pairs(lab, name, grammar.pairs("news", count))
        lab.system.train(
            "tiny", train="train", dev="dev", preset="tiny", updates=1_500, merges=250, workers=2
        )
        lab.translate("tiny", "test", name="out")
    return lab


@pytest.fixture
def trained_copy(trained, tmp_path):
    with Lab(shutil.copytree(trained.path, tmp_path / "lab")) as lab:
        yield lab


@pytest.fixture(scope="session")
def _checked_lab(_empty_lab, tmp_path_factory):
    with Lab(shutil.copytree(_empty_lab, tmp_path_factory.mktemp("checked") / "lab")) as lab:
        check_two(lab)
    return lab.path


@pytest.fixture
def checked_lab(_checked_lab, tmp_path):
    """A lab at ./lab, whose last run checked the translation `new` against `old`."""
    with Lab(shutil.copytree(_checked_lab, tmp_path / "lab")) as lab:
        yield lab
