"""Duplicate detection and record linkage."""

from assay.prepare.duplicates.api import find_duplicates, profile_duplicates
from assay.prepare.duplicates.result import Duplicates

__all__ = ["Duplicates", "find_duplicates", "profile_duplicates"]
