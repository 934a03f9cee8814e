from pathlib import Path

import numpy as np
import pytest

import assay
from assay.report.pages import profile_page
from tests.mining.shop import shop

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"
MARKUP = "<img src=x onerror=alert(1)></style><script>alert(2)</script>"


@pytest.fixture
def show(browser, file):
    """Opens a page, and afterwards checks that it asked for nothing and logged no error."""
    noise, contexts = [], []

    def open_page(html, width=1280, **options):
        address = file(html, "page.html").as_uri()
        contexts.append(browser.new_context(viewport={"width": width, "height": 800}, **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: noise.append(message.text))
        page.on("request", lambda request: request.url == address or noise.append(request.url))
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not noise


def found(page, name):
    return page.locator(f'[data-test="{name}"]')


def test_the_first_screen_holds_the_answer_the_findings_and_what_was_done(show):
    result = assay.mine(CUSTOMERS, "churned")
    page = show(result.to_html(), java_script_enabled=False)
    assert found(page, "answer").inner_text() == result.answer
    assert "194 of 347" in found(page, "driver").first.inner_text()
    assert "give --keep cancel_reason" in found(page, "set-aside").inner_text()
    for element in (found(page, "driver").nth(2), found(page, "set-aside"), found(page, "changes")):
        box = element.bounding_box()
        assert box["y"] + box["height"] < 800
    track, fill, base = (
        found(page, "bar").first.locator(f"xpath={path}").bounding_box() for path in (".", "i[1]", "i[3]")
    )
    first = result.drivers[0]
    assert (base["x"] + 1 - track["x"]) / fill["width"] == pytest.approx(
        first.baseline / first.value, abs=0.01
    )


def test_every_section_is_drawn_on_a_desk_on_a_phone_and_in_print(show):
    html = assay.mine(shop(), "late").to_html()
    for width, media in ((1280, "screen"), (360, "screen"), (720, "print")):
        page = show(html, width)
        page.emulate_media(media=media)
        for name in ("driver", "segment", "trend", "tree", "unusual", "command"):
            assert found(page, name).first.is_visible(), name
        charts = page.locator('[data-test="chart"]:visible, [data-test="bar"]:visible').all()
        assert all(
            min(box["width"] / 20, box["height"] / 10) >= 1 for box in (one.bounding_box() for one in charts)
        )
        assert all(line.bounding_box()["height"] > 20 for line in page.locator("polyline").all())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert all(page.locator(link.get_attribute("href")).count() == 1 for link in page.locator("a").all())


def test_details_open_by_keyboard(show):
    page = show(assay.mine(CUSTOMERS, "churned").to_html())
    for _ in range(page.locator("nav a").count() + 1):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "WHERE" in found(page, "driver").first.inner_text()


def test_a_page_stays_under_three_megabytes():
    labels = np.array(["&" * 200 + str(level) for level in range(10)])
    table = {
        f"{'<' * 100}{column}": np.random.default_rng(column).choice(labels, 40) for column in range(400)
    }
    assert len(profile_page(assay.profile(table)).encode()) < 3_000_000


def test_nothing_found_is_a_proper_report(show):
    page = show(assay.mine(np.random.default_rng(0).random((300, 5)), "x0").to_html())
    assert found(page, "answer").inner_text().startswith("Nothing reliable found")
    assert (found(page, "driver").count(), found(page, "column").count()) == (0, 5)


def test_markup_in_names_and_cells_stays_text_even_on_a_phone(show):
    rng = np.random.default_rng(0)
    label = rng.choice([MARKUP, '"><b>'], 400)
    table = {MARKUP: label, "<i>y": (label == MARKUP) ^ (rng.random(400) < 0.2), "n": rng.normal(size=400)}
    for html in (assay.mine(table, "<i>y").to_html(), profile_page(assay.profile(table))):
        page = show(html, width=375)
        assert MARKUP in page.inner_text("body")
        assert page.locator("img, script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_the_profile_draws_a_chart_for_each_column_with_values_to_draw(show):
    page = show(profile_page(assay.profile(CUSTOMERS)))
    assert (found(page, "column").count(), found(page, "chart").count()) == (15, 14)
    assert all(chart.bounding_box()["height"] > 10 for chart in found(page, "chart").all())
    assert "Cramér" in found(page, "pairs").inner_text()


def test_results_plot_and_show_in_a_notebook(tmp_path):
    result = assay.mine(CUSTOMERS, "churned")
    for shown, words in (
        (result, "support_calls"),
        (result.associations, "invoice"),
        (result.profile, "monthly_fee"),
        (result.drivers[:0], "Nothing"),
    ):
        assay.plot(shown).save(tmp_path / "chart.svg")
        assert words in (tmp_path / "chart.svg").read_text()
        assert shown._repr_html_().lstrip().startswith("<")
    with pytest.raises(assay.AssayError, match="not a list"):
        assay.plot([])


def test_spellings_that_differ_only_in_spacing_look_different(file):
    towns = "town,size\n" + "New York,1\nLyon,2\n" * 30 + "New  York,3\n" * 3
    assert "New\N{NO-BREAK SPACE} York" in assay.mine(file(towns)).to_html()
