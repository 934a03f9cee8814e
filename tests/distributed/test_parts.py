import errno
import operator
import pickle
from itertools import chain

import pytest

from assay._runtime.errors import AssayError
from assay.distributed.driver import driving
from assay.distributed.parts import Parts


@pytest.fixture(params=["threads", pytest.param("cluster", marks=pytest.mark.slow)])
def driver(request):
    address = request.getfixturevalue("scheduler") if request.param == "cluster" else None
    with driving(scheduler=address) as driver:
        yield driver


def numbers(driver):
    return Parts(driver, [0, 10, 20], (range,), ([10, 20, 30],)).map(list)


def test_kept_partitions_are_those_that_the_steps_make(driver):
    kept = numbers(driver).map(lambda part: part[::-1]).kept("")
    assert list(kept.each(operator.itemgetter(0), "")) == [9, 19, 29]
    assert kept.map(len).kept("").fold(int, operator.add, "") == 30


def test_pieces_with_one_number_come_together(driver):
    def deal(count, part):
        return {rest: [n for n in part if n % count == rest] for rest in range(count)}

    groups = numbers(driver).regrouped(deal, "").each(lambda pieces: sorted(chain(*pieces)), "")
    assert sorted(groups) == [list(range(rest, 30, 3)) for rest in range(3)]


def test_files_go_with_their_partitions():
    with driving() as driver:
        kept = numbers(driver).kept("").map(len)
        assert len(list(driver.scratch.glob("*/*"))) == 3
        del kept
        assert not list(driver.scratch.iterdir())


def test_a_full_disk_is_named(monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(pickle, "dump", full)
    with driving() as driver, pytest.raises(AssayError, match=r"no space left on device\. Set TMPDIR"):
        numbers(driver).kept("")
