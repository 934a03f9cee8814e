"""Tables as assay holds them: what each column is, and the numbers that algorithms see."""

from assay.data.column import Column, Kind
from assay.data.matrix import Matrix
from assay.data.schema import Schema

__all__ = ["Column", "Kind", "Matrix", "Schema"]
