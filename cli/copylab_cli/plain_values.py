"""Taking the values that need no check past Typer's checks.

Typer passes every value but a flag to pydantic, even a missing one. Importing pydantic would be a
third of a light command's time.
"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, get_type_hints


def skip_needless_checks(command: Any, context: Any) -> None:
    hints = get_type_hints(command.callback) if command.callback else {}
    for parameter in command.get_params(context):
        if parameter.nargs == 1 and not parameter.multiple:
            hint = hints.get(parameter.name)
            parameter.process_value = partial(_value, parameter, hint, parameter.process_value)


def _value(parameter: Any, hint: Any, checked: Callable[..., Any], context: Any, value: Any) -> Any:
    if value is None:
        is_plain = context.resilient_parsing or not parameter.required
    elif isinstance(value, str) and hint in (Path, Path | None):
        is_plain = os.access(value, os.R_OK)
        value = Path(value) if is_plain else value
    elif isinstance(value, str) and hint in (str, str | None):
        is_plain = _is_unicode(value)
    else:
        is_plain = type(value) is hint is int and value is parameter.default
    if not is_plain:
        return checked(context, value)
    return parameter.callback(context, parameter, value) if parameter.callback else value


def _is_unicode(text: str) -> bool:
    """An argument that is not in the locale's encoding has surrogates."""
    return text.encode(errors="replace").decode() == text
