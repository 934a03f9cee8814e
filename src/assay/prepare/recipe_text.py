"""A recipe as TOML. The keys are the fields of `Recipe` and its steps, and never change meaning."""

import json
import tomllib
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, get_type_hints

import tomli_w

from assay._runtime.errors import AssayError, suggestion
from assay._runtime.version import __version__
from assay._runtime.words import quoted
from assay.prepare.plain import check_keys, from_plain, to_plain
from assay.prepare.recipe import Recipe
from assay.prepare.steps.aggregate import Aggregate
from assay.prepare.steps.base import Step
from assay.prepare.steps.derive import Derive
from assay.prepare.steps.discretize import Discretize
from assay.prepare.steps.encode import Encode
from assay.prepare.steps.generalize import Generalize
from assay.prepare.steps.impute import Impute
from assay.prepare.steps.reshape import Reshape
from assay.prepare.steps.rows import Drop, Keep, Sample, is_drop
from assay.prepare.steps.scale import Scale
from assay.prepare.steps.smooth import Smooth

FORMAT = 1
STEPS: dict[str, type[Step]] = {
    step.name: step
    for step in (
        Keep,
        Drop,
        Impute,
        Generalize,
        Derive,
        Aggregate,
        Smooth,
        Reshape,
        Discretize,
        Scale,
        Encode,
        Sample,
    )
}
_KEYS = ["format", "assay", "target", "read", "columns", "corrections", "step", "end"]
_MOST_VALUES, _LINE = 5000, 100
_PREFACE = """\
# Replay on a new file:   assay apply THIS FILE -o OUT
# After editing a step:   assay clean FILE --recipe THIS -o OUT
"""


def to_text(recipe: Recipe, put_aside: Callable[[int, Step], str]) -> str:
    """The recipe's text. `put_aside` stores a step that has learned too much for it, and says where."""
    table = to_plain(replace(recipe, steps=()))
    lines = [f"format = {FORMAT}", _line("assay", __version__)]
    lines += [_line("target", table["target"])] if "target" in table else []
    for name in (name for name in ("read", "columns") if name in table):
        lines += ["", f"[{name}]", *(_line(*pair) for pair in table[name].items())]
    for correction in table.get("corrections", ()):
        lines += ["", "[[corrections]]", *(_line(*pair) for pair in correction.items())]
    for number, step in enumerate(recipe.steps, 1):
        lines += ["", "[[step]]", *_section("step", _step_table(step, number, put_aside))]
    return _PREFACE + "\n".join([*lines, "", "[end]", ""])


def from_text(text: str, fetch: Callable[[str], Step]) -> Recipe:
    """The recipe in some text. `fetch` gives back a step that was put aside."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise AssayError(f"this is not valid TOML: {str(error)[:200]}.") from None
    _check_frame(table)
    steps = from_plain(tuple[dict, ...], table.get("step", []), "[[step]]")  # type: ignore[type-arg]
    fields = get_type_hints(Recipe)
    parts = {name: from_plain(fields[name], part, name) for name, part in table.items() if name in fields}
    return Recipe(
        **parts, steps=tuple(_step_of(step, f"step {number}", fetch) for number, step in enumerate(steps, 1))
    )


def _check_frame(table: dict[str, Any]) -> None:
    if type(number := table.get("format")) is not int or number < 1:
        raise AssayError(f"a recipe starts with the line format = {FORMAT}, and this has none.")
    if number > FORMAT:
        raise AssayError(
            f"this was written by a newer assay (format {number}), and {__version__} reads format {FORMAT}. "
            "Upgrade assay to use it."
        )
    check_keys(table, _KEYS, "a recipe")
    # Half a recipe is often valid TOML too.
    if "assay" in table and "end" not in table:
        raise AssayError("the last line, [end], is not there, so the file may be cut short. Copy it again.")
    if table.get("end"):
        raise AssayError("there are settings after [end]. Move them above it.")


def _step_table(step: Step, number: int, put_aside: Callable[[int, Step], str]) -> dict[str, Any]:
    table = {"do": step.name, **to_plain(step)}
    for name in ("method", "strategy"):
        table |= {name: getattr(step, name)} if hasattr(step, name) else {}
    if (fitted := table.pop("fitted", None)) is None:
        return table
    is_bulky = _count(fitted) > _MOST_VALUES
    return {**table, "stamp": _stamp(table), "fitted": put_aside(number, step) if is_bulky else fitted}


def _step_of(table: dict[str, Any], place: str, fetch: Callable[[str], Step]) -> Step:
    settings = {name: value for name, value in table.items() if name not in ("stamp", "fitted")}
    if not isinstance(name := settings.get("do"), str) or name not in STEPS:
        raise AssayError(f"{place} cannot do {quoted(name or '')}. {suggestion(str(name), STEPS)}")
    is_stale = table.get("stamp", _stamp(settings)) != _stamp(settings)
    fitted = None if is_stale else table.get("fitted")
    del settings["do"]
    if name == "impute" and is_drop(settings.get("strategy")):
        name, settings = "drop", {key: value for key, value in settings.items() if key != "strategy"}
    if not isinstance(fitted, str):
        return from_plain(STEPS[name], settings | ({} if fitted is None else {"fitted": fitted}), place)  # type: ignore[no-any-return]
    step, stored = from_plain(STEPS[name], settings, place), fetch(fitted)
    if type(stored) is not type(step):
        raise AssayError(f"the model file of {place} holds another kind of step.")
    return replace(step, fitted=stored.fitted)  # type: ignore[call-arg,attr-defined]


def _stamp(settings: dict[str, Any]) -> str:
    """A digest of a step's settings. Once they are edited, what was learned under them no longer counts."""
    return f"{zlib.crc32(json.dumps(settings, sort_keys=True, default=str).encode()):08x}"


def _count(plain: Any) -> float:
    """The scalars in plain data. An array has no place in the text at all."""
    if isinstance(plain, dict | list):
        return sum(map(_count, plain.values() if isinstance(plain, dict) else plain))
    return float("inf") if hasattr(plain, "shape") else 1


def _section(path: str, table: dict[str, Any]) -> Iterator[str]:
    """A line for each entry. A table too long for one becomes a section of its own."""
    long = {
        name: part
        for name, part in table.items()
        if isinstance(part, dict) and len(_line(name, part)) > _LINE
    }
    yield from (_line(name, part) for name, part in table.items() if name not in long)
    for name, part in long.items():
        lines = list(_section(f"{path}.{_key(name)}", part))
        yield from lines if lines[0].startswith("[") else [f"[{path}.{_key(name)}]", *lines]


def _line(name: str, value: Any) -> str:
    return f"{_key(name)} = {_inline(value)}"


def _inline(value: Any) -> str:
    # tomli-w spells the keys and scalars; left to itself, it would give every item of a list a line.
    if isinstance(value, dict):
        return "{ " + ", ".join(_line(*pair) for pair in value.items()) + " }" if value else "{}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"_": value}).removeprefix("_ = ").removesuffix("\n")


def _key(name: str) -> str:
    return tomli_w.dumps({name: 0}).removesuffix(" = 0\n")
