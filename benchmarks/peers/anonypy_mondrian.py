"""anonypy's Mondrian, from a file to a file: SOURCE OUT K QUASI..."""

import sys

import pandas as pd
from anonypy.mondrian import Mondrian

source, out, k, *quasi = sys.argv[1:]
table = pd.read_csv(source)
labels = [name for name in quasi if not pd.api.types.is_numeric_dtype(table[name])]
parts = Mondrian(table.astype(dict.fromkeys(labels, "category")), quasi).partition(int(k))
owner = pd.concat(pd.Series(number, index=rows) for number, rows in enumerate(parts)).sort_index()
for name in quasi:
    words = (
        table[name]
        .groupby(owner)
        .agg(
            lambda cells: (
                " or ".join(sorted(set(cells))) if cells.name in labels else f"{cells.min()} to {cells.max()}"
            )
        )
    )
    table[name] = owner.map(words)
table.to_csv(out, index=False)
