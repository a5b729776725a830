"""The services of docker/compose.yaml as plain processes on loopback, for want of an engine."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from functools import cache
from itertools import chain
from pathlib import Path

import pytest

from support import Outcome, wait_for, write

DOCKER = Path(__file__).parents[1] / "docker"
PASSWORD = """ p@ss:/?#%41 $HOME ${x} `id` "it's" \\n güneş&=[]"""
# The same in .env, where only double quotes can hold both kinds of quote.
PASSWORD_LINE = r'''POSTGRES_PASSWORD=" p@ss:/?#%41 $$HOME $${x} `id` \"it's\" \\n güneş&=[]"'''
_ELSEWHERE = ["/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
_NSS_WRAPPER = ["lib*/libnss_wrapper.so", "lib/*/libnss_wrapper.so"]
_SPARE_ID = 54321


def need(program):
    found = shutil.which(program, path=os.pathsep.join([os.environ["PATH"], *_ELSEWHERE]))
    return Path(found) if found else pytest.skip(f"needs {program}")


def run(command, given="", **options):
    done = subprocess.run(
        list(map(str, command)), input=given, capture_output=True, text=True, timeout=120, **options
    )
    return Outcome(done.returncode, done.stdout, done.stderr)


@cache
def _compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = run([*command, "version", "--short"])
            if version.status == 0 and not version.out.startswith("1."):
                return command
    return pytest.skip("needs Docker Compose 2 or later, but no engine")


def compose_config(*lines):
    """What Compose makes of the example's settings, with these lines after them."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as settings:
        print((DOCKER / "env.example").read_text(), *lines, sep="\n", file=settings, flush=True)
        files = ["--file", DOCKER / "compose.yaml", "--env-file", settings.name]
        kept = {name: os.environ[name] for name in ("PATH", "HOME") if name in os.environ}
        answer = run([*_compose(), *files, "config", "--format", "json"], env=kept)
    return answer._replace(out=answer.out.replace("$$", "$"))  # as a container gets it


@cache
def services(*lines):
    return compose_config(PASSWORD_LINE, *lines).json["services"]


class Account:
    """The image's user, in a folder of its own. Under root it has a spare id, else our own."""

    def __init__(self, root):
        self.root, self.home, self.scripts = root, root / "home", root / "scripts"
        self.uid, self.gid, self._become = os.getuid(), os.getgid(), {}
        if self.uid == 0:
            self.uid = self.gid = _SPARE_ID
            self._become = {"user": self.uid, "group": self.gid, "extra_groups": []}
        root.chmod(0o755)
        self.folder("home")
        self.folder("bin")
        shutil.copytree(DOCKER, self.scripts, ignore=shutil.ignore_patterns("home", "keys", ".*"))
        self.environment = {"HOME": str(self.home), "PATH": f"{root}/bin:/usr/bin:/bin"}
        self._add_user()
        self._install()

    def folder(self, name):
        (folder := self.root / name).mkdir()
        os.chown(folder, self.uid, self.gid)
        return folder

    def run(self, command, **environment):
        return run(command, **self._options(environment))

    def script(self, service):
        (command,) = service["command"]
        return [self.scripts / Path(command).name]

    def is_healthy(self, service, **environment):
        kind, command = service["healthcheck"]["test"]
        assert kind == "CMD-SHELL"
        return self.run(["sh", "-c", command], **environment).status == 0

    @contextmanager
    def serving(self, command, port, stop=signal.SIGTERM, **environment):
        log = self.root / f"{port}.log"

        def listening():
            assert process.poll() is None, log.read_text()
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", int(port))) == 0

        with log.open("w") as messages:
            options = self._options(environment) | {"stdout": messages, "stderr": messages}
            process = subprocess.Popen(command, start_new_session=True, **options)
        process.log = log
        try:
            wait_for(listening)
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, stop)
            process.wait(60)

    def _options(self, environment):
        return {"cwd": self.home, "env": self.environment | environment, **self._become}

    def _add_user(self):
        """nss_wrapper stands in for the image's /etc/passwd, where `login` is the user's shell."""
        library = next(chain(*map(Path("/usr").glob, _NSS_WRAPPER)), None)
        if library is None:
            pytest.skip("needs nss_wrapper")
        user = f"copylab:*:{self.uid}:{self.gid}::{self.home}:{self.root}/bin/shell\n"
        settings = {
            "LD_PRELOAD": str(library),
            "NSS_WRAPPER_PASSWD": str(write(self.root / "passwd", user)),
            "NSS_WRAPPER_GROUP": str(write(self.root / "group", f"copylab:*:{self.gid}:\n")),
        }
        self.environment |= settings
        self._add_program("shell", settings, [self.scripts / "login"])  # as sshd drops them

    def _add_program(self, name, settings, command):
        words = ["env", *(f"{key}={value}" for key, value in settings.items()), *map(str, command)]
        write(self.root / "bin" / name, f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n').chmod(0o755)

    def _install(self):
        """Put this Python's commands on the user's PATH."""
        python = sys.executable
        settings = {"PYTHONPATH": os.environ.get("PYTHONPATH", "")}
        if self._become and not _is_open(Path(sys.base_prefix)):
            python, settings = self._copy_python()
        self._add_program("python", settings, [python])
        self._add_program("copylab", settings, [python, "-m", "copylab_cli"])
        self._add_program("mlflow", settings, [python, "-m", "mlflow"])

    def _copy_python(self):
        """For one that lies in root's home, as pyenv's does. The packages stay where they are."""
        base, copy = Path(sys.base_prefix), self.root / "python"
        unused = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
        shutil.copytree(base / "lib", copy / "lib", symlinks=True, ignore=unused)
        (copy / "bin").mkdir()
        python = shutil.copy(sys.executable, copy / "bin")
        packages = [path for path in sys.path if not Path(path).is_relative_to(base)]
        return python, {
            "PYTHONHOME": copy,
            "LD_LIBRARY_PATH": copy / "lib",
            "PYTHONPATH": os.pathsep.join(packages),
        }


def _is_open(path):
    return all(folder.stat().st_mode & 0o001 for folder in (path, *path.parents))


@contextmanager
def ordinary_account():
    if os.getuid() == 0 and not (_is_open(DOCKER) and _is_open(Path(sys.prefix))):
        pytest.skip("under root, needs a clone and a virtual environment that others can read")
    with tempfile.TemporaryDirectory() as root:  # pytest's own is closed to other users
        yield Account(Path(root))
