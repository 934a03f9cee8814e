"""Whether a column of text holds numbers, and in which convention."""

import polars as pl

from assay._runtime.words import counted, listed, quoted
from assay.data import numbers
from assay.data.deliberation import Deliberation, is_small_share, rows_in
from assay.data.names import suggests_code, suggests_identifier
from assay.data.notes import option
from assay.data.parsing import Parsing

_FEW_LEVELS = 10


def plain_numbers(case: Deliberation) -> pl.Series | None:
    """The values, if every cell is a number as a program writes it and nothing is in doubt."""
    plain = case.survey.plain
    if plain is None or (plain.dtype.is_float() and not case.survey.decimal):
        return None
    if case.hints.decimal == "," and plain.dtype.is_float():
        return None
    if not case.forced and numbers.may_be_codes(case.survey.cells):
        return None
    huge = plain.dtype.is_float() and (plain.abs() >= 2**53).any()
    return None if huge else plain


def as_numbers(case: Deliberation) -> Parsing | None:
    """How to parse the cells as numbers, if that is what they are."""
    if not (case.forced or case.survey.may_be_numbers) or case.survey.values.is_empty():
        return None
    numerals = case.survey.numerals
    mark = case.hints.decimal or case.survey.decimal or _likely_decimal(case)
    if mark is None:
        return None
    good, bad = numerals.filter(mark), numerals.filter(~pl.col(mark))
    if not case.forced and not (_few(case, bad, good, mark) and _are_magnitudes(case, good)):
        return None
    if signs := numbers.units(good["cell"]):
        case.changed(f"Removed the sign {listed(signs)} from the numbers in {{columns}}.")
    if mark == "," and good["digits"].str.contains(",").any():
        case.changed("Read commas as decimal marks in {columns}.")
    if good["digits"].str.contains(rf"[0-9][{'.' if mark == ',' else ','}\s'’][0-9]").any():
        case.changed("Removed thousands separators in {columns}.")
    if good["cell"].str.contains(r"^\(|-$").any():
        case.changed("Read brackets or a trailing minus as negative in {columns}.")
    # Long ids that passed through a float column end in .0, and must not pass through one again.
    exported_ids = (
        good["digits"].str.contains(r"^[0-9]+\.0$").all() and good["digits"].str.contains("[0-9]{16}").any()
    )
    whole = exported_ids or not good["digits"].str.contains(f"[{mark}eE]").any()
    return Parsing("integer" if whole else "float", case.value_markers(), mark)


def _likely_decimal(case: Deliberation) -> str | None:
    # No cell proves the mark. That matters only if some, like 1,234, read two ways.
    numerals, table = case.survey.numerals, case.conventions
    doubtful = numerals.filter(numbers.reads_either_way(numerals["digits"]))["cell"].sort()
    if doubtful.is_empty():
        return "."
    written = "," if "," in doubtful[0] else "."
    if written == "." and not table.separator:
        return "."
    if len(table.decimals) == 1:
        return next(iter(table.decimals))
    if written == "." and table.separator != ";":
        return "."
    # Money has no third decimal, and whole numbers beside 1,234 are the ones too small to group.
    grouped = bool(set(numbers.units(doubtful)) - {"%"}) or table.separator == ","
    has_small = numerals["digits"].str.contains("^[+-]?[1-9][0-9]{0,2}$").any()
    if written == "," and (grouped or has_small):
        return "."
    if written == "." and has_small and len(doubtful) >= 20:
        return ","
    case.doubt(
        f"the mark in {quoted(doubtful[0])} could be decimal or could group thousands",
        'Give --decimal "." or --decimal ",".',
    )
    return None


def _few(case: Deliberation, bad: pl.DataFrame, good: pl.DataFrame, mark: str) -> bool:
    """Whether the cells that are not numbers are slips, rather than labels or codes."""
    if bad.is_empty():
        return True
    if not is_small_share(bad, good) or suggests_identifier(case.name) or suggests_code(case.name):
        return False
    coded = bad["cell"].filter(bad["cell"].str.contains("[0-9]"))
    # Among a few numbers, a repeated "3+" or a common "X" is one more level.
    is_scale = good.height <= _FEW_LEVELS and rows_in(good) > 3 * good.height and rows_in(bad) > bad.height
    if is_scale and (len(coded) or rows_in(bad) > 0.03 * rows_in(good)):
        case.why_labels = "a few values, not all of them numbers"
        return False
    shapes = coded.str.replace_all("[0-9]+", "9").str.replace_all("[A-Za-z]", "a")
    if bad.filter(_other(mark)).height > 2:
        case.doubt("it mixes decimal points and decimal commas", "Correct the cells, or give --decimal.")
    elif (shapes.unique_counts() > max(3, good.height // 200)).any():
        case.doubt(
            f"most cells are numbers, but {counted(rows_in(bad), 'cell')} such as "
            f"{quoted(coded.sort()[0])} look like codes",
            f"To read those as missing, give {option('--kind', f'{case.name}=numeric')}.",
        )
    return not case.why_labels


def _are_magnitudes(case: Deliberation, good: pl.DataFrame) -> bool:
    digits = good["digits"]
    if len(signs := numbers.units(good["cell"])) > 1:
        case.doubt(f"it mixes the units {listed(signs)}", "Convert the cells to one unit.")
    elif good["cell"].str.contains(r"^\+[0-9]{8,}$").all():
        case.why_labels = "telephone numbers"
    elif digits.str.contains("^0[0-9]").any() and (
        digits.str.count_matches("[.,]").min() == 0 or _decimals_vary(digits)
    ):
        # Amounts padded to a fixed width all have the same decimals.
        case.why_labels = "codes with leading zeros"
    elif (
        digits.str.contains(r"^[0-9]{19,}$").any()
        and digits.cast(pl.Int64, strict=False).has_nulls()
        and not _decimals_vary(digits)
    ):
        case.why_labels = "codes too long to be quantities"
    return not case.why_labels


def _decimals_vary(digits: pl.Series) -> bool:
    return digits.str.extract("([.,][0-9]*)$").str.len_bytes().n_unique() > 1


def _other(mark: str) -> str:
    return "," if mark == "." else "."
