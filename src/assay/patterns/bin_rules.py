"""A run of a column's bins, as a rule."""

import numpy as np

from assay.conditions import Condition, Rule
from assay.splits.bins import Binning


def bin_rule(binning: Binning, first: int, last: int) -> Rule:
    """The rows in the bins from `first` to `last`. Only a column of amounts or dates has runs of several."""
    column, cuts = binning.column, binning.cuts
    if first == last and not np.isnan(binning.sole[first]):
        return Rule((Condition(column, "in", (column.to_value(binning.sole[first]),)),))
    above = [Condition(column, ">", (column.to_value(cut),)) for cut in cuts[:first][-1:]]
    up_to = [Condition(column, "<=", (column.to_value(cut),)) for cut in cuts[last : last + 1]]
    return Rule((*above, *up_to) or (Condition(column, "present"),))
