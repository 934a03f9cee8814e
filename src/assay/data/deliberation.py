"""The state of a decision about one column: its evidence, and what the user should hear about it."""

from dataclasses import dataclass, field

import polars as pl

from assay._runtime.words import quoted
from assay.data import markers
from assay.data.hints import Hints
from assay.data.notes import Change, Problem
from assay.data.survey import Conventions, Survey

_BAD_SHARE = 0.1


@dataclass
class Deliberation:
    """`why_labels` is set when cells that look like numbers or dates are to stay text."""

    survey: Survey
    conventions: Conventions
    hints: Hints
    changes: list[Change] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    why_labels: str = ""

    @property
    def name(self) -> str:
        """The column's name."""
        return self.survey.cells.name

    @property
    def forced(self) -> bool:
        """Whether the user has named the column's kind."""
        return self.hints.kind(self.name) is not None

    def value_markers(self) -> tuple[str, ...]:
        """The cells that mean missing if the column holds numbers or dates."""
        cells = self.survey.filled["cell"]
        return (*self.survey.declared_missing, *cells.filter(markers.among_values(cells)).unique().sort())

    def changed(self, text: str) -> None:
        """Note a repair."""
        self.changes.append(Change(text, (self.name,)))

    def doubt(self, doubt: str, remedy: str) -> None:
        """Keep the column as labels, and say what would settle it."""
        self.why_labels = doubt
        text = f"{quoted(self.name)} is kept as labels: {doubt}."
        self.problems.append(Problem("ambiguous", (self.name,), text, remedy))


def rows_in(tally: pl.DataFrame) -> int:
    """The rows that a tally of cells stands for."""
    return int(tally["count"].sum())


def is_small_share(bad: pl.DataFrame, good: pl.DataFrame) -> bool:
    """Whether the `bad` cells are few enough to be slips."""
    wrong, right = rows_in(bad), rows_in(good)
    return wrong <= _BAD_SHARE * (wrong + right) or (wrong == 1 and right >= 4)
