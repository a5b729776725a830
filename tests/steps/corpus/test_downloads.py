"""Downloads, from a loopback server or a prepared cache."""

import gzip
import hashlib
import importlib.util
import io
import socket
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from sacrebleu import dataset, utils
from sacrebleu.dataset.fake_sgml import FakeSGMLDataset

from copylab import LabError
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


def test_a_corpus_of_mtdatas(lab, monkeypatch):
    if importlib.util.find_spec("mtdata") is None:
        pytest.skip("needs the extra download")
    monkeypatch.setenv("MTDATA", "mt")
    name = "Statmt-europarl-10-deu-eng"
    with pytest.raises(LabError, match="there is no connection"):
        lab.corpus.download(name, langs="en-de")
    [lock] = Path("mt").glob("*/*/*/*._lock")  # which shows where its cache wants the file
    lock.with_suffix("").write_bytes(gzip.compress('"Grüße\tGreetings\tfile.txt\t7\n'.encode()))
    lock.with_suffix("._valid").touch()
    lab.corpus.download(name, langs="en-de", name="c")
    assert pairs_of(lab, "c") == [("Greetings", '"Grüße')]
