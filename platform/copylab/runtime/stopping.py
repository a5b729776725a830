"""Ending a command promptly on Ctrl-C, SIGTERM or SIGHUP."""

import signal
import sys
import threading


def stop_on_signals() -> None:
    """A job scheduler's SIGTERM and a lost SSH connection stop a run as cleanly as Ctrl-C does."""
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as it is under nohup
            signal.signal(stop, signal.default_int_handler)
    sys.unraisablehook = _stop_again


def _stop_again(dropped: "sys.UnraisableHookArgs") -> None:
    """Python drops a signal's exception in a finaliser or a callback, and numba has many."""
    if dropped.exc_type is KeyboardInterrupt:
        again = threading.Timer(0.01, signal.pthread_kill, [threading.get_ident(), signal.SIGTERM])
        again.daemon = True
        again.start()
    else:
        sys.__unraisablehook__(dropped)


def is_stopping() -> bool:
    """Whether this thread is cleaning up after a signal. It then leaves out what can wait."""
    return isinstance(sys.exception(), KeyboardInterrupt)
