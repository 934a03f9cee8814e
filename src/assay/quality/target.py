"""The outcome to explain: two classes, several, or a number."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError, suggestion
from assay._runtime.words import counted, quoted
from assay.conditions.condition import Condition, spell
from assay.data.column import Column, Kind
from assay.data.kinds import ASKED
from assay.data.notes import option
from assay.quality.profile import Profile
from assay.splits.tally import Tally

FEWEST_ROWS = 10
MOST_CLASSES = 100
_FEW_CODES = 4
_AFFIRMATIVE = ("yes", "y", "true", "t", "1", "positive")


@dataclass(frozen=True, eq=False)
class Target:
    """`values` is the encoded column. `classes` holds the codes to explain, and is empty for a number."""

    column: Column
    values: Floats
    tally: Tally
    classes: tuple[float, ...]

    @classmethod
    def of(cls, profile: Profile, name: str, positive: object = None) -> "Target":
        """The named column as a target. Of two classes, `positive` is explained: by default the rarer."""
        position = profile.matrix.positions[profile.table.name_of(name)]
        column, values = profile.matrix.columns[position], profile.matrix.values[position]
        tally = Tally.of(values)
        _check(column, tally)
        whole = (tally.values == np.floor(tally.values)).all()
        coded = len(tally) == 2 or (whole and len(tally) <= _FEW_CODES and column.reason != ASKED)
        if positive is not None:
            classes: tuple[float, ...] = (_named_class(column, tally, positive),)
        elif len(tally) == 2:
            classes = (default_class(column, tally),)
        else:
            classes = tuple(tally.values.tolist()) if column.categorical or coded else ()
        return cls(column, values, tally, classes)

    @cached_property
    def rows(self) -> Ints:
        """The positions of the rows that have a target."""
        return np.flatnonzero(~np.isnan(self.values))

    @property
    def task(self) -> str:
        """One of "binary", "multiclass" and "numeric"."""
        return ("numeric", "binary", "multiclass")[min(len(self.classes), 2)]

    def outcome(self, code: float | None) -> Condition:
        """That the target is the class `code`; for a number, that it is present."""
        return (
            Condition(self.column, "present")
            if code is None
            else Condition(self.column, "in", (self.column.to_value(code),))
        )


def _check(column: Column, tally: Tally) -> None:
    name = quoted(column.name)
    if column.kind in (Kind.IDENTIFIER, Kind.TEXT, Kind.DATETIME):
        kind = "nominal" if column.parsing.storage not in ("integer", "float") else "numeric"
        raise AssayError(
            f"the target {name} holds neither classes nor amounts: "
            f"its kind is {column.kind} ({column.reason}). "
            f"Choose another column, or give {option('--kind', f'{column.name}={kind}')}."
        )
    if len(tally) < 2:
        holds = (
            f"only one value, {quoted(spell(column.to_value(tally.values[0])))}"
            if len(tally)
            else "no values"
        )
        raise AssayError(
            f"the target {name} has {holds}, so there is nothing to explain. Choose a column that varies."
        )
    if tally.rows < FEWEST_ROWS:
        raise AssayError(
            f"too few rows: {name} has a value in {counted(tally.rows, 'row')}, "
            f"and at least {FEWEST_ROWS} are needed."
        )
    if column.categorical and len(tally) > MOST_CLASSES:
        raise AssayError(
            f"the target {name} has {len(tally):,} classes; the limit is {MOST_CLASSES}. "
            f"If it holds amounts, give {option('--kind', f'{column.name}=numeric')}; "
            "otherwise group its values."
        )


def default_class(column: Column, tally: Tally) -> float:
    """The code of the rarer of two classes."""

    def preference(position: int) -> tuple[int, bool, int]:
        label = spell(column.to_value(tally.values[position])).casefold()
        return int(tally.counts[position]), label not in _AFFIRMATIVE, -position

    return float(tally.values[min(range(2), key=preference)])


def _named_class(column: Column, tally: Tally, positive: object) -> float:
    code_of = {spell(column.to_value(code)): code for code in tally.values[:MOST_CLASSES].tolist()}
    folded = {label.casefold(): code for label, code in code_of.items()}
    number = spell(float(positive)) if isinstance(positive, int | float) else ""
    code = code_of.get(str(positive), folded.get(str(positive).casefold(), code_of.get(number)))
    if code is None:
        raise AssayError(
            f"the target {quoted(column.name)} has no class {quoted(positive)}. "
            f"{suggestion(str(positive), code_of)}"
        )
    return float(code)
