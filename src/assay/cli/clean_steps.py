"""The steps that the options of `assay clean` stand for."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from assay._runtime.errors import AssayError
from assay.cli.options import assignments, split_list
from assay.prepare.steps.aggregate import Aggregate
from assay.prepare.steps.base import Step
from assay.prepare.steps.derive import Derive
from assay.prepare.steps.discretize import Discretize
from assay.prepare.steps.encode import Encode
from assay.prepare.steps.generalize import Generalize
from assay.prepare.steps.impute import Impute
from assay.prepare.steps.reshape import Reshape
from assay.prepare.steps.rows import Drop, Sample, is_drop
from assay.prepare.steps.scale import Scale
from assay.prepare.steps.smooth import Smooth

Names = tuple[str, ...]
_NEEDS = {
    "fill": ("impute",),
    "mark_missing": ("impute",),
    "by": ("impute", "smooth"),
    "bins": ("discretize", "smooth"),
    "depth": ("smooth",),
    "drop_first": ("encode",),
}


def steps_of(given: Mapping[str, Any]) -> list[Step]:
    """The steps in their fixed order. `given` holds the command's parameters by name."""
    for name, others in _NEEDS.items():
        if given[name] not in (None, False) and not any(given[other] for other in others):
            raise AssayError(f"--{name.replace('_', '-')} needs {' or '.join(f'--{one}' for one in others)}.")
    ignored = tuple(given["ignore"] or ())

    derived = assignments("--derive", "ratio=a/b", given["derive"])

    def each(option: str, make: Callable[[str, Names, Names], Step]) -> list[Step]:
        return [make(*choice) for choice in _choices(given[option] or (), ignored)]

    return [
        *each("impute", lambda method, names, skip: _filling(method, names, skip, given)),
        *(
            Generalize(name, to or None)
            for name, _, to in (one.partition("=") for one in given["generalize"] or ())
        ),
        *([Derive({name.strip(): sql for name, sql in derived.items()})] if derived else []),
        *_aggregating(given, ignored),
        *each("smooth", lambda method, names, skip: _smoothing(method, names, skip, given)),
        *each("reshape", lambda method, names, skip: Reshape(names, skip, method=method)),
        *each(
            "discretize",
            lambda method, names, skip: Discretize(names, skip, method=method, bins=given["bins"]),
        ),
        *each("scale", lambda method, names, skip: Scale(names, skip, method=method)),
        *each(
            "encode",
            lambda method, names, skip: Encode(
                names, skip, method=method, drop="first" if given["drop_first"] else "none"
            ),
        ),
        *_sampling(given),
    ]


def mappings_of(given: Sequence[str]) -> dict[str, dict[object, str]]:
    """The mappings that options such as sex=M:1,F:0 give, by column."""
    mappings: dict[str, dict[object, str]] = {}
    for name, text in (pair for one in given for pair in assignments("--map", "sex=M:1,F:0", [one]).items()):
        for old, mark, new in (pair.rpartition(":") for pair in split_list(text)):
            if not mark:
                raise AssayError(f'--map takes old and new values, as in --map sex=M:1,F:0, not "{text}".')
            mappings.setdefault(name, {})[old] = new
    return mappings


def _choices(options: Sequence[str], ignored: Names) -> Iterator[tuple[str, Names, Names]]:
    """Each method with its columns and those to skip. One that names none takes all that are left."""
    pairs = [
        (tuple(split_list(names)), method) for names, _, method in (one.rpartition("=") for one in options)
    ]
    named = [name for names, _ in pairs for name in names]
    yield from ((method, names, ()) for names, method in pairs if names)
    yield from ((method, (), (*ignored, *named)) for names, method in pairs if not names)


def _filling(method: str, names: Names, skip: Names, given: Mapping[str, Any]) -> Step:
    if is_drop(method):
        return Drop(names, skip)
    step = Impute(names, skip, strategy=method, add_indicator=given["mark_missing"])
    own = {"constant": {"fill_value": given["fill"]}, "group_mean": {"by": given["by"]}}
    return replace(step, **own.get(step.strategy, {}))


def _smoothing(method: str, names: Names, skip: Names, given: Mapping[str, Any]) -> Step:
    step = Smooth(names, skip, method=method)
    if step.method == "regression":
        return replace(step, by=tuple(split_list(given["by"] or "")))
    return replace(step, depth=given["depth"], bins=None if given["depth"] else given["bins"])


def _aggregating(given: Mapping[str, Any], ignored: Names) -> list[Step]:
    keys = tuple(name for names in given["aggregate"] or () for name in split_list(names))
    return [Aggregate(keys, str(given["period"]), skip=ignored)] if keys or given["period"] else []


def _sampling(given: Mapping[str, Any]) -> list[Step]:
    if (size := given["sample"]) is None and not given["replace"] and not given["balance"]:
        return []
    if size is not None and not (0 < size < 1 or (size >= 1 and size.is_integer())):
        raise AssayError(f"--sample takes a number of rows, or a fraction below 1, not {size:g}.")
    n, fraction = (None, size) if size is None or size < 1 else (int(size), None)
    strata = (given["target"],) if given["target"] else ()
    return [Sample(n, fraction, given["replace"], strata, str(given["balance"]), given["seed"])]
