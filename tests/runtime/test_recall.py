import gc
import weakref

from assay._runtime.recall import MOST_CELLS, is_heard, listening, recalled, remember, tell


class Thing:
    pass


def test_small_inputs_live_as_long_as_their_result():
    result, inputs = Thing(), Thing()
    remember(result, inputs, MOST_CELLS)
    assert recalled(result) is inputs
    alive = weakref.ref(inputs)
    del result, inputs
    gc.collect()
    assert alive() is None


def test_large_inputs_are_not_kept_and_displace_earlier_ones():
    result = Thing()
    remember(result, "small")
    remember(result, "large", MOST_CELLS + 1)
    assert recalled(result) is None


def test_steps_reach_only_their_listener():
    heard = []
    with listening(cut=heard.append):
        assert is_heard("cut") and not is_heard("merge")
        tell("cut", 1)
        tell("merge", 2)
    tell("cut", 3)
    assert heard == [1]
