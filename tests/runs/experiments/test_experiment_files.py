"""Reading, checking and sweeping, none of which computes anything."""

import json
import tomllib
from itertools import product
from pathlib import Path

import jsonschema
import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from copylab import Lab, LabError, UsageError
from copylab.runs.experiments import checking, ordering, reading
from copylab.runs.experiments.graph import Graph
from copylab_schemas import experiment
from support import import_pairs, write

ROOT = Path(__file__).parents[3]
SCHEMA = json.loads((ROOT / "schemas" / "experiment.schema.json").read_text())
CORPORA = """
[corpus.generate.pool]
pairs = 50
[corpus.generate.test]
pairs = 5
part = "test"
"""
SELECT = '[select.s]\npool = "pool"\nfor = "test"\n'
SYSTEM = '[system.add.cat]\nlangs = "en-de"\ncommand = "cat"\n'


def steps(text, assignments=(), skipped=()):
    """In the order in which they would run."""
    file = write("study.toml", text)
    faults = reading.Faults(file)
    nodes = Graph(reading.read(file, assignments), {}, faults).nodes()
    nodes = ordering.ordered(nodes, {}, skipped, faults)
    checking.check(nodes, {}, faults)
    faults.refuse_any()
    return nodes


def of(step, text, *arguments):
    return {n.name: n.params for n in steps(text, *arguments) if n.params.step == step}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[selct.s]", "selct: there is no such step. Did you mean 'select'?"),
        ("[corpus.imprt.c]", "Did you mean 'corpus.import'?"),
        ("[train.s]", "Did you mean 'system.train'?"),
        ("[compare.c]", "use corpus.import, translation.import and rank"),
        (SELECT + 'words = [1, 2]\n[coverage."s.words-3"]\ntest = "test"', "makes no 's.words-3'"),
        ('[score]\ntranslation = "t"', "[score]: needs a label"),
        ("[corpus.generate.a.b]\npairs = 1", '[corpus.generate."a.b"]'),
        (SELECT + "wrods = 5", "[select.s] wrods: there is no such key. Did you mean 'words'?"),
        (SELECT + 'words = 5\nmethod = ["fda", "x"]', "method: should be 'parfda', 'fda', 'ra"),
        (SELECT + "words = -1", "words: should be greater than or equal to 1, not -1."),
        (SELECT + "words = true", "words: cannot be true or false"),
        (SELECT + "words = 2020-01-01", "words: should be text, a number"),
        (SELECT + "words = []", "words: the list is empty"),
        (SELECT + "words = [5, 5]", "words: the list holds a value twice"),
        (SELECT + "all = true\nidf-exponent = 1\nidf_exponent = 2", "is given twice"),
        (SELECT, "[select.s]: give one budget: words, sentences or all."),
        (SELECT + 'words = "${n}"', "words: there is no variable n."),
        (SELECT + 'all = true\nname = "x"', "name: the table's label is its name"),
        ("[select.s]\nall = true", "[select.s]: needs pool."),
        ('[coverage.pol]\ntest = "test"', "train: neither the file nor the lab has a corpus 'pol'"),
        ('[corpus.clean.pool]\ncorpus = "test"', "[corpus.generate.pool] has that name too"),
        ('[corpus.clean.a]\ncorpus = "b"\n[corpus.clean.b]\ncorpus = "a"', "round in a circle"),
        ('[corpus.import.c]\nlangs = "de"\nsource = "gone"', "source: there is no file gone."),
        ('[corpus.import.c]\nlangs = "de"\nsource = "/dev/null"', "is no regular file"),
        ("[copies.label.pool]\nmin_characters = [2, 3]", "its labels made in one way only"),
        (
            SYSTEM + '[corpus.reverse.r]\ncorpus = "test"\n[translate.t]\nsystem="cat"\ncorpus="r"',
            "system 'cat' is en-de, but 'r' is de-en",
        ),
        (SELECT + f"words = {[*range(1, 100)]}\nseed = {[*range(1, 100)]}", "limit of 5,000 steps"),
        ("[select.s]\npool = “pool”", "line 8, column 8).\n  pool = “pool”\nText goes in straight"),
        ("x = " + "[" * 5_000, "nested too deeply"),
        ("#" * 1_000_000, "over the limit of 1,000,000 bytes"),
    ],
    ids=lambda value: value[:40],
)
def test_a_fault_names_its_key_and_the_choices(text, message):
    with pytest.raises(LabError) as refusal:
        steps(CORPORA + text)
    assert message in str(refusal.value)


