"""Neural models, from the `deep` extra. PyTorch loads only when one of them is fitted or used."""

from typing import TYPE_CHECKING

from assay._runtime.exports import exporter

if TYPE_CHECKING:
    from assay.deep.convolutional import CNNClassifier as CNNClassifier
    from assay.deep.recurrent import RNNClassifier as RNNClassifier
    from assay.deep.text import TextEmbedder as TextEmbedder

_HOMES = {
    "CNNClassifier": "convolutional",
    "RNNClassifier": "recurrent",
    "TextEmbedder": "text",
}
__all__ = sorted(_HOMES)
__getattr__ = exporter(__name__, _HOMES)
