"""Where compiled kernels are kept between runs."""

import hashlib
import os
import tempfile
from functools import cache
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent.parent


@cache
def cache_folder() -> Path | None:
    """The folder for this version of the kernels, or None where it cannot be written."""
    root = os.environ.get("ASSAY_CACHE_DIR") or platformdirs.user_cache_dir("assay")
    folder = Path(root) / f"kernels-{_source_hash()}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


def _source_hash() -> str:
    # Numba checks only a kernel's own file, so a changed callee must change the folder instead.
    digest = hashlib.sha256()
    for path in sorted(_PACKAGE.rglob("*.py")):
        source = path.read_bytes()
        if b"@kernel" in source:
            digest.update(source)
    return digest.hexdigest()[:16]
