"""Pack a small lab of the current format, with what its views hold, for later versions to open.

Run it once for each format, and never again: python tests/labs/make.py
"""

import json
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

from copylab import Lab
from copylab.corpus.grammar import Grammar
from copylab_schemas import FORMAT_VERSION

SMALL = "--dim-emb 16 --enc-depth 1 --dec-depth 1 --transformer-dim-ffn 16"
EXPERIMENT = """
[select.sample]
pool = "pool"
method = "random"
sentences = [20, 40]
[coverage.sample]
test = "test"
"""


def views(lab):
    names = (row["name"] for row in lab.sql("SHOW TABLES"))
    as_json = "SELECT to_json(v) AS row FROM (SELECT COLUMNS(*) FROM {}) v"
    return {name: [json.loads(r["row"]) for r in lab.sql(as_json.format(name))] for name in names}


def fill(lab):
    grammar = Grammar(seed=1)
    for name, count in (("pool", 200), ("dev", 4), ("test", 6)):
        Path(f"{name}.tsv").write_text(
            "".join(f"{a}\t{b}\n" for a, b in grammar.pairs("news", count))
        )
        lab.corpus.import_(name, f"{name}.tsv", langs="en-de")
    lab.select("chosen", pool="pool", for_="test", sentences=100, held_out="pool")
    lab.coverage("chosen", "test")
    on = {"train": "chosen", "dev": "dev"}
    lab.system.train("neural", **on, preset="tiny", merges=100, updates=100, marian_options=SMALL)
    lab.system.train("phrase", **on, engine="phrase", iterations=2)
    names = [lab.translate(system, "test").name for system in ("neural", "phrase")]
    Path("scores").write_text("1\n2\n3\n4\n5\n6\n")
    for name in names:
        lab.metric.import_("other", name, "scores")
    lab.rank(names, audit=True, train="chosen")
    lab.suite.untranslated(names[1], train="chosen")
    few = {"min_seen": 2, "min_types": 2, "min_observed": 2, "per_context": 2, "budget": 20}
    lab.probe.contexts("probe", system="phrase", train="chosen", test="test", **few)
    Path("study.toml").write_text(EXPERIMENT)
    lab.run("study.toml")


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    packed = Path(__file__).resolve().with_name(f"format-{FORMAT_VERSION}.tar.xz")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        with Lab("lab", tracking=True) as lab:
            fill(lab)
            lab.check("neural.test", baseline="phrase.test")
            lab.finding.mark(lab.finding.list("neural.test")[0]["id"], "real")
            lab.compact()
            Path("views.json").write_text(json.dumps(views(lab)))
        with tarfile.open(packed, "x:xz") as archive:
            for name in ("lab", "views.json"):
                archive.add(name, filter=_anonymous)
