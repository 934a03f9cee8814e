import io
import json
import sys
import zipfile
from datetime import date

import polars as pl
import pytest
import xlsxwriter

import assay
from assay.io.options import ReadOptions
from assay.io.reader import load_table

ARFF = """% a comment
@RELATION 'a b'
@attribute 'it\\'s' {z, 'a b', '?'} % after
@attribute n REAL
@attribute code {1,2,3}
@attribute day date "dd/MM/yyyy"
@data
z, 1.5, 3, 01/02/2024
'?',?,1,? % after
"""


def open_document(rows):
    names = 'xmlns:office="urn:oasis:names:tc:opendocument:xmlns:office:1.0" xmlns:table="t" xmlns:text="x"'
    content = (
        f"<office:document-content {names}><office:body><office:spreadsheet>"
        "<table:table "
        f'table:name="One">{rows}</table:table></office:spreadsheet></office:body></office:document-content>'
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", content)
    return stream.getvalue()


def test_arff_keeps_declared_kinds_and_order(file):
    table = load_table(file(ARFF, "t.arff"))
    assert table.frame.rows() == [("z", 1.5, "3", date(2024, 2, 1)), ("?", None, "1", None)]
    assert table.schema["it's"].levels == ("z", "a b", "?")
    assert [column.kind for column in table.schema] == ["nominal", "numeric", "nominal", "datetime"]


def test_sparse_arff_leaves_out_zeros_and_first_levels(file):
    text = (
        "@relation r\n@attribute a numeric\n@attribute b {no,'y, es'}\n@data\n{1 'y, es'}\n{}\n{0 2.5, 1 ?}\n"
    )
    assert assay.read(file(text, "t.arff")).rows() == [(0, "y, es"), (0, "no"), (2.5, None)]


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("z,1\n", "line 10 .* has 2 values"),
        ("q,1,1,?\n", '"q" is not a declared level'),
        ("z,x,1,?\n", '"x" is not a number'),
        ("{9 1}\n", "sparse row"),
    ],
)
def test_bad_arff_names_the_line(ending, message, file):
    with pytest.raises(assay.AssayError, match=message):
        assay.read(file(ARFF + ending, "t.arff"))


