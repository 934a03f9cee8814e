"""The people in the data: who can be singled out, a safer copy, and how a model treats groups."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.privacy.anonymizing import anonymize as anonymize
    from assay.privacy.auditing import bias as bias
    from assay.privacy.exposure import risk as risk

_HOMES = {"anonymize": "anonymizing", "bias": "auditing", "risk": "exposure"}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
