"""Neural models, from the `deep` extra. PyTorch loads only when one of them is fitted or used."""

from assay._runtime.exports import exporter

_HOMES: dict[str, str] = {}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
