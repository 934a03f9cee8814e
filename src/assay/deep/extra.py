"""The one check that the `deep` extra is installed."""

from importlib.util import find_spec

from assay._runtime.errors import AssayError


def require_extra(purpose: str, module: str = "torch") -> None:
    """Stop unless `module` can be imported, naming the command that installs it. Nothing is imported."""
    if find_spec(module) is None:
        raise AssayError(f'{purpose} needs the deep extra. In assay\'s folder, run: pip install ".[deep]"')
