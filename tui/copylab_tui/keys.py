"""Key bindings, which the footer and the help are made from."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from textual.binding import Binding, BindingType
from textual.keys import format_key

Keys = list[BindingType]

_NAMES = {"escape": "Esc", "enter": "Enter", "space": "Space", "tab": "Tab", "pageup": "PgUp"}
_NAMES |= {"pagedown": "PgDn", "home": "Home", "end": "End", "shift+tab": "Shift-Tab"}
_NAMES |= {f"ctrl+{letter}": f"^{letter.upper()}" for letter in "bcdfjlnpu"}
_NAMES |= {"f1": "F1"}


def key(keys: str, action: str, explanation: str, label: str = "") -> Binding:
    """With a label, the footer shows it.

    It has priority, so that it has acted before the next key is looked at. Over a slow
    connection, keys arrive in bursts, and would else go to a screen that is being left.
    """
    first = name_of(keys.partition(",")[0])
    return Binding(keys, action, label, bool(label), first, priority=True, tooltip=explanation)


def in_order(bindings: Iterable[BindingType], without: Collection[str] = ()) -> Keys:
    """A text field's own keys, with the same priority."""
    own = (binding for binding in Binding.make_bindings(bindings) if binding.key not in without)
    return [replace(binding, priority=True, show=False, tooltip="") for binding in own]


def name_of(pressed: str) -> str:
    return _NAMES.get(pressed) or format_key(pressed)
