"""What a rule says about a response once other rules are allowed for, in a linear model.

Every sum here is a count of rows, so nothing depends on their order.
"""

import numpy as np

from assay._runtime.arrays import Floats, Ints, Mask
from assay.patterns.tabular.catalogue import Catalogue

# A rule that the others determine this closely selects no rows of its own.
_LEAST_SPREAD = 0.02


class Allowance:
    """`rules` are the candidates; `covariates`, by position among them, are those allowed for so far.

    The response is the sum of the catalogue's `responses`, and `sums` are its deviations from the mean.
    """

    def __init__(self, catalogue: Catalogue, rules: Ints, responses: Ints) -> None:
        self.catalogue, self.rules, self.responses = catalogue, rules, responses
        self.covariates: list[int] = []
        self.overlaps = np.zeros((len(rules), 0))
        self.sizes, self.sums = np.zeros(len(rules)), np.zeros(len(rules))
        self.hits = np.zeros((len(rules), len(responses)), np.int64)
        self.recount(np.arange(len(rules)))

    def recount(self, indices: Ints) -> None:
        """Count some rules afresh."""
        catalogue = self.catalogue
        counts = catalogue.count(self.rules[indices], np.array([0, *self.responses]))
        mean = catalogue.sizes[self.responses].sum() / catalogue.rows
        self.sizes[indices], self.hits[indices] = counts[:, 0], counts[:, 1:]
        self.sums[indices] = counts[:, 1:].sum(axis=1) - counts[:, 0] * mean
        self.overlaps[indices] = self._overlaps(indices, self.covariates)

    def add(self, covariates: list[int], rivals: Ints) -> None:
        """Allow for more rules. Only the `rivals` can be asked about afterwards."""
        self.covariates += covariates
        needed = np.array([*self.covariates, *rivals])
        self.overlaps = np.pad(self.overlaps, ((0, 0), (0, len(covariates))))
        self.overlaps[needed, -len(covariates) :] = self._overlaps(needed, covariates)
        self.overlaps[covariates] = self.overlaps[self.covariates, -len(covariates) :].T

    def drop_last(self) -> None:
        """Undo the addition of one covariate."""
        self.covariates.pop()
        self.overlaps = self.overlaps[:, :-1]

    def retained(self, indices: Ints, allowed_for: Mask) -> Floats:
        """The share of each rule's correlation with the response that its chosen covariates leave."""
        rows, sums = self.catalogue.rows, self.sums[indices]
        spread = (self.sizes[indices] * (1 - self.sizes[indices] / rows)).clip(1e-9)
        left_spread, left_sums = spread.copy(), sums.copy()
        covariates = np.array(self.covariates, np.int64)
        gram = self.overlaps[covariates] - np.outer(self.sizes[covariates], self.sizes[covariates]) / rows
        shared = self.overlaps[indices] - np.outer(self.sizes[indices], self.sizes[covariates]) / rows
        for alike in _equal_rows(allowed_for) if len(covariates) else ():
            used = allowed_for[alike[0]]
            part = shared[alike][:, used]
            weights = np.linalg.solve(gram[used][:, used] + 1e-6 * np.eye(used.sum()), part.T).T
            left_spread[alike] -= (weights * part).sum(axis=1)
            left_sums[alike] -= weights @ self.sums[covariates[used]]
        distinct = (left_spread > _LEAST_SPREAD * spread) & (sums != 0)
        ratio = left_sums / np.where(distinct, sums, 1) * np.sqrt(spread / left_spread.clip(1e-9))
        return np.where(distinct, ratio, 0.0)

    def _overlaps(self, indices: Ints, others: list[int]) -> Ints:
        rules, theirs = self.rules[indices], self.rules[others]
        single = ~theirs[:, 1:].any(axis=1)
        counts = np.empty((len(rules), len(others)), np.int64)
        if single.any():
            counts[:, single] = self.catalogue.count(rules, theirs[single, 0])
        for position in np.flatnonzero(~single):
            joined = np.column_stack([rules, np.tile(theirs[position, 1:], (len(rules), 1))])
            counts[:, position] = self.catalogue.count(joined, theirs[position, :1])[:, 0]
        return counts


def _equal_rows(mask: Mask) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for position, row in enumerate(mask):
        groups.setdefault(row.tobytes(), []).append(position)
    return list(groups.values())
