"""Text, Markdown and HTML. In each, a user's text stays text."""

import polars as pl
import pytest
from markdown_it import MarkdownIt

import assay
from assay.predict import DecisionTree
from assay.report.working import Working
from assay.report.working.blocks import Table
from assay.report.working.numerals import number

ODD = ["<b>x</b>", "a|b `c`", "[l](u) *e*", "\x1b[2J\nz", "1. $q$ &lt;"]


@pytest.fixture(scope="module")
def working():
    table = pl.DataFrame({"<i>n</i>": ODD * 4})
    classes = pl.Series("# t_a_", ["<u>", "- v", "<u>", "- v", "<u>"] * 4)
    tree = DecisionTree(categories="multiway", pruning=None).fit(table, classes)
    return assay.show_work(tree, table, classes)


def test_text_cannot_steer_a_terminal(working):
    assert "\x1b" not in str(working)
    assert r"\x1b[2J\nz" in str(working)


def test_markdown_holds_no_markup_but_its_own(working):
    tokens = MarkdownIt("commonmark").enable("table").parse(working.to_markdown())
    inner = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inner} == {"text"}
    assert not {"html_block", "bullet_list_open", "ordered_list_open"} & {token.type for token in tokens}
    assert {"<i>n</i> is a|b `c`", "A tree for # t_a_"} <= {child.content for child in inner}


def test_a_paragraph_never_starts_a_list():
    assert Working(("1. is missing", "Step 1. Go")).to_markdown() == "1\\. is missing\n\nStep 1. Go\n"


def test_the_page_and_the_notebook_show_text_as_text(working, browser):
    page = browser.new_page(viewport={"width": 390, "height": 800})
    for html in (working.to_html(), working._repr_html_()):
        page.set_content(html)
        steps = page.locator("[data-test=working]")
        assert "<i>n</i> is <b>x</b>" in steps.inner_text()
        assert steps.locator("b, i, u").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_wide_table_goes_on_below():
    names = tuple(f"column number {at:02}" for at in range(10))
    lines = str(Working((Table(names, (tuple("abcdefghij"),)),))).split("\n")
    assert [line.split() for line in lines[1::3]] == [list("abcdef"), list("aghij")]


def test_saving_goes_by_the_ending(working, tmp_path):
    for name, start in (("w.md", "# A tree"), ("w.html", "<!doctype html>"), ("w.txt", "A tree")):
        working.save(tmp_path / name)
        assert (tmp_path / name).read_text(encoding="utf-8").startswith(start)
    with pytest.raises(assay.AssayError, match=r"End it in \.md, \.html or \.txt"):
        working.save(tmp_path / "w.pdf")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.1 + 0.2, "0.3"),
        (2 / 3, "0.6667"),
        (-0.0, "0"),
        (1e6 / 7, "142,857.14"),
        (1.5e-9, "1.5e-09"),
        (1e300, "1e+300"),
        (1234567890123, "1,234,567,890,123"),
    ],
)
def test_numbers(value, shown):
    assert number(value) == shown
