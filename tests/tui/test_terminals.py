"""The real program in a pseudo-terminal, read by a terminal emulator; and awkward text."""

import fcntl
import getpass
import os
import pty
import re
import select
import shlex
import shutil
import socket
import struct
import subprocess
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pyte
import pytest

from piloting import LARGE, SMALL, browsing, run_of
from support import COPYLAB, import_pairs, wait_for, write, write_lines

AWKWARD = "[/] [b] :smile: \x1b[2J 漢字かな güneş e\u0301e\u0301 {x} Obama"
SHOWN = "[/] [b] :smile: ␛[2J 漢字かな güneş"
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")


class Terminal:
    def __init__(self, master):
        self.master, self.received, self.screen = master, b"", pyte.Screen(*SMALL)
        self._stream = pyte.ByteStream(self.screen)

    def types(self, keys):
        os.write(self.master, keys.encode())

    def sees(self, *texts):
        deadline = time.monotonic() + 60
        while not all(text in "\n".join(self.screen.display) for text in texts):
            assert time.monotonic() < deadline, "\n".join(self.screen.display)
            while select.select([self.master], [], [], 0.1)[0]:
                self.received += (chunk := os.read(self.master, 1 << 16))
                self._stream.feed(chunk)

    @property
    def colours(self):
        """The numbers in its requests for a look, other than those for weight and the defaults."""
        looks = re.findall(rb"\x1b\[([\d;]*)m", self.received)
        return {int(n or 0) for look in looks for n in look.split(b";")} - {0, 1, 2, 4, 7, 39, 49}


@contextmanager
def running(command, **environment):
    master, slave = pty.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", *SMALL[::-1], 0, 0))
    kept = {k: v for k, v in os.environ.items() if not re.match("LC_|COLORTERM|LINES|COLUMNS", k)}
    process = subprocess.Popen(
        list(map(str, command)),
        **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
        env=kept | {"TERM": "xterm", "LANG": "C.UTF-8"} | environment,
        start_new_session=True,
    )
    try:
        yield (terminal := Terminal(master))
        terminal.types("q")
        assert process.wait(60) == 0
    finally:
        process.kill()
        process.wait()
        os.close(master)
        os.close(slave)


def tour(terminal):
    terminal.sees("first on news", "+Germany")
    terminal.types("jj\r")
    terminal.sees("Merkel  PROPN  changed", "~Merkle")
    terminal.types("a")
    terminal.sees("Attention of first", "linked")
    terminal.types("\r")
    terminal.sees("Copied, Merkel: 12", "Merkel ist heute")
    terminal.types("4G\r")
    terminal.sees("Context probe by-titles", "@")
    terminal.types("5SELECT 6 * 7\r")
    terminal.sees("42", "1 row")
    terminal.types("\t")


def browse(lab):
    return [*COPYLAB, "browse", "--lab", lab.path, run_of(lab, "first")]


@pytest.mark.slow
def test_it_asks_only_for_the_terminals_own_colours_and_never_for_a_background(studied):
    with running(browse(studied), TERM="xterm-256color", COLORTERM="truecolor") as terminal:
        tour(terminal)
    assert terminal.colours
    assert terminal.colours <= {31, 32, 34, 35, 36}  # and no black, yellow or white


@pytest.mark.slow
def test_without_colour_and_without_unicode(studied):
    with running(browse(studied), NO_COLOR="1", LANG="C") as terminal:
        tour(terminal)
    assert terminal.colours == set()
    assert terminal.received.isascii()


@pytest.mark.slow
@pytest.mark.skipif(not (SSHD and shutil.which("ssh")), reason="needs OpenSSH's sshd and ssh")
def test_over_ssh(studied, tmp_path):
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    config = write(
        tmp_path / "sshd_config",
        f"""ListenAddress 127.0.0.1:{port}
        HostKey {tmp_path}/host
        AuthorizedKeysFile {tmp_path}/user.pub
        AuthenticationMethods publickey
        PidFile none
        StrictModes no
        UsePAM yes
        SetEnv LANG=C.UTF-8 XDG_STATE_HOME={tmp_path}""",
    )
    write("known", f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # which only its system service would make

    def listening():
        assert server.poll() is None, server.stderr.read()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    ssh = f"ssh -t -F none -i user -p {port} -o UserKnownHostsFile=known -o BatchMode=yes"
    ssh += f" -o IdentitiesOnly=yes -o IdentityAgent=none {getpass.getuser()}@127.0.0.1"
    with subprocess.Popen([SSHD, "-D", "-e", "-f", config], stderr=subprocess.PIPE) as server:
        try:
            wait_for(listening)
            with running([*ssh.split(), shlex.join(map(str, browse(studied)))]) as terminal:
                tour(terminal)
                assert "│" in "".join(terminal.screen.display)
        finally:
            server.terminate()


def test_without_a_terminal_it_says_how_to_get_one(cli, lab):
    assert "ssh -t" in cli("browse").err


@pytest.mark.slow
@pytest.mark.parametrize(("size", "ascii_only"), [(SMALL, False), (LARGE, False), (SMALL, True)])
async def test_users_text_stays_text_and_keeps_the_layout(lab, size, ascii_only):
    long = "漢字" * 2_000 + " e\u0301" * 5_000
    import_pairs(lab, "[b]c", [(AWKWARD, AWKWARD), (long, long)], tokenized=True)
    for name in ("[red]out", "other"):
        file = write_lines("out", [AWKWARD, long + name])
        lab.translation.import_("[b]c", file, name=name, tokenized=True)
    lab.copies.audit("[red]out")
    shown = "[/] [b] :smile: ?[2J ???????? gunes ee" if ascii_only else SHOWN

    async def step(keys, *texts):
        await user.presses(*keys)
        screen = await user.sees(*texts)
        assert "\x1b" not in screen
        assert screen.isascii() == ascii_only or "Help" in texts
        assert {strip.cell_length for strip in user.strips} == {size[0]}

    async with browsing(lab, run_of(lab, "[red]out"), size, ascii_only) as user:
        await step([], "[red]out on [b]c", shown)
        await step(["enter", "g"], "=[/] =[b] =:smile:", "=Obama")
        await step(["a", "home"], "[/]", "linked")
        await step(["enter", "t", "enter"], "Evidence for [/] in [b]c", shown)
        await step(["escape", "escape", "n"], "line 2")
        await step(["escape", "c"], "Compare with")
        await step(["enter"], "[red]out vs other")
        await step(["5", *"SELECT source FROM pairs", "enter"], shown)
        await step(["tab", "i"], "Row 1 of 2", shown)
        await user.pilot.resize_terminal(12, 5)
        await user.presses("escape", "1", "enter", "a", "?", "escape", "escape", "escape")
        await user.pilot.resize_terminal(*size)
        await step([], "[red]out vs other")
