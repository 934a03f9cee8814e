"""Partitions that are passed over many times, whatever they hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from importlib import import_module
from typing import Any, Generic, TypeVar

from assay.distributed.driver import Driver, _current_client, is_dask

Part = TypeVar("Part")
Outcome = TypeVar("Outcome")
Step = Callable[..., Any]


@dataclass(frozen=True)
class Parts(Generic[Part]):
    """Each partition is what `steps` make of one of `sources`; the first also gets its items of `more`.

    Steps must be picklable.
    """

    driver: Driver
    sources: Sequence[Any]
    steps: tuple[Step, ...] = ()
    more: tuple[Sequence[Any], ...] = ()

    def __len__(self) -> int:
        return len(self.sources)

    def map(self, step: Callable[[Part], Outcome]) -> "Parts[Outcome]":
        """The outcome of `step` on each partition, worked out on every pass."""
        return Parts(self.driver, self.sources, (*self.steps, step), self.more)

    def each(self, work: Callable[[Part], Outcome], label: str) -> Iterator[Outcome]:
        """One pass: the outcome of `work` on each partition, in order."""
        return self.driver.map(self.map(work).make, self.sources, *self.more, label=label)

    def fold(
        self, work: Callable[[Part], Outcome], merge: Callable[[Outcome, Outcome], Outcome], label: str
    ) -> Outcome:
        """One pass, with the outcomes merged as they come."""
        return reduce(merge, self.each(work, label))

    def kept(self, label: str) -> "Parts[Part]":
        """These partitions, worked out once and kept for as long as they are in use."""
        return Parts(self.driver, *self._store.keep(self, label))

    def regrouped(
        self, deal: Callable[[int, Part], dict[int, Outcome]], label: str
    ) -> "Parts[list[Outcome]]":
        """Partitions of pieces. `deal(n, part)` numbers its pieces below n; equal numbers meet."""
        return Parts(self.driver, *self._store.regroup(self.map(partial(deal, len(self))), label))

    def bundled(self, runs: Iterable[tuple[int, int]]) -> "Parts[list[Part]]":
        """A partition for each run of these, which must have been kept, and stay in use."""
        sources = [self._store.bundle(self.sources[start:stop]) for start, stop in runs]
        return Parts(self.driver, sources, (partial(map, self.make), list))

    @property
    def make(self) -> Callable[..., Part]:
        """What makes a partition from its source."""
        return partial(_in_turn, self.steps)

    @property
    def _store(self) -> Any:
        on_cluster = self.driver.remote or (is_dask(self.sources[0]) and _current_client() is not None)
        return import_module("assay.distributed.holding" if on_cluster else "assay.distributed.spill")


def _in_turn(steps: tuple[Step, ...], *arguments: Any) -> Any:
    for step in steps:
        arguments = (step(*arguments),)
    return arguments[0]
