"""SQL expressions from a recipe. They see the cells of one row, and nothing else."""

import re
from itertools import accumulate, pairwise

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.frames import to_frame
from assay.data.parsing import finite
from assay.prepare.columns import take

# Comments and every other way of quoting are left out, so that no word can hide from the checks.
_TOKEN = re.compile(
    r"""\s*('(?:[^']|'')*'|"(?:[^"]|"")*"|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\w+"""
    r"""|::|<=|>=|<>|!=|\|\||-(?!-)|/(?![*/])|[+*%=<>(),~])\s*"""
)
_BEYOND_THE_ROW = {"select", "over", "values", "table", "current_date", "current_time", "current_timestamp"}
_BARRED_CALLS = re.compile(r"(?:read|scan|write)_\w*|columns|random|rand|now")
_MOST_TOKENS, _DEEPEST = 2000, 40


def checked(sql: str) -> str:
    """`sql`, if it is one expression over a row. Its decimals are spelled as floats, which round less."""
    tokens = _tokens(sql)
    words = [token.lower() for token in tokens]
    depths = list(accumulate((word == "(") - (word == ")") for word in words))
    if not words or min(depths) < 0 or depths[-1]:
        raise AssayError(f"the expression {quoted(sql, 200)} is empty, or its brackets do not match.")
    if len(words) > _MOST_TOKENS or max(depths) > _DEEPEST:
        raise AssayError(f"the expression {quoted(sql)} is too long. Divide it among several columns.")
    for word, after in pairwise([*words, ""]):
        is_call = after == "(" and _BARRED_CALLS.fullmatch(word.strip("\"'"))
        if word in _BEYOND_THE_ROW or is_call or (word, after) == ("(", "from"):
            raise AssayError(
                f"the expression {quoted(sql, 200)} reaches beyond its row. It may use only the row's own "
                "cells: no query, file, window, clock or random number."
            )
    return " ".join(token + "e0" * bool(re.fullmatch(r"\d*\.\d+|\d+\.", token)) for token in tokens)


def columns_in(sql: str) -> list[str]:
    """The names that an expression uses."""
    try:
        return list(dict.fromkeys(pl.sql_expr(checked(sql)).meta.root_names()))
    except pl.exceptions.PolarsError as error:
        raise _failure(sql, error) from None


def evaluate(sql: str, frame: pl.DataFrame) -> pl.Series:
    """The expression's value in each row. One that is not finite, as after a division by 0, is missing."""
    try:
        used = {name: _visible(take(frame, name)) for name in columns_in(sql)}
        rows = pl.DataFrame({" row": pl.int_range(frame.height, eager=True), **used})
        # Beside a plain column, the engine refuses sums, means and whatever else spans rows.
        result = rows.sql(f'SELECT " row", ({checked(sql)}) AS " value" FROM self')
    except pl.exceptions.PolarsError as error:
        raise _failure(sql, error) from None
    values = to_frame(result.select(" value")).to_series()
    return finite(values)


def _visible(values: pl.Series) -> pl.Series:
    if values.dtype.is_integer():
        # Sums of small integers would wrap round.
        return values.cast(pl.Int64)
    return values.cast(pl.String) if isinstance(values.dtype, pl.Enum) else values


def _tokens(sql: str) -> list[str]:
    tokens, at = [], 0
    while found := _TOKEN.match(sql, at):
        tokens.append(found[1])
        at = found.end()
    if sql[at:].strip():
        raise AssayError(
            f"cannot read the expression {quoted(sql, 200)} from {quoted(sql[at:].strip(), 20)} on."
        )
    return tokens


def _failure(sql: str, error: Exception) -> AssayError:
    cause = str(error).splitlines()[0][:300].rstrip(". ")
    if "GROUP BY" in cause:
        cause = "it combines several rows, and may use only one"
    return AssayError(f"cannot work out {quoted(sql, 200)}: {cause}.")
