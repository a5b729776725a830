"""Key bindings, which the footer and the help are made from."""

from collections.abc import Iterable
from dataclasses import replace

from textual.binding import Binding, BindingType
from textual.keys import format_key

Keys = list[BindingType]

_NAMES = {"escape": "Esc", "enter": "Enter", "space": "Space", "tab": "Tab", "pageup": "PgUp"}
_NAMES |= {"pagedown": "PgDn", "home": "Home", "end": "End", "shift+tab": "Shift-Tab"}
_NAMES |= {f"ctrl+{letter}": f"^{letter.upper()}" for letter in "bcdfjlnpu"}
_NAMES |= {f"f{number}": f"F{number}" for number in range(1, 7)}


def key(keys: str, action: str, explanation: str, label: str = "") -> Binding:
    """With a label, the footer shows it.

    It has priority, so that it has acted before the next key is looked at. Over a slow
    connection, keys arrive in bursts, and would else go to a screen that is being left.
    """
    return Binding(keys, action, label, show=bool(label), priority=True, tooltip=explanation)


def in_order(bindings: Iterable[BindingType]) -> Keys:
    """A text field's own keys, with the same priority."""
    return [
        replace(b, priority=True, show=False, tooltip="") for b in Binding.make_bindings(bindings)
    ]


def name_of(pressed: str) -> str:
    return _NAMES.get(pressed) or format_key(pressed)
