"""Weka's ARFF, dense and sparse, with its declared kinds and level order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import quoted
from assay.data.names import distinct_names
from assay.io import limits
from assay.io.text import Text

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = rf"""{_QUOTED}|[^\s,'"{{}}%](?:[^,{{}}%\t]*[^\s,{{}}%])?"""
_BARE_TOKEN = rf"""{_QUOTED}|[^\s,'"{{}}%]+"""
_BEFORE_COMMENT = rf"""^((?:{_QUOTED}|[^%])*)"""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_START = re.compile(rb"(?:\s*+%[^\n]*+\n)*+\s*+@relation\b", re.IGNORECASE)
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", "\\\\": "\\", "\\'": "'", '\\"': '"', "\\%": "%"}
_JAVA_CODES = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%B", "MM": "%m", "dd": "%d",
    "HH": "%H", "mm": "%M", "ss": "%S", "SSS": "%3f",
}  # fmt: skip


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str
    levels: tuple[str, ...] = ()
    pattern: str = ""


def is_arff(data: bytes) -> bool:
    """Whether text begins as an ARFF file does."""
    return _START.match(data) is not None


def read_arff(text: Text) -> pl.DataFrame:
    """The table, with nominal attributes as enums. Strings go on as text, like any other."""
    lines = pl.Series(text.data.decode().split("\n"))
    if b"%" in text.data:
        lines = lines.str.extract(_BEFORE_COMMENT)
    numbered = (
        pl.DataFrame({"text": lines.str.strip_chars()}).with_row_index("line", 1).filter(pl.col("text") != "")
    )
    start = numbered["text"].str.contains("(?i)^@data$").arg_true()
    if start.is_empty():
        raise AssayError(f"{text.source} has no @data line.")
    attributes = list(_attributes(numbered.head(start[0]), text.source))
    if not attributes:
        raise AssayError(f"{text.source} declares no @attribute.")
    records = numbered.slice(start[0] + 1)
    limits.check_shape(text.source, records.height, len(attributes))
    sparse = records["text"].str.starts_with("{").any()
    cells = (_sparse if sparse else _dense)(records, attributes, text.source)
    names = distinct_names(attribute.name for attribute in attributes)
    columns = [
        _values(column, attribute, records["line"], text.source)
        for column, attribute in zip(cells, attributes, strict=True)
    ]
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _attributes(header: pl.DataFrame, source: str) -> Iterator[_Attribute]:
    for line, text in header.rows():
        if text.lower().startswith("@relation"):
            continue
        found = _ATTRIBUTE.fullmatch(text)
        if found is None:
            raise AssayError(
                f"line {line} of {source} is not an @attribute with a name and a type: {quoted(text)}."
            )
        name, declared = _unquoted(pl.Series([found[1]]))[0], found[2]
        word = re.split(r"[\s\[(]", declared)[0].lower()
        if declared.startswith("{"):
            levels = _unquoted(
                pl.Series(re.findall(_TOKEN if "," in declared else _BARE_TOKEN, declared), dtype=pl.String)
            )
            yield _Attribute(name, "nominal", tuple(dict.fromkeys(levels)))
        elif word in ("numeric", "real", "integer", "string", "date"):
            yield _Attribute(
                name, word if word in ("string", "date") else "numeric", pattern=declared[len(word) :].strip()
            )
        else:
            raise AssayError(
                f"line {line} of {source} declares the type {quoted(word)}, which assay does not read."
            )


def _dense(records: pl.DataFrame, attributes: list[_Attribute], source: str) -> Iterator[pl.Series]:
    width = len(attributes)
    commas = records["text"].str.contains(",", literal=True).any() or width == 1
    tokens = records["text"].str.extract_all(_TOKEN if commas else _BARE_TOKEN)
    wrong = (tokens.list.len() != width).arg_true()
    if len(wrong):
        raise AssayError(
            f"line {records['line'][wrong[0]]} of {source} has {len(tokens[wrong[0]])} values, "
            f"but {width} attributes are declared."
        )
    return (tokens.list.get(position) for position in range(width))


