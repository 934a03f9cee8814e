"""`mine`, and the results that it returns."""

from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import polars as pl

from assay._runtime.errors import AssayError
from assay._runtime.words import printable
from assay.data.names import as_names
from assay.data.table import Table
from assay.discover.baskets import PatternRun, find_patterns
from assay.discover.command import command_line
from assay.discover.discovery import Discovery
from assay.discover.layouts import Layout
from assay.discover.process import discover
from assay.discover.record import record_of
from assay.discover.stored_run import StoredRun
from assay.discover.withholding import without_rows
from assay.distributed.driver import driving
from assay.io.locations import collection_of, expand
from assay.io.options import ReadOptions
from assay.io.partitioned import PartitionedTable, memory_to_repeat
from assay.io.sources import path_of
from assay.io.text import Location, source_name
from assay.io.write import json_text, refuse_overwriting, whole_file
from assay.quality.profile import Profile
from assay.report.pages import findings_page
from assay.store.archive import write_archive

_MODELS = ("model.assay", "readable.assay")
_OF_THE_SEARCH = ("positive", "ignore", "keep", "group", "protected", "alpha", "seed")
# What `assay rows` and `assay check` need in order to read the file as this run did.
_REPLAYED = ("where", "query", "separator", "quote", "encoding", "sheet", "header_row")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _Saved:
    """A result that can be saved and shown. `command` repeats its run, which read the files `paths`."""

    command: str
    reading: ReadOptions
    paths: tuple[str, ...]

    def to_html(self) -> str:
        """The report: one page that needs no other file and no network."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What findings.json holds."""
        given = {name: value for name in _REPLAYED if (value := getattr(self.reading, name)) is not None}
        return {**self._record(), "command": self.command, "reading": given}

    def save(self, folder: Location) -> Path:
        """Write report.html, findings.json and any models into `folder`, all or none; give the first."""
        writers = {
            "report.html": partial(_write_text, self.to_html()),
            "findings.json": partial(_write_text, json_text(self.to_dict())),
            **{name: partial(write_archive, model) for name, model in self.model_files.items()},
        }
        refuse_overwriting([Path(folder, name) for name in writers], self.paths)
        stale = [] if self.model else _stale_models(Path(folder).expanduser())
        with ExitStack() as stack:
            for name, write in writers.items():
                write(stack.enter_context(whole_file(Path(folder, name))))
        for path in stale:
            path.unlink(missing_ok=True)
        return Path(folder, "report.html")

    @property
    def model_files(self) -> dict[str, Any]:
        """The models that `save` writes, by the names of their files."""
        return {}

    @property
    def model(self) -> Any:
        """The best-scoring model, fitted; None without a target."""
        return self.model_files.get(_MODELS[0])

    def _record(self) -> dict[str, Any]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return (
            '<iframe sandbox title="assay report" style="width:100%;height:720px;border:0" '
            f'srcdoc="{escape(self.to_html())}"></iframe>'
        )


def _stale_models(folder: Path) -> list[Path]:
    """The models of the run that this one replaces, which would otherwise pass for its own."""
    try:
        had_models = bool(StoredRun.load(folder).record["model"])
    except AssayError:
        return []
    return [folder / name for name in _MODELS if had_models]


