"""The entry scripts, run by an ordinary user with the compose file's settings, on real servers.

One module, so that one worker starts each server once.
"""

import os
import shutil
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from signal import SIGKILL, SIGQUIT
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import psutil
import pytest

from serving import DOCKER, PASSWORD, need, ordinary_account, run, services
from support import PAIRS, free_port, wait_for, write, write_lines
from tui.test_terminals import running

pytestmark = pytest.mark.slow

NAMED = "COPYLAB_MLFLOW_NAME=lab.example"
LAB = "the lab's folder"  # a name that needs quoting


@pytest.fixture(scope="module")
def account():
    with ordinary_account() as account:
        yield account


@pytest.fixture(scope="module")
def postgres(account):
    """A database that is made as PostgreSQL's image makes it. Yields its port."""
    programs, port, service = (
        need("initdb").resolve().parent,
        str(free_port()),
        services()["postgres"],
    )
    given, data = service["environment"], account.folder("postgres")
    create = """
        initdb -U "$POSTGRES_USER" --pwfile <(echo "$POSTGRES_PASSWORD") -A scram-sha-256 -N -E UTF8
        echo "CREATE DATABASE $POSTGRES_DB" | postgres --single -F postgres"""
    given = given | {"PATH": f"{programs}:/usr/bin:/bin", "PGDATA": str(data)}
    given |= {"PGPORT": port}
    made = account.run(["bash", "-ec", create], **given)
    assert made.status == 0, made.err
    assert not account.is_healthy(service, **given)
    command = ["postgres", "-F", "-h", "127.0.0.1", "-k", ""]
    with account.serving(command, port, SIGQUIT, **given) as server:  # its quickest way out
        wait_for(lambda: account.is_healthy(service, **given))
        yield SimpleNamespace(port=port, psql=programs / "psql", log=server.log)


@pytest.fixture(scope="module")
def mlflow(account, postgres):
    pytest.importorskip("psycopg2")
    service, port, artifacts = (
        services(NAMED)["mlflow"],
        str(free_port()),
        account.folder("artifacts"),
    )
    given = service["environment"] | {
        "PGHOST": "127.0.0.1",
        "PGPORT": postgres.port,
        "MLFLOW_HOST": "127.0.0.1",
        "MLFLOW_PORT": port,
        "MLFLOW_ARTIFACTS_DESTINATION": str(artifacts),
    }
    assert not account.is_healthy(service, **given)
    with account.serving(account.script(service), port, SIGKILL, **given) as server:
        wait_for(lambda: account.is_healthy(service, **given))
        yield SimpleNamespace(port=port, artifacts=artifacts, server=server, environment=given)


