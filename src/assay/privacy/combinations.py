"""The few columns that, known together, leave most rows alone of their kind."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from assay._runtime.arrays import Ints
from assay.privacy.counting import crossed

_BEAM, _LONGEST, _WIDEST = 3, 5, 16
_FEW, _TELLING, _ENOUGH = 0.02, 0.2, 0.9


@dataclass(frozen=True)
class Combination:
    """`unique` rows, a `share` of all, agree with no other row in `columns`."""

    columns: tuple[str, ...]
    unique: int
    share: float


def singling_out(codes: Mapping[str, Ints], *, apart: bool = False) -> list[Combination]:
    """The best set of each size that a beam search finds, while one more column singles out more rows.

    With `apart`, a column that singles out many rows alone is listed alone, as it would be in every set.
    """
    if not codes:
        return []
    rows, names = len(next(iter(codes.values()))), list(codes)
    scores: dict[tuple[str, ...], tuple[int, int]] = {
        (name,): _score(np.bincount(one)) for name, one in codes.items()
    }
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    alone = [one for one in ranked if apart and scores[one][0] >= _TELLING * rows]
    pool = [name for (name,) in ranked if (name,) not in alone][:_WIDEST]
    beam: dict[tuple[str, ...], Ints] = {(name,): codes[name] for name in pool[:_BEAM]}
    best = list(beam)[:1]
    while beam and len(best) < min(_LONGEST, len(pool)) and scores[best[-1]][0] < _ENOUGH * rows:
        longer = {
            tuple(sorted((*known, name), key=names.index)): (groups, codes[name])
            for known, groups in beam.items()
            for name in pool
            if name not in known
        }
        scores |= {known: _score(crossed(*pair)[1]) for known, pair in longer.items()}
        kept = sorted(longer, key=scores.__getitem__, reverse=True)[:_BEAM]
        beam, best = {known: crossed(*longer[known])[0] for known in kept}, [*best, kept[0]]
    counts = [0, *(scores[known][0] for known in best)]
    rising = [known for known, before in zip(best, counts, strict=False) if scores[known][0] > before]
    rising = [known for known in rising if scores[known][0] >= _FEW * rows or known == rising[-1]]
    return [Combination(known, scores[known][0], scores[known][0] / rows) for known in (*alone, *rising)]


def _score(sizes: Ints) -> tuple[int, int]:
    """The rows that are alone; and, to part ties, the number of groups."""
    return int(np.count_nonzero(sizes == 1)), int(np.count_nonzero(sizes))
