"""The footer, which lists as many of the screen's keys as fit."""

from rich.text import Text

from copylab_tui.looks import spread
from copylab_tui.widgets.pane import Pane


class KeyLine(Pane):
    DEFAULT_CSS = "KeyLine { height: 1; }"

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def draw(self, width: int, height: int) -> list[Text]:
        entries: dict[str, Text] = {}
        # If the line is too short, keep Enter and the screen's own keys first.
        for node, binding, enabled, _ in sorted(
            self.screen.active_bindings.values(),
            key=lambda active: (active.binding.key != "enter", active.node is not self.screen),
        ):
            if binding.show and enabled and binding.priority and node is not self.app:
                entry = Text.assemble(
                    " ", (binding.key_display or binding.key, "bold"), f" {binding.description} "
                )
                entries.setdefault(binding.description, entry)
        last = Text().join(
            entries.pop(name) for name in ("Back", "Quit", "Help") if name in entries
        )
        line = Text()
        for entry in entries.values():
            if line.cell_len + entry.cell_len + last.cell_len < width:
                line += entry
        whole = spread(line, last, width)
        whole.stylize("reverse")
        return [whole]
