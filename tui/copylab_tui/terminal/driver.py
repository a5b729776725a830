"""Textual's driver, with what wide and right-to-left text needs."""

from textual.drivers.linux_driver import LinuxDriver

from copylab_tui.terminal.widths import pinned

# ECMA-48's bidirectional support mode. A terminal that does not know it ignores it.
_WE_REORDER, _TERMINAL_REORDERS = "\x1b[8l", "\x1b[8h"


class Terminal(LinuxDriver):
    reorders = False  # whether right-to-left text is left to the terminal

    def write(self, data: str) -> None:
        super().write(pinned(data))

    def let_reorder(self, reorders: bool) -> None:
        self.reorders = reorders
        self.write(_TERMINAL_REORDERS if reorders else _WE_REORDER)

    def start_application_mode(self) -> None:
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.let_reorder(self.reorders)

    def stop_application_mode(self) -> None:
        self.write(_TERMINAL_REORDERS)
        super().stop_application_mode()
