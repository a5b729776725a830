"""What a tracking server that fails in mid-run costs an experiment, beside one that works.

python benchmarks/outage.py FOLDER
"""

import argparse
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

from copylab.runtime.processes import child

STUDY = Path(__file__).parents[1] / "examples" / "selection-small.toml"
FAULTS = {"works": signal.SIGCONT, "hangs": signal.SIGSTOP, "is killed": signal.SIGKILL}


def timed(lab, server, fault):
    """The fault comes as the fourth of the 20 steps starts."""
    started = time.monotonic()
    command = [sys.executable, "-m", "copylab_cli", "run", STUDY, "--lab", lab]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
        for line in run.stderr:
            if line.startswith(b"[4/"):
                os.killpg(server.pid, fault)
    assert run.returncode == 0
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir()
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--port",
        str(address[1]),
        "--workers",
        "1",
    ]
    with child(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        while socket.socket().connect_ex(address):
            time.sleep(0.2)
        os.environ["MLFLOW_TRACKING_URI"] = "http://{}:{}".format(*address)
        usual = None
        for name, fault in FAULTS.items():
            seconds = timed(folder / name, server, fault)
            usual = usual or seconds
            print(f"The server {name}: {seconds:.1f} s, {seconds / usual:.2f} times")
            if fault == signal.SIGSTOP:
                os.killpg(server.pid, signal.SIGCONT)


if __name__ == "__main__":
    main()
