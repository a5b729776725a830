"""The Moses engine, where Moses is installed."""

import gzip
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import psutil
import pytest

from copylab import Lab, LabError, UsageError
from copylab.corpus.grammar import Grammar
from copylab.model.pairs import Segment
from copylab.systems.interface import Decoding, Resources
from copylab.systems.moses import programs, tables
from copylab.systems.moses.config import Config
from copylab.systems.moses.system import MosesSystem
from support import column, import_pairs, interrupted_at, rows

MISSING = [name for name in programs.ALL if not programs.find(name)]
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        bool(MISSING), reason=f"needs {', '.join(MISSING)}, on PATH or in {programs.SETTING}"
    ),
]

PAIRS = list(Grammar(seed=2).pairs("news", 1_060))
MARKUP = "NULL UNK *EPS* ||| a|b ({ }) <s> </s> <unk> <copied> <seg> &amp; [X] [X][X] \x01"
TRAIN = [*PAIRS[:1_000], *[(f"see {word}", f"sieh {word}") for word in MARKUP.split()] * 3]
LAB = "a lab's $folder"


@pytest.fixture(scope="module")
def _built(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root := tmp_path_factory.mktemp("moses"))
        with Lab(LAB) as lab:
            import_pairs(lab, "news", [*TRAIN[:1_000], ("a", "b " * 10)])
            import_pairs(lab, "markup", TRAIN[1_000:], tokenized=True)
            lab.corpus.merge("train", ["news", "markup"])
            import_pairs(lab, "dev", PAIRS[1_000:1_030])
            import_pairs(lab, "test", PAIRS[1_030:])
            lab.system.train("mo", engine="moses", train="train", dev="dev", iterations=3)
            lab.translate("mo", "test", name="out", nbest=5)
    return root


@pytest.fixture
def built(_built, tmp_path):
    shutil.copytree(_built, tmp_path, dirs_exist_ok=True)
    with Lab(LAB) as lab:
        yield lab


def outputs(lab, name):
    return column(lab, f"SELECT output FROM outputs WHERE translation = '{name}' ORDER BY line")


def test_it_trains_with_the_papers_settings_and_translates(built):
    system = built.system.show("mo")
    assert built.score("out").summary["bleu"] > 60
    assert (system.summary["pairs_used"], system.summary["pairs_too_long"]) == (len(TRAIN), 1)
    [log] = (path.read_text() for path in built.path.glob(f"runs/{system.run}/moses.log"))
    # Of both directions. mgiza names the first iteration of Models 3 and 4 after the transfer.
    passes = Counter(re.findall(r"(?:Model|THTo|T3To)?(\d|Hmm): Iteration \d", log))
    assert passes == {"1": 2 * 7, "2": 2 * 3, "3": 2 * 5, "4": 2 * 5, "Hmm": 2 * 7}
    folder = built.system.folder("mo")
    assert "order=6" in (folder / "moses.ini").read_text()
    assert Config.read(folder / "moses.ini").weights() == pytest.approx(system.summary["weights"])
    assert "\nsee\tsieh\t" in (folder / "lexicon.tsv").read_text()
    wrong = """SELECT count(*), count(*) FILTER (NOT contains(coalesce(aligned_to, ''), token))
               FROM output_tokens WHERE copied AND token SIMILAR TO '[0-9]{3,}'"""
    [(numbers, mislinked)] = rows(built, wrong)
    assert numbers > 0 == mislinked


def test_it_gives_what_bare_moses_does_with_the_whole_tables(built):
    system = MosesSystem(built.system.folder("mo"))
    sources = [system.source(Segment(s, s.replace(".", " .").split())) for s, _ in PAIRS[-30:]]
    sources = [words for words in sources if not set("".join(words)) & set("'\"&")]
    bare = subprocess.run(
        [programs.find("moses"), "-f", "moses.ini", "-v", "0", "-n-best-list", "-", "1"],
        input="".join(" ".join(words) + "\n" for words in sources),
        cwd=system.folder,
        capture_output=True,
        check=True,
        text=True,
    )
    weights = list(system.setup.weights.values())
    with system.decoder(6, Resources(Path(), Path("log"), 2)) as decode:
        ours = [found[0] for found in decode(sources, weights, 3)]
    assert len(ours) > 10
    for best, line in zip(ours, bare.stdout.splitlines(), strict=True):
        _, words, _, score = line.split(" ||| ")
        assert best.words == words.split()
        total = sum(w * f for w, f in zip(weights, best.features, strict=True))
        assert total - 100 * len(best.unknown) == pytest.approx(float(score), abs=0.01)


@pytest.mark.parametrize("nbest", [None, 2])
def test_any_text_stays_text_and_unknown_words_are_copied(built, nbest):
    sources = ["", f"see {MARKUP}", "", "see Q|q", "<seg id=4>", ""]
    import_pairs(built, "odd", [(source, "x") for source in sources], tokenized=True)
    found = built.translate("mo", "odd", name="odd", nbest=nbest)
    first, markup, *others = outputs(built, "odd")
    assert sorted(markup.replace(" ", "")) == sorted(f"sieh{MARKUP}".replace(" ", ""))
    assert [first, *others] == ["", "", "sieh Q|q", "<seg id=4>", ""]
    assert "4\t2\tQ|q\n" in (built.path / found.summary["files"] / "unknown.tsv").read_text()


