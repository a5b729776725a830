"""Downloads, from a loopback server or a prepared cache."""

import gzip
import hashlib
import importlib.util
import io
import json
import socket
import sys
import tarfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from sacrebleu import dataset, utils
from sacrebleu.dataset.fake_sgml import FakeSGMLDataset
from sacrebleu.dataset.wmt_xml import WMTXMLDataset

from copylab import LabError
from copylab.corpus.downloads import fetched, from_mtdata
from copylab.steps.corpus.import_ import ImportStep
from support import pairs_of, rows, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _offline(monkeypatch, tmp_path):
    """Requests but those to loopback go to a proxy on a port of ours, where nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{unused.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr("urllib.request._opener", None)
        for module in (dataset.base, utils):
            monkeypatch.setattr(module, "SACREBLEU_DIR", str(tmp_path / "cache"))
        yield


@pytest.fixture
def served(tmp_path):
    with tarfile.open("set.tgz", "w:gz") as archive:
        for name, text in (("src", "Good day."), ("ref", "Guten Tag.")):
            content = (
                f'<doc docid="d1" genre="news" origlang="en">\n<seg id="1">{text}</seg>\n</doc>\n'
            )
            member = tarfile.TarInfo(f"{name}.sgm")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content.encode()))
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}/set.tgz"
        server.shutdown()


def offer(monkeypatch, url, md5=None):
    langpairs = {"en-de": ["src.sgm", "ref.sgm"]}
    monkeypatch.setitem(
        dataset.DATASETS,
        "toy",
        FakeSGMLDataset("toy", [url], md5=md5 and [md5], langpairs=langpairs),
    )


def test_a_test_set_is_downloaded_once(lab, cli, served, monkeypatch):
    offer(monkeypatch, served, hashlib.md5(Path("set.tgz").read_bytes()).hexdigest())
    assert cli("corpus download toy --langs en-de --json").json["name"] == "toy.en-de"
    assert rows(lab, "SELECT source, target, document, origin FROM pairs") == [
        ("Good day.", "Guten Tag.", "d1", "toy")
    ]
    Path("set.tgz").unlink()
    assert lab.corpus.download("toy", langs="en-de").reused


def test_an_experiment_downloads_once_and_is_exported_as_a_download(lab, served, monkeypatch):
    offer(monkeypatch, served)
    table = '[corpus.download.test]\ndataset = "toy"\nlangs = "en-de"\n'
    lab.run(write("study.toml", table))
    monkeypatch.delitem(dataset.DATASETS, "toy")
    assert lab.run("study.toml").reused
    assert lab.runs.export("test").endswith(table)


@pytest.mark.parametrize("misread", [True, False])
def test_an_experiment_reads_a_download_of_the_first_importer_again_once(
    lab, served, monkeypatch, misread
):
    offer(monkeypatch, served)
    write("study.toml", '[corpus.download.test]\ndataset = "toy"\nlangs = "en-de"\n')

    @contextmanager
    def with_metadata(*_):
        yield {"source": write("a", 'Good day. {"id": 1}\n'), "target": [write("b", "Tag.\n")]}

    with monkeypatch.context() as release:
        release.setattr(ImportStep, "version", 1)
        release.setattr("copylab.runs.experiments.running.VERSION", 1)
        if misread:
            release.setattr("copylab.steps.corpus.download.fetched", with_metadata)
        lab.run("study.toml")
    assert not lab.run("study.toml").reused
    assert pairs_of(lab, "test") == [("Good day.", "Guten Tag.")]
    monkeypatch.delitem(dataset.DATASETS, "toy")
    assert lab.run("study.toml").reused


def test_a_failed_download_names_its_cause(lab, served, monkeypatch):
    for url, md5, message in (
        (served + "x", None, "its server says HTTP Error 404"),
        ("https://example.invalid/far.tgz", None, "there is no connection"),
        (served, "0" * 32, "is damaged. Delete .*cache/toy"),
        (served, "0" * 32, "is damaged. Delete .*cache/toy"),
    ):
        offer(monkeypatch, url, md5)
        with pytest.raises(LabError, match=message):
            lab.corpus.download("toy", langs="en-de")
    assert lab.corpus.list() == []


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("WMT18", "Did you mean 'wmt18'"),
        ("wmt18", "has no en-fr. It has cs-en"),
        ("A-b-1-deu-eng", "is in de and en"),
    ],
)
def test_a_wrong_name_is_refused(lab, name, message):
    with pytest.raises(LabError, match=message):
        lab.corpus.download(name, langs="en-fr")


def test_a_corpus_of_mtdatas(lab, mtdata_cache):
    name = "Statmt-europarl-10-deu-eng"
    with pytest.raises(LabError, match="there is no connection"):
        lab.corpus.download(name, langs="en-de")
    [lock] = mtdata_cache.glob("*/*/*/*._lock")  # which shows where its cache wants the file
    lock.with_suffix("").write_bytes(gzip.compress('"Grüße\tGreetings\tfile.txt\t7\n'.encode()))
    lock.with_suffix("._valid").touch()
    lab.corpus.download(name, langs="en-de", name="c")
    assert pairs_of(lab, "c") == [("Greetings", '"Grüße')]


def offer_cached(monkeypatch, pair, *documents):
    """A test set in WMT's XML that needs no download. Each document has a source and A and B."""
    source, target = pair.split("-")
    tags = [f'src lang="{source}"', *(f'ref lang="{target}" translator="{t}"' for t in "AB")]
    content = ""
    for at, texts in enumerate(documents):
        parts = zip(tags, texts, strict=True)
        inner = "".join(f'<{tag}><seg id="1">{t}</seg></{tag[:3]}>' for tag, t in parts if t)
        content += f'<doc id="d{at}" origlang="en">{inner}</doc>'
    Path("cache/toy/raw").mkdir(parents=True)
    write("cache/toy/raw/set.xml", f"<dataset>{content}</dataset>")
    toy = WMTXMLDataset("toy", [], langpairs={pair: ["set.xml"]}, refs=["A", "B"])
    monkeypatch.setitem(dataset.DATASETS, "toy", toy)


