"""RIPPER: a list of rules, learned class by class."""

from assay.predict.ripper.model import Ripper

__all__ = ["Ripper"]
