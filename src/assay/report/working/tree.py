"""A tree: its candidate splits, its pruning, and the estimates of its error."""

from typing import Any

from assay._runtime.recall import listening
from assay._runtime.words import short
from assay.report.working.ask import NEEDS_BOTH, Ask
from assay.report.working.blocks import Blocks, Equation, Step
from assay.report.working.examples import fitted_again, title_for, unless_same
from assay.report.working.numerals import added, named, number, products, series
from assay.report.working.tree_growth import Growth
from assay.report.working.tree_pruning import pruning
from assay.report.working.tree_splits import splits


def either_tree(model: Any, ask: Ask) -> Blocks:
    """The working of the tree that the target called for."""
    return tree(model.estimator_, ask)


def tree(model: Any, ask: Ask) -> Blocks:
    """The working of a fitted tree. Its steps are heard as it is fitted again."""
    growth, pruned = Growth(ask), []
    with listening(
        growing=growth.start,
        contest=growth.hear,
        grown=growth.finish,
        pruning=lambda *facts: pruned.append(facts),
    ):
        again = fitted_again(model, ask)
    yield title_for("A tree", model, ask)
    if again is None:
        yield NEEDS_BOTH
    else:
        yield unless_same(model, again)
        model = again
        yield from splits(growth, model, ask)
        for verdicts, judge in pruned:
            yield from pruning(growth, verdicts, judge, ask)
    yield from _nodes(model, ask)
    if hasattr(model, "counts_"):
        yield from _errors(model)


def _nodes(model: Any, ask: Ask) -> Blocks:
    yield Step("Read off the tree, in which a threshold is a round number inside its gap")
    nodes, has_classes = model.nodes(), hasattr(model, "counts_")
    lines = (
        (
            "· " * (one["depth"] - 1) + short(one["test"] or "all rows", 60),
            series(model.counts_[one["node"]], most=6) if has_classes else one["rows"],
            one["impurity"],
            *(("", named(one["prediction"])) if one["gain"] is None else (one["gain"], "")),
        )
        for one in nodes.iter_rows(named=True)
    )
    sizes = short(series(model.classes_.tolist(), most=6), 30) if has_classes else "rows"
    yield ask.table(("branch", sizes, "impurity", "gain", "predicts"), lines, nodes.height, "node")


def _errors(model: Any) -> Blocks:
    rows, leaves = number(model.rows_[0]), model.get_n_leaves()
    errors, tests = round(model.optimistic_error_ * model.rows_[0], 9), model.tree_.size - leaves
    yield Step("Estimate its error")
    yield Equation(
        "optimistic error", "errors / n", f"{number(errors)} / {rows}", number(model.optimistic_error_)
    )
    yield Equation(
        "pessimistic error",
        "(errors + penalty × leaves) / n",
        f"({number(errors)} + {number(model.penalty)} × {leaves:,}) / {rows}",
        number(model.pessimistic_error_),
    )
    code = model._code(model.rows_[0])
    yield Equation(
        "description length",
        "errors × log₂ n + inner nodes × log₂ columns + leaves × log₂ classes",
        added(products((errors, tests, leaves), code)),
        f"{number(model.description_length_)} bits",
    )
