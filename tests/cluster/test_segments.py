import json

import numpy as np
import polars as pl
import pytest

import assay
from assay.cluster import adjusted_rand, purity
from assay.discover.methods import Request
from assay.discover.segments import find_segments

MEASUREMENTS = ["Culmen Length (mm)", "Culmen Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"]


def segments(table, **request):
    return find_segments(assay.profile(table), Request(**request))


def shuffled(table, seed=0):
    return pl.DataFrame([values.shuffle(seed + position) for position, values in enumerate(table)])


@pytest.fixture
def blobs(tmp_path):
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [120, 90, 60])
    table = pl.DataFrame(
        rng.normal(size=(270, 2)) + np.array([[0, 0], [9, 4], [3, 11]])[groups], ["<b>x", "y"]
    )
    table.with_columns(truth=pl.Series(np.array(list("abc"))[groups])).write_csv(tmp_path / "blobs.csv")
    return tmp_path / "blobs.csv"


@pytest.mark.parametrize(
    ("name", "count", "method"), [("R15", 15, "kmeans"), ("s1", 15, "kmeans"), ("spiral", 3, "dbscan")]
)
def test_the_method_and_k_are_chosen(data, name, count, method):
    table = assay.read(data / "clusters" / f"{name}.arff")
    found = segments(table[:, :2])
    assert (found.discovered, len(found.segments), found.selection.method) == (True, count, method)
    assert adjusted_rand(table[:, -1], found.numbers) > 0.97


@pytest.mark.parametrize("seed", range(2))
def test_shapes_amid_noise_are_found_whole_though_bridges_may_join_some(data, seed):
    table = assay.read(data / "clusters" / "chameleon-t7.10k.arff")
    found, shaped = segments(table[:, :2], seed=seed), (table[:, -1] != "noise").to_numpy()
    assert (found.discovered, found.selection.method) == (True, "dbscan")
    assert purity(found.numbers[shaped], table[:, -1].to_numpy()[shaped]) > 0.95


def test_gentoo_penguins_are_a_segment(data):
    table = assay.read(data / "tables" / "penguins_raw.csv")
    found = segments(table[MEASUREMENTS])
    gentoo = table["Species"].str.starts_with("Gentoo").to_numpy()
    segment = found.segments[int(np.median(found.numbers[gentoo])) - 1]
    assert len(found.segments) in (2, 3)
    assert found.noise == 2  # Two birds were not measured.
    assert ((found.numbers == segment.number) != gentoo).sum() <= 2
    assert "high Flipper Length" in segment.text
    assert table.filter(segment.rule.to_polars()).height == segment.selected
    assert not segments(shuffled(table[MEASUREMENTS])).segments


def test_shuffled_columns_give_no_segments(data):
    table = shuffled(assay.read(data / "tables" / "telco-churn.csv").head(1500))
    assert "no clear segments" in segments(table).answer
    assert not segments(table["tenure", "MonthlyCharges", "TotalCharges"]).segments


@pytest.mark.parametrize("bend", [np.asarray, np.exp, np.round, np.tanh])
@pytest.mark.parametrize("columns", [2, 6])
def test_one_cloud_gives_no_segments(bend, columns):
    rng = np.random.default_rng(columns)
    cloud = 0.5 * rng.normal(size=(800, 1)) + 0.25 * rng.normal(size=(800, columns))
    assert not segments(bend(cloud * (0.7 if bend is np.tanh else 2))).segments


def test_asking_for_k_always_gives_a_division():
    found = segments(np.random.default_rng(1).normal(size=(200, 3)), count=4)
    assert (len(found.segments), found.discovered) == (4, False)
    assert "A division into 4 groups" in found.answer


