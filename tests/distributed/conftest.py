import pytest

from assay.distributed import driver
from assay.io import partitioned, partitions
from tests.distributed.clusters import two_workers
from tests.distributed.sales import sales

_IN_EVERY_RUN = set()


def pytest_itemcollected(item):
    """Each case makes several passes over partitions, so all of a test's cases but one count as slow."""
    if item.get_closest_marker("slow"):
        return
    if item.function in _IN_EVERY_RUN:
        item.add_marker(pytest.mark.slow)
    _IN_EVERY_RUN.add(item.function)


@pytest.fixture(autouse=True, scope="module")
def small_partitions(request):
    """Partitions so small that a small file has several. A module may set `PARTITION_BYTES`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(driver, "_SMALLEST_PARTITION", getattr(request.module, "PARTITION_BYTES", 2**18))
        yield


@pytest.fixture
def small_samples(monkeypatch):
    """Samples of 2,000 rows, so that a small file takes the route of a large one."""
    monkeypatch.setattr(partitioned, "SAMPLE_CELLS", (1,))
    monkeypatch.setattr(partitions, "_TELLING_CELLS", 1)


@pytest.fixture(scope="session")
def scheduler():
    """The address of a scheduler with two worker processes."""
    with two_workers() as cluster:
        yield cluster.scheduler_address


@pytest.fixture(scope="session")
def sales_csv(tmp_path_factory):
    """The table of `sales`, as a file."""
    sales().write_csv(path := tmp_path_factory.mktemp("sales") / "sales.csv")
    return path
