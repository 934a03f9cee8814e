"""Patterns in baskets, sequences and tables. Names load on first use, so each costs only its own imports."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.patterns.association.api import rules as rules
    from assay.patterns.association.result import Rules as Rules
    from assay.patterns.budget import TooManyPatternsError as TooManyPatternsError
    from assay.patterns.frequent.api import itemsets as itemsets
    from assay.patterns.frequent.result import Itemsets as Itemsets
    from assay.patterns.sequential.api import sequences as sequences
    from assay.patterns.sequential.result import SequentialPatterns as SequentialPatterns
    from assay.patterns.sequential.result import SequentialRules as SequentialRules
    from assay.patterns.tabular.drivers import subgroups as subgroups

_HOMES = {
    "Itemsets": "frequent.result",
    "Rules": "association.result",
    "SequentialPatterns": "sequential.result",
    "SequentialRules": "sequential.result",
    "TooManyPatternsError": "budget",
    "itemsets": "frequent.api",
    "rules": "association.api",
    "sequences": "sequential.api",
    "subgroups": "tabular.drivers",
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
