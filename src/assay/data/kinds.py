"""Deciding a column's kind from its parsed values. A name can support the values, never replace them."""

from collections.abc import Sequence

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import counted, listed, quoted
from assay.data.column import Column, Kind, Level
from assay.data.names import suggests_code, suggests_identifier, suggests_numbering
from assay.data.parsing import Parsing

ASKED = "as asked"
DECLARED = "declared by the source"
_ENOUGH_ROWS = 20
_MANY_LEVELS = 50
_SCALES = [
    "none|very low|low|lower|medium|med|mid|middle|moderate|normal|high|higher|very high|critical",
    "tiny|small|medium|med|large|big|very large|extra large|huge",
    "xxs|xs|s|m|l|xl|xxl|xxxl",
    "terrible|very bad|very poor|bad|poor|fair|ok|average|good|very good|great|excellent",
    "strongly disagree|disagree|somewhat disagree|neutral|somewhat agree|agree|strongly agree",
    "very dissatisfied|dissatisfied|neutral|satisfied|very satisfied",
    "never|rarely|seldom|occasionally|sometimes|often|frequently|usually|always",
    "none|mild|moderate|severe",
]


def describe(values: pl.Series, parsing: Parsing, distinct: pl.Series | None = None) -> Column:
    """The column that `values` make. `distinct` saves finding the labels again."""
    if parsing.storage in ("date", "datetime", "time"):
        kind, reason, levels = Kind.DATETIME, "times of day" if parsing.storage == "time" else "dates", ()
    elif parsing.storage == "boolean":
        return Column(values.name, Kind.BINARY, "true or false", (False, True), parsing)
    elif parsing.storage == "string":
        return _describe_labels(values, parsing, levels_of(values) if distinct is None else distinct)
    else:
        kind, reason = _kind_of_numbers(values)
        levels = tuple(levels_of(values)) if kind in (Kind.BINARY, Kind.NOMINAL) else ()
    return Column(values.name, kind, reason, levels, parsing)


def impose(values: pl.Series, parsing: Parsing, kind: Kind, order: Sequence[str] | None) -> Column:
    """The column that `values` make when the user has named its kind."""
    name = values.name
    needs = {Kind.NUMERIC: ("integer", "float"), Kind.DATETIME: ("date", "datetime", "time")}
    if kind in needs and (parsing.storage not in needs[kind] or not values.count()):
        raise AssayError(f'column "{name}" cannot be {kind}: its cells do not read that way.')
    if kind not in (Kind.NOMINAL, Kind.ORDINAL, Kind.BINARY):
        return Column(name, kind, ASKED, (), parsing)
    levels: tuple[Level, ...] = tuple(levels_of(values))
    if kind == Kind.BINARY and len(levels) > 2:
        raise AssayError(f'column "{name}" cannot be binary: it has {counted(len(levels), "value")}.')
    if kind == Kind.ORDINAL and not (isinstance(values.dtype, pl.Enum) and order is None):
        levels = _in_order(name, [str(level) for level in levels], order)
    return Column(name, kind, ASKED, levels, parsing)


def kind_of_levels(levels: Sequence[str]) -> tuple[Kind, str, tuple[Level, ...]]:
    """The kind of a column of categories, the reason, and its levels in their order."""
    if len(levels) == 2:
        return Kind.BINARY, "two values", tuple(levels)
    if len(levels) > 2 and (ranked := _on_a_scale(levels)):
        return Kind.ORDINAL, "the steps of a common scale", ranked
    return Kind.NOMINAL, "labels with no order" if levels else "no values", tuple(levels)


def levels_of(values: pl.Series) -> pl.Series:
    """The distinct values, sorted, or the levels that the source declares."""
    return (
        values.dtype.categories if isinstance(values.dtype, pl.Enum) else values.drop_nulls().unique().sort()
    )


def present_levels(column: Column, values: pl.Series) -> list[Level]:
    """The levels of `column` that occur in `values`, in their order."""
    present = set(values.unique().to_list())
    return [level for level in column.levels if level in present]


