"""The manual's script for dask-jobqueue, under a real Slurm of one node."""

import getpass
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from copylab import Lab
from copylab.runtime.processes import child
from support import assert_whole, column, free_port, wait_for, write

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[3] / "docs" / "cluster.md"
SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
MailProg=/bin/true
NodeName={host} NodeAddr=127.0.0.1 CPUs=32 RealMemory=128000
PartitionName=cpu Nodes={host} State=UP
"""
STUDY = """
[corpus.generate.train]
pairs = 200
[system.train.s]
engine = "phrase"
train = "train"
dev = "train"
tuner = "none"
seed = [1, 2]
workers = 1
"""
# The scheduler and its workers listen on loopback only.
ON_LOOPBACK = """
from functools import partialmethod
from dask_jobqueue import SLURMCluster
options = {"interface": "lo", "scheduler_options": {"dashboard_address": "127.0.0.1:0"}}
SLURMCluster.__init__ = partialmethod(SLURMCluster.__init__, **options)
"""


def slurm_says(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


@pytest.fixture
def slurm(tmp_path_factory, monkeypatch):
    pytest.importorskip("dask_jobqueue", reason="needs the extra `cluster`")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    if not all(map(shutil.which, ("munged", "slurmctld", "slurmd", "sbatch"))):
        pytest.skip("needs Slurm and MUNGE")
    folder = tmp_path_factory.mktemp("slurm")
    write(folder / "key", os.urandom(128)).chmod(0o600)
    names = {"host": socket.gethostname().partition(".")[0], "user": getpass.getuser()}
    settings = SETTINGS.format(folder=folder, ports=(free_port(), free_port()), **names)
    monkeypatch.setenv("SLURM_CONF", str(write(folder / "slurm.conf", settings)))
    files = {"socket": "munge", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
    munge = [f"--{option}={folder / name}" for option, name in files.items()]
    with ExitStack() as running:
        running.enter_context(child(["munged", "--foreground", "--force", *munge]))
        wait_for((folder / "munge").exists)
        for daemon in ("slurmctld", "slurmd"):
            running.enter_context(child([daemon, "-D"]))
        wait_for(lambda: slurm_says("sinfo", "--noheader", "--format=%T") == "idle", 60)
        yield
        slurm_says("scancel", "--me")
        wait_for(lambda: not slurm_says("squeue", "--noheader"))


def test_the_manuals_script_trains_in_slurm_jobs_and_ends_them(slurm):
    [script] = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    write("study.toml", STUDY)
    said = 'import logging; logging.basicConfig(level="INFO")\n'
    done = subprocess.run(
        [sys.executable, "-c", said + ON_LOOPBACK + script],
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Running on ") == 2
    assert "JobState=" in slurm_says("scontrol", "show", "jobs")
    wait_for(lambda: not slurm_says("squeue", "--noheader"))
    with Lab("here") as here:
        here.run("study.toml")
        digests = [{one.digest for one in lab.system.list()} for lab in (here, Lab())]
    assert digests[0] == digests[1]
    assert len(column(Lab(), "SELECT system FROM systems")) == 2
    assert_whole(Lab())
