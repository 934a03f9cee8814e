"""Everything that a user can say about how to read a table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from assay._runtime.errors import AssayError, suggestion
from assay.data.hints import Hints


@dataclass(frozen=True)
class ReadOptions:
    """The keyword arguments of `assay.read`, which documents them."""

    separator: str | None = None
    quote: str | None = None
    encoding: str | None = None
    sheet: str | int | None = None
    header_row: int | None = None
    query: str | None = None
    where: str | None = None
    columns: Sequence[str] = ()
    kinds: Mapping[str, str] = field(default_factory=dict)
    order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    missing: object = ()
    day_first: bool | None = None
    decimal: str | None = None
    n_jobs: int | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "ReadOptions":
        """The options that a caller gave as keywords."""
        known = [option.name for option in fields(cls)]
        for name in options.keys() - known:
            near = [option for option in known if option.startswith(name[:3])] or known
            raise AssayError(f'there is no option "{name}". {suggestion(name, near)}')
        return cls(**options)

    def hints(self) -> Hints:
        """The options that concern single columns."""
        by_column = self.missing if isinstance(self.missing, Mapping) else {None: self.missing}
        missing = {name: _as_cells(cells) for name, cells in by_column.items()}
        return Hints(self.kinds, self.order, missing, self.day_first, self.decimal)


def _as_cells(cells: object) -> list[str]:
    return [str(cell) for cell in cells] if isinstance(cells, list | tuple | set) else [str(cells)]
