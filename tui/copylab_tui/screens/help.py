"""A screen's help, made from the keys that work in it at the moment."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from rich.text import Text
from textual.screen import Screen

from copylab_tui.keys import name_of
from copylab_tui.looks import wrapped
from copylab_tui.screens.dialogs import Page
from copylab_tui.widgets.document import facts

_READABLE_WIDTH = 100


def help_page(
    screen: Screen[Any], about: str, signs: Mapping[str, str], everywhere: Collection[str]
) -> Page:
    """`everywhere` lists the explanations of the keys that work on every screen."""
    keys: dict[str, dict[str, list[str]]] = {"Here": {}, "Moving": {}, "Everywhere": {}}
    for node, binding, _, explanation in screen.active_bindings.values():
        if explanation and binding.priority:
            group = "Here" if node is screen else "Moving"
            if explanation in everywhere or node is screen.app:
                group = "Everywhere"
            keys[group].setdefault(explanation, []).append(name_of(binding.key))
    here, *others = (
        (title, {" ".join(names): explanation for explanation, names in group.items()})
        for title, group in keys.items()
    )
    groups = {title: group for title, group in (here, ("Marks", signs), *others) if group}

    def content(width: int) -> Iterator[Text]:
        for paragraph in about.split("\n"):
            yield from (*wrapped(Text(paragraph), min(width, _READABLE_WIDTH)), Text())
        yield from facts(groups, width)

    return Page("Help", content)