def test_a_reference_that_a_test_set_lacks_is_missing(lab, monkeypatch, caplog):
    offer_cached(monkeypatch, "en-de", "abc", ("d", "e", None), ("f", None, "g"), ("h", None, None))
    lab.corpus.download("toy", langs="en-de")
    query = "SELECT document, source, list_sort([target] || other_references) FROM pairs"
    assert rows(lab, f"{query} ORDER BY line") == [
        ("d0", "a", ["b", "c"]),
        ("d1", "d", ["e", None]),
        ("d2", "f", ["g", None]),
    ]
    assert "a reference is missing in 2 lines" in caplog.text


def test_a_test_set_fits_whole_tags_in_its_own_script(lab, monkeypatch):
    offer_cached(monkeypatch, "en-zh", ("Software", "软件", "软体"))
    result = lab.corpus.download("toy", langs="en_US-zh_CN")
    assert (result.name, result.target_language) == ("toy.en-zh", "zh_CN")
    with fetched("toy", ["en", "cmn_Hans"], lambda *_: None) as files:
        assert Path(files["source"]).read_text() == "Software\n"
    with pytest.raises(LabError, match=r"has no en-zh_TW\. .* Its zh is in the script Hans, not"):
        lab.corpus.download("toy", langs="en-zh_TW")


@pytest.fixture
def echoed(monkeypatch):
    """What a download gives if `mtdata echo` prints these rows, or fails with this error."""
    if importlib.util.find_spec("mtdata") is None:
        pytest.skip("needs the extra download")

    def download(tags, langs, *lines, error=None):
        script = f"import sys; print(*{lines!r}, sep='\\n'); sys.exit({error!r})"
        monkeypatch.setattr(from_mtdata, "python_module", lambda _: [sys.executable, "-Sc", script])
        with fetched(f"Group-name-1-{tags}", langs.split("-"), lambda *_: None) as files:
            return (files.get("file") or files["source"]).read_text().splitlines()

    return download


def test_mtdatas_metadata_is_not_text(echoed):
    about = json.dumps({"doc_id": "d", "n": [1]})
    text = ["c\td", "e\t{f}", '{"g": 1}']
    assert echoed("deu", "de", f"a\t{about}", "b\t{}", *text) == ["a", "b", *text]
    parallel = f"a\tb\t{about}", f"c\t{about}", "{}\t{}"
    assert echoed("deu-eng", "en-de", *parallel) == ["b\ta", "\tc", "{}\t{}"]
    assert echoed("deu-eng", "en", *parallel) == ["b", "", "{}"]


def test_mtdatas_corpora_fit_whole_tags(echoed, caplog):
    assert echoed("eng-zho_TW", "zh_Hant-en", "a\tb") == ["b\ta"]
    assert echoed("eng-zho", "en-cmn", "a\tb") == ["a\tb"]
    assert echoed("zho-zho_TW", "zh_TW-zh_CN", "a\tb") == ["b\ta"]
    assert echoed("por_BR-por_PT", "pt_PT", "a\tb") == ["b"]
    assert not caplog.text
    with pytest.raises(LabError, match="is in en and zh_CN, which --langs must name"):
        echoed("eng-zho_CN", "en-zh_TW")
    assert echoed("eng-srp", "en-sr_Latn", "a\tb") == ["a\tb"]
    assert "has sr, whose usual script is Cyrl. It is stored as sr_Latn" in caplog.text


def test_a_corpus_on_hugging_face_names_what_it_needs(echoed):
    error = "mtdata.MTDataException: huggingface datasets library is required to access it"
    with pytest.raises(LabError, match=r"Run: pip install 'mtdata\[hf\]'"):
        echoed("deu-eng", "en-de", error=error)