def _describe_labels(values: pl.Series, parsing: Parsing, distinct: pl.Series) -> Column:
    name, filled = values.name, values.count()
    count = values.drop_nulls().n_unique() if isinstance(values.dtype, pl.Enum) else len(distinct)
    unique = filled >= _ENOUGH_ROWS and count >= 0.9 * filled
    varied = unique or count > max(_MANY_LEVELS, 0.5 * len(values))
    if count >= _ENOUGH_ROWS and count >= 0.3 * filled and not suggests_identifier(name):
        words = distinct.gather_every(len(distinct) // 5000 + 1).str.count_matches(r"\S+").mean()
        letters = distinct.gather_every(len(distinct) // 5000 + 1).str.len_chars().mean()
        if (
            isinstance(words, float)
            and isinstance(letters, float)
            and (words >= (3 if varied else 6) or (varied and letters > 80))
        ):
            return Column(name, Kind.TEXT, "free text, mostly different in each row", (), parsing)
    if reason := _identifying(name, count, filled) or (
        varied and f"{count:,} different labels in {filled:,} rows"
    ):
        return Column(name, Kind.IDENTIFIER, reason, (), parsing)
    kind, reason, levels = kind_of_levels(distinct.to_list())
    if isinstance(values.dtype, pl.Enum):
        return Column(
            name, kind if levels == tuple(distinct) else Kind.NOMINAL, DECLARED, tuple(distinct), parsing
        )
    return Column(name, kind, reason, levels, parsing)


def _kind_of_numbers(values: pl.Series) -> tuple[Kind, str]:
    name, filled = values.name, values.count()
    fractional = values.dtype.is_float() and any(
        (part != part.floor()).any() for part in (values.head(100), values)
    )
    if not filled or fractional:
        return Kind.NUMERIC, "numbers"
    low, high = int(values.min()), int(values.max())  # type: ignore[arg-type]
    if (low, high) == (0, 1):
        return Kind.BINARY, "only 0 and 1"
    if values.dtype.is_integer() and max(high, -low) >= 2**53:
        repeats = values.n_unique() < 0.9 * filled
        return Kind.NOMINAL if repeats else Kind.IDENTIFIER, "whole numbers too long to be quantities"
    if suggests_numbering(name) and values.drop_nulls().n_unique() == filled >= _ENOUGH_ROWS:
        return Kind.IDENTIFIER, "named as a numbering, and different in every row"
    named = suggests_identifier(name) or suggests_code(name)
    if low < 0 or not (named or high - low + 1 >= 0.95 * filled):
        return Kind.NUMERIC, "whole numbers"
    count = values.drop_nulls().n_unique()
    if reason := _identifying(name, count, filled) or _serial(values, low, high, count):
        return Kind.IDENTIFIER, reason
    if named:
        return Kind.BINARY if count == 2 else Kind.NOMINAL, "whole numbers that the name marks as codes"
    return Kind.NUMERIC, "whole numbers"


def _identifying(name: str, count: int, filled: int) -> str:
    if not suggests_identifier(name) or count < 2:
        return ""
    if count == filled:
        return "named as an id, and different in every row"
    many = count > _MANY_LEVELS and count * _MANY_LEVELS > filled
    return f"named as an id, with {count:,} values in {filled:,} rows" if many or count > 0.8 * filled else ""


def _serial(values: pl.Series, low: int, high: int, count: int) -> str:
    if (
        count < max(_ENOUGH_ROWS, 0.95 * values.count())
        or (count < 100 and low > 1 and high < 1000)
        or (low >= 1700 and high <= 2200)
    ):
        return ""
    return f"a running number from {low:,} to {high:,}" if count >= 0.8 * (high - low + 1) else ""


def _on_a_scale(levels: Sequence[str]) -> tuple[str, ...] | None:
    if len(levels) > 15:
        return None
    folded = {
        level: " ".join(level.casefold().replace("_", " ").replace("-", " ").split()) for level in levels
    }
    for scale in (text.split("|") for text in _SCALES):
        if set(folded.values()) <= set(scale):
            return tuple(sorted(levels, key=lambda level: scale.index(folded[level])))
    return None


def _in_order(name: str, levels: list[str], order: Sequence[str] | None) -> tuple[str, ...]:
    if order is None:
        ranks = pl.Series(levels, dtype=pl.String).cast(pl.Float64, strict=False)
        found = (
            _on_a_scale(levels) if ranks.has_nulls() else tuple(levels[index] for index in ranks.arg_sort())
        )
        if found is None:
            raise AssayError(
                f'the order of column "{name}" is not known. Give it with --order "{name}=low,medium,high".'
            )
        return found
    rank = {" ".join(str(level).casefold().split()): index for index, level in enumerate(order)}
    ranked = {level: rank.get(" ".join(level.casefold().split()), -1) for level in levels}
    if left_out := [level for level in levels if ranked[level] < 0]:
        raise AssayError(f'the order given for column "{name}" leaves out {listed(map(quoted, left_out))}.')
    ranked |= {str(order[index]): index for index in set(rank.values()) - set(ranked.values())}
    return tuple(sorted(ranked, key=ranked.__getitem__))
