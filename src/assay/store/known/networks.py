"""Neural networks. Their weights are plain arrays."""

TYPES = {
    "CNNClassifier": "deep.convolutional:CNNClassifier",
    "RNNClassifier": "deep.recurrent:RNNClassifier",
    "RNNClassifier.Code": "deep.steps:Code",
}
