"""What a user may say to settle how cells are read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from assay._runtime.errors import AssayError, suggestion
from assay.data.column import Kind
from assay.data.names import resolve


@dataclass(frozen=True)
class Hints:
    """Choices that overrule inference. In `missing`, the key None stands for every column."""

    kinds: Mapping[str, str] = field(default_factory=dict)
    order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    missing: Mapping[str | None, Sequence[str]] = field(default_factory=dict)
    day_first: bool | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        for name, kind in self.kinds.items():
            if kind not in list(Kind):
                raise AssayError(f'"{kind}" is not a kind for column "{name}". {suggestion(kind, Kind)}')
        if self.decimal not in (None, ".", ","):
            raise AssayError(f'the decimal mark must be "." or ",", not "{self.decimal}".')

    def resolved(self, names: Sequence[str], source: str) -> "Hints":
        """These hints keyed by the table's own names. A name that it lacks is an error."""
        return replace(
            self,
            kinds={resolve(name, names, source): kind for name, kind in self.kinds.items()},
            order={resolve(name, names, source): order for name, order in self.order.items()},
            missing={name and resolve(name, names, source): cells for name, cells in self.missing.items()},
        )

    def within(self, names: Sequence[str]) -> "Hints":
        """The hints that concern one of several files, keyed by that file's own names."""
        own = {name.casefold(): name for name in names}
        return replace(
            self,
            kinds={own.get(name.casefold(), name): kind for name, kind in self.kinds.items()},
            order={own.get(name.casefold(), name): order for name, order in self.order.items()},
            missing={name and own.get(name.casefold(), name): cells for name, cells in self.missing.items()},
        )

    def kind(self, name: str) -> Kind | None:
        """The kind that was asked for, if any."""
        if name in self.order:
            return Kind.ORDINAL
        return Kind(self.kinds[name]) if name in self.kinds else None

    def markers(self, name: str) -> list[str]:
        """The cells that were declared missing in a column."""
        return [str(cell).strip() for cell in (*self.missing.get(None, ()), *self.missing.get(name, ()))]
