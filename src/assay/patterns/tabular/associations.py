"""Associations: one or two conditions under which a condition on another column is more common."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from assay._runtime.arrays import Ints
from assay._runtime.words import percent, quoted
from assay.conditions import Condition, Finding, Findings, Rule
from assay.data.matrix import Matrix
from assay.data.notes import Problem
from assay.patterns.tabular.catalogue import Catalogue
from assay.patterns.tabular.evidence import evidence_rows, rate_finding
from assay.patterns.tabular.screening import screen_associations
from assay.patterns.tabular.testing import Layers, refine, worst_log_p
from assay.quality.profile import Profile

MOST_ASSOCIATIONS = 15
_MOST_TRIES = 100
_REPEAT_DISCOUNT = 0.85
_NEARLY_SAME = 0.97
_SMALL_SHARE = 0.05


def find_associations(
    profile: Profile, columns: list[str], alpha: float, share: float = 1.0
) -> tuple[Findings, list[Problem]]:
    """The associations among `columns`, and the trivial ones that turned up, as problems of the data.

    An association adds to the list if it links columns that neither the ones above it nor the profile's
    restatements already link, directly or through others.
    """
    bins = profile.bins.select([profile.matrix.positions[name] for name in columns], evidence_rows(profile))
    catalogue = Catalogue.of(bins, (), profile.n_jobs)
    if len(catalogue) < 2:
        return Findings(), []
    _, pairs, triples = catalogue.rule_counts(ranges=False)
    layers = Layers((pairs, 3 * triples), alpha, share)
    shortlist = screen_associations(catalogue, layers)
    used = catalogue.column[np.column_stack([shortlist.rules[:, :2], shortlist.outcomes])]
    links = _Links(len(columns))
    for restatement in profile.restatements:
        # A value that a handful of rows share does not explain how two columns go together.
        if not 0 < restatement.problem.count < _SMALL_SHARE * profile.rows:
            links.join(columns.index(name) for name in restatement.columns if name in columns)
    findings: list[Finding] = []
    trivial: list[Problem] = []
    scores = shortlist.scores.copy()
    for _ in range(_MOST_TRIES):
        merits = scores * links.novelty(used)
        if len(findings) == MOST_ASSOCIATIONS or not merits.any():
            break
        best = int(merits.argmax())
        scores[best] = 0
        if finding := _tested(
            profile, catalogue, shortlist.rules[best], int(shortlist.outcomes[best]), layers
        ):
            restates = _is_restatement(finding, profile.matrix)
            links.join((column for column in used[best].tolist() if column >= 0), listed=not restates)
            trivial += [_as_problem(finding)] if restates else []
            findings += [] if restates else [finding]
    return Findings(tuple(findings), sum(layers.sizes)), trivial


class _Links:
    """Which columns are already linked. The last slot stands for the padding of short rules."""

    def __init__(self, columns: int) -> None:
        self.group = np.arange(columns + 1)
        self.uses: Counter[int] = Counter()

    def join(self, columns: Iterable[int], *, listed: bool = False) -> None:
        members = list(columns)
        self.group[np.isin(self.group, self.group[members])] = self.group[members[:1]]
        self.uses.update(members if listed else ())

    def novelty(self, used: Ints) -> np.typing.NDArray[np.float64]:
        """0 for a rule whose outcome is linked to one of its conditions; lower for much-used columns."""
        groups = self.group[used]
        repeats = np.array([self.uses[column] for column in range(len(self.group))])[used].sum(axis=1)
        return np.asarray((groups[:, :2] != groups[:, 2:]).all(axis=1) * _REPEAT_DISCOUNT**repeats)


def _tested(
    profile: Profile, catalogue: Catalogue, rule: Ints, outcome: int, layers: Layers
) -> Finding | None:
    rule = refine(catalogue, rule, outcome, 1)[0]
    length = int(np.count_nonzero(rule))
    if length == 1:
        outcome = int(refine(catalogue, np.array([outcome]), int(rule[0]), 1)[0][0])
        rule[0], outcome = sorted((int(rule[0]), outcome), key=lambda index: catalogue.sizes[index])
    p_adjusted = layers.adjusted(worst_log_p(catalogue, rule, outcome, 1), length)
    if p_adjusted > layers.alpha:
        return None
    return rate_finding(
        "association", profile.matrix, catalogue.rule(np.sort(rule)), catalogue.condition(outcome), p_adjusted
    )


def _is_restatement(finding: Finding, matrix: Matrix) -> bool:
    """Whether, where their values are known, the two sides select and leave out all but the same rows."""
    valued = (one.column for one in (*finding.rule, finding.outcome) if one.values)
    known = Rule(tuple(Condition(column, "present") for column in valued)).mask(matrix)
    left, right = finding.rule.mask(matrix)[known], finding.outcome.mask(matrix)[known]
    rows, both, either = len(left), int((left & right).sum()), int((left | right).sum())
    return both >= _NEARLY_SAME * either and rows - either >= _NEARLY_SAME * (rows - both)


def _as_problem(finding: Finding) -> Problem:
    text = (
        f"{quoted(finding.outcome.column.name)} nearly restates "
        f"{' and '.join(map(quoted, finding.rule.columns))}: "
        f"{finding.outcome} in {percent(finding.value)} of the rows where {finding.rule}, "
        "and in hardly any other that has both."
    )
    return Problem(
        "repeated_value",
        tuple(finding.columns),
        text,
        "Count it once, not as separate evidence.",
        count=finding.rows,
    )
