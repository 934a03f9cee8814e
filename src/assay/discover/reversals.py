"""Simpson's paradox: a difference that points the other way inside the groups of another column."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from assay._runtime.arrays import Bytes, Floats, Ints
from assay.conditions import Condition, Findings, Rule
from assay.data import Kind
from assay.discover.outcomes import Outcome
from assay.discover.relevance import Link
from assay.patterns.bin_rules import bin_rule
from assay.quality.profile import Profile
from assay.quality.target import Target
from assay.splits.bins import MISSING, OTHER, Binning

_MOST_LISTED, _MOST_DIVIDERS, _MOST_UNLISTED, _PARTS, _TESTED_ROWS = 3, 20, 8, 8, 50_000
# Reversed groups must hold this share of the evidence, and groups with evidence this share of a rule's rows.
_MOSTLY, _COVERED = 0.8, 0.5
_CLEAR_LINK = 1e-3


@dataclass(frozen=True)
class Reversal:
    """A rule's difference reverses within `column`. `finding` is its number, if it is a listed driver."""

    finding: int | None
    rule: Rule
    column: str
    text: str

    def to_dict(self) -> dict[str, Any]:
        """The form that findings.json holds."""
        return {
            "finding": self.finding,
            "columns": self.rule.columns,
            "within": self.column,
            "text": self.text,
        }


class _Claim(NamedTuple):
    finding: int | None
    rule: Rule
    outcome: Outcome


class _Groups(NamedTuple):
    """A column's few groups: each bin's group, and that of each tested row."""

    binning: Binning
    of_bins: Bytes
    of_rows: Bytes


def find_reversals(
    profile: Profile, target: Target, drivers: Findings, links: list[Link], alpha: float
) -> list[Reversal]:
    """The drivers that reverse, and then any plain difference which does, and so was not listed as one."""
    rows = np.sort(profile.sample(_TESTED_ROWS, target.values))
    texts = {column.name for column in profile.matrix.columns if column.kind == Kind.TEXT}
    linked = [link.column for link in links if link.p_value < _CLEAR_LINK and link.column not in texts]
    dividers = {name: _groups(profile, name, rows) for name in linked[:_MOST_DIVIDERS]}
    claims = list(_claims(profile, target, drivers, linked))
    critical = -NormalDist().inv_cdf(alpha / max(1, len(claims) * len(dividers)))
    found: list[Reversal] = []
    for claim in claims:
        inside, scores = claim.rule.mask(profile.matrix)[rows], claim.outcome.scores[rows]
        sign = np.sign((scores - scores.mean()) @ inside)
        tests = {
            name: _against(groups.of_rows, inside, sign * scores)
            for name, groups in dividers.items()
            if name not in claim.rule.columns
        }
        name = max(tests, key=lambda name: tests[name][0], default=None)
        if (
            name
            and tests[name][0] > critical
            and not any(one.rule.columns == claim.rule.columns for one in found)
        ):
            found += _described(profile, claim, dividers[name], tests[name][1])
    return found[:_MOST_LISTED]


def _claims(profile: Profile, target: Target, drivers: Findings, linked: list[str]) -> Iterator[_Claim]:
    outcomes: dict[Condition, Outcome] = {}
    for number, driver in enumerate(drivers, 1):
        if driver.outcome not in outcomes:
            code = target.column.to_number(driver.outcome.values[0]) if target.classes else None
            outcomes[driver.outcome] = Outcome.of_target(profile, target, code)
        yield _Claim(number, driver.rule, outcomes[driver.outcome])
    told = {driver.rule.columns[0] for driver in drivers if len(driver.rule.columns) == 1}
    binnings = (profile.bins.binnings[profile.matrix.positions[name]] for name in linked if name not in told)
    if target.task != "multiclass":
        outcome = Outcome.of_target(profile, target)
        # With two values there is no choice of which difference is meant.
        for binning in [one for one in binnings if len(one.sizes) == 2 and not np.isnan(one.sole).any()][
            :_MOST_UNLISTED
        ]:
            yield _Claim(None, bin_rule(binning, *[int(binning.sizes.argmin())] * 2), outcome)


def _groups(profile: Profile, name: str, rows: Ints) -> _Groups:
    position = profile.matrix.positions[name]
    binning, of_bins = profile.bins.binnings[position], np.arange(256, dtype=np.uint8)
    if binning.column.continuous:
        of_bins[:MISSING] = np.searchsorted(binning.spread_cuts(_PARTS), np.arange(MISSING))
    return _Groups(binning, of_bins, of_bins[profile.bins.codes[position][rows]])


def _against(groups: Bytes, inside: np.typing.NDArray[np.bool_], scores: Floats) -> tuple[float, int]:
    """Mantel and Haenszel's z for lower scores inside the rule, group by group; and the clearest group."""
    sizes, own = np.bincount(groups, minlength=256), np.bincount(groups[inside], minlength=256)
    deviations = scores - (np.bincount(groups, scores, 256) / sizes.clip(1))[groups]
    shortfalls = -np.bincount(groups[inside], deviations[inside], 256)
    variances = own * (sizes - own) / (sizes * (sizes - 1)).clip(1) * np.bincount(groups, deviations**2, 256)
    informed = variances > 1e-12
    if (
        own[informed].sum() <= _COVERED * own.sum()
        or variances[shortfalls > 0].sum() < _MOSTLY * variances.sum()
    ):
        return 0.0, 0
    clearest = (shortfalls / np.sqrt(variances.clip(1e-12)))[:OTHER].argmax()
    return float(shortfalls.sum() / np.sqrt(variances.sum())), int(clearest)


def _described(profile: Profile, claim: _Claim, groups: _Groups, example: int) -> list[Reversal]:
    """The warning, counted on all rows; none if the figures that it would quote do not show the reversal."""
    bins = np.flatnonzero(groups.of_bins[: len(groups.binning.sizes)] == example)
    if not len(bins):
        return []
    group, outcome = bin_rule(groups.binning, int(bins[0]), int(bins[-1])), claim.outcome
    inside, within = claim.rule.mask(profile.matrix), group.mask(profile.matrix)
    levels = [outcome.level(rows) for rows in (inside, ~inside, inside & within, ~inside & within)]
    values = [level.value for level in levels if level]
    if len(values) < len(levels) or (values[0] - values[1]) * (values[2] - values[3]) >= 0:
        return []
    own, rest, own_within, rest_within = map(outcome.spell, values)
    name, (overall, reversed_) = (
        groups.binning.column.name,
        ("higher", "lower")[:: 1 if values[0] > values[1] else -1],
    )
    text = (
        f"Where {claim.rule}, {outcome.subject} is {overall} than elsewhere ({own} against {rest}), but this "
        f"reverses inside the groups of {name}. Where {group}, it is {reversed_}: "
        f"{own_within} against {rest_within}."
    )
    return [Reversal(claim.finding, claim.rule, name, text)]
