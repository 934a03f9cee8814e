"""`learn` and `cluster` on partitions: on a sample, and naive Bayes and K-means go on to all rows."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from assay._estimator.all_rows import matrices
from assay._runtime.arrays import Ints
from assay._runtime.errors import AssayError
from assay.conditions import Rule
from assay.conditions.condition import spell
from assay.data import Column, Matrix
from assay.data.prose import Derived
from assay.data.table import Table
from assay.discover.descriptions import describe
from assay.discover.learning import Learning
from assay.discover.segments import Segmentation
from assay.io.partitioned import PartitionedTable


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampledLearning(Learning):
    """The profile is of a sample of `total` rows. The model learned from `fitted` rows, if not from that."""

    total: int
    fitted: int | None

    @property
    def answer(self) -> str:
        sample = f"a uniform sample of {self.profile.rows:,} of the {self.total:,} rows"
        if self.fitted is None:
            return f"{super().answer} It was fitted and scored on {sample}."
        return f"{super().answer} It was scored on {sample}, then fitted on all {self.fitted:,} with a class."

    def to_dict(self) -> dict[str, Any]:
        extent = {"rows": self.total, "sample": self.profile.rows, "fitted_on_all": self.fitted is not None}
        return super().to_dict() | extent


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SampledSegmentation(Segmentation):
    """The profile is of a sample of `total` rows. After a fit on all, `numbering` numbers the labels."""

    total: int
    numbering: Ints | None = None

    @property
    def overview(self) -> str:
        if self.numbering is None:
            return f"{super().overview} These are a uniform sample of {self.total:,} rows."
        whole = f"centres and sizes are of all {self.total:,} rows"
        return f"{super().overview} These are a uniform sample; {whole}."

    def to_dict(self) -> dict[str, Any]:
        extent = {
            "rows": self.total,
            "sample": self.profile.rows,
            "fitted_on_all": self.numbering is not None,
        }
        return super().to_dict() | extent

    def numberer(self) -> partial[pl.DataFrame]:
        """What gives the cluster of each row of a partition."""
        if self.numbering is None:
            raise AssayError(
                "only a sample was clustered, so the rows cannot be written. "
                "Give --method kmeans, which clusters all rows unless they hold text, or more --memory."
            )
        return partial(_numbers, self.model, self.numbering)


def learned_from(table: PartitionedTable, result: Learning) -> Learning:
    """What was learned from a sample of the table, with naive Bayes fitted again on all of it."""
    fitted = None
    if result.name == "bayes":
        as_text = result.model.classes_.dtype.kind in "OU"
        fitted = result.model._refit(table, partial(_classes, result.target.column, as_text))
    return SampledLearning(**vars(result), total=table.rows, fitted=fitted)


def segments_of(table: PartitionedTable, result: Segmentation) -> SampledSegmentation:
    """The segments of a sample of the table, with K-means carried on to all of it."""
    model, profile = result.model, result.profile
    given = {name: getattr(result, name) for name in result.__dataclass_fields__}
    sampled = SampledSegmentation(**given, total=table.rows)
    if (
        not model
        or result.selection.method != "kmeans"
        or any(isinstance(c, Derived) for c in model.columns_)
    ):
        return sampled
    matrix = Matrix(model.columns_, model.space_.points)
    sizes = model._refit(table)
    numbering, labels = np.argsort(np.argsort(-sizes, kind="stable")) + 1, model.predict(matrix)
    segments = describe(profile, matrix, numbering[labels])
    work = partial(_rule_counts, model, numbering, [segment.rule for segment in segments])
    counts = sum(table.map(work, label="counting segments"), np.zeros((len(segments), 2), np.int64)).tolist()
    segments = [
        replace(segment, size=size, share=size / table.rows, selected=selected, hits=hits)
        for segment, size, (selected, hits) in zip(
            segments, sorted(sizes.tolist())[::-1], counts, strict=False
        )
    ]
    selection = replace(result.selection, labels=labels)
    return replace(
        sampled, selection=selection, numbers=numbering[labels], segments=segments, numbering=numbering
    )


def _classes(column: Column, as_text: bool, frame: pl.DataFrame) -> pl.Series:
    """Each row's class, named as those of the sample are."""
    codes = column.encode(frame[column.name])
    present = np.unique(codes[~np.isnan(codes)])
    values = [column.to_value(code) for code in present]
    labels = pl.Series(
        [value if isinstance(value, str) or not as_text else spell(value) for value in values], strict=False
    )
    return labels.gather(pl.Series(np.searchsorted(present, codes)).replace(len(present), None))


def _numbers(model: Any, numbering: Ints, table: Table) -> pl.DataFrame:
    labels = [model.predict(matrix) for _, matrix in _blocks(model, table)]
    return pl.DataFrame({"cluster": numbering[np.concatenate([np.empty(0, np.int64), *labels])]})


def _rule_counts(model: Any, numbering: Ints, rules: list[Rule], table: Table) -> Ints:
    """For each cluster's rule, the rows that it selects, and those of them that are in the cluster."""
    counts = np.zeros((len(rules), 2), np.int64)
    for _, matrix in _blocks(model, table):
        numbers = numbering[model.predict(matrix)]
        for place, rule in enumerate(rules):
            selected = numbers[rule.mask(matrix)]
            counts[place] += len(selected), np.count_nonzero(selected == place + 1)
    return counts


def _blocks(model: Any, table: Table) -> Any:
    return matrices(table.frame, model.columns_, len(model.embedding_.sources))