def _write_text(text: str, path: Path) -> None:
    path.write_text(text, encoding="utf-8")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Discovery, _Saved):
    """What `mine` found in a table: its `answer`, `findings`, `model`, `questions`, `set_aside` and more."""

    @property
    def model_files(self) -> dict[str, Any]:
        if not self.models:
            return {}
        return dict(zip(_MODELS, (self.models.best.model, self.models.readable.model), strict=True))

    def to_polars(self) -> pl.DataFrame:
        """One row for each finding."""
        return self.findings.to_polars()

    def to_html(self) -> str:
        return findings_page(self, self.command)

    def _record(self) -> dict[str, Any]:
        return record_of(self)

    def __repr__(self) -> str:
        scored = [self.models.answer, self.models.cost] if self.models else []
        remarks = scored + [one.text for one in self.questions] + [one.text for one in self.reversals]
        remarks += [one.text for one in self.set_aside] + (self.bias.lines() if self.bias else [])
        return "\n".join([printable(self.overview), repr(self.findings), *map(printable, remarks)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PatternResult(PatternRun, _Saved):
    """What `mine` found in baskets or sequences: its `answer`, `findings`, and the table of `patterns`."""

    def to_polars(self) -> pl.DataFrame:
        """One row for each pattern, best first."""
        return self.patterns.ranked()

    def to_html(self) -> str:
        from assay.report.pattern_pages import patterns_page

        return patterns_page(self.patterns, self.source, self.changes)

    def _record(self) -> dict[str, Any]:
        return self.record()

    def __repr__(self) -> str:
        return repr(self.patterns)


def mine(
    source: Any,
    target: str | None = None,
    *,
    positive: object = None,
    ignore: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    as_is: str | Iterable[str] = (),
    group: str | None = None,
    protected: str | Iterable[str] = (),
    no_rows: bool = False,
    alpha: float = 0.05,
    seed: int = 0,
    layout: str = "auto",
    basket: str | None = None,
    item: str | None = None,
    id: str | None = None,
    time: str | None = None,
    memory: str | float | None = None,
    scheduler: Any = None,
    **options: Any,
) -> Result | PatternResult:
    """Run the whole process on a table, or find the patterns of baskets or an event log.

    Args:
        source: a frame, or anything that `assay.read` takes; `options` are those of `assay.read`.
        target: the column to explain and predict.
        positive: the class of interest. By default, the rarer of two, or each of several.
        ignore: columns to leave out.
        keep: columns to search even if they would be set aside.
        as_is: columns in which to keep placeholders and spelling variants as they are.
        group: the column that tells whose each row is. By default, an id that repeats.
        protected: columns to keep out of the search and the models. `bias` compares their groups.
        no_rows: leave single records and identifiers out of the report and the JSON.
        alpha: the most that the chance of any false finding in the whole run may be.
        seed: for samples, folds and segments. Drivers and associations draw nothing.
        layout, basket, item, id, time: as for `read_baskets` and `read_sequences`. They overrule what is
            detected, and `layout="table"` mines any source as a table.
        memory: a size such as "2GB". A source that needs more is read in partitions: a uniform sample is
            searched, and each finding is counted on all rows. By default, half of what is free.
        scheduler: a Dask scheduler's address, "local" or a client, to run the partitions on.
    """
    reading, shape = ReadOptions.of(options), Layout(layout, basket, item, id, time)
    ignore, keep, as_is, protected = map(as_names, (ignore, keep, as_is, protected))
    about_columns = (
        target is not None or positive is not None or bool(ignore or keep or as_is or group or protected)
    )
    given = {"target": target, "positive": positive, "ignore": ignore, "keep": keep, "as_is": as_is}
    given |= {"group": group, "protected": protected, "no_rows": no_rows, "alpha": alpha, "seed": seed}
    given |= {**vars(shape), "name": None, "layout": layout}
    with driving(memory, scheduler, reading.n_jobs) as driver:
        data = shape.read(source, reading, driver, as_table=about_columns, logs=not no_rows)
        name, paths = (
            (data.source, data.paths) if isinstance(data, Table | PartitionedTable) else _origin(source)
        )
        given["memory"] = memory_to_repeat(driver) if isinstance(data, PartitionedTable) else None
        saved: dict[str, Any] = {
            "command": command_line(name, paths, given, reading),
            "reading": reading,
            "paths": paths,
        }
        if not isinstance(data, Table | PartitionedTable):
            return PatternResult(
                **vars(find_patterns(data, name, alpha, reading.n_jobs, no_rows=no_rows)), **saved
            )
        found = _discovered(
            data, target, as_is, reading.n_jobs, **{key: given[key] for key in _OF_THE_SEARCH}
        )
    return Result(**vars(without_rows(found) if no_rows else found), **saved)


def _discovered(
    table: Table | PartitionedTable, target: str | None, as_is: list[str], n_jobs: int | None, **options: Any
) -> Discovery:
    if isinstance(table, Table):
        return discover(Profile.of(table.searching(options["keep"]), as_is, n_jobs), target, **options)
    from assay.discover.partitioned import discover_in_partitions

    return discover_in_partitions(table, target, as_is, **options)


def _origin(source: Any) -> tuple[str, tuple[str, ...]]:
    """The name of a source of baskets or sequences, and its files."""
    files = [one for one in expand(source) if path_of(one)]
    return collection_of(files) or source_name(files[0]) if files else "the table", tuple(map(path_of, files))
