"""Steps that prepare a table: each learns in `fit` alone, and can be saved and replayed."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.prepare.cleaner import Cleaner as Cleaner
    from assay.prepare.imputer import Imputer as Imputer
    from assay.prepare.tables import aggregate as aggregate
    from assay.prepare.tables import generalize as generalize
    from assay.prepare.tables import sample as sample
    from assay.prepare.transformers import Discretizer as Discretizer
    from assay.prepare.transformers import Encoder as Encoder
    from assay.prepare.transformers import Reshaper as Reshaper
    from assay.prepare.transformers import Scaler as Scaler
    from assay.prepare.transformers import Smoother as Smoother

_HOMES = {
    "Cleaner": "cleaner",
    "Imputer": "imputer",
    **dict.fromkeys(["Discretizer", "Encoder", "Reshaper", "Scaler", "Smoother"], "transformers"),
    **dict.fromkeys(["aggregate", "generalize", "sample"], "tables"),
    "find_duplicates": "duplicates",
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
