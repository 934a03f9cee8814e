"""Every layout of baskets reads the same in memory, streamed and on a cluster."""

import gzip
import json
import os
import signal

import numpy as np
import polars as pl
import pytest

import assay
from assay._runtime.errors import AssayError
from assay.data.baskets import Baskets
from assay.patterns import itemsets, rules
from tests.distributed.clusters import two_workers
from tests.distributed.shopping import assert_same, shoppers

LISTS = shoppers(2500)
NUMBERS = [[item.split()[1] for item in basket] for basket in LISTS]


def joined(lists, separator=",", form="{1}\n"):
    return "".join(form.format(number, separator.join(basket)) for number, basket in enumerate(lists, 1))


LINES = {
    "commas": joined(LISTS),
    "fimi": joined(NUMBERS * 3, " "),
    "title, blanks and line ends": "# Sales of May\r\n" + joined(LISTS, ";", "{1}\r\n \r\n"),
    "running number": joined(LISTS, ",", "T{0},{1}\n,,\n"),
    "single items first": "whole milk\n" * 30_000 + joined(LISTS),
    "a late quote": joined(LISTS) + '"nuts, salted"\n' * 4000,
    "a late accent and a variant": (joined(LISTS) + "café,Café,item 1\ncafé\n" * 30).encode("cp1252"),
    "enclosed": joined(LISTS, ",", '"{1}"\n'),
    "declared separator": "sep=;\n" + joined(LISTS, ";"),
    "brackets": "".join(f"{json.dumps(basket)}\n" for basket in LISTS),
    "labels": joined(LISTS, ", ", "T{0}: {1}\n"),
    "padding": joined([(basket + ["NA"] * 8)[:8] for basket in LISTS]),
    "spmf names": "".join(f"@ITEM={n}=thing {n}\n" for n in range(2000)) + joined(NUMBERS, " "),
    "header": "what,else\n" + joined(LISTS),
    "utf-16": joined(LISTS, "\t").encode("utf-16"),
    "gzip": gzip.compress(joined(LISTS).encode()),
}


def assert_reads_alike(source, driven=None, in_memory=None, **options):
    whole = assay.read_baskets(source if in_memory is None else in_memory, **options)
    parts = assay.read_baskets(source, **({"memory": "50KB"} if driven is None else driven), **options)
    assert isinstance(whole, Baskets)
    assert len(parts.parts) > 1 or driven
    assert sorted(parts.gathered().to_lists()) == sorted(whole.to_lists())
    assert parts.notes == whole.notes
    return parts, whole


def purchases(lists=LISTS):
    rows = [(f"{n:05}", item, 1 - 2 * (n % 50 == 0)) for n, basket in enumerate(lists) for item in basket]
    frame = pl.DataFrame([*rows, (None, "item 1", 1)], ["order", "item", "quantity"], orient="row")
    return frame.sample(fraction=1, shuffle=True, seed=0)


def customers(size=6000):
    random = np.random.default_rng(0)
    age = np.sort(random.gamma(9, 4, size).round(1))
    plan = np.where(random.random(size) < age / 80, "full", random.choice(["basic", "trial"], size))
    return pl.DataFrame(
        {"id": np.arange(size), "age": age, "plan": plan, "late": np.arange(size) > size - 200}
    )


@pytest.mark.parametrize("name", LINES)
def test_lines(tmp_path, name):
    path = tmp_path / "baskets.txt"
    path.write_bytes(LINES[name].encode() if isinstance(LINES[name], str) else LINES[name])
    assert_reads_alike(path)


def test_files_of_lines_each_have_a_header(tmp_path):
    for number, lists in enumerate([LISTS[:2000], [["whole milk"]], LISTS[2000:]]):
        (tmp_path / f"day-{number}.csv").write_text("Items\n" + joined(lists))
    _, whole = assert_reads_alike(tmp_path / "day-*.csv")
    assert whole.to_lists() == [sorted(basket) for basket in [*LISTS[:2000], ["whole milk"], *LISTS[2000:]]]


def test_a_json_document_is_read_whole(tmp_path):
    (tmp_path / "baskets.json").write_text(json.dumps(LISTS, indent=1))
    assert len(assay.read_baskets(tmp_path / "baskets.json", memory="50KB")) == len(LISTS)


def test_sequences_are_refused_wherever_they_start(tmp_path):
    (tmp_path / "runs.txt").write_text(joined(NUMBERS * 3, " ") + "1 -1 2 -1 -2\n")
    with pytest.raises(AssayError, match="sequences of events"):
        itemsets(tmp_path / "runs.txt", memory="50KB")


def test_baskets_that_span_partitions_are_regrouped(tmp_path):
    purchases().write_csv(tmp_path / "sales.csv")
    parts, whole = assert_reads_alike(tmp_path / "sales.csv", basket="order", item="item")
    assert len(parts) == len(LISTS)
    assert_same(rules, parts, whole)
    assert_reads_alike(tmp_path / "sales.csv", basket="order", item="item", where="quantity > 0")


