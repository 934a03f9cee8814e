"""The names of the ways to score and select columns."""

import re
from collections.abc import Collection

from assay._runtime.parameters import check_choice

FILTERS = ("variance", "correlation", "chi2", "information_gain", "gain_ratio", "strength", "mrmr")
WRAPPERS = ("forward", "backward", "stepwise", "rfe", "exhaustive")
EMBEDDED = ("lasso", "tree")
METHODS = ("auto", *FILTERS, *WRAPPERS, *EMBEDDED)
_OTHER_NAMES = {
    "chi2": ("chi_square", "chi_squared", "chisquare"),
    "information_gain": ("info_gain", "infogain", "gain", "mutual_info", "mutual_information"),
    "correlation": ("pearson",),
    "mrmr": ("redundancy",),
    "rfe": ("recursive", "recursive_elimination"),
    "lasso": ("l1",),
    "tree": ("forest", "importance", "tree_importance"),
}
_MEANT = {other: name for name, others in _OTHER_NAMES.items() for other in others}


def method_named(name: object, known: Collection[str] = METHODS) -> str:
    """The one of the `known` methods that a name means, however it is spelled."""
    plain = re.sub("[ -]", "_", str(name).lower())
    return check_choice("method", _MEANT.get(plain, plain), known)
