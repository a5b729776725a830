"""Runs commands under a memory cap, and prints how each ended.

They share one process, since starting one takes longer than most of them do.
"""

import io
import json
import os
import resource
import sys
from contextlib import redirect_stderr, redirect_stdout


def outcome(command):
    from copylab_cli.main import main

    sys.argv = ["copylab", *command.split()]
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        try:
            main()
        except SystemExit as ended:
            status = ended.code or 0
        except Exception as error:
            status = repr(error)
    return status, out.getvalue(), " ".join(err.getvalue().split())


def binds(cap):
    try:
        bytearray(cap)
    except MemoryError:
        return True
    return False


if __name__ == "__main__":
    cap, commands = int(sys.argv[1]), sys.argv[2:]
    # Libraries set memory aside for each core that they see.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    if not binds(cap):
        sys.exit("This system does not enforce RLIMIT_DATA.")
    print(json.dumps({command: outcome(command) for command in commands}))
