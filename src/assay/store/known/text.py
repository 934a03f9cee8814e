"""Columns of text, and what models derive from them."""

TYPES = {
    "Prose": "data.prose:Prose",
    "Word": "data.prose:Word",
    "Axis": "data.prose:Axis",
    "Contains": "conditions.contains:Contains",
    "TextEmbedder": "deep.text:TextEmbedder",
    "TextEmbedder.Encoder": "deep.text_encoder:Encoder",
}
