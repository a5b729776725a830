"""An encoder's opinion on a name that has no sure counterpart by its sound.

If the other text has the name in any form, taking it out makes the two texts less alike. If the
other text lacks it, taking it out makes them more alike. This needs no knowledge of a script.
"""

from copylab.checks.name.counterparts import Side
from copylab.checks.name.likelihood import Kept
from copylab.checks.name.mentions import Name

_PRESENT, _ABSENT = -0.025, 0.06  # gains in closeness


def is_missing(name: Name, side: Side, other: Side) -> bool | None:
    """None without an encoder, or if it cannot tell."""
    if other.meaning is None or name.sureness < Kept.LIKELY:
        return None
    [gain] = other.meaning.gains(side.text, [name.span], other.text)
    if gain < _PRESENT:
        return False
    # Where both scripts have capitals, the rules see enough to judge by themselves.
    return True if gain > _ABSENT and not (side.has_case and other.has_case) else None
