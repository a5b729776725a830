"""Which findings in two outputs of one source line are the same fault."""

from collections.abc import Callable, Container, Sequence

from copylab.model.findings import Finding


def _is_identical(one: Finding, other: Finding) -> bool:
    return _has_same_source(one, other) and one.output_text == other.output_text


def _has_same_source(one: Finding, other: Finding) -> bool:
    return (one.source_start, one.source_end) == (other.source_start, other.source_end)


def _mostly_overlaps(one: Finding, other: Finding) -> bool:
    """By half of the longer span, so that one word left in does not excuse a whole line."""
    if one.source_start is None or other.source_start is None:
        return False
    starts, ends = (one.source_start, other.source_start), (one.source_end, other.source_end)
    stops = [end or 0 for end in ends]
    longest = max(stop - start for start, stop in zip(starts, stops, strict=True))
    return 2 * (min(stops) - max(starts)) >= max(longest, 1)


_CLOSEST_FIRST: tuple[Callable[[Finding, Finding], bool], ...] = (
    _is_identical,
    _has_same_source,
    _mostly_overlaps,
)


def unmatched(
    ours: Sequence[Finding], theirs: Sequence[Finding], their_false: Container[int] = ()
) -> tuple[list[int], list[int]]:
    """The places of the findings that only we have, and of those that only they have.

    Two findings are the same fault if they have the same kind and concern the same part of the
    source. The outputs' spans may differ. Each finding matches at most one other.

    `their_false` has the places of findings that are marked as false. They are no faults, so they
    match only a finding with the same words in the output.
    """
    own, other = [*range(len(ours))], [*range(len(theirs))]
    for is_same in _CLOSEST_FIRST:
        for at in [*own]:
            eligible = (i for i in other if is_same is _is_identical or i not in their_false)
            alike = (i for i in eligible if theirs[i].kind == ours[at].kind)
            twin = next((i for i in alike if is_same(ours[at], theirs[i])), None)
            if twin is not None:
                own.remove(at)
                other.remove(twin)
    return own, other
