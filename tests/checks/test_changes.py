from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copylab.checks.changes import unmatched
from copylab.model.findings import Finding


def finding(span=(None, None), output=None, kind="number"):
    return Finding(1, kind, "", *span, None, None, None, output)


@pytest.mark.parametrize(
    ("ours", "theirs", "left"),
    [
        ([finding((0, 2), "13")], [finding((0, 2), "14")], ([], [])),
        ([finding((0, 2))], [finding((5, 7))], ([0], [0])),
        ([finding((0, 2))], [finding((0, 2), kind="unit")], ([0], [0])),
        ([finding((0, 40))], [finding((10, 40))], ([], [])),
        ([finding((0, 40))], [finding((10, 14))], ([0], [0])),
        ([finding(output="7"), finding(output="5")], [finding(output="5")], ([0], [])),
        ([finding(output="7")], [finding((0, 2), "7")], ([0], [0])),
    ],
)
def test_the_same_fault_is_neither_new_nor_fixed(ours, theirs, left):
    assert unmatched(ours, theirs) == left


spans = st.tuples(st.integers(0, 4), st.integers(4, 9)) | st.just((None, None))
findings = st.lists(st.builds(finding, spans, st.sampled_from("ab"), st.sampled_from("xy")))


@given(findings, findings)
def test_new_less_fixed_is_the_difference_in_each_kind(ours, theirs):
    new, fixed = unmatched(ours, theirs)
    both = Counter(one.kind for at, one in enumerate(ours) if at not in new)
    assert both == Counter(one.kind for at, one in enumerate(theirs) if at not in fixed)
    assert unmatched(ours, ours[::-1]) == ([], [])
