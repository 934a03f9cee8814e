import gzip
import operator
import pickle

import numpy as np
import pytest
from scipy import stats

from assay import AssayError
from assay.distributed.budget import budget_of
from assay.distributed.driver import ahead, driving
from assay.distributed.sampling import Draw
from assay.io.lines import split_text
from assay.io.text import decode


@pytest.mark.parametrize(
    ("given", "size"), [("2GB", 2e9), ("1.5 g", 1.5e9), ("512MiB", 2**29), ("64kb", 64e3), (10**6, 1e6)]
)
def test_a_budget_is_a_size_with_a_unit(given, size):
    assert budget_of(given) == size


@pytest.mark.parametrize("given", ["2", "lots", "-1GB", "", 0, float("nan")])
def test_any_other_budget_is_refused(given):
    with pytest.raises(AssayError, match="such as 2GB"):
        budget_of(given)


def test_outcomes_come_in_order():
    with driving(n_jobs=3) as driver:
        assert list(driver.map(operator.sub, range(50), [1] * 50)) == list(range(-1, 49))


def test_only_a_few_calls_are_started_ahead():
    started = []
    first = next(ahead(lambda number: started.append(number) or number, [(n,) for n in range(99)], 2))
    assert (first, started) == (0, [0, 1, 2])


def drawn(draw, parts):
    rows = np.concatenate([part[draw.candidates(part)] for part in parts])
    return rows[draw.chosen(rows)]


def test_a_sample_is_uniform_and_ignores_the_partitions():
    rows, draw = np.arange(1, 200_001), Draw(200_000, 20_000)
    sample = drawn(draw, [rows])
    assert len(sample) == 20_000
    assert (sample == drawn(draw, np.array_split(rows, 37))).all()
    for classes in ((sample - 1) // 2000, sample % 100):
        assert stats.chisquare(np.bincount(classes)).pvalue > 0.01
    assert 1700 < len(np.intersect1d(sample, drawn(Draw(200_000, 20_000, 1), [rows]))) < 2300


TEXT = "".join(f"line {number}\n" for number in range(9000)) + "Zürich, Genève et la crème brûlée"


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("cp1252"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode("cp1252"),
    ],
    ids=["utf-8", "bom", "cp1252", "utf-16", "crlf", "cr"],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_lines_of_all_partitions_are_those_of_the_file(file, data, pack):
    with driving("100kB") as driver:
        parts = pickle.loads(pickle.dumps(split_text(file(pack(data)), driver)))
        texts = [part.load() for part in parts]
    assert len(parts) > 2
    assert b"".join(text.data for text in texts) == TEXT.encode()
    assert texts[0].changes == decode(data, "table.csv").changes
    assert texts[1].data.startswith(f"line {parts[1].first_line}\n".encode())
    assert sum(part.lines for part in parts) == 9001


def test_a_bad_byte_is_placed_in_the_whole_file(file):
    with driving("100kB") as driver, pytest.raises(AssayError, match=r"line 9,001 of table\.csv"):
        split_text(file(TEXT.encode("cp1252")), driver, "utf-8")[-1].load()
