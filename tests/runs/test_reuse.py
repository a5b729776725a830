"""What enters a reuse key, and when a supplied result is made again."""

import json
import os
from contextlib import ExitStack
from dataclasses import KW_ONLY
from importlib import metadata
from pathlib import Path
from typing import Annotated

import pytest

from copylab import Lab, LabError
from copylab.runs import reuse
from copylab.steps import registry
from copylab.steps.copies.label import LabelStep
from copylab.steps.corpus.align import AlignStep
from copylab.steps.corpus.tag import TagStep
from copylab.steps.scores.score import ScoreStep
from copylab.steps.supplies import Supplies
from copylab_schemas.experiment import STEPS
from copylab_schemas.params.base import doc, model
from copylab_schemas.params.systems import AddSystem
from promises.surface import FILES, unpack_lab
from support import PAIRS, column, import_pairs, write, write_lines

PINNED = Path(__file__).with_name("reuse_keys.json")
TRAINING = {"name": "new", "train": "chosen", "dev": "dev", "workers": 1}
FEW = {"min_seen": 2, "min_types": 2, "min_observed": 2, "per_context": 2}
PROBE = {"name": "new", "system": "phrase", "train": "chosen", "test": "test", **FEW}
# A request for each step, on the stored lab of format 2.
REQUESTS = {
    "casing": {"system": "phrase", "corpus": "test"},
    "check": {"translations": ["neural.test"], "baseline": "phrase.test", "fail_on": ["number"]},
    "copies.audit": {"translation": "phrase.test", "train": "chosen"},
    "copies.categories": {"train": "chosen", "test": "test"},
    "copies.contexts": {"corpus": "chosen"},
    "copies.label": {"corpus": "pool", "exclude": ["was"]},
    "copies.tags": {"corpus": "chosen"},
    "corpus.align": {"corpus": "pool"},
    "corpus.annotate": {"corpus": "test", "file": "scores"},
    "corpus.augment": {"name": "new", "corpus": "pool", "method": "casing", "pairs": 3},
    "corpus.clean": {"name": "new", "corpus": "pool", "max_ratio": 2},
    "corpus.clean findings": {"name": "new", "corpus": "dev", "drop_findings": "markup"},
    "corpus.generate": {"name": "new", "pairs": 5},
    "corpus.import": {"name": "new", "file": "own.tsv", "langs": "en-de"},
    "corpus.merge": {"name": "new", "corpora": ["pool", "dev"]},
    "corpus.reverse": {"name": "new", "corpus": "pool"},
    "corpus.tag": {"corpus": "pool"},
    "coverage": {"train": "chosen", "test": "test"},
    "diagnose": {"results": ["phrase.test"], "kinds": "markup"},
    "metric.compute": {"metric": "numbers", "translation": "phrase.test"},
    "metric.import": {"metric": "other", "translation": "phrase.test", "file": "scores"},
    "probe.casing": PROBE | {"words": "names"},
    "probe.contexts": PROBE,
    "probe.literals": {"name": "new", "system": "phrase", "test": "test"},
    "prove": {"systems": "neural", "translation": "phrase.test", "kinds": "number"},
    "rank": {"translations": ["neural.test", "phrase.test"]},
    "score": {"translation": "phrase.test"},
    "select": {"name": "new", "pool": "pool", "for_": "test", "words": 99},
    "select tuned": {"name": "new", "pool": "pool", "for_": "test", "words": 99, "tune": "dev"},
    "suite.phrases": {"translation": "phrase.test", "list": "terms"},
    "suite.untranslated": {"translation": "phrase.test", "train": "chosen"},
    "system.add": {"name": "new", "langs": "en-de", "command": "cat", "directory": "/"},
    "system.train": TRAINING | {"preset": "tiny"},
    "system.train phrase": TRAINING | {"engine": "phrase"},
    "system.tune": {"name": "new", "system": "phrase", "dev": "dev"},
    "translate": {"system": "phrase", "corpus": "dev", "beam": 2},
    "translation.import": {"corpus": "test", "file": "output"},
}


