"""How far the rows and columns of a contingency table depend on each other.

Empty rows and columns are passed over. Each function takes time linear in the table's cells.
"""

import math

import numpy as np

from assay._runtime.arrays import Floats
from assay._runtime.kernel import kernel
from assay.measures.impurity import entropy, total


@kernel
def column_totals(table: Floats) -> Floats:
    """The table's bottom margin."""
    totals = np.zeros(table.shape[1])
    for row in range(table.shape[0]):
        for column in range(table.shape[1]):
            totals[column] += table[row, column]
    return totals


@kernel
def used_shape(table: Floats) -> tuple[int, int]:
    """How many rows and columns hold a count."""
    rows = columns = 0
    totals = column_totals(table)
    for row in range(table.shape[0]):
        rows += total(table[row]) > 0
    for column in range(len(totals)):
        columns += totals[column] > 0
    return rows, columns


@kernel
def chi_square(table: Floats) -> float:
    """Pearson's statistic, with no continuity correction."""
    totals = column_totals(table)
    size = total(totals)
    statistic = 0.0
    for row in range(table.shape[0]):
        row_total = total(table[row])
        for column in range(table.shape[1]):
            if row_total > 0 and totals[column] > 0:
                expected = row_total * totals[column] / size
                statistic += (table[row, column] - expected) ** 2 / expected
    return statistic


@kernel
def cramers_v(table: Floats) -> float:
    """Chi-square scaled to run from 0 (independent) to 1 (one determines the other)."""
    rows, columns = used_shape(table)
    smaller = rows if rows < columns else columns
    if smaller < 2:
        return 0.0
    return math.sqrt(chi_square(table) / (total(column_totals(table)) * (smaller - 1)))


@kernel
def information_gain(table: Floats) -> float:
    """Bits that knowing the row tells about the column: their mutual information."""
    totals = column_totals(table)
    size = total(totals)
    gain = entropy(totals)
    for row in range(table.shape[0]):
        if size > 0:
            gain -= total(table[row]) / size * entropy(table[row])
    return gain if gain > 0 else 0.0
