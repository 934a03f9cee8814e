"""What `assay mine` finds: nothing in noise, planted truths, and a model as good as scikit-learn's best."""

import warnings
from collections.abc import Iterator
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn import ensemble, linear_model
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import assay
from assay.cluster import adjusted_rand
from assay.discover import process
from assay.evaluate import validate
from benchmarks.timing import DATA, Figure

TABLES = {
    "tables/telco-churn.csv": "Churn",
    "tables/telco-churn-long.xlsx": "Churn Label",
    "tables/titanic3.csv": "survived",
    "tables/bank.csv": "y",
    "tables/bank-additional.csv": "y",
    "tables/AmesHousing.txt": "SalePrice",
    "tables/student-mat.csv": "G3",
    "tables/pima-diabetes.csv": "Outcome",
    "tables/penguins_raw.csv": "Species",
    "classify/adult.csv.gz": "income",
    "classify/mushroom.arff.gz": "class",
    "classify/credit-g.arff": "class",
    "classify/segment.arff.gz": "class",
    "classify/splice.arff.gz": "Class",
    "classify/vehicle.arff": "Class",
}


def noise(rng: np.random.Generator, rows: int, columns: int) -> pl.DataFrame:
    """Independent columns of many shapes, some of them with two humps or with gaps."""
    makers = [
        lambda: rng.normal(size=rows),
        lambda: rng.lognormal(3, 1.5, rows).round(1),
        lambda: rng.poisson(rng.choice([0.1, 3]), rows),
        lambda: rng.normal(size=rows) + 6 * (rng.random(rows) < 0.4),
        lambda: np.where(rng.random(rows) < 0.2, np.nan, rng.random(rows)),
        lambda: rng.random(rows) < rng.choice([0.03, 0.5]),
        lambda: np.char.add("level ", rng.zipf(2, rows).clip(max=rng.choice([3, 8, 40])).astype(str)),
        lambda: np.datetime64("2020-01-01") + rng.integers(0, 1500, rows),
    ]
    drawn = {f"c{column}": makers[rng.integers(len(makers))]() for column in range(columns)}
    return pl.DataFrame(drawn, nan_to_null=True)


def shuffled_runs(count: int = 200) -> Figure:
    failures = 0
    for seed in range(count):
        rng = np.random.default_rng(seed)
        rows, columns = int(10 ** rng.uniform(2, 5)), int(10 ** rng.uniform(0.4, 2.31))
        rare = rng.permutation(rows) < max(3, rows // 100)
        targets = [rng.random(rows) < 0.4, rare, rng.lognormal(0, 2, rows), rng.choice([*"abcd"], rows)]
        result = assay.mine(noise(rng, rows, columns).with_columns(y=pl.Series(targets[seed % 4])), "y")
        failures += bool(result.findings) or any(trend.shape != "flat" for trend in result.trends)
    workload = f"{count} tables of 100 to 100,000 rows and 2 to 200 columns"
    return Figure(
        "Runs with any finding or trend, on noise", workload, f"{failures} of {count}", target="At most 5%"
    )


def planted_rules(count: int = 100, rows: int = 5000) -> Figure:
    found = 0
    for seed in range(count):
        rng = np.random.default_rng(seed)
        table, sides = noise(rng, rows, 18), []
        for name, is_label in zip("ab", rng.random(2) < 0.5, strict=True):
            values = rng.choice([*"xyz"], rows) if is_label else rng.lognormal(size=rows)
            sides.append(values == "x" if is_label else values > np.quantile(values, 2 / 3))
            table = table.with_columns(pl.Series(name, values))
        table = table.with_columns(y=rng.random(rows) < np.where(sides[0] & sides[1], 0.35, 0.15))
        found += any({*driver.columns} == {"a", "b"} for driver in assay.mine(table, "y").drivers[:5])
    workload = f"{count} tables of {rows:,} x 20; 15% raised to 35%"
    return Figure("Planted pairs in the top five", workload, f"{found} of {count}", target="95%")


def planted_segments(count: int = 20, rows: int = 5000) -> Figure:
    found = 0
    for seed in range(count):
        rng = np.random.default_rng(seed)
        groups = rng.integers(0, 2 + seed % 4, rows)
        centres = 5 * np.linalg.qr(rng.normal(size=(5, 5)))[0]
        table = pl.DataFrame(centres[groups] + rng.normal(size=(rows, 5))).with_columns(noise(rng, rows, 3))
        labels = np.zeros(rows, np.int64)
        for number, segment in enumerate(assay.mine(table).segments, 1):
            labels[table.select(segment.rule.to_polars()).to_series().to_numpy()] = number
        found += adjusted_rand(groups, labels) > 0.8
    workload = f"{count} tables of 2 to 5 groups; rules with adjusted Rand over 0.8"
    return Figure("Planted segments recovered", workload, f"{found} of {count}")


def peers(table: pl.DataFrame, *, classes: bool) -> Iterator[tuple[str, object]]:
    """scikit-learn's three models, behind the preparation that a careful user writes."""
    numbers = [name for name, dtype in table.schema.items() if dtype.is_numeric()]
    labels = [name for name in table.columns if name not in numbers]
    encoding = make_column_transformer(
        (make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False, max_categories=100), labels),
    )
    kind = "Classifier" if classes else "Regressor"
    models = {
        "linear": linear_model.LogisticRegression(max_iter=1000) if classes else linear_model.Ridge(),
        "forest": getattr(ensemble, f"RandomForest{kind}")(random_state=0),
        "boosting": getattr(ensemble, f"HistGradientBoosting{kind}")(random_state=0),
    }
    return ((name, make_pipeline(encoding, model)) for name, model in models.items())


def model_scores(name: str, target: str) -> Figure:
    result = assay.mine(DATA / name, target)
    ours, table = result.models.best.validation, result.profile.table.frame.drop_nulls(target)
    inputs = table.select(result.model.feature_names_in_.tolist())
    inputs = inputs.with_columns(pl.selectors.temporal().to_physical(), pl.selectors.enum().cast(pl.String))
    with warnings.catch_warnings(action="ignore"):
        scores = {
            peer: validate(model, inputs.to_pandas(), table[target]).score
            for peer, model in peers(inputs, classes=ours.metric != "r2")
        }
    best = max(scores, key=scores.get)
    workload = f"{name.split('/')[1].split('.')[0]}, {ours.headline.title}"
    return Figure(
        "Model", workload, f"{ours.score:.3f}", f"scikit-learn {best}", f"{scores[best]:.3f}", "Within 0.01"
    )


def run() -> Iterator[Figure]:
    # These two steps give no finding, and would take most of the time.
    with patch.multiple(process._Run, models=lambda _: None, unusual=lambda _: process.RowList()):
        yield from (job() for job in (shuffled_runs, planted_rules, planted_segments))
    yield from (model_scores(name, target) for name, target in TABLES.items())
