"""Files as people save them give the clean file's table."""

import csv
import gzip
import io
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import assay
from assay.io.reader import load_table

WORDS = ["crème brûlée", "Zürich", "Muñoz", "a, b", 'say "hi"', "plain", "x;y", "São Paulo", "Genève"]


def random_table(rng):
    rows = int(rng.integers(30, 80))
    makers = {
        "code": lambda: [f"{n:05}" for n in rng.integers(0, 2000, rows)],
        "count": lambda: rng.integers(-50, 50_000, rows).tolist(),
        "price": lambda: (rng.lognormal(6, 2, rows).round(2) + 0.25).round(2).tolist(),
        "day": lambda: [date(2020, 1, 1) + timedelta(int(n)) for n in rng.integers(0, 900, rows)],
    }
    names = [str(name) for name in rng.permutation([*makers])[: rng.integers(2, 5)]]
    columns = {name: [None if rng.random() < 0.05 else cell for cell in makers[name]()] for name in names}
    return pl.DataFrame(
        {"place": rng.choice(WORDS, rows), **columns, "weight": rng.integers(1, 400, rows) / 4 + 0.1}
    )


def as_saved(frame, rng):
    def chance():
        return rng.random() < 0.35

    separator = str(rng.choice([",", ";", "\t", "|"]))
    marks = str.maketrans(".,", ",.") if separator == ";" and chance() else {}
    grouping, sign = "," * chance(), str(rng.choice(["", "", "$", "€ "]))
    day = str(rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y", "%d.%m.%Y"]))
    gap, pad = str(rng.choice(["", "", "N/A", "#N/A", "NULL"])), " " * chance()

    def cell(name, value):
        if value is None:
            return gap
        if isinstance(value, float | int):
            return sign * (name == "price") + format(value, grouping).translate(marks)
        return pad + (value.strftime(day) if isinstance(value, date) else value) + pad

    rows = [[cell(name, value) for name, value in row.items()] for row in frame.iter_rows(named=True)]
    if chance():
        rows.append(["Total", *[""] * (frame.width - 2), cell("weight", round(frame["weight"].sum(), 2))])
    if chance():
        rows.insert(int(rng.integers(1, len(rows))), [""] * frame.width * chance())
    if chance():
        rows.insert(0, ["", *["(unit)"] * (frame.width - 1)])
    rows.insert(0, frame.columns)
    if chance():
        rows = [["Quarterly figures"], ["Source:", "head office"], [], *rows]
    if chance():
        rows += [[], ["Note: figures are provisional"]]
    rows = [["", *row] for row in rows] if chance() and len(rows[0]) > 1 and rows[-1][1:] else rows
    rows = [[*row, ""] for row in rows] if chance() else rows
    text = io.StringIO()
    ending = str(rng.choice(["\n", "\r\n", "\r"]))
    text.write(f"sep={separator}{ending}" * chance())
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=ending,
        quoting=csv.QUOTE_ALL if chance() else csv.QUOTE_MINIMAL,
    ).writerows(rows)
    saved = text.getvalue().encode(str(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    return gzip.compress(saved) if chance() else saved


@pytest.mark.parametrize("seed", range(120))
def test_a_table_survives_any_mix_of_habits(seed, file):
    rng = np.random.default_rng(seed)
    clean = random_table(rng)
    table = load_table(file(as_saved(clean, rng)))
    assert_frame_equal(table.frame, clean, check_exact=True)
    assert not table.problems


@pytest.mark.parametrize(
    "suffix", [".csv", ".tsv", ".csv.gz", ".parquet", ".arrow", ".xlsx", ".jsonl", ".arff"]
)
@pytest.mark.parametrize("seed", range(3))
def test_output_reads_back_equal(suffix, seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame = random_table(rng)
    awkward = [
        "=1+1",
        "@x",
        "'=y",
        "+44 20",
        "-a",
        "it's",
        "back\\slash",
        "two\nlines",
        "50%",
        "{a}",
        "http://a.b",
    ]
    frame = assay.read(
        frame.with_columns(
            pl.Series("=note's", rng.choice(awkward, frame.height)),
            long=2**60 + pl.Series(rng.integers(0, 10**6, frame.height)),
            fine=pl.Series([float(f"{value:.15g}") for value in rng.normal(size=frame.height) * 1e-9]),
            flag=pl.Series(rng.random(frame.height) < 0.5),
            at=pl.Series(rng.integers(10**9, 2 * 10**9, frame.height) * 10**6).cast(pl.Datetime("us")),
            clock=pl.Series(rng.integers(0, 86_400, frame.height) * 10**9).cast(pl.Time),
        )
    )
    assay.write(frame, tmp_path / f"out{suffix}")
    back = assay.read(tmp_path / f"out{suffix}")
    assert_frame_equal(back.with_columns(pl.selectors.enum().cast(pl.String)), frame, check_exact=True)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("a,a,,b\n1,2,3,4\n", {"a": [1], "a_2": [2], "column_3": [3], "b": [4]}),
        ("1,x\n2,y\n3,x\n", {"column_1": [1, 2, 3], "column_2": ["x", "y", "x"]}),
        ("x,y\np,q\n", {"x": ["p"], "y": ["q"]}),
        ("place,2020,2021\nA,1.5,2\nB,3,4\n", {"place": ["A", "B"], "2020": [1.5, 3], "2021": [2, 4]}),
        ("a,b\n1,2\na,b\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("Title\n\nname,town\nAda,Rome\nBo,Oslo\n", {"name": ["Ada", "Bo"], "town": ["Rome", "Oslo"]}),
        ("Year,2024\nUnit,kg\n\nitem,mass\nx,1\ny,2\nz,3\nw,4\n", {"item": [*"xyzw"], "mass": [1, 2, 3, 4]}),
        ("# made by a logger\n# v2\nt,v\n1,2\n3,4\n5,6\n", {"t": [1, 3, 5], "v": [2, 4, 6]}),
        (
            "firm,town,sales\nShell,Rome,5\nBP,Oslo,7\nTotal,Paris,9\n",
            {"firm": ["Shell", "BP", "Total"], "town": ["Rome", "Oslo", "Paris"], "sales": [5, 7, 9]},
        ),
        (
            "a,b,c,d\n,$,-,\nx,1,2,3\ny\0,3,4,5\n```\n",
            {"a": ["x", "y"], "b": [1, 3], "c": [2, 4], "d": [3, 5]},
        ),
        ("share\n12%\n\n15%\n", {"share": [12, None, 15]}),
        ('a, b\n1, "x, y"\n2, "z"\n', {"a": [1, 2], "b": ["x, y", "z"]}),
        ('a,b\n1,"x\\"y"\n2,"z,"\n', {"a": [1, 2], "b": ['x"y', "z,"]}),
        ('a,b\n1,5" disk\n2,x\n', {"a": [1, 2], "b": ['5" disk', "x"]}),
        ("a,b\nr1,1,2\nr2,3,4\n", {"column_1": ["r1", "r2"], "a": [1, 3], "b": [2, 4]}),
    ],
)
def test_the_table_is_found(text, columns, file):
    assert assay.read(file(text)).to_dict(as_series=False) == columns


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("sample,lead,zinc\nS1,<0.5,<0.1\nS2,1.5,2.2\nS3,2.5,3.1\n", (3, 3)),
        ("name,a,b\nAnn,pending,TBD\nBo,1,2\nCy,3,4\n", (3, 3)),
        ("score\nabsent\n5\n7\n8\n9\n", (5, 1)),
        ("name,age,mass\ntext,years,kg\nBo,1,2\nCy,3,4\n", (2, 3)),
        ("title,year\nAlien,1979\nHeat,1995\nNotes on a Scandal,\n", (3, 2)),
        ("name,age,score\nLee,30,5\nKim,40,6\nSuma,25,\n", (3, 3)),
        ("firm,sales,a,b\nShell,380,1,2\nBP,240,3,4\nTotal,260,,\n", (3, 4)),
        ("item,amount\nRent,500\nFood,200\nFuel,100\nTotal expenses,800\n", (3, 2)),
        ("item;amount\nRent;5,5\nFood;2\nGesamtergebnis;7,5\n", (2, 2)),
        ("item,amount\nTotal,800\nRent,500\nFood,200\nFuel,100\n", (3, 2)),
        ("a,b,amount\n" + "x,y,55\n" * 10 + ",,550\n", (10, 3)),
        ("item,amount\n" + "a,1\nb,2\nc,4\nd,1\nSubtotal,8\n" * 3 + "Total,24\n", (12, 2)),
        (
            "Report,Staff list,\nExported by,Jo,\n,,\nname,city,dept\n" + "Ann,Rome,A\nBo,Oslo,B\n" * 20,
            (40, 3),
        ),
        ("country,2019,2020,2021\n" + "A,1,2,3\n" * 40 + "Z,1950,800,700\n", (41, 4)),
        ("sample,400,410,420\n" + "A,0.1,0.2,0.3\n" * 30, (30, 4)),
        ("name,town,price\nAnn,York,POA\n" + "Bob,Leeds,120\n" * 9, (10, 3)),
        ("name,a,b\nAlbania,:,:\n" + "Bob,1,2\n" * 9, (10, 3)),
        ("t,v,i\nsec,Volts,Amps\n" + "0,1.5,2\n" * 9, (9, 3)),
        ("Sales report,\nExported,2024-01-05\nBy,jsmith\n,\ndate,amount\n" + "2024-01-01,5\n" * 20, (20, 2)),
        ("Report,Staff list\nExported,2024-01-05\n\nname,dept\n" + "Ann,HR\nBo,IT\n" * 10, (20, 2)),
        ("name,dept\nAnn,HR\nBo,IT\n\n" + "Cy,HR\nDi,IT\n" * 10, (22, 2)),
        ("Station,Oslo\nElevation,94\ndate,temp\n" + "2024-01-01,0.5\n" * 20, (20, 2)),
        ("Acme, Inc.\nregion,amount\n" + "North,5\n" * 20, (20, 2)),
        ("country,2023\nFrance,68\nSpain,48\nItaly,59\n", (3, 2)),
        (
            "region,item,n\n"
            + "".join(f"{r},Tea,1\n{r},Jam,2\n{r} Total,,3\n" for r in "ABC")
            + "Grand Total,,9\n",
            (6, 3),
        ),
        ("cat,share\na,33\nb,21\nc,17\nd,12\ne,9\nf,7\nTotal,100\n", (6, 2)),
        ("name,amount\na,10\nb,20\nc,30\nd,40\nTotal,100\nAverage,25\n", (4, 2)),
        ("name,amount\na,10\nb,20\nc,35\nAll regions,65\n", (3, 2)),
        ("name,amount\na,10\nb,20\nc,35\nAll Saints,6\n", (4, 2)),
        ("a,b\n" + "1,2\n" * 8 + "\n8,16\n", (8, 2)),
        ("id,amount\n" + "1,2\n" * 8 + "\nConfidential\nPrepared by,J Smith\n", (8, 2)),
        ("name,amount\n" + "a,2\n" * 8 + "\nb,3\n", (9, 2)),
        ("name,amount\n" + "a,2\n" * 8 + "8 rows\nSource: ONS, Eurostat, 2024\n", (8, 2)),
        ("price\n1,5\n2,75\n3,1\n", (3, 1)),
        ("name\nSmith, John\nDoe, Jane\nLee, Kim\n", (3, 1)),
    ],
)
def test_records_are_kept_and_the_rest_is_not(text, shape, file):
    assert load_table(file(text)).frame.shape == shape


