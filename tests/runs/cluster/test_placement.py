from hypothesis import given
from hypothesis import strategies as st

from copylab.runs.cluster.placement import Request, place

amounts = st.integers(1, 8)
offers = st.lists(st.dictionaries(st.sampled_from(["CPU", "GPU", "MEMORY"]), amounts), min_size=1)
requests = st.builds(Request, st.none() | amounts, st.integers(0, 3), st.integers(0, 9))


@given(requests, offers)
def test_some_worker_can_always_take_what_is_asked_for(request, workers):
    asked = place(request, workers)
    if asked is None:
        assert all(offer.get("GPU", 0) < request.gpus for offer in workers)
    else:  # Dask's own rule
        assert any(all(o.get(name, -1) >= n for name, n in asked.items()) for o in workers)
        assert asked.get("GPU", 0) == request.gpus


def test_a_step_asks_for_what_the_workers_declare():
    small, large = {"CPU": 4, "MEMORY": 8e9}, {"CPU": 16, "MEMORY": 64e9, "GPU": 2}
    assert place(Request(2, 0, 10**9), [{}, {}]) == {}
    assert place(Request(None, 0, 10**9), [small, large]) == {"CPU": 4, "MEMORY": 1e9}
    assert place(Request(32, 0, 10**11), [small, large]) == {"CPU": 16, "MEMORY": 64e9}
    assert place(Request(None, 1), [small, large]) == {"CPU": 1, "GPU": 1}