def test_a_folder_with_a_column_of_lists(tmp_path):
    for number, part in enumerate(pl.DataFrame({"items": LISTS}).iter_slices(900)):
        part.write_parquet(tmp_path / f"part-{number}.parquet")
    assert_reads_alike(tmp_path)
    assert_reads_alike(tmp_path, item="items")


def test_a_sorted_table_is_cut_as_a_whole(tmp_path):
    customers().write_csv(tmp_path / "customers.csv")
    assert len(assert_same(rules, *assert_reads_alike(tmp_path / "customers.csv"), negative=True))


def test_cuts_from_a_sample_are_labelled(tmp_path, monkeypatch):
    from assay.patterns import tables
    from assay.patterns.partitioned import tables as partitioned

    monkeypatch.setattr(tables, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(partitioned, "_MOST_VALUES", 100)
    customers().write_parquet(tmp_path / "customers.parquet")
    baskets = assay.read_baskets(tmp_path / "customers.parquet", memory="50KB")
    assert 'cut "age" on a uniform sample of 1,000 of 6,000 rows' in baskets.notes[-1]
    ages = baskets.counts[baskets.vocabulary.str.starts_with("age").to_numpy()]
    assert ages.sum() == 6000
    assert ages.min() > 750


@pytest.mark.parametrize("last", [1, 7])
def test_a_column_is_one_hot_only_if_it_is_in_every_partition(tmp_path, last):
    marks = (np.random.default_rng(0).random((9000, 5)) < 0.3).astype(int)
    marks[-1, 0] = last
    pl.DataFrame(marks, list("abcde")).write_csv(tmp_path / "marks.csv")
    parts, _ = assert_reads_alike(tmp_path / "marks.csv")
    assert ("a" in parts.vocabulary) == (last == 1)


@pytest.mark.slow
def test_baskets_that_fit_are_gathered_from_a_table_that_does_not(tmp_path):
    purchases().with_columns(remark=pl.lit("x" * 200)).write_csv(tmp_path / "sales.csv")
    baskets = assay.read_baskets(tmp_path / "sales.csv", basket="order", item="item", memory="3MB")
    assert sorted(baskets.to_lists()) == sorted(map(sorted, LISTS))


@pytest.mark.parametrize("words", [["itemsets", "--min-count", 50], ["rules"], ["mine", "-o", "run"]])
@pytest.mark.slow
def test_commands_print_the_same_when_streamed(cli, file, words):
    path = file(LINES["running number"] if words[0] != "mine" else LINES["commas"], "baskets.csv")
    whole, streamed = (cli(*words, path, "--json", *memory) for memory in ([], ["--memory", "50KB"]))
    assert streamed.status == 0
    assert json.loads(streamed.out) | {"command": ""} == json.loads(whole.out) | {"command": ""}


@pytest.mark.slow
def test_losing_a_worker_that_holds_baskets_changes_nothing(tmp_path):
    purchases().write_csv(tmp_path / "sales.csv")
    with two_workers() as cluster:
        driven = {"scheduler": cluster.scheduler_address, "memory": "100KB"}
        parts, whole = assert_reads_alike(tmp_path / "sales.csv", driven, basket="order", item="item")
        held = {address: len(keys) for address, keys in parts.parts.driver.client.has_what().items()}
        os.kill(parts.parts.driver.client.run(os.getpid)[max(held, key=held.get)], signal.SIGKILL)
        assert_same(itemsets, parts, whole, min_count=50)
        del parts


@pytest.mark.slow
class TestOnACluster:
    def test_lines(self, tmp_path, scheduler):
        (tmp_path / "baskets.csv").write_text(LINES["commas"])
        both = assert_reads_alike(tmp_path / "baskets.csv", {"scheduler": scheduler, "memory": "50KB"})
        for options in ({"min_count": 100}, {"min_count": 9, "kind": "closed"}):
            assert_same(itemsets, *both, **options)
        assert_same(rules, *both)

    def test_purchases(self, tmp_path, scheduler):
        purchases().write_csv(tmp_path / "sales.csv")
        driven = {"scheduler": scheduler, "memory": "50KB"}
        both = assert_reads_alike(tmp_path / "sales.csv", driven, basket="order", item="item")
        assert_same(itemsets, *both, min_support=0.02)

    @pytest.mark.parametrize("remote", [False, True])
    def test_dask_collections(self, scheduler, remote):
        import dask.bag
        import dask.dataframe as dd

        driven = {"scheduler": scheduler if remote else None}
        for frame, options in [(purchases(), {"basket": "order", "item": "item"}), (customers(), {})]:
            collection = dd.from_pandas(frame.to_pandas(), npartitions=3)
            assert_same(itemsets, *assert_reads_alike(collection, driven, frame, **options))
        assert_same(itemsets, dask.bag.from_sequence(LISTS, npartitions=3), LISTS, **driven)