def test_all_faults_come_at_once_and_no_lab_is_made(cli):
    write("study.toml", CORPORA + SELECT + "words = 0\n[coverage.s]\ntest='tset'\n[score.t]")
    outcome = cli("run study.toml")
    assert (outcome.status, outcome.out) == (1, "")
    assert "study.toml has 2 faults" in outcome.err  # what needs a faulty table is not blamed
    assert not Path("lab").exists()


def test_a_file_in_which_every_table_is_faulty():
    with pytest.raises(LabError, match="has a corpus 'pol'"):
        steps('[corpus.clean.c]\ncorpus = "pol"')


def test_a_missing_engine_is_found_before_anything_runs(monkeypatch):
    monkeypatch.setenv("COPYLAB_MOSES", "nowhere")
    with pytest.raises(LabError, match=r"\[system.train.m\]: COPYLAB_MOSES"):
        steps(CORPORA + '[system.train.m]\nengine = "moses"\ntrain = "pool"\ndev = "test"')


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("idf_exponent", "idf-exponent").replace("5000", "5e3").encode(),
    ],
)
def test_a_file_as_people_save_it(saved):
    text = CORPORA + SELECT + "idf_exponent = 2 # güneş\nwords = 5000"
    assert of("select", saved(text)) == of("select", text)
    with pytest.raises(LabError, match="line 10, is not UTF-8"):
        steps(text.encode("cp1254"))


@pytest.mark.slow
@given(
    st.lists(
        st.lists(st.integers(1, 9), min_size=1, max_size=3, unique=True), min_size=3, max_size=3
    )
)
def test_lists_multiply_down_the_graph_and_shared_axes_do_not(lists):
    words, seeds, beams = lists
    text = f"""{CORPORA}{SELECT}words = {words}
        [system.train.m]\nengine = "phrase"\ntrain = "s"\ndev = "test"\nseed = {seeds}
        [translate.t]\nsystem = "m"\ncorpus = "test"\nbeam = {beams}
        [copies.audit.t]\ntrain = "s"
        [rank.t]"""
    wanted = {f"t.words-{w}.seed-{s}.beam-{b}": f"s.words-{w}" for w, s, b in product(*lists)}
    assert {a.translation: a.train for a in of("copies audit", text).values()} == wanted
    assert sorted(of("rank", text)["t"].translations) == sorted(wanted)


def test_a_variable_sweeps_tables_in_step_and_keeps_its_type():
    text = f"""[variables]\nn = [3, 4]\nwhat = "pool"\n{CORPORA}
        [select.a]\npool = "${{what}}"\nmethod = "random"\nsentences = "${{n}}"
        [select.b]\npool = "test"\nmethod = "random"\nwords = "${{n}}0"
        [corpus.merge.both]\ncorpora = ["a", "b"]
        [system.add.e]\nlangs = "en-de"\ncommand = "sh -c 'echo $HOME $${{n}} {{n}}'"
    """
    merged = {name: [*merge.corpora] for name, merge in of("corpus merge", text).items()}
    assert merged == {"both.n-3": ["a.n-3", "b.n-3"], "both.n-4": ["a.n-4", "b.n-4"]}
    assert [select.words for select in of("select", text).values()] == [None, None, 30, 40]
    assert of("system add", text)["e"].command == "sh -c 'echo $HOME ${n} {n}'"
    assert of("select", text, ["n=7", "what=test"])["a"].pool == "test"
    with pytest.raises(UsageError, match="The variables are n, what"):
        steps(text, ["m=1"])


def test_names_may_be_swept_and_one_member_may_be_named():
    text = f"""{CORPORA}{SELECT}words = [5, 9]
        [coverage.c]\ntrain = ["pool", "s"]\ntest = "s.words-9"
        [copies.contexts.pool]\npos = [["PROPN"], ["NOUN", "NUM"]]"""
    assert {name: (c.train, c.test) for name, c in of("coverage", text).items()} == {
        "c.pool": ("pool", "s.words-9"),
        "c.s.words-5": ("s.words-5", "s.words-9"),
        "c.s.words-9": ("s.words-9", "s.words-9"),
    }
    assert [*of("copies contexts", text)] == ["pool.PROPN", "pool.NOUN+NUM"]


