import os
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the tests of it would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets. Tests that use it skip without it, except in CI."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"no public data in {folder}")
    return folder


@pytest.fixture
def server():
    """The URL, with a password, of a PostgreSQL server that may be used for tests."""
    if "ASSAY_TEST_POSTGRES" not in os.environ:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("ASSAY_TEST_POSTGRES is not set")
    return os.environ["ASSAY_TEST_POSTGRES"]


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes to a scratch file and returns its path."""

    def write(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command line in a scratch folder, and returns its status, output and errors."""
    from assay.cli import run

    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = run([str(word) for word in words])
        out, err = capsys.readouterr()
        lines = [line for line in err.splitlines(keepends=True) if "compiling" not in line]
        return SimpleNamespace(status=status, out=out, err="".join(lines))

    return call


@pytest.fixture(scope="session")
def browser():
    """Chromium from the PATH. Tests that use it skip without it, except in CI."""
    from playwright.sync_api import sync_playwright

    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)