def test_points_group_thousands_where_smaller_numbers_are_whole(file):
    amounts = [950, *range(12_001, 12_031)]
    text = "k;n\n-;-\n" + "".join(f"a;{amount:,}\n".replace(",", ".") for amount in amounts)
    assert assay.read(file(text))["n"].to_list() == amounts


def test_merged_headings_complete_the_names(file):
    text = "Region,2023,,2024,\n,Sales,Cost,Sales,Cost\n" + "North,1,2,3,4\n" * 5
    assert assay.read(file(text)).columns == ["Region", "2023 Sales", "2023 Cost", "2024 Sales", "2024 Cost"]


def test_a_pound_sign_alone_reads_as_western(file):
    assert assay.read(file("item,price\na,£5.00\nb,£7.50\n".encode("cp1252")))["price"].to_list() == [5, 7.5]


@pytest.mark.parametrize("suffix", [".csv", ".arff", ".jsonl"])
def test_odd_tables_read_back(suffix, tmp_path):
    for columns in ({"t": ["a;b", "c;d", "e;f"]}, {"alley": ["NA", "Pave", "Grvl"], "front": [1, None, 3]}):
        assay.write(columns, tmp_path / f"t{suffix}")
        assert assay.read(tmp_path / f"t{suffix}").to_dict(as_series=False) == columns


