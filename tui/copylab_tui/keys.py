"""Key bindings, which the footer and the help are made from."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from textual.binding import Binding, BindingType
from textual.keys import format_key

Keys = list[BindingType]

_NAMES = {"escape": "Esc", "enter": "Enter", "space": "Space", "tab": "Tab", "pageup": "PgUp"}
_NAMES |= {"pagedown": "PgDn", "home": "Home", "end": "End", "shift+tab": "Shift-Tab"}
_NAMES |= {f"ctrl+{letter}": f"^{letter.upper()}" for letter in "bcdfjlnpru"}
_NAMES |= {"f1": "F1"}


def key(keys: str, action: str, explanation: str, label: str = "") -> Binding:
    """Bind keys to an action. The help shows `explanation`, and the footer shows `label`.

    The binding has priority, so its action finishes before the next key is handled. Otherwise a
    burst of keys over a slow connection could reach a screen that is closing.
    """
    first = name_of(keys.partition(",")[0])
    return Binding(keys, action, label, bool(label), first, priority=True, tooltip=explanation)


def in_order(bindings: Iterable[BindingType], without: Collection[str] = ()) -> Keys:
    """Give a text field's own bindings priority too, so that all keys act in order."""
    own = (binding for binding in Binding.make_bindings(bindings) if binding.key not in without)
    return [replace(binding, priority=True, show=False, tooltip="") for binding in own]


def name_of(pressed: str) -> str:
    return _NAMES.get(pressed) or format_key(pressed)
