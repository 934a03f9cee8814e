"""The transformer that makes the profile's safe repairs."""

from typing import Any, Self

import polars as pl
from sklearn.utils.validation import check_is_fitted

from assay._estimator.transformer import TableTransformer
from assay.data import Column, Kind
from assay.data.frames import declared_order
from assay.data.names import as_names
from assay.io.grid import Raw
from assay.io.options import ReadOptions
from assay.prepare import log
from assay.prepare.columns import flat_columns, take
from assay.prepare.diagnosis import diagnose, wishes
from assay.prepare.losses import warn
from assay.prepare.repair import Repair, Stages, changes
from assay.prepare.stepwise import by_column, with_untouched


class Cleaner(TableTransformer):
    """Parses cells, blanks placeholders and merges variants in case or spacing. It drops and invents nothing.

    `mapping` replaces cells first, by column: {"sex": {"M": 1, "F": 0}}. The columns `as_is` keep their
    placeholders and variants. The other parameters are those of `assay.read`. It takes O(n log n).
    """

    repairs_: dict[str, Repair]

    def __init__(
        self,
        *,
        mapping: Any = None,
        as_is: Any = None,
        kinds: Any = None,
        order: Any = None,
        missing: Any = None,
        day_first: bool | None = None,
        decimal: str | None = None,
    ) -> None:
        self.mapping = mapping
        self.as_is = as_is
        self.kinds = kinds
        self.order = order
        self.missing = missing
        self.day_first = day_first
        self.decimal = decimal

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's repairs."""
        frame = self._frame(X)
        raw = Raw(flat_columns(frame), "the table")
        options = ReadOptions(
            kinds=by_column("kinds", self.kinds),
            order={**declared_order(X), **by_column("order", self.order)},
            missing=() if self.missing is None else self.missing,
            day_first=self.day_first,
            decimal=self.decimal,
        )
        asked = wishes(raw, by_column("mapping", self.mapping), as_names(self.as_is or ()))
        found = diagnose(raw, options.hints(), asked)
        for problem in found.problems:
            warn(str(problem))
        self.repairs_, self.names_out_ = found.repairs, tuple(frame.columns)
        self._remember(
            X,
            tuple(
                Column(name, found.repairs.get(name, Repair()).kind or Kind.TEXT) for name in frame.columns
            ),
        )
        return self

    def transform(self, X: Any) -> Any:
        """The repaired table, as a Polars frame. A cell that cannot be read gives an `AssayWarning`."""
        given = self._later_frame(X)
        repaired = self._repaired(given)
        result = given.with_columns(stages.values for _, stages in repaired)
        # Decimals are looked at as floats, which is no reason to hand them back as floats.
        seen = (one.parsed if given[cells.name].dtype.is_decimal() else cells for cells, one in repaired)
        return self._output(with_untouched(result, given, given.with_columns(seen)), X)

    def changes(self, X: Any) -> pl.DataFrame:
        """Each cell that `transform` changes: its `row` from 1, `column`, `before`, `after` and `reason`."""
        repaired = self._repaired(self._later_frame(X))
        return log.joined(
            changes(cells, one, mapping=bool(self.repairs_[cells.name].map)) for cells, one in repaired
        )

    def to_polars(self) -> pl.DataFrame:
        """Each column's kind and type, the cells that mean missing, and the variants that are merged."""
        check_is_fitted(self)
        rows = [
            (name, str(one.kind), one.type, [*one.missing, *map(str, one.placeholders)], list(one.spellings))
            for name, one in self.repairs_.items()
        ]
        schema = dict.fromkeys(["column", "kind", "type"], pl.String()) | dict.fromkeys(
            ["missing", "variants"], pl.List(pl.String)
        )
        return pl.DataFrame(rows, schema, orient="row")

    def _repaired(self, frame: pl.DataFrame) -> list[tuple[pl.Series, Stages]]:
        columns = flat_columns(pl.DataFrame([take(frame, name) for name in self.repairs_]))
        return [
            (cells, self.repairs_[cells.name].vetted(self.repairs_[cells.name].stages(cells)))
            for cells in columns
        ]