def test_mixed_groups_with_gaps_and_a_far_row():
    rng, groups = np.random.default_rng(2), np.arange(600) % 3
    table = pl.DataFrame({"spend": rng.normal(10 * groups), "visits": rng.poisson(3 + 30 * (groups == 1))})
    table = table.with_columns(
        plan=pl.Series(np.array(["basic", "plus", "pro"])[groups]).scatter([4, 8], None)
    )
    table[0, "spend"] = -1e5
    found = segments(table)
    assert (found.selection.method, len(found.segments)) == ("kprototypes", 3)
    assert adjusted_rand(groups[1:], found.numbers[1:]) > 0.99


def test_the_command_describes_and_writes(cli, blobs):
    done = cli("cluster", blobs, "--target", "truth", "-o", "out.csv.gz", "-o", "out.json")
    assert done.status == 0
    assert "3 segments with real gaps" in done.out
    assert "120 rows (44%): low" in done.out
    assert assay.read("out.csv.gz")["cluster"].to_list() == [1] * 120 + [2] * 90 + [3] * 60
    record = json.loads((blobs.parent / "out.json").read_text())
    assert (record["k"], record["adjusted_rand"], record["purity"]) == (3, 1, 1)
    for one in record["clusters"]:
        assert assay.read(blobs).sql(f"SELECT * FROM self WHERE {one['where']}").height == one["rows"]


@pytest.mark.parametrize(
    "options",
    [
        *(["--method", name] for name in ("kmeans", "kprototypes", "kmedoids", "average", "diana")),
        ["--eps", "0.4"],
        ["--micro-clusters", "20", "--refine"],
        ["--method", "single", "--height", "0.5"],
    ],
    ids=" ".join,
)
def test_each_named_method(cli, blobs, options):
    record = json.loads(cli("cluster", blobs, "--target", "truth", "--json", *options).out)
    assert (record["k"], record["discovered"]) == (3, True)
    assert record["adjusted_rand"] > 0.95


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n1,2\n", [], "too few rows"),
        ("a,b\n1,2\n1,2\n1,2\n", [], "tells its rows apart"),
        ("a,b\n1,2\n3,5\n1,2\n", ["-k", "3"], "3 clusters from 2 distinct rows"),
        ("a,b\n1,2\n3,5\n", ["-k", "0"], "at least 1"),
        ("a,b\n1,2\n3,5\n", ["--method", "kmean"], 'Did you mean "kmeans"'),
        ("a,b\n1,2\n3,5\n", ["--method", "ward", "--eps", "1"], "does not apply"),
        ("a,b\n1,2\n3,5\n", ["-o", "table.csv"], "never writes over"),
        ("a,b\n1,2\n3,5\n", ["-o", "chart.png", "--chart", "dendrogram"], "no chart"),
        ("a,b\n1,2\n3,5\n", ["--chart", "bogus"], "no chart"),
        ("a,b\n1,2\n3,5\n", ["--chart", "silhouette"], "needs -o"),
    ],
)
def test_bad_input_gets_one_error_and_no_output(cli, file, tmp_path, content, options, message):
    done = cli("cluster", file(content), "-o", "out.csv", *options)
    assert (done.status, done.out) == (2, "")
    assert message in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


def test_the_report_stands_alone_and_keeps_text_as_text(cli, blobs, browser):
    assert cli("cluster", blobs, "--ignore", "truth", "--method", "ward", "-o", "report.html").status == 0
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto((blobs.parent / "report.html").as_uri())
    assert page.locator("[data-test=segment]").count() == 3
    assert "<b>x" in page.locator("[data-test=segment]").first.inner_text()
    assert [chart.bounding_box()["height"] > 200 for chart in page.locator("[data-test=chart]").all()] == [
        True
    ] * 4


def test_models_and_silhouettes_draw(blobs):
    table = assay.read(blobs)
    model = assay.cluster.DBSCAN().fit(table)
    assert len(assay.plot(model).to_dict()["datasets"].popitem()[1]) == 270
    assert assay.plot(model, "k-distance").to_dict()["layer"][1]["encoding"]["y"]["datum"] == model.eps_
    assert "mean 0." in str(assay.plot(assay.cluster.silhouette(table, table["truth"])).to_dict())