def test_labels_without_a_header_keep_their_first_row(file):
    assert assay.read(file("y,n\nn,y\ny,y\nn,n\n" * 10)).shape == (40, 2)


def test_every_skipped_row_is_told(file):
    table = load_table(
        file("Sales\n\nitem,mass,n\n,kg,pcs\nx,1,1\n,,\ny,2,2\nz,4,1\nTotal,7,4\nSource: the ledger\n")
    )
    assert table.frame.height == 3
    told = " ".join(map(str, table.changes))
    assert all(words in told for words in ("1 row above", "units", "totals", "a note", "1 empty row"))


def test_late_surprises_are_seen(file):
    head = "name,n\n" + "plain,1\n" * 200_000
    assert assay.read(file(head + '"a, b",2\n')).row(-1) == ("a, b", 2)
    assert assay.read(file((head + "crème à Genève,2\n").encode("cp1252"))).row(-1) == ("crème à Genève", 2)
    assert assay.read(file(head + "x,2,,\n")).row(-1) == ("x", 2)
    assert load_table(file(head + "x\ny,2\n")).problems[0].rows == (200_001,)
    with pytest.raises(assay.AssayError, match=r"row 200,001 .* has 3 cells, but the header has 2"):
        assay.read(file(head + "a, b,2\n"))


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp1251", "Москва и область"),
        ("cp932", "東京都の天気"),
        ("gb18030", "北京市的天气很好"),
        ("cp1250", "Łódź żółć"),
    ],
)
def test_other_encodings_are_read_and_named(encoding, word, file):
    table = load_table(file(("name,n\n" + f"{word},1\n" * 20).encode(encoding)))
    assert table.frame["name"][0] == word
    assert "--encoding" in str(table.changes[0])


def test_options_overrule_detection(file):
    path = file("skip me\na b\n1 '£ 2'\n".encode("cp850"))
    frame = assay.read(path, separator="space", quote="'", encoding="cp850", header_row=2)
    assert frame.to_dict(as_series=False) == {"a": [1], "b": [2]}
    assert assay.read(file("a,b\nc,d\n"), header_row=0).height == 2
