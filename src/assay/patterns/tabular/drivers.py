"""Drivers: rules of up to three conditions under which a target is higher or lower than usual."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np

from assay._runtime.arrays import Ints, Mask
from assay._runtime.errors import AssayError
from assay.conditions import Finding, Findings
from assay.data.matrix import Matrix
from assay.data.names import as_names
from assay.io.options import ReadOptions
from assay.io.reader import load_table
from assay.patterns.tabular.catalogue import Catalogue
from assay.patterns.tabular.evidence import amount_finding, evidence_rows, rate_finding
from assay.patterns.tabular.screening import Shortlist, screen_drivers
from assay.patterns.tabular.testing import Layers
from assay.patterns.tabular.thinning import Pick, Thinning
from assay.patterns.tabular.words import with_words
from assay.quality.profile import Profile
from assay.quality.target import Target

MOST_DRIVERS = 15
_LEAST_LIFT = 1.15


def subgroups(
    table: Any,
    target: str,
    *,
    positive: object = None,
    ignore: str | Iterable[str] = (),
    alpha: float = 0.05,
    n_jobs: int | None = None,
) -> Findings:
    """The groups of rows in which `target` is reliably higher or lower than usual, best first.

    `table` is a frame or anything that `assay.read` takes. The chance of any false finding is at most
    `alpha`. Unlike `assay.mine`, this sets no column aside as a leak. Time is linear in the rows.
    """
    profile = Profile.of(load_table(table, ReadOptions(n_jobs=n_jobs)).searching([]), n_jobs=n_jobs)
    goal = Target.of(profile, target, positive)
    left_out = {goal.column.name, *map(profile.table.name_of, as_names(ignore))}
    return find_drivers(
        profile, goal, [name for name in profile.table.schema.names if name not in left_out], alpha
    )


def check_alpha(alpha: float) -> None:
    """Stop unless `alpha` is a chance."""
    if not isinstance(alpha, float) or not 0 < alpha < 1:
        raise AssayError(
            f"alpha is the chance of any false finding, so it lies between 0 and 1, not at {alpha}."
        )


def find_drivers(
    profile: Profile, target: Target, columns: list[str], alpha: float, share: float = 1.0
) -> Findings:
    """The drivers among `columns`, using `share` of the run's `alpha`."""
    check_alpha(alpha)
    rows = evidence_rows(profile, target.rows)
    bins = profile.bins.select([profile.matrix.positions[name] for name in columns], rows)
    outcomes = _outcomes(target, rows)
    bins, unlisted = with_words(bins, profile.matrix, rows, outcomes, labels=True)
    catalogue = Catalogue.of(bins, outcomes, profile.n_jobs)
    if not len(catalogue):
        return Findings()
    tests = len(catalogue.outcomes) * (1 if target.task == "multiclass" else 2)
    rules = catalogue.rule_counts(ranges=True, flags=unlisted)
    layers = Layers(tuple(tests * count for count in rules), alpha, share)
    shortlist = screen_drivers(catalogue, layers)
    describe = partial(_finding, profile.matrix, target, catalogue)
    if target.task == "multiclass":
        found = _picks_by_class(catalogue, shortlist, layers, describe)
    else:
        found = Thinning(catalogue, shortlist, catalogue.outcomes, layers).picks(MOST_DRIVERS, describe)
    return Findings(tuple(finding for finding, _ in found), sum(layers.sizes))


def _outcomes(target: Target, rows: Ints | None) -> list[Mask]:
    """Each class; or, for a number, lying above each of a few quantiles, which no skew can upset."""
    values = target.values if rows is None else target.values[rows]
    if target.classes:
        return [values == code for code in target.classes]
    tally = target.tally
    below = tally.running[:-1] / tally.rows
    shares = (
        [0.1, 0.3, 0.5, 0.7, 0.9, *[0.98] * (tally.rows >= 2000)] if tally.rows >= 200 else [0.25, 0.5, 0.75]
    )
    cuts = {int(np.abs(below - share).argmin()) for share in shares}
    if len(cuts) < 3:
        # Most rows share one value, so the others get a cut of their own.
        cuts.add(int(np.abs(below - (below[max(cuts)] + 1) / 2).argmin()))
    return [values > tally.values[cut] for cut in sorted(cuts)]


def _picks_by_class(
    catalogue: Catalogue, shortlist: Shortlist, layers: Layers, describe: Callable[[Pick], Finding | None]
) -> list[tuple[Finding, float]]:
    """The rules that raise each class, with every class's best before any class's second."""
    each = max(2, math.ceil(MOST_DRIVERS / len(catalogue.outcomes)))
    ranked: list[tuple[int, tuple[Finding, float]]] = []
    for outcome in catalogue.outcomes:
        own = (shortlist.outcomes == outcome) & (shortlist.scores > 0)
        rising = Shortlist(shortlist.rules[own], shortlist.outcomes[own], shortlist.scores[own])
        ranked += enumerate(Thinning(catalogue, rising, np.array([outcome]), layers).picks(each, describe))
    ranked.sort(key=lambda entry: (entry[0], -entry[1][1]))
    return [found for _, found in ranked[: max(MOST_DRIVERS, len(catalogue.outcomes))]]


def _finding(matrix: Matrix, target: Target, catalogue: Catalogue, pick: Pick) -> Finding | None:
    rule = catalogue.rule(np.sort(pick.rule))
    if not target.classes:
        return amount_finding(matrix, rule, target, pick.sign, pick.critical_z, pick.p_adjusted)
    outcome = target.outcome(target.classes[pick.outcome - int(catalogue.outcomes[0])])
    found = rate_finding("driver", matrix, rule, outcome, pick.p_adjusted)
    # Leaving out one class's rows raises every other class a little, which says nothing about them.
    is_remainder = found.rows > target.tally.rows / 2 and found.value < _LEAST_LIFT * found.baseline
    return None if target.task == "multiclass" and is_remainder else found