def _sparse(records: pl.DataFrame, attributes: list[_Attribute], source: str) -> Iterator[pl.Series]:
    entry = rf"[0-9]+\s+(?:{_TOKEN})"
    well_formed = records["text"].str.contains(rf"^\{{\s*(?:{entry}\s*,?\s*)*\}}$")
    entries = (
        records.with_row_index("row")
        .select("row", "line", pl.col("text").str.extract_all(entry))
        .explode("text")
        .drop_nulls()
    )
    entries = entries.with_columns(
        position=pl.col("text").str.extract("^([0-9]+)").cast(pl.Int64, strict=False),
        text=pl.col("text").str.replace(r"^[0-9]+\s+", ""),
    )
    beyond = entries.filter(pl.col("position").fill_null(len(attributes)) >= len(attributes))
    if wrong := [*records["line"].filter(~well_formed).head(1), *beyond["line"].head(1)]:
        raise AssayError(
            f"line {min(wrong)} of {source} is not a sparse row of the form {{0 value, 3 value}} over "
            "the declared attributes."
        )
    by_position = entries.partition_by("position", as_dict=True)
    for position, attribute in enumerate(attributes):
        # An entry that is left out is zero, which for a nominal attribute is its first level.
        default = (
            quote(attribute.levels[0]) if attribute.levels else "0" if attribute.type == "numeric" else "?"
        )
        given = by_position.get((position,), entries.clear())
        choices = np.zeros(records.height, np.uint32)
        choices[given["row"].to_numpy()] = np.arange(1, given.height + 1)
        yield pl.Series([default]).append(given["text"]).gather(choices)


def _values(tokens: pl.Series, attribute: _Attribute, lines: pl.Series, source: str) -> pl.Series:
    cells = _unquoted(tokens.set(tokens == "?", None))
    if attribute.type == "string" or (attribute.type == "date" and "dd" not in attribute.pattern):
        return cells
    if attribute.type == "date":
        values = _dates(cells, attribute.pattern)
    elif attribute.type == "nominal":
        values = cells.cast(pl.Enum(attribute.levels), strict=False)
    else:
        values = cells.cast(pl.Int64, strict=False)
        if values.null_count() > cells.null_count() or not cells.count():
            values = cells.cast(pl.Float64, strict=False)
    wrong = (values.is_null() & cells.is_not_null()).arg_true()
    if len(wrong):
        expected = {"numeric": "a number", "date": "a date in the declared form"}.get(
            attribute.type, "a declared level"
        )
        raise AssayError(
            f"line {lines[wrong[0]]} of {source}: "
            f"{quoted(cells[wrong[0]])} is not {expected} for {quoted(attribute.name)}."
        )
    return values


def _dates(cells: pl.Series, pattern: str) -> pl.Series:
    java = _unquoted(pl.Series([pattern]))[0].replace("'", "")
    spelling = re.sub("|".join(_JAVA_CODES), lambda code: _JAVA_CODES[code[0]], java)
    try:
        moments = cells.str.to_datetime(spelling, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return cells
    return moments if "%H" in spelling else moments.dt.date()


def _unquoted(tokens: pl.Series) -> pl.Series:
    enclosed = (tokens.str.starts_with("'") | tokens.str.starts_with('"')).fill_null(False)
    if not enclosed.any():
        return tokens
    inner = tokens.str.slice(1).str.head(-1).str.replace_many(list(_ESCAPES), list(_ESCAPES.values()))
    return inner.zip_with(enclosed, tokens)


def quote(text: str) -> str:
    """`text` as one ARFF token."""
    return str(_quoted(pl.Series([text]))[0])


def _quoted(cells: pl.Series) -> pl.Series:
    return "'" + cells.str.replace_many(list(_ESCAPES.values()), list(_ESCAPES)) + "'"


def arff_text(frame: pl.DataFrame, relation: str, nominal: dict[str, list[str]]) -> str:
    """`frame` as dense ARFF. `nominal` gives the levels of the columns to declare that way."""
    lines = [f"@relation {quote(relation)}", ""]
    cells: list[pl.Series] = []
    for values in frame:
        if values.dtype.is_numeric():
            declared, text = "numeric", values.cast(pl.String)
        elif values.dtype == pl.Date:
            declared, text = "date 'yyyy-MM-dd'", values.cast(pl.String)
        elif isinstance(values.dtype, pl.Datetime) and not values.dt.microsecond().max():
            declared, text = "date \"yyyy-MM-dd'T'HH:mm:ss\"", values.dt.to_string("%Y-%m-%dT%H:%M:%S")
        else:
            levels = ",".join(_quoted(pl.Series(nominal.get(values.name, []), dtype=pl.String)))
            text = _quoted(
                values.dt.to_string("iso") if values.dtype.is_temporal() else values.cast(pl.String)
            )
            declared = f"{{{levels}}}" if levels else "string"
        lines.append(f"@attribute {quote(values.name)} {declared}")
        cells.append(text.fill_null("?").alias(str(len(cells))))
    records = pl.DataFrame(cells).select(pl.concat_str(pl.all(), separator=",")).to_series()
    return "\n".join([*lines, "", "@data", *records, ""])
