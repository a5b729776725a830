"""MLflow's web interface for a lab's own store, on loopback."""

import logging
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from copylab.errors import LabError
from copylab.runs.mlflow.faults import PartlyMirrored
from copylab.runs.mlflow.target import LOCAL_FILE, LOCAL_URI, Target
from copylab.runtime.processes import child, describe_exit, python_module
from copylab.store.folder import Folder

HOST = "127.0.0.1"
_POLL_SECONDS = 0.2


@dataclass(frozen=True)
class Server:
    port: int
    _process: subprocess.Popen[bytes]
    _log: str

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def wait(self) -> None:
        """Serve until interrupted."""
        status = describe_exit(self._process.wait())
        raise LabError(f"MLflow's server ended with {status}. Its log is {self._log}")


def _free_port(port: int) -> int:
    try:
        with socket.create_server((HOST, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise LabError(f"Cannot use port {port}: {cause}. Choose another with --port.") from None


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def serving(folder: Folder, port: int, sync: Callable[[], object]) -> Iterator[Server]:
    """Bring the store up to date, then serve it. Port 0 takes any free one."""
    target = Target.of(folder)
    if target.uri:
        raise LabError(
            f"MLFLOW_TRACKING_URI sends runs to {target.name}. Look at them there, or unset it to "
            "serve the lab's own store."
        )
    port, log = _free_port(port), folder.mlflow / "server.log"
    try:
        sync()
    except PartlyMirrored as partly:
        logging.getLogger(__name__).warning("%s", partly)
    if not (folder.mlflow / LOCAL_FILE).exists():
        raise LabError("This lab has no runs to show. Try `copylab demo`.")
    command = [*python_module("mlflow"), "server", "--backend-store-uri", LOCAL_URI]
    command += ["--host", HOST, "--port", str(port), "--workers", "1"]
    environment = target.environment | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with (
        log.open("wb") as messages,
        child(
            command, cwd=target.working_folder, env=environment, stdout=messages, stderr=messages
        ) as process,
    ):
        server = Server(port, process, str(log))
        while not _answers(port):
            if process.poll() is not None:
                server.wait()
            time.sleep(_POLL_SECONDS)
        yield server
