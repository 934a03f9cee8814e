"""What all steps share. A step's fields are its settings, and `fitted` holds whatever it has learned."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import polars as pl

from assay._runtime.arrays import Floats, Ints
from assay._runtime.errors import AssayError, suggestion
from assay.data import Kind
from assay.data.names import distinct_names
from assay.prepare.columns import take
from assay.prepare.training import TrainingRows


@dataclass(frozen=True)
class Step:
    """Once fitted, a step treats each row by itself, unless `row_local` says otherwise."""

    name: ClassVar[str]
    row_local: ClassVar[bool] = True

    @property
    def ready(self) -> bool:
        """Whether there is nothing left to learn."""
        return getattr(self, "fitted", ()) is not None

    @property
    def reads(self) -> list[str]:
        """The columns that `apply` looks at."""
        return []

    def fit(self, examples: TrainingRows) -> Self:
        """This step, with what it learns from `examples`."""
        return self

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table after this step."""
        raise NotImplementedError

    def _settle(self, setting: str, spellings: Mapping[str, str]) -> None:
        """Store a setting under its usual name. `spellings` gives the other names of each, spaced."""
        given = getattr(self, setting)
        usual = {
            _letters(other): name for name, others in spellings.items() for other in (name, *others.split())
        }
        if _letters(given) not in usual:
            raise AssayError(f'no {setting} "{given}" to {self.name} by. {suggestion(str(given), spellings)}')
        object.__setattr__(self, setting, usual[_letters(given)])


@dataclass(frozen=True)
class Selection(Step):
    """A step that chooses rows, and changes none."""

    def rows(self, frame: pl.DataFrame) -> Ints:
        """The positions of the chosen rows."""
        raise NotImplementedError

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The chosen rows."""
        return frame[self.rows(frame)]


@dataclass(frozen=True)
class ColumnStep(Step):
    """Works on `columns`, or else on all of the `kinds` but those in `skip`. `fitted` is keyed by column."""

    columns: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    fitted: Any = None

    @property
    def kinds(self) -> Sequence[Kind]:
        """The kinds of column that the step concerns."""
        return (Kind.NUMERIC,)

    @property
    def reads(self) -> list[str]:
        """The columns that `apply` looks at."""
        return list(self.fitted)

    def chosen(self, examples: TrainingRows) -> list[str]:
        """The columns to work on."""
        named = list(dict.fromkeys(map(examples.name_of, self.columns)))
        return named or examples.names(self.kinds, self.skip)

    def fit(self, examples: TrainingRows) -> Self:
        """This step, with what it learns about each column that has a value."""
        columns = (examples.frame.get_column(name) for name in self.chosen(examples))
        return replace(self, fitted={one.name: self.learn(one, examples) for one in columns if one.count()})

    def apply(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The table with each fitted column replaced, where it stands, by what it becomes."""
        columns = ((take(frame, name), learned) for name, learned in self.fitted.items())
        return replaced(frame, {one.name: self.change(one, learned, frame) for one, learned in columns})

    def learn(self, values: pl.Series, examples: TrainingRows) -> Any:
        """What there is to remember about one column."""
        raise NotImplementedError

    def change(self, values: pl.Series, learned: Any, frame: pl.DataFrame) -> list[pl.Series]:
        """The columns that one column becomes."""
        raise NotImplementedError


def replaced(frame: pl.DataFrame, changed: Mapping[str, Iterable[pl.Series]]) -> pl.DataFrame:
    """`frame` with some columns replaced by others. A new column gives way if its name is taken."""
    columns = [(one.name, new) for one in frame for new in changed.get(one.name, [one])]
    taken = {name for name, new in columns if new.name == name}
    result = []
    for name, new in columns:
        if new.name != name:
            new = new.alias(distinct_names([*taken, new.name])[-1]) if new.name in taken else new
            taken.add(new.name)
        result.append(new)
    return pl.DataFrame(result)


def floats(name: str, values: Floats) -> pl.Series:
    """A column of floats, in which NaN is a gap."""
    return pl.Series(name, values, pl.Float64, nan_to_null=True)


def _letters(word: object) -> str:
    return re.sub(r"[\W_]", "", str(word).lower())