def test_a_system_from_elsewhere_translates_and_can_be_tuned(built):
    theirs = shutil.copytree(built.system.folder("mo"), Path("their model"))
    casers = {
        "truecaser": theirs / "source.truecaser",
        "target_truecaser": theirs / "target.truecaser",
    }
    added = built.system.add("own", langs="en-de", moses=theirs / "moses.ini", **casers)
    shutil.rmtree(theirs)
    assert "Keller" in added.summary["trial"]["output"]
    built.translate("own", "test", name="same")
    assert built.score("same").summary["bleu"] == pytest.approx(
        built.score("out").summary["bleu"], abs=2
    )
    tuned = built.system.tune("mert", system="own", dev="dev", tuner="mert", iterations=2)
    assert tuned.summary["best_valid_bleu"] >= tuned.summary["tuning_bleu"][0] > 50
    with pytest.raises(UsageError, match="--beam does not apply to Moses"):
        built.translate("own", "dev", beam=2)


@pytest.mark.skipif(not programs.find("CreateProbingPT"), reason="needs Moses's CreateProbingPT")
def test_a_binary_phrase_table_gives_the_same_as_its_text(built):
    theirs = shutil.copytree(built.system.folder("mo"), Path("binary"))
    convert = ["--input-pt", "phrase-table.gz", "--output-dir", "probing", "--log-prob"]
    subprocess.run([programs.find("CreateProbingPT"), *convert], cwd=theirs, check=True)
    ini = theirs / "moses.ini"
    binary = ini.read_text().replace("PhraseDictionaryMemory", "ProbingPT")
    ini.write_text(binary.replace("phrase-table.gz", "probing"))
    built.system.add("binary", langs="en-de", moses=ini, truecaser=theirs / "source.truecaser")
    built.translate("binary", "test", name="same")
    assert outputs(built, "same") == outputs(built, "out")


def test_empty_lines_need_no_decoder_and_a_long_one_is_cut(built):
    system, resources = MosesSystem(built.system.folder("mo")), Resources(Path(), Path("log"), 1)
    [empty] = system.translate([Segment("", [])], Decoding(), resources)
    words = [f"q{n}" if n % 10 else "." for n in range(1, 2_001)]
    [long] = system.translate([Segment(" ".join(words), words)], Decoding(nbest=2), resources)
    [whole] = long.hypotheses
    assert empty.text == ""
    assert [words[whole.links[at]] for at in whole.unknown] == [
        word for word in whole.words if word.startswith("q")
    ]
    assert len(whole.unknown) == 1_800


def test_the_tables_are_those_of_mosess_script_and_a_jump_of_0_is_kept(lab, monkeypatch, tmp_path):
    def with_the_script(stages, *rest):
        theirs = shutil.copytree(stages.folder, tmp_path / "script")
        flags = "-corpus train -f source -e target -do-steps 5-7 -score-options=--GoodTuring"
        flags += f" -alignment {tables.ALIGNMENT} -reordering {tables.REORDERING} -cores 2"
        subprocess.run([programs.find(programs.SCRIPT), *flags.split()], cwd=theirs, check=True)
        return make(stages, *rest)

    make = tables.make
    monkeypatch.setattr(tables, "make", with_the_script)
    import_pairs(lab, "pairs", [*PAIRS[:200], ("a" * 12_000, "b")])
    options = {"engine": "moses", "tuner": "none", "max_jump": 0}
    assert (
        lab.system.train("mo", train="pairs", dev="pairs", **options).summary["pairs_used"] == 200
    )
    folder = lab.system.folder("mo")
    for name in (tables.PHRASES, tables.ORIENTATIONS):
        ours, theirs = (
            gzip.decompress((f / name).read_bytes()) for f in (folder, Path("script/model"))
        )
        assert ours == theirs
    assert Config.read(folder / "moses.ini").sections["distortion-limit"] == ["0"]


def test_a_training_that_is_stopped_before_every_stage_repeats_none(lab):
    import_pairs(lab, "pairs", PAIRS[:200])
    options = {"engine": "moses", "train": "pairs", "dev": "pairs", "tuner": "none", "workers": 1}
    other = Lab(shutil.copytree("lab", "other"))
    whole = other.system.train("mo", **options)
    stages = ["Estimating the language model", "Learning word classes", "Aligning words with mgiza"]
    stages += ["Joining the alignments", "Extracting phrases", "Scoring phrases"]
    stages += ["Learning the reordering model"]
    attempts = interrupted_at(stages, lambda lab: lab.system.train("mo", **options))
    assert [[task for task, _ in seen] for seen in attempts[1:]] == [
        stages[at : at + 2] for at in range(len(stages))
    ]
    assert lab.system.show("mo").digest == whole.digest


def test_a_failure_names_the_program_and_leaves_no_process(built):
    before, folder = set(psutil.Process().children()), built.system.folder("mo")
    resources = Resources(Path(), Path("log"), 1)
    started = MosesSystem(folder).translate([Segment("a", ["a"])] * 900, Decoding(), resources)
    next(started)
    started.close()
    (folder / "language-model.bin").write_text("broken")
    with pytest.raises(LabError, match=r"moses failed with .* Its log is"):
        built.translate("mo", "dev", workers=1)
    assert set(psutil.Process().children()) <= before
