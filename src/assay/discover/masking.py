"""A run without direct identifiers: their columns are not searched, and strays elsewhere are masked."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from assay._runtime.words import quoted, short
from assay.conditions import Condition, Finding, Findings
from assay.data import Column, Kind, Matrix
from assay.data.notes import Change, option
from assay.discover.discovery import Discovery
from assay.discover.groups import Groups
from assay.discover.segment_findings import SegmentFinding
from assay.discover.withholding import without_cells
from assay.privacy import headings, shapes
from assay.privacy.identifiers import ALL_CONTENTS, direct_kinds, known_cells, searchable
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
    kinds = direct_kinds(profile.table, set(map(profile.table.name_of, spared)))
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
        column = Column(
            name, Kind.IDENTIFIER, f"{_HOLDS} {ALL_CONTENTS[kind]}{advice}", parsing=before.parsing
        )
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
    """The groups of a concealed column, if its many values repeat and all but settle some other."""
    others = [one.name for one in profile.matrix.columns if one.categorical or one.continuous]
    judged = [target.column.name, *others] if target else others
    for one in sorted(profile.columns, key=lambda one: -one.distinct):
        repeats = _FEWEST_PEOPLE <= one.distinct <= _MOST_ALONE * (profile.rows - one.missing)
        if repeats and one.column.reason.startswith(_HOLDS):
            groups = Groups(one.column.name, units_of(profile.table.frame[one.column.name]), asked=False)
            if any(groups.likeness(profile, [name])[0] > _ALIKE for name in judged):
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
        unread = [cell for some in table.unread.values() for cell in some.values()]
        # A school or a drink may be named after someone.
        plain, things = [pl.Series(unread, dtype=pl.String)], [pl.Series(dtype=pl.String)]
        for one in table.schema:
            if one.parsing.storage == "string" and one.name not in names:
                labels = pl.Series(one.levels, dtype=pl.String)
                pool = things if headings.names_things(headings.words_in(one.name)) else plain
                pool.append(labels.filter(searchable(one.name, labels)))
        known = known_cells(table, kinds)
        masks = _masks(pl.concat(things), known, guess_names=False) | _masks(
            pl.concat(plain), known, guess_names=True
        )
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

    def withheld(self, profile: Profile) -> Profile:
        """The profile for a model, whose file lists its labels: those that hold an identifier are gaps."""
        if not self.cells:
            return profile
        columns, values = list(profile.matrix.columns), profile.matrix.values.copy()
        for position, column in enumerate(columns):
            if strays := {code for code, level in enumerate(column.levels) if level in self.cells}:
                values[position, np.isin(values[position], list(strays))] = np.nan
                levels = (
                    f"[withheld {code}]" if code in strays else one for code, one in enumerate(column.levels)
                )
                spellings = (pair for pair in column.spellings if self.cells.keys().isdisjoint(pair))
                columns[position] = replace(column, levels=tuple(levels), spellings=tuple(spellings))
        return replace(profile, matrix=Matrix(tuple(columns), values))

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


def _masks(cells: pl.Series, known: list[pl.Series], *, guess_names: bool) -> dict[str, str]:
    if cells.is_empty():
        return {}
    # Searching for a million names is slow, and only those that begin with a cell's word can be there.
    words = cells.str.to_lowercase().str.extract_all(r"\w+").explode().implode()
    likely = (one.filter(one.str.extract(r"(\w+)").str.to_lowercase().is_in(words)) for one in known)
    spans = shapes.spans_in(cells, filter(len, likely), guess_names=guess_names)
    return {cell: mask for cell, mask in zip(cells, shapes.masked(cells, spans), strict=True) if cell != mask}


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
    over = masks.over
    records = [{key: over(value) for key, value in one.items()} for one in run.unusual.records]
    return replace(
        run,
        columns=[_summary(one, masks) for one in run.columns],
        set_aside=[replace(one, text=over(one.text)) for one in run.set_aside],
        reversals=[replace(one, text=over(one.text)) for one in run.reversals if not masks.are_in(one.rule)],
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
