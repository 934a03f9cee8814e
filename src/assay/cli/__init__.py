"""The `assay` command. A command's module loads the library only when it runs, so help is instant."""

import gc
import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from assay._runtime.errors import AssayError
from assay._runtime.version import __version__
from assay.cli.terminal import note, reporting

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = (
    *("mine", "rows", "check", "profile", "clean", "dedupe", "features", "learn", "apply", "export"),
    *("cluster", "outliers", "distance", "itemsets", "rules", "sequences", "privacy", "anonymize", "convert"),
)
for _name in _COMMANDS:
    # A vector may start with a minus sign.
    _settings = {"ignore_unknown_options": _name == "distance"}
    app.command(_name, context_settings=_settings)(getattr(import_module(f"assay.cli.{_name}"), _name))


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Turn a dirty table into findings that a person can read, check and act on."""
    if version or context.invoked_subcommand is None:
        print(f"assay {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status. Bad input or usage gets one plain message."""
    try:
        with reporting():
            status = app(arguments, prog_name="assay", standalone_mode=False)
        sys.stdout.flush()
    except AssayError as error:
        return _fail(str(error))
    except typer.TyperException as error:
        return _fail(
            f"{error.format_message().rstrip('.')}. Add --help to see the options.".replace("?.", "?")
        )
    except MemoryError:
        return _fail("out of memory. Use fewer rows or columns, or a machine with more memory.")
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        # The reader has gone, as `head` does; the flush at exit must not complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status if isinstance(status, int) else 0


def _fail(message: str) -> int:
    note(message, "error")
    return 2


def main() -> None:
    """The console script."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Libraries allocate a million objects as they load. Collecting cycles among them, then and again at
    # exit, is a fifth of a short run.
    gc.set_threshold(200_000)
    # Idle BLAS threads otherwise spin for a tenth of a second after loading, on cores that reading needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "20")
    sys.setswitchinterval(0.0005)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
