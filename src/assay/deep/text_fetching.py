"""Getting a pretrained sentence model from a folder or the hub. Only fitting a `TextEmbedder` leads here."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from assay._runtime.errors import AssayError, AssayWarning
from assay._runtime.words import listed, quoted
from assay.deep.extra import require_extra
from assay.deep.text_encoder import ARCHITECTURES, POOLINGS, Encoder

_PROBE = "A Quick check: does the café's copy agree?"
_ONE_AT_A_TIME = Lock()


def fetch(model: str) -> Encoder:
    """The model in a folder, or of a hub name. One that is not in the hub's cache yet is downloaded."""
    require_extra("embedding text", "sentence_transformers")
    folder = Path(model).expanduser()
    if model and folder.is_dir():
        model, changed = (
            str(folder.resolve()),
            max(one.stat().st_mtime_ns for one in [folder, *folder.iterdir()]),
        )
    elif (
        not model
        or model[0] in "./~"
        or "\\" in model
        or model.count("/") > 1
        or (folder.parent.is_dir() and "/" in model)
    ):
        raise AssayError(f"there is no folder {quoted(model, 200)} with a sentence model.")
    else:
        changed = None
    with _ONE_AT_A_TIME:
        return _fetched(model, changed)


@lru_cache(maxsize=2)
def _fetched(model: str, changed: int | None) -> Encoder:
    try:
        with _quietly():
            loaded = _load(model, may_download=changed is None)
    except Exception as error:
        # The hub, the network and each kind of file have errors of their own.
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200].rstrip(". ")
        raise AssayError(
            f"cannot load the sentence model {quoted(model, 200)}: {cause}. "
            "Give a hub name or a folder, whose weights are safetensors."
        ) from error
    if (encoder := _copied(loaded)) is None:
        raise AssayError(
            f"{quoted(model, 200)} is not a plain sentence model. Choose one that pools the tokens "
            f"of {listed(ARCHITECTURES, len(ARCHITECTURES), 'or')} "
            "by their mean or the first, and does no more."
        )
    return encoder


def _load(model: str, *, may_download: bool) -> Any:
    from sentence_transformers import SentenceTransformer

    safely = {"device": "cpu", "trust_remote_code": False, "model_kwargs": {"use_safetensors": True}}
    with suppress(*[OSError] * may_download):
        return SentenceTransformer(model, local_files_only=True, **safely)
    warnings.warn(
        f"downloading {model} from the Hugging Face hub, once. No text is sent.", AssayWarning, stacklevel=2
    )
    return SentenceTransformer(model, **safely)


def _copied(loaded: Any) -> Encoder | None:
    """The model as data, if that gives the vector which the model itself gives."""
    network = getattr(loaded[0], "auto_model", None)
    if network is None or network.config.model_type not in ARCHITECTURES:
        return None
    settings = {
        name: value
        for name, value in network.config.to_dict().items()
        if isinstance(value, bool | int | float | str) and not name.startswith("_") and name != "dtype"
    }
    weights = {name: part.numpy().copy() for name, part in network.float().state_dict().items()}
    tokenizer, wanted = (
        loaded.tokenizer.backend_tokenizer.to_str(),
        loaded.encode([_PROBE], normalize_embeddings=True, show_progress_bar=False),
    )
    plain = Encoder(network.config.model_type, settings, tokenizer, weights, "", int(loaded.max_seq_length))
    copies = (replace(plain, pooling=pooling) for pooling in POOLINGS if plain.width == wanted.shape[1])
    return next((copy for copy in copies if np.allclose(copy([_PROBE]), wanted, atol=2e-3)), None)


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the libraries' own progress bars and remarks."""
    from transformers.utils import logging as bars

    shown, before = bars.is_progress_bar_enabled(), logging.root.manager.disable
    bars.disable_progress_bar()
    logging.disable(logging.WARNING)
    try:
        yield
    finally:
        logging.disable(before)
        if shown:
            bars.enable_progress_bar()
