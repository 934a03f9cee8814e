"""Functions that give a table other rows, or broader values."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_count
from assay._runtime.words import quoted
from assay.data.frames import to_frame, with_named_index
from assay.data.names import as_names
from assay.data.parsing import as_text
from assay.data.zones import with_zones
from assay.prepare.columns import describe, parsed
from assay.prepare.steps.aggregate import Aggregate
from assay.prepare.steps.generalize import Generalize
from assay.prepare.steps.rows import Sample
from assay.prepare.training import TrainingRows


def sample(
    table: Any,
    n: int | float | None = None,
    *,
    fraction: float | None = None,
    replace: bool = False,
    stratify: str | Iterable[str] = (),
    balance: str | bool | None = None,
    random_state: int | None = 0,
) -> pl.DataFrame:
    """`n` rows drawn at random, or a `fraction` of them, in the table's order. A float `n` is a fraction.

    With `stratify`, each value of those columns keeps its share. `balance` gives them equal shares instead:
    "under" draws as many as the rarest has, and "over" repeats rows up to the commonest.
    """
    if isinstance(n, float) and fraction is None:
        n, fraction = None, n
    seed = secrets.randbits(32) if random_state is None else random_state
    step = Sample(n, fraction, replace, tuple(as_names(stratify or ())), str(balance), seed)  # type: ignore[arg-type]
    return step.apply(_frame(table))


def aggregate(
    table: Any,
    by: str | Iterable[str] = (),
    values: Mapping[str, Any] | None = None,
    *,
    period: str | None = None,
) -> pl.DataFrame:
    """A row for each value of the columns `by`, with dates cut to a `period` from "hour" to "year".

    `values` names statistics by column, as in {"amount": ["sum", "max"]}: sum, mean, median, std, min, max,
    count, distinct, mode, first or last. By default, each numeric column gets its sum and mean.
    """
    if values is not None and not isinstance(values, Mapping):
        raise AssayError('values names statistics by column, as in {"amount": "sum"}.')
    wanted = {str(name): tuple(as_names(statistics)) for name, statistics in (values or {}).items()}
    step, examples = Aggregate(tuple(as_names(by or ())), str(period), wanted), _examples(table)
    step = step.fit(examples)
    return step.apply(parsed(_frame(table), (examples.columns[name] for name in step.reads)))


def generalize(
    table: Any, column: str, to: Mapping[Any, Any] | str | None = None, *, levels: int = 1
) -> pl.DataFrame:
    """The table with a column's values replaced by broader ones.

    `to` is a mapping, as {"Paris": "France"} or {"France": ["Paris", "Lyon"]}, or a broader column. Without
    it, the hierarchy is inferred from the columns that this one determines. Either is climbed `levels` up.
    """
    if isinstance(to, Mapping):
        return Generalize(column, levels=levels, fitted=_climbed(parents_of(to), levels)).apply(_frame(table))
    examples = _examples(table)
    step = Generalize(column, to, levels).fit(examples)
    return step.apply(parsed(_frame(table), [examples.columns[examples.name_of(column)]]))


def _frame(table: Any) -> pl.DataFrame:
    if isinstance(table, pl.DataFrame):
        return table
    table = with_named_index(table)
    return with_zones(to_frame(table), table)


def _examples(table: Any) -> TrainingRows:
    frame = _frame(table)
    return TrainingRows.of(frame, describe(frame, table))


def parents_of(mapping: Mapping[Any, Any]) -> dict[str, str]:
    """Each value's broader one, from a mapping that goes either way."""
    parents: dict[str, str] = {}
    for key, value in mapping.items():
        pairs = [(child, key) for child in value] if isinstance(value, list | tuple | set) else [(key, value)]
        for child, parent in ([as_text(pl.Series([one]))[0] for one in pair] for pair in pairs):
            if parents.setdefault(child, parent) != parent:
                raise AssayError(
                    f"the mapping puts {quoted(child)} under both {quoted(parents[child])} and "
                    f"{quoted(parent)}."
                )
    return parents


def _climbed(parents: dict[str, str], levels: int) -> dict[str, str]:
    above = parents
    for _ in range(min(check_count("levels", levels), len(parents)) - 1):
        above = {child: parents.get(parent, parent) for child, parent in above.items()}
    return above