@pytest.fixture(scope="module")
def keys(account):
    """Authorizes `own`, and `limited` for one command, but not `other`."""
    need("sshd"), need("ssh")
    (folder := account.root / "the keys").mkdir()
    for name in ("own", "limited", "other"):
        run(["ssh-keygen", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    own, limited = ((folder / f"{name}.pub").read_text() for name in ("own", "limited"))
    write(folder / "authorized_keys", f'# mine\n{own}command="echo only this" {limited}')
    return folder


@contextmanager
def ssh_server(account, keys, **environment):
    """Yields a client's options. They trust only the host key that the first server had."""
    service, port = services()["lab"], str(free_port())
    given = service["environment"] | {"SSH_HOST": "127.0.0.1", "SSH_PORT": port}
    given |= {"SSH_KEYS": str(keys / "authorized_keys"), "COPYLAB_LAB": str(account.home / LAB)}
    given |= {"MLFLOW_TRACKING_URI": ""} | environment
    assert not account.is_healthy(service, **given)
    with account.serving(account.script(service), port, **given) as server:
        assert account.is_healthy(service, **given)
        assert psutil.Process(server.pid).uids().real == account.uid != 0
        if not (trusted := account.root / "known_hosts").exists():
            write(trusted, f"lab {(account.home / '.copylab-server/host_key.pub').read_text()}")
        config = f"""HostName 127.0.0.1
            Port {port}
            User copylab
            HostKeyAlias lab
            UserKnownHostsFile {trusted}
            StrictHostKeyChecking yes
            BatchMode yes
            IdentitiesOnly yes
            IdentityAgent none
            KexAlgorithms curve25519-sha256"""
        options = ["-F", write(account.root / f"{port}.config", config)]
        yield lambda program, *rest, key="own": [program, *options, "-i", keys / key, *rest]


@pytest.fixture(scope="module")
def client(account, keys):
    settings = {"MLFLOW_TRACKING_URI": "http://mlflow:5000", "UNRELATED": "x"}
    with ssh_server(account, keys, COPYLAB_TRACKING="off", **settings) as client:
        yield client


def test_a_command_gets_the_environment_its_input_and_its_status(account, client):
    names = "$COPYLAB_LAB $MLFLOW_TRACKING_URI $PATH $SHELL $PWD $UNRELATED".replace(" ", "|")
    answer = run(client("ssh", "lab", f'echo "{names}"; locale charmap; cat; exit 7'), "güneş")
    settings = f"{account.home / LAB}|http://mlflow:5000|{account.environment['PATH']}"
    assert answer == (7, f"{settings}|/bin/bash|{account.home}|\nUTF-8\ngüneş", "")


def test_only_the_user_with_an_authorized_key_gets_in(client):
    for command in (client("ssh", "lab", "true", key="other"), client("ssh", "root@lab", "true")):
        answer = run(command)
        assert answer.status == 255
        assert "Permission denied (publickey)." in answer.err  # all the ways that it offers


def test_a_key_that_is_limited_to_a_command_stays_so(client):
    assert run(client("ssh", "lab", "echo more", key="limited")).out == "only this\n"


@pytest.mark.parametrize("program", ["scp", "rsync"])
def test_files_can_be_copied_in(account, client, program):
    need(program)
    file = write(f"by-{program}", bytes(range(256)))
    if program == "scp":
        command = client("scp", file, "lab:")
    else:
        shell = " ".join(f'"{word}"' for word in client("ssh"))
        command = ["rsync", "--rsh", shell, file, "lab:"]
    assert run(command) == (0, "", "")
    assert (account.home / file).read_bytes() == file.read_bytes()
    assert (account.home / file).stat().st_uid == account.uid


def test_the_host_key_is_private_and_outlasts_a_restart(account, keys):
    for _ in range(2):
        with ssh_server(account, keys) as client:
            assert run(client("ssh", "lab", "true")).status == 0
    assert (account.home / ".copylab-server").stat().st_mode & 0o077 == 0


def test_without_a_lab_logging_in_gives_a_shell_and_the_first_steps(client):
    with running(client("ssh", "-t", "lab")) as terminal:
        terminal.sees("There is no lab in", "copylab demo")
        terminal.types("echo $((6 * 7))th; read -n 1; exit\r")  # ends at the closing `q`
        terminal.sees("42th")


def test_with_a_lab_logging_in_opens_the_browser(account, keys, lab):
    copy = shutil.copytree(lab.path, account.folder("labs") / "empty")
    for path in (copy, *copy.rglob("*")):
        os.chown(path, account.uid, account.gid)
    with ssh_server(account, keys, COPYLAB_LAB=str(copy)) as client:
        with running(client("ssh", "-t", "lab")) as terminal:
            terminal.sees("This lab has no runs yet")
        assert "ssh -t" in run(client("ssh", "-T", "lab")).err


@pytest.mark.parametrize("content", [None, "", "# none yet\n", "ssh-ed25519 cut-short\n", "own"])
def test_without_a_public_key_sshd_does_not_start(account, keys, content):
    file = account.root / "bad_keys"
    file.unlink(missing_ok=True)
    if content is not None:
        write(file, (keys / "own").read_text() if content == "own" else content)
    answer = account.run(
        [account.scripts / "serve-ssh"], SSH_KEYS=str(file), SSH_PORT=str(free_port())
    )
    assert answer.status == 1
    assert ("holds a private key" if content == "own" else "finds no public key") in answer.err


def test_a_home_that_the_user_cannot_write_to_is_named(account, keys):
    (home := account.root / "closed").mkdir(0o555)
    given = {
        "SSH_KEYS": str(keys / "authorized_keys"),
        "SSH_PORT": str(free_port()),
        "HOME": str(home),
    }
    answer = account.run([account.scripts / "serve-ssh"], **given)
    assert answer.status == 1
    assert "set COPYLAB_UID" in answer.err


@pytest.mark.parametrize(
    ("password", "message"),
    [("", "no default password"), ("two\nlines", "one line"), ("fine", "cannot write to")],
)
def test_mlflow_does_not_start_with_bad_settings(password, message, tmp_path):
    given = {"PGPASSWORD": password, "MLFLOW_ARTIFACTS_DESTINATION": str(tmp_path / "missing")}
    answer = run([DOCKER / "serve-mlflow"], env=given)
    assert answer.status == 1
    assert message in answer.err


def query(postgres, mlflow, text, **environment):
    given = mlflow.environment | environment
    return run([postgres.psql, "--no-psqlrc", "-At", "-c", text], env=given)


def test_a_run_over_ssh_reaches_postgresql_with_its_artifacts(account, keys, postgres, mlflow):
    for name, lines in zip(("test.en", "test.de"), zip(*PAIRS, strict=True), strict=True):
        write_lines(account.home / name, lines)
    lab, uri = account.home / "mirrored", f"http://127.0.0.1:{mlflow.port}"
    command = "copylab corpus import test --langs en-de --source test.en --target test.de"
    with ssh_server(account, keys, COPYLAB_LAB=str(lab), MLFLOW_TRACKING_URI=uri) as client:
        answer = run(client("ssh", "lab", f"{command} --workers 1"))
    assert answer.status == 0, answer.err
    assert "MLflow" not in answer.err
    stored = query(postgres, mlflow, "SELECT name, status, artifact_uri FROM runs").out
    name, status, location = stored.strip().split("|")
    assert (name, status) == ("corpus import test", "FINISHED")
    assert query(postgres, mlflow, "SELECT value FROM params WHERE key = 'langs'").out == "en-de\n"

    def files(folder):
        return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}

    served = mlflow.artifacts / location.removeprefix("mlflow-artifacts:/")
    assert files(served) == files(lab / "runs" / "1") != {}


def test_mlflow_answers_to_its_own_names_only(mlflow):
    def status(host, **headers):
        with closing(HTTPConnection("127.0.0.1", int(mlflow.port), timeout=60)) as connection:
            headers |= {"Host": host, "Content-Type": "application/json"}
            path = "/api/2.0/mlflow/experiments/search"
            connection.request("POST", path, '{"max_results": 1}', headers)
            return connection.getresponse().status

    assert status(urlsplit(services()["lab"]["environment"]["MLFLOW_TRACKING_URI"]).netloc) == 200
    assert status("localhost:8080", Origin="http://localhost:8080") == 200  # through a tunnel
    assert status("lab.example:5000", Origin="http://lab.example:5000") == 200
    assert status("other.example:5000") == 403
    assert status("localhost:5000", Origin="http://other.example") == 403


def test_the_password_is_needed_and_is_in_no_argument_or_log(postgres, mlflow):
    assert "authentication failed" in query(postgres, mlflow, "SELECT 1", PGPASSWORD="x").err
    server = psutil.Process(mlflow.server.pid)
    processes = [server, *server.children(recursive=True)]
    seen = [word for process in processes for word in process.cmdline()]
    seen += [mlflow.server.log.read_text(), postgres.log.read_text()]
    assert "uvicorn" in seen
    for sign in (PASSWORD[1:5], quote(PASSWORD[1:5])):
        assert not any(sign in text for text in seen)


def test_mlflows_telemetry_is_off(mlflow):
    (worker,) = psutil.Process(mlflow.server.pid).children()
    assert worker.environ()["MLFLOW_DISABLE_TELEMETRY"] == "true"
