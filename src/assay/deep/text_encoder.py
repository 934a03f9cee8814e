"""A pretrained sentence model as plain data, and the vectors that it gives.

It is rebuilt from its settings, tokenizer and weights. No path or name in it is ever looked up, so using a
stored one fetches nothing and runs no code from the file.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assay._runtime.blocks import advance
from assay._runtime.errors import AssayError
from assay._runtime.lazy import lazy
from assay.deep.extra import require_extra

Vectors = NDArray[np.float32]
ARCHITECTURES = ("albert", "bert", "camembert", "distilbert", "electra", "mpnet", "roberta", "xlm-roberta")
POOLINGS = ("mean", "first")
_BATCH_TOKENS, _BLOCK_TEXTS, _REMEMBERED_TEXTS, _TOKEN_LETTERS = 2048, 4096, 100_000, 40
# Folds run side by side, and would each embed the same texts.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, eq=False, repr=False)
class Encoder:
    """`tokenizer` is the JSON of a fast tokenizer, and a text is read up to its `longest` tokens."""

    architecture: str
    settings: dict[str, Any]
    tokenizer: str
    weights: dict[str, NDArray[Any]]
    pooling: str
    longest: int

    @property
    def width(self) -> int:
        """The length of a vector."""
        return int(self.settings.get("hidden_size") or self.settings["dim"])

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text. Up to 100,000 are remembered, so that no fold embeds one again."""
        with _ONE_AT_A_TIME:
            new = [text for text in dict.fromkeys(texts) if text not in self._remembered]
            found = self._remembered | dict(zip(new, self._embed(new), strict=True))
            self._remembered.update(found if len(found) <= _REMEMBERED_TEXTS else {})
        return np.array([found[text] for text in texts], np.float32).reshape(len(texts), self.width)

    def __getstate__(self) -> dict[str, Any]:
        """A copy has neither the network nor the texts that it has seen."""
        return {name: part for name, part in vars(self).items() if not name.startswith("_")}

    def check_stored(self) -> None:
        """Raise ValueError unless this is a known kind of network, with no private setting."""
        known = self.architecture in ARCHITECTURES and self.pooling in POOLINGS and self.longest > 0
        if not known or any(name.startswith("_") for name in self.settings) or self.width < 1:
            raise ValueError("not a sentence model")

    @lazy
    def _remembered(self) -> dict[str, Vectors]:
        return {}

    @lazy
    def _parts(self) -> tuple[Any, Any]:
        """The tokenizer, and the network on a GPU if there is one."""
        require_extra("embedding text", "sentence_transformers")
        import torch
        from transformers import AutoConfig, AutoModel

        try:
            tokenizer = import_module("tokenizers").Tokenizer.from_str(self.tokenizer)
            config = AutoConfig.for_model(self.architecture)
            config.update({name: self.settings[name] for name in self.settings.keys() & config.to_dict()})
            with torch.random.fork_rng(devices=[]):
                network = AutoModel.from_config(config, trust_remote_code=False)
            network.load_state_dict({name: torch.from_numpy(part) for name, part in self.weights.items()})
        except Exception as error:
            # Three libraries read these parts, and each has errors of its own.
            raise AssayError(
                "the sentence model's parts do not fit together. Fit the model again."
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(self.longest)
        return tokenizer, network.eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def _embed(self, texts: list[str]) -> Vectors:
        vectors = np.empty((len(texts), self.width), np.float32)
        for start in range(0, len(texts), _BLOCK_TEXTS):
            heads = [text[: _TOKEN_LETTERS * self.longest] for text in texts[start : start + _BLOCK_TEXTS]]
            tokens, done = [one.ids for one in self._parts[0].encode_batch_fast(heads)], start
            for batch in _batches(np.array(list(map(len, tokens)))):
                vectors[start + batch] = self._pooled([tokens[at] for at in batch])
                advance("embedding texts", done := done + len(batch), len(texts))
        return vectors

    def _pooled(self, tokens: list[list[int]]) -> Vectors:
        import torch

        network = self._parts[1]
        with torch.inference_mode():
            states = network(input_ids=torch.tensor(tokens, device=network.device)).last_hidden_state
            pooled = states.mean(dim=1) if self.pooling == "mean" else states[:, 0]
            return np.asarray(torch.nn.functional.normalize(pooled.float()).cpu().numpy())


def _batches(lengths: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Texts of one length together, so that none is padded."""
    groups = ((np.flatnonzero(lengths == length), length) for length in np.unique(lengths))
    return [
        part
        for own, length in groups
        for part in np.array_split(own, min(len(own), 1 + len(own) * length // _BATCH_TOKENS))
    ]
