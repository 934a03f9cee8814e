"""skrub's report of a table. Usage: table_report.py FILE OUT.html"""

import json
import sys

import polars as pl
from skrub import TableReport

table = pl.read_csv(sys.argv[1], infer_schema_length=10_000)
TableReport(table, verbose=0).write_html(sys.argv[2])
print(json.dumps({"rows": table.height, "missing": table.null_count().row(0, named=True)}))