def test_each_steps_key_is_the_pinned_one(marian, monkeypatch):
    """A key that changes costs users their stored results, so it must be a decision.

    After such a decision, run this test with COPYLAB_PIN_KEYS=1, and read the file's diff.
    """
    assert {path.split()[0] for path in REQUESTS} == STEPS.keys() - {"corpus.download"}
    unpack_lab()
    for name, text in FILES.items():
        write(name, text)
    runner, found = Lab()._core.runner, {}
    monkeypatch.setattr("copylab.steps.supplies._is_current", lambda _: True)
    for path, arguments in REQUESTS.items():
        params = STEPS[path.split()[0]](**arguments)
        with ExitStack() as held, monkeypatch.context() as patch:
            step = registry.step_for(params)(
                runner.db, params, Supplies(runner.db, runner.run), held
            )
            # Library versions vary with the installation, and so do the inputs' digests.
            libraries = sorted(step.versions())
            roles = [given["role"] for given in reuse.inputs(step)]
            patch.setattr(step, "versions", lambda names=libraries: dict.fromkeys(names, "1"))
            patch.setattr(
                reuse, "inputs", lambda _, r=roles: [{"role": x, "digest": ""} for x in r]
            )
            found[path] = {
                "key": reuse.key(step),
                "version": step.version,
                "settings": json.dumps(reuse.facts(step)["settings"], sort_keys=True),
                "inputs": ", ".join(roles),
                "libraries": ", ".join(libraries),
            }
    if os.environ.get("COPYLAB_PIN_KEYS"):
        PINNED.write_text(json.dumps(found, indent=1) + "\n")
    assert found == json.loads(PINNED.read_text())


@model
class AddWithANewOption(AddSystem):
    _: KW_ONLY
    polite: Annotated[bool, doc("An option of a later release.")] = False


def test_a_new_option_at_its_default_changes_nothing(lab):
    first = lab.system.add("s", langs="en-de", command="cat")
    again = lab._run(AddWithANewOption("s", langs="en-de", command="cat"))
    assert (again.run, again.reused) == (first.run, True)
    with pytest.raises(LabError, match=r"run 1 differs in polite \("):
        lab._run(AddWithANewOption("s", langs="en-de", command="cat", polite=True))
    with pytest.raises(LabError, match=r"run 1 differs in timeout \([^)]*\)\. "):
        lab._run(AddWithANewOption("s", langs="en-de", command="cat", timeout=5))


@pytest.mark.slow
def test_a_key_of_the_release_that_hashed_defaults_is_still_found(lab, monkeypatch):
    with monkeypatch.context() as release:
        release.setattr(AddSystem, "without_defaults", lambda _, values: values)
        first = lab.system.add("s", langs="en-de", command="cat")
    again = lab._run(AddWithANewOption("s", langs="en-de", command="cat"))
    assert (again.run, again.reused) == (first.run, True)
    assert not lab._run(AddWithANewOption("t", langs="en-de", command="cat", polite=True)).reused
    assert not lab.system.add("u", langs="en-de", command="cat", timeout=5).reused


@pytest.fixture
def ranked(lab):
    """`rank()` needs labels, tags, a lexicon and a score, and returns the steps that it ran."""
    import_pairs(lab, "c")
    lab.copies.label("c", exclude=["was"])
    lab.corpus.align("c", seed=7, workers=1)
    lab.corpus.tag("c", tagger="shapes")
    lab.translation.import_("c", write_lines("out", [target for _, target in PAIRS]))

    def rank():
        before = len(lab.runs.list())
        lab.copies.audit("out")  # or else the ranking would need no tags and no lexicon
        lab.rank("out", audit=True, workers=1)
        return lab.runs.list()[before:]

    rank()
    return rank


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "command", "chosen", "recomputed"),
    [
        (LabelStep, "copies label", {"exclude": ["was"]}, ["copies audit", "rank"]),
        (AlignStep, "corpus align", {"seed": 7}, ["copies audit", "rank"]),
        (ScoreStep, "score", {}, ["rank"]),
        (TagStep, "corpus tag", {"tagger": "shapes"}, ["copies audit"]),
    ],
)
def test_a_raised_version_reaches_what_was_supplied(
    ranked, monkeypatch, step, command, chosen, recomputed
):
    assert ranked() == []
    monkeypatch.setattr(step, "version", step.version + 1)
    remade, *others = ranked()
    assert (remade.step, remade.reused_run) == (command, None)
    assert chosen.items() <= remade.parameters.items()
    assert [run.step for run in others if not run.reused_run] == recomputed
    assert ranked() == []


@pytest.mark.slow
def test_an_upgraded_library_reaches_what_was_supplied(ranked, monkeypatch):
    real = metadata.version
    monkeypatch.setattr(metadata, "version", lambda n: "99" if n == "sil-thot" else real(n))
    assert [run.step for run in ranked()] == ["corpus align", "copies audit", "rank"]


@pytest.mark.slow
def test_outdated_tags_are_not_kept_when_tagging_again(lab, monkeypatch):
    import_pairs(lab, "c")
    lab.corpus.tag("c", tagger="shapes", workers=1)
    monkeypatch.setattr(TagStep, "version", TagStep.version + 1)
    monkeypatch.setattr("copylab.text.tagging.tagset.shape", lambda token: "numeric")
    lab.copies.tags("c")
    assert column(lab, "SELECT DISTINCT pos FROM tokens WHERE side = 'source'") == ["numeric"]