def test_there_is_a_ranking_for_each_test_set_with_its_own_baseline():
    text = f"""{CORPORA}{SYSTEM}
        [translate.base]\nsystem = "cat"\ncorpus = ["pool", "test"]
        [translate.other]\nsystem = "cat"\ncorpus = ["pool", "test"]
        [rank.all]\ntranslations = ["base", "other"]\nbaseline = "base" """
    assert [([*rank.translations], rank.baseline) for rank in of("rank", text).values()] == [
        (["base.pool", "other.pool"], "base.pool"),
        (["base.test", "other.test"], "base.test"),
    ]


@pytest.mark.slow
def test_paths_are_from_the_files_folder():
    Path("a study").mkdir()
    write("a study/text", "Hello.\n")
    file = write("a study/x.toml", '[corpus.import.c]\nlangs = "en"\nsource = "text"\n' + SYSTEM)
    Lab().run(file)
    assert Lab().system.show("cat").summary["runs_in"] == str(Path("a study").resolve())
    assert Lab().corpus.show("c").lines == 1


def test_what_no_key_states_still_comes_first_and_skipping_takes_what_follows():
    write("scores", "1\n")
    text = f"""[rank.t]\n[coverage.pool]\ntest = "test"\nbounds = true\n[copies.audit.t]
        [metric.import.comet]\ntranslation = "t"\nfile = "scores"
        [translate.t]\nsystem = "cat"\ncorpus = "test"\n{SYSTEM}[corpus.tag.test]\n{CORPORA}"""
    order = [node.params.step for node in steps(text)]
    for first, then in (
        ("corpus tag", "copies audit"),
        ("metric import", "rank"),
        ("translate", "coverage"),
    ):
        assert order.index(first) < order.index(then)
    assert [*map(str, steps(text, skipped=["system"]))][2:] == ["corpus tag test"]
    with pytest.raises(UsageError, match=r"Did you mean 'system\.add\.cat'"):
        steps(text, skipped=["system.add.cta"])


def test_a_file_may_use_what_the_lab_has(lab):
    import_pairs(lab, "mine", langs="de-en")
    write("study.toml", CORPORA + '[select.s]\npool = "mine"\nfor = "test"\nall = true')
    with pytest.raises(LabError, match="'mine' is de-en"):
        lab.run("study.toml")
    assert len(lab.runs.list()) == 1


@pytest.mark.parametrize("file", sorted((ROOT / "examples").glob("*.toml")), ids=lambda f: f.name)
def test_the_examples_fit_the_schema(file):
    jsonschema.validate(tomllib.loads(file.read_text()), SCHEMA)
    assert reading.read(file).description


@pytest.mark.parametrize(
    "text",
    [
        "[selct.s]",
        "[select.s]\nall = true",
        SELECT + "wrods = 5",
        SELECT + "words = [5, 0]",
        SELECT + 'all = true\nmethod = "x"',
        SELECT + "all = true\nheld_out = [[[]]]",
    ],
)
def test_the_schema_refuses_what_the_program_does(text):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(tomllib.loads(text), SCHEMA)
    with pytest.raises(LabError):
        steps(CORPORA + text)


WORDS = st.sampled_from(
    ["pool", "test", "a", "a.b", "a.seed-1", "${v}", "${w}", "en-de", "", "~x", "\0"]
)
VALUES = st.recursive(
    WORDS | st.integers(-1, 3) | st.booleans() | st.floats() | st.text(max_size=3) | st.dates(),
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)


@st.composite
def documents(draw):
    """Mostly with the keys that each step needs, or few would get past the first check."""
    document = tomllib.loads(CORPORA + SYSTEM.replace("cat]", "a]"))
    document["variables"] = {"v": draw(VALUES), "w": ["pool", "test"]}
    for path in draw(st.lists(st.sampled_from(sorted(experiment.STEPS)), min_size=1, max_size=3)):
        model, place = experiment.STEPS[path], document
        for word in path.split("."):
            place = place.setdefault(word, {})
        others = st.dictionaries(st.sampled_from([*experiment.keys(model)]), VALUES, max_size=2)
        needed = {key: draw(WORDS) for key in experiment.required(model)}
        place[draw(st.sampled_from(["a", "b", "a.b", "pool"]))] = needed | draw(others)
    return document


@pytest.mark.slow
@given(documents())
def test_any_document_is_ordered_or_refused(document):
    try:
        order = steps(tomli_w.dumps(document))
    except LabError as error:
        assert str(error).startswith("study.toml")
    else:
        assert all(set(node.needs) <= set(order[:at]) for at, node in enumerate(order))
