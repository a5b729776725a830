"""Textual's driver, with a quick Esc key, and with what wide and right-to-left text needs."""

import codecs
import os
import select

from textual._xterm_parser import XTermParser
from textual.constants import ESCAPE_DELAY
from textual.drivers.linux_driver import LinuxDriver

from copylab_tui.terminal.widths import pinned

# ECMA-48's bidirectional support mode. A terminal that does not know it ignores it.
_WE_REORDER, _TERMINAL_REORDERS = "\x1b[8l", "\x1b[8h"
_EXIT_POLL_SECONDS = 0.1


class Terminal(LinuxDriver):
    reorders = False  # whether right-to-left text is left to the terminal

    def write(self, data: str) -> None:
        super().write(pinned(data))

    def run_input_thread(self) -> None:
        """Textual's own loop notices a lone Esc only at its next poll, after 100 ms."""
        parser, decoder = XTermParser(), codecs.getincrementaldecoder("utf-8")("replace")
        typed = ""
        while not self.exit_event.is_set():
            patience = ESCAPE_DELAY if typed else _EXIT_POLL_SECONDS
            is_ready = select.select([self.fileno], [], [], patience)[0]
            typed = decoder.decode(os.read(self.fileno, 4096)) if is_ready else ""
            for event in parser.feed(typed) if typed else parser.tick():
                self.process_message(event)

    def let_reorder(self, reorders: bool) -> None:
        self.reorders = reorders
        self.write(_TERMINAL_REORDERS if reorders else _WE_REORDER)

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.let_reorder(self.reorders)

    def stop_application_mode(self) -> None:
        self.write(_TERMINAL_REORDERS)
        super().stop_application_mode()
