"""The door for a target that a user gives. It loads scikit-learn."""

from typing import Any

import numpy as np

from assay._estimator.labels import amounts, class_codes
from assay._estimator.tasks import REGRESSION, TASKS, task_of
from assay._runtime.errors import AssayError
from assay._runtime.parameters import check_choice
from assay.data import Matrix
from assay.features.goal import Goal


def labelled(matrix: Matrix, y: Any, task: str) -> tuple[Matrix, Goal]:
    """The rows that have a target, and that target."""
    if isinstance(y, str):
        raise AssayError(f'y must hold the values of the target, as in fit(table.drop("{y}"), table["{y}"]).')
    numeric = (task_of(y) if check_choice("task", task, TASKS) == "auto" else task) == REGRESSION
    values = amounts(y) if numeric else class_codes(y)[1]
    if len(values) != matrix.rows:
        raise AssayError(f"the table has {matrix.rows:,} rows, and the target has {len(values):,}.")
    if len(known := np.flatnonzero(~np.isnan(values))) < len(values):
        matrix, values = matrix.take(known), values[known]
    if not np.ptp(values):
        raise AssayError("the target has one class or value only, so no column can tell anything about it.")
    return matrix, Goal.of(values, numeric)
