"""Model files, which hold data and never code."""

from assay.store.archive import load, save

__all__ = ["load", "save"]
