"""Every page's commands and Python run as they are printed, and print what the page shows."""

import doctest
import io
import sys

import pytest

from tests.manual import props
from tests.manual.pages import PAGES, Command, examples

QUICK = ("tutorial", "working", "distances", "reading")
RUNNABLE = [
    pytest.param(
        page, marks=() if page in QUICK else pytest.mark.deep if page == "networks" else pytest.mark.slow
    )
    for page in PAGES
    if any(examples(page))
]


@pytest.mark.parametrize("page", RUNNABLE)
def test_the_examples_of_a_page(page, cli, tmp_path, monkeypatch, request):
    found = list(examples(page))
    props.lay_out(page, str(found), tmp_path, lambda: request.getfixturevalue("data"))
    names = {} if page in ("README", "tutorial", "working") else props.variables()
    for example in found:
        if isinstance(example, Command):
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(example.given.encode())))
            done = cli(*example.words)
            example.check(done.status, done.out + done.err)
        elif example.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(example, names, page, None, 0)
            assert not doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(session).failed
        else:
            exec(compile(example, page, "exec"), names)


def test_output_that_a_page_has_wrong_is_caught():
    command = Command([], "", ["a is 1...", "...", "b"])
    command.check(0, "a is 1.5\nmore\nb")
    for status, output in ((2, "a is 1\nb"), (0, "a is 2\nb"), (0, "b\na is 1")):
        with pytest.raises(AssertionError):
            command.check(status, output)