def test_workbook_sheets_titles_and_exact_numbers(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Cover").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "A title")
        for row, cells in enumerate([["code", "x"], ["007", 0.123456789012345], ["008", 1e-12], ["009"]], 3):
            sheet.write_row(row, 1, cells)
        sheet.write_formula(6, 2, "=1/0", None, "#DIV/0!")
        book.add_worksheet("Other").write_column(0, 0, ["n", 5, 6])
    assert assay.read(path).rows() == [("007", 0.123456789012345), ("008", 1e-12), ("009", None)]
    assert assay.read(path, sheet="other").equals(assay.read(path, sheet=3))
    with pytest.raises(assay.AssayError, match='Did you mean "Data"'):
        assay.read(path, sheet="Dta")


def test_open_document(file):
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = [word("a") + word("b"), word("x") + number(1.5), word("y") + number(2)]
    content = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    assert assay.read(file(open_document(content), "t.ods")).rows() == [("x", 1.5), ("y", 2)]
    far = (
        '<table:table-row table:number-rows-repeated="900000"><table:table-cell '
        f'table:number-columns-repeated="900"/>{number(1)}</table:table-row>'
    )
    with pytest.raises(assay.AssayError, match="stray cell"):
        assay.read(file(open_document(content + far), "t.ods"))


def test_json_records_are_flattened_and_typed_on_all_rows(file):
    records = [{"n": 1, "user": {"town": "Rome"}}] * 200 + [{"n": "2.5", "late": True, "tags": ["a"]}]
    for text, name in (("\n".join(map(json.dumps, records)), "t.jsonl"), (json.dumps(records), "t.json")):
        frame = assay.read(file(text, name))
        assert frame.row(-1, named=True) == {"n": 2.5, "user.town": None, "late": True, "tags": '["a"]'}


def test_json_keeps_the_order_of_many_keys_and_opens_a_wrapper(file):
    record = {f"c{n}": n for n in range(40, 0, -1)}
    for text in (
        f"{json.dumps(record)}\n" * 2,
        json.dumps({"count": 2, "data": [{"c40": 1}, {"c40": 2}]}, indent=1),
    ):
        frame = assay.read(file(text, "t.json"))
        assert (frame.height, frame.columns) == (2, list(record)[: frame.width])
    with pytest.raises(assay.AssayError, match="records"):
        assay.read(file('{"a": {"0": 1, "1": 2}}', "t.json"))


def test_a_sheets_numbers_and_durations_are_not_read_again(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["x", 1.234, 2.125, 3.375, 12, "2,5"])
        sheet.write_column(
            0, 1, ["took", 0.5, 1.25, 0.25, 2, 0.75], book.add_format({"num_format": "[h]:mm"})
        )
    assert load_table(tmp_path / "t.xlsx").frame.rows()[:2] == [(1.234, 12), (2.125, 30)]


def test_where_follows_the_order_of_a_scale(file):
    assert assay.read(file("level\nlow\nhigh\nmedium\n"), where="level > 'low'")["level"].to_list() == [
        "high",
        "medium",
    ]


def test_stacked_files_settle_or_expose_each_others_numbers(file):
    assert assay.read([file("k,n\na,1.200\nb,950\n", "a.csv"), file("k,n\nc,1.200.000\n", "b.csv")])[
        "n"
    ].to_list() == [1200, 950, 1_200_000]
    with pytest.warns(assay.AssayWarning, match="mixes the units"):
        assay.read([file("k,n\na,$10\n", "a.csv"), file("k,n\nb,€10\n", "b.csv")])


def test_standard_input_in_any_format(monkeypatch):
    frame, parquet = pl.DataFrame({"a": [1, 5], "b": ["x", "y"]}), io.BytesIO()
    frame.write_parquet(parquet)
    for content in (frame.write_csv().encode(), frame.write_ndjson().encode(), parquet.getvalue()):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        assert assay.read("-").equals(frame)


def test_where_and_columns_keep_the_sources_row_numbers(file):
    path = file("Age,town,day\n20,Rome,2024-01-01\n,Oslo,2024-02-01\n50,Oslo,2024-03-01\n")
    table = load_table(path, ReadOptions(where="age > 30 AND day > '2024-01-15'", columns=["town"]))
    assert (table.frame.rows(), table.row_numbers.tolist(), table.schema["town"].levels) == (
        [("Oslo",)],
        [3],
        ("Oslo",),
    )


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("agee > 1", 'Did you mean "age"'),
        ("age >", "cannot apply"),
        ("age", "not a condition"),
        ("age > 99", "no row"),
        ("town = Rome", "single quotes"),
    ],
)
def test_bad_conditions(where, message, file):
    with pytest.raises(assay.AssayError, match=message):
        assay.read(file("age,town\n20,Rome\n"), where=where)


def test_files_stack_by_name_each_in_its_own_convention(file):
    first = file("x,day,code\n1.5,01/02/2024,7\n", "a.csv")
    second = file("CODE;Day;X;new\n007;25/02/2024;2,5;k\n", "b.csv")
    table = load_table([first, second])
    assert table.frame.rows() == [(1.5, date(2024, 2, 1), "7", None), (2.5, date(2024, 2, 25), "007", "k")]
    assert [problem.kind for problem in table.problems] == ["absent_columns"]


def test_a_query_joins_files(file):
    files = [file("id,town\n1,Rome\n2,Oslo\n", "people.csv"), file("id;paid\n2;1,5\n2;2\n", "my-orders.csv")]
    query = "SELECT town, SUM(paid) AS paid FROM people JOIN my_orders USING (id) GROUP BY town"
    assert assay.read(files, query=query).rows() == [("Oslo", 3.5)]
    with pytest.raises(assay.AssayError, match='tables are "people" and "my_orders"'):
        assay.read(files, query="SELECT * FROM nowhere")
