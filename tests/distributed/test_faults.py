"""Each fault gives one clear error and no output; a lost worker gives the same answer."""

import socket
import subprocess
import sys
import threading
from importlib import import_module

import polars as pl
import pytest

import assay
from assay._runtime.blocks import watching
from assay.distributed.driver import driving
from assay.predict import DecisionTree
from tests.distributed.clusters import two_workers
from tests.distributed.sales import sales

STREAMED = ("--memory", "300kB")
PARTITION_BYTES = 2**19


@pytest.fixture(scope="module")
def model(sales_csv):
    rows = sales().drop_nulls("left")
    assay.save(
        DecisionTree().fit(rows["plan", "age"], rows["left"]), path := sales_csv.with_name("tree.assay")
    )
    return path


def assert_refused(result, folder, message, inputs=()):
    assert (result.status, result.out) == (2, "")
    assert result.err.count("error:") == 1
    assert "Traceback" not in result.err
    assert message in result.err
    assert sorted(path.name for path in folder.iterdir()) == sorted(inputs)


def test_an_unreachable_scheduler(cli, model, sales_csv, tmp_path, monkeypatch):
    monkeypatch.setattr(import_module("assay.distributed.cluster"), "_CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = cli("apply", model, sales_csv, "-o", "out.csv", "--scheduler", address)
    assert_refused(result, tmp_path, f'cannot reach a Dask scheduler at "{address}"')


def test_without_dask(cli, sales_csv, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "assay.distributed.cluster", None)
    monkeypatch.delattr(assay.distributed, "cluster", raising=False)
    assert_refused(cli("profile", sales_csv, "--scheduler", "local"), tmp_path, 'pip install ".[dask]"')


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
@pytest.mark.parametrize("on_cluster", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_corrupt_partition(cli, model, tmp_path, request, damage, on_cluster):
    (folder := tmp_path / "sales").mkdir()
    for number, part in enumerate(sales().iter_slices(3000)):
        part.write_parquet(path := folder / f"part-{number}.parquet")
    data = path.read_bytes()
    path.write_bytes(data[:-900] if damage == "cut short" else data[:4] + b"\xff" * 9000 + data[9004:])
    cluster = ("--scheduler", request.getfixturevalue("scheduler")) if on_cluster else ()
    result = cli("apply", model, folder, "-o", "out.parquet", *STREAMED, *cluster)
    assert_refused(result, tmp_path, "part-2.parquet is a damaged or incomplete Parquet file", ["sales"])


_WITH_LITTLE_ROOM = """
import resource, sys
from assay.cli import run
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
sys.exit(run(sys.argv[1:]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_disk_with_no_room(cli, model, sales_csv, tmp_path, name):
    words = ["apply", str(model), str(sales_csv), *STREAMED]
    cli(*words)  # Kernels are compiled while their cache can still be written.
    done = subprocess.run(
        [sys.executable, "-c", _WITH_LITTLE_ROOM, *words, "-o", name],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    done.status, done.out, done.err = done.returncode, done.stdout, done.stderr
    assert_refused(done, tmp_path, f"cannot write {name}: file too large")


@pytest.mark.slow
def test_a_worker_that_cannot_see_the_input(cli, sales_csv, scheduler, tmp_path):
    from distributed import Client

    def hide(hidden):
        import os

        real = vars(os).setdefault("real_access", os.access)
        os.access = (lambda path, mode: not str(path).endswith(".csv")) if hidden else real

    with Client(scheduler, set_as_default=False) as client:
        client.run(hide, True)
        result = cli("profile", sales_csv, "-o", "out.json", "--scheduler", scheduler)
        client.run(hide, False)
    assert_refused(result, tmp_path, "every worker must see the input at that same path")


@pytest.mark.slow
def test_a_worker_without_assay(cli, sales_csv, tmp_path):
    def forget_assay():
        import sys

        sys.modules["assay"] = None

    with two_workers() as cluster, cluster.get_client() as client:
        worker = min(client.nthreads())
        client.run(forget_assay, workers=[worker])
        result = cli("mine", sales_csv, "--target", "left", "--scheduler", cluster.scheduler_address)
    assert_refused(result, tmp_path, f"the Dask worker {worker} cannot import assay")


@pytest.mark.slow
@pytest.mark.parametrize("step", ["reading", "counting values", "counting findings"])
def test_losing_a_worker_changes_nothing(sales_csv, small_samples, step):
    expected = assay.mine(sales_csv, "left", memory="300kB").to_dict()
    with two_workers() as cluster:
        victim, ended = cluster.workers[0].process.process, threading.Event()

        def end_a_worker(label, done, total):
            if label == step and not ended.is_set():
                assert done < total
                cluster.sync(victim.kill)
                ended.set()

        with watching(end_a_worker):
            found = assay.mine(sales_csv, "left", memory="300kB", scheduler=cluster.scheduler_address)
        assert ended.is_set()
        assert not victim.is_alive()
    assert found.to_dict() == expected


@pytest.mark.slow
def test_a_local_cluster_listens_only_on_loopback():
    import psutil

    with driving(scheduler="local", n_jobs=2) as driver:
        assert list(driver.map(pl.Series.sum, [pl.Series([1, 2]), pl.Series([3])])) == [3, 3]
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        hosts = {
            one.laddr.ip
            for process in processes
            for one in process.net_connections()
            if one.status == "LISTEN"
        }
    assert hosts == {"127.0.0.1"}
