"""Which patterns a request asks for: those over a threshold, or the most frequent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from assay.patterns.budget import DEFAULT_TOP, Refusal, TooManyPatternsError, attempt, top_count, within_limit
from assay.patterns.levels import Levels
from assay.patterns.thresholds import Lengths, count_in_words


class Answer(Protocol):
    """What a search returns: it knows its size before it is spelled out."""

    def __len__(self) -> int: ...

    def expand(self, n_jobs: int | None) -> Levels: ...


Found = TypeVar("Found", bound=Answer)
_LEFT_OUT = "Left out:"
_TRIAL_LIMIT = 100_000


class Selection(NamedTuple):
    levels: Levels
    min_count: int
    top: int | None
    complete: bool
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Request(Generic[Found]):
    """A search in which no pattern has a count above `highest`."""

    search: Callable[[int, int], Found]
    highest: int
    limit: int
    refusal: Refusal
    n_jobs: int | None

    def select(
        self, min_count: int | None, top: int | None, monotone: bool = True
    ) -> tuple[Selection, Found]:
        """Run the search. It is `monotone` if lowering the threshold only ever adds patterns."""
        notes, by_default = [], min_count is None and top is None
        top = DEFAULT_TOP if by_default else top
        count = min_count or 1
        count, found = self._enough_for(top, count) if top and monotone else (count, self._at(count))
        levels, complete = found.expand(self.n_jobs), True
        if not len(levels):
            notes.append(self.what_would_work(count))
        elif top:
            counts, levels = levels.counts(), levels.top(top)
            if by_default and len(levels) == top:
                notes.append(
                    f"No threshold was given, so only the {top} most frequent {self.refusal.things} are kept."
                )
            count = int(levels.counts().min()) if monotone else count
            complete = int((counts >= count).sum()) == len(levels)
            if tied := int((counts >= levels.counts().min()).sum()) - len(levels):
                notes.append(f"{_LEFT_OUT} {tied:,} more, tied with the last.")
        return Selection(levels, count, top, complete, tuple(notes)), found

    def _at(self, min_count: int) -> Found:
        return within_limit(self.search, min_count, self.limit, self.refusal)

    def _enough_for(self, top: int, floor: int) -> tuple[int, Found]:
        """A count that admits the `top` most frequent, and its answer.

        Brief trials usually find it. But a trial may spend its limit on patterns that it does not report.
        """
        count = self.highest
        for limit in (min(self.limit, max(_TRIAL_LIMIT, 4 * top)), self.limit):
            count = top_count(self.search, top, floor, count, limit)
            found = self._at(count)
            if len(found) >= top or count == floor:
                break
        return count, found

    def what_would_work(self, min_count: int) -> str:
        """A note for an empty answer at `min_count`."""
        count = top_count(self.search, 1, 1, min(self.highest, min_count - 1), self.limit)
        found = attempt(self.search, count, self.limit) if count < min_count else None
        if not found:
            return f"No lower threshold was found that gives any {self.refusal.things} of the kind asked for."
        best = int(found.expand(self.n_jobs).counts().max())
        works = count_in_words(best, self.refusal.size)
        return f"The highest support is {best:,}/{self.refusal.size:,}: {works} gives something."


def select_top(
    request_for: Callable[[Lengths], Request[Found]], lengths: Lengths, min_count: int | None, top: int | None
) -> tuple[Selection, Found]:
    """`select` among all patterns, even where more of them tie than the limit allows.

    A pattern ranks below its beginning, so the search can lengthen step by step until the longest patterns
    kept are no more frequent than the last.
    """
    try:
        return request_for(lengths).select(min_count, top)
    except TooManyPatternsError:
        if min_count and not top:
            raise
    for longest in range(lengths.least, lengths.most + 1):
        chosen, found = request_for(Lengths(lengths.least, longest)).select(min_count, top)
        rivals = chosen.levels.between(longest, longest).counts()
        if len(chosen.levels) == chosen.top and not (rivals > chosen.min_count).any():
            break
    notes = tuple(note for note in chosen.notes if not note.startswith(_LEFT_OUT))
    return chosen._replace(
        complete=False, notes=(*notes, f"{_LEFT_OUT} very many more, tied with the last.")
    ), found
