"""Pure functions of counts. Each is a kernel, so Python and other kernels share one definition."""

from assay.measures.coding import exception_bits, rule_bits
from assay.measures.covering import foil_gain, pruning_value
from assay.measures.dependence import chi_square, cramers_v, information_gain
from assay.measures.impurity import entropy, gini, misclassification
from assay.measures.significance import log_fisher, two_group_z, wilson_interval

__all__ = [
    "chi_square",
    "cramers_v",
    "entropy",
    "exception_bits",
    "foil_gain",
    "gini",
    "information_gain",
    "log_fisher",
    "misclassification",
    "pruning_value",
    "rule_bits",
    "two_group_z",
    "wilson_interval",
]
