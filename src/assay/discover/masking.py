"""A run without direct identifiers: their columns are not searched, and strays elsewhere are masked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from assay._runtime.words import quoted, short
from assay.conditions import Condition, Finding, Findings
from assay.data import Column, Kind, Matrix
from assay.data.notes import Change, option
from assay.discover.discovery import Discovery
from assay.discover.groups import Groups
from assay.discover.segment_findings import SegmentFinding
from assay.discover.withholding import without_cells
from assay.privacy import shapes
from assay.privacy.direct import CONTENTS, direct_kind
from assay.privacy.identifiers import full_names
from assay.privacy.notices import without_quotes
from assay.quality.examination import Examination
from assay.quality.profile import Profile
from assay.quality.summary import Summary
from assay.quality.target import Target
from assay.splits.bins import Bins
from assay.splits.folds import units_of

# The lengths to which sentences cut a cell.
_CUTS = (20, 30, 40, 60)
_HOLDS = "it holds"
_FEWEST_PEOPLE, _MOST_ALONE, _ALIKE = 30, 0.9, 0.5


def concealed(profile: Profile, spared: Iterable[str]) -> tuple[Profile, dict[str, str]]:
    """The profile in which each direct identifier is an id, so that no step sees it; and their kinds."""
    table = profile.table
    names = set(map(table.name_of, spared))
    kinds = {
        column.name: kind
        for column, values in zip(table.schema, table.frame, strict=True)
        if column.name not in names and (kind := direct_kind(column, values))
    }
    return _as_ids(profile, kinds) if kinds else profile, kinds


def _as_ids(profile: Profile, kinds: dict[str, str]) -> Profile:
    summaries, binnings = list(profile.columns), list(profile.bins.binnings)
    values, codes = profile.matrix.values, profile.bins.codes
    if any(summaries[profile.matrix.positions[name]].column.kind != Kind.IDENTIFIER for name in kinds):
        values, codes = values.copy(), codes.copy()
    for name, kind in kinds.items():
        position = profile.matrix.positions[name]
        before = summaries[position].column
        advice = f", which {option('--keep', name)} would search and show" * before.categorical
        column = Column(name, Kind.IDENTIFIER, f"{_HOLDS} {CONTENTS[kind]}{advice}", parsing=before.parsing)
        seen = Examination(
            column, profile.table.frame[name], values[position], profile.table.row_numbers, repair=False
        )
        summaries[position], binnings[position] = seen.summary, seen.binning
        codes[position] = seen.binning.codes(values[position])
    return replace(
        profile,
        columns=summaries,
        changes=tuple(
            one for one in profile.changes if one in profile.table.changes or not _about(one, kinds)
        ),
        matrix=Matrix(tuple(one.column for one in summaries), values),
        bins=Bins(tuple(binnings), codes),
        column_problems=tuple(one for one in profile.column_problems if one.columns[0] not in kinds),
    )


def people(profile: Profile, target: Target | None) -> Groups | None:
    """The groups of a concealed column, if its many values repeat and each all but settles the target."""
    for one in profile.columns if target else ():
        repeats = _FEWEST_PEOPLE <= one.distinct <= _MOST_ALONE * (profile.rows - one.missing)
        if target and repeats and one.column.reason.startswith(_HOLDS):
            groups = Groups(one.column.name, units_of(profile.table.frame[one.column.name]), asked=False)
            if groups.likeness(profile, [target.column.name])[0] > _ALIKE:
                return groups
    return None


def _about(change: Change, names: Iterable[str]) -> bool:
    return not set(change.columns).isdisjoint(names)


@dataclass(frozen=True, eq=False)
class Masks:
    """`columns` hold direct identifiers. `cells` gives the masked form of each other cell that holds one."""

    columns: frozenset[str]
    cells: dict[str, str]
    pattern: re.Pattern[str] | None

    @classmethod
    def of(cls, profile: Profile, kinds: dict[str, str], spared: Iterable[str]) -> "Masks":
        """The masks for whatever a run could quote: labels, and cells that could not be read."""
        table = profile.table
        names = {*kinds, *map(table.name_of, spared)}
        labels = [
            one.levels for one in table.schema if one.parsing.storage == "string" and one.name not in names
        ]
        cells = pl.Series(
            [*{cell for some in (*labels, *map(dict.values, table.unread.values())) for cell in some}],
            dtype=pl.String,
        )
        spans = [shapes.spans_in(cells)]
        for known in full_names(table, kinds):
            rows = cells.is_in(known.implode()).arg_true()
            spans.append(
                pl.DataFrame({"row": rows, "text": cells.gather(rows)}).with_columns(kind=pl.lit(shapes.NAME))
            )
        pairs = zip(cells, shapes.masked(cells, pl.concat(spans)), strict=True)
        masks = {cell: mask for cell, mask in pairs if cell != mask}
        masks |= {
            short(form, most): short(mask, most)
            for cell, mask in masks.items()
            for form in (cell, cell.replace("\n", " "))
            for most in _CUTS
        }
        longest_first = sorted(masks, key=len, reverse=True)
        return cls(
            frozenset(kinds), masks, re.compile("|".join(map(re.escape, longest_first))) if masks else None
        )

    def over(self, value: Any) -> Any:
        """Text with each such cell in it masked; any other value as it is."""
        if self.pattern and isinstance(value, str):
            return self.pattern.sub(lambda found: self.cells[found[0]], value)
        return value

    def are_in(self, conditions: Iterable[Condition]) -> bool:
        """Whether the words or the SQL of some conditions would spell an identifier out."""
        return bool(self.pattern) and any(
            self.over(text) != text for one in conditions for text in (str(one), one.to_sql())
        )

    def spare(self, findings: Findings) -> Findings:
        """The findings that can be stated without an identifier. A masked rule would select other rows."""
        return replace(
            findings,
            items=tuple(self._told(one) for one in findings if not self.are_in([*one.rule, one.outcome])),
        )

    def _told(self, finding: Finding) -> Finding:
        if not isinstance(finding, SegmentFinding):
            return finding
        return replace(
            finding, segment=replace(finding.segment, traits=tuple(map(self.over, finding.segment.traits)))
        )


def masked(run: Discovery, masks: Masks) -> Discovery:
    """The run with masks over every identifier that its notes, cards and rows would show."""
    names, over = {quoted(one.column.name) for one in run.columns}, masks.over
    # Reading quotes titles and footers too, which are no cells.
    wordings = pl.Series([over(one.wording) for one in run.changes], dtype=pl.String)
    changes = [
        replace(one, wording=without_quotes(wording, names) if _about(one, masks.columns) else wording)
        for one, wording in zip(run.changes, shapes.masked(wordings, shapes.spans_in(wordings)), strict=True)
    ]
    problems = [
        without_cells(one, "it holds identifiers")
        if masks.columns.intersection(one.columns)
        else replace(one, text=over(one.text), remedy=over(one.remedy))
        for one in run.problems
    ]
    run = replace(run, changes=changes, problems=problems)
    return _with_masked_cells(run, masks) if masks.pattern else run


def _with_masked_cells(run: Discovery, masks: Masks) -> Discovery:
    over, models = masks.over, run.models
    if models and masks.are_in(one for decision in models.readable.model.rules_ for one in decision.rule):
        models = replace(models, shows_tree=False)
    records = [{key: over(value) for key, value in one.items()} for one in run.unusual.records]
    return replace(
        run,
        columns=[_summary(one, masks) for one in run.columns],
        set_aside=[replace(one, text=over(one.text)) for one in run.set_aside],
        reversals=[replace(one, text=over(one.text)) for one in run.reversals if not masks.are_in(one.rule)],
        models=models,
        bias=run.bias.reworded(over) if run.bias else None,
        unusual=replace(run.unusual, records=records),
        skipped=[(step, over(text)) for step, text in run.skipped],
        masked=frozenset(masks.cells),
    )


def _summary(summary: Summary, masks: Masks) -> Summary:
    column = summary.column
    levels = tuple(map(masks.over, column.levels)) if column.kind == Kind.ORDINAL else column.levels
    return replace(
        summary,
        column=replace(column, levels=levels, reason=masks.over(column.reason)),
        statistics={name: masks.over(value) for name, value in summary.statistics.items()},
        commonest=[(masks.over(value), count) for value, count in summary.commonest],
    )
