"""An anonymised table, with the account of what was lost."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import polars as pl

from assay._runtime.words import aligned, counted, listed, percent, printable
from assay.data.notes import Change, Problem
from assay.io.text import Location
from assay.io.write import refuse_overwriting, table_writer, whole_file, write_into
from assay.privacy.generalising import Loss
from assay.privacy.verifying import Guarantee


@dataclass(frozen=True)
class Action:
    """What became of a `column`: it was removed, pseudonymised, masked, generalised or kept."""

    column: str
    action: str
    text: str


@dataclass(frozen=True, eq=False, repr=False)
class Anonymized:
    """`k`, `l` and `groups` are counted on `table`. It holds neither the original table nor the key."""

    table: pl.DataFrame
    guarantee: Guarantee
    k: int
    l: int | None  # noqa: E741
    groups: int
    losses: list[Loss]
    actions: list[Action]
    cautions: list[str]
    changes: list[Change]
    problems: list[Problem]
    paths: tuple[str, ...]

    @property
    def quasi(self) -> list[str]:
        """The columns on which `k` holds."""
        return [loss.column for loss in self.losses]

    @property
    def sensitive(self) -> list[str]:
        """The columns on which `l` holds."""
        return [self.table.columns[place] for place in self.guarantee.sensitive]

    @property
    def loss(self) -> float:
        """The mean `spread` of the quasi-identifiers: 0 if none changed, and 1 if all are hidden."""
        return sum(one.spread for one in self.losses) / len(self.losses)

    @property
    def answer(self) -> str:
        """The guarantee in a sentence."""
        diverse = f", and l = {self.l} for {listed(self.sensitive)}" * bool(self.sensitive)
        return (
            f"{counted(self.table.height, 'row')} in {counted(self.groups, 'group')}, with k = {self.k:,} "
            f"on {listed(self.quasi, 12)}{diverse}."
        )

    def save(self, path: Location) -> None:
        """Write the table. The file appears only after its own bytes have been read back and counted."""
        table_writer(path)
        refuse_overwriting([path], self.paths)
        with whole_file(path) as scratch:
            write_into(self.table, scratch, path)
            self.guarantee.check_file(scratch, Path(path), self.table.width)

    def lines(self) -> list[str]:
        """The whole account as text."""
        cells = [(one.column, *map(percent, (one.exact, one.hidden, one.spread))) for one in self.losses]
        lines = [self.answer, "", *aligned(("column", "exact", "hidden", "detail lost"), cells, (1, 2, 3))]
        for title, texts in (
            ("Other columns", [one.text for one in self.actions]),
            ("Not covered", self.cautions),
        ):
            lines += ["", title, *(f"  - {text}" for text in texts)] * bool(texts)
        return lines

    def to_polars(self) -> pl.DataFrame:
        """The anonymised table."""
        return self.table

    def to_dict(self) -> dict[str, Any]:
        """What `assay anonymize --json` prints."""
        return {
            "answer": self.answer,
            "rows": self.table.height,
            "quasi": self.quasi,
            "sensitive": self.sensitive,
            "k": self.k,
            "l": self.l,
            "groups": self.groups,
            "loss": self.loss,
            "losses": [vars(one) for one in self.losses],
            "actions": [vars(one) for one in self.actions],
            "cautions": self.cautions,
        }

    def __repr__(self) -> str:
        return "\n".join(map(printable, self.lines()))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"
