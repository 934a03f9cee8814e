"""The working of a command's result: that of each method which it ran."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.recall import recalled
from assay.data.table import Table
from assay.report.working import explainer_of
from assay.report.working.ask import Ask
from assay.report.working.blocks import Blocks

_ON_ONE_ROW = ("NaiveBayes", "KNN", "MLP")


def learning(result: Any, ask: Ask) -> Blocks:
    """The model, on all its examples or on the table's first row, and its confusion matrix."""
    from assay.report.working.confusion import validation

    model, trial, table = result.model, result.trial, result.profile.table
    if type(model).__name__ in _ON_ONE_ROW:
        yield from applying(model, table, ask)
        yield (
            "That is the table's first row, and the model learned from this table. For a new row, "
            "save the model with -o, and give both to assay apply --show-work."
        )
    elif explain := explainer_of(model):
        labels = trial.truth.labels(np.arange(len(trial.truth.values)))
        yield from explain(
            model, replace(ask, X=trial.table, y=pl.Series(model.target_name_, labels.tolist()))
        )
    else:
        yield _none_for(f"the model {result.name}", "--model tree, ripper, bayes, knn or mlp")
    yield from validation(result.validation, ask)


def applying(model: Any, table: Table, ask: Ask) -> Blocks:
    """A model on the first row of a table, or a transformer on its rows."""
    from assay.discover.predictions import inputs_for

    ask, explain = replace(ask, row_numbers=table.row_numbers), explainer_of(model)
    if explain and type(model).__name__ in _ON_ONE_ROW:
        targets = table.frame.get_column(model.target_name_, default=None)
        yield from explain(model, replace(ask, X=inputs_for(model, table, None)[0], y=targets))
    elif explain and hasattr(model, "steps_"):
        yield from explain(model, replace(ask, X=table.frame))
    elif explain and hasattr(model, "eigenvalues_"):
        yield from explain(model, replace(ask, X=inputs_for(model, table, None)[0]))
    elif hasattr(model, "rules_"):
        yield "This model does no arithmetic: the column reason gives the rule that decides each row."
    else:
        yield f"There is no working to show for {type(model).__name__} on new rows."


def narrowing(result: Any, ask: Ask) -> Blocks:
    """Each column against the target, or the principal components."""
    from assay.features.filters import Filters
    from assay.report.working.components import components
    from assay.report.working.dependence import scored

    review, target = result.review, result.review.target
    if target and not result.request.reduce:
        names = [one.column for one in review.verdicts if one.column in review.matrix.positions]
        classes = (
            []
            if review.goal.numeric
            else list(map(target.column.to_value, np.unique(target.values[review.rows])))
        )
        yield from scored(Filters(review.matrix, review.goal), names, classes, ask)
        yield "" if names else "Every column is set aside, so there is none to score. --keep COL scores one."
    elif result.reduces and hasattr(result.reducer, "eigenvalues_"):
        from assay.features.coded import part_of

        matrix = review.profile.matrix
        own = part_of(matrix, [matrix.positions[column.name] for column in result.reducer.columns_])
        yield from components(
            result.reducer, replace(ask, X=own, row_numbers=review.profile.table.row_numbers)
        )
    else:
        yield "There is working to show with --target COL, or with --reduce pca."


def segmentation(result: Any, ask: Ask) -> Blocks:
    """The clustering, and its silhouettes."""
    from assay.report.working.means import passes
    from assay.report.working.silhouette import silhouette

    selection, model = result.selection, result.model
    ask = replace(ask, row_numbers=result.profile.table.row_numbers, clusters=result.numbers)
    if model is not None and (explain := explainer_of(model)):
        yield from explain(model, ask)
    elif model is None and result.segments and selection.method in ("kmeans", "kprototypes"):
        yield from passes(selection.space, selection.labels, ask)
    else:
        yield _none_for(
            "K-medoids" if selection.method == "kmedoids" else "this clustering",
            "--method kmeans, kprototypes, dbscan, diana or a linkage",
        )
    if result.silhouette is not None:
        is_whole = len(result.silhouette.values) == len(result.numbers)
        yield from silhouette(result.silhouette, ask if is_whole else Ask(most=ask.most))
        yield (
            ""
            if is_whole
            else f"These rows are numbered within a sample of {len(result.silhouette.values):,}."
        )


def unusual(result: Any, ask: Ask) -> Blocks:
    """The detector behind some unusual rows."""
    if (model := recalled(result)) is not None and (explain := explainer_of(model)):
        yield from explain(model, replace(ask, row_numbers=result.profile.table.row_numbers))
    else:
        yield _none_for(f"the method {result.method}", "--method lof")


def _none_for(what: str, options: str) -> str:
    return f"There are no steps to show for {what}. There are with {options}."
