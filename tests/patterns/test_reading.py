import gzip
import json
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import assay
from assay import AssayError
from assay.io.baskets_tokens import split_lines
from assay.patterns import itemsets, rules
from tests.patterns.plainly import FIVE_BASKETS

BASKETS = [sorted(basket) for basket in [*FIVE_BASKETS, ["crème fraîche", "milk"]]]
CLEAN = "".join(",".join(basket) + "\n" for basket in BASKETS)
PADDED = "".join(",".join(basket + [""] * (4 - len(basket))) + "\n" for basket in BASKETS)
ITEMS = sorted({item for basket in BASKETS for item in basket})
HELD = np.array([[item in basket for item in ITEMS] for basket in BASKETS])


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@given(st.lists(st.lists(st.text("ab é", max_size=20), max_size=5), min_size=1, max_size=8))
def test_the_splitter_agrees_with_str_split(lines):
    (offsets, cells), words = split_lines("".join(",".join(line) + "\n" for line in lines).encode(), b",")
    found = [words.gather(cells[offsets[n] : offsets[n + 1]]).to_list() for n in range(len(offsets) - 1)]
    assert found == [[word for word in line if word] for line in lines]


def test_the_splitter_outgrows_its_dictionary_and_its_block():
    names = [f"a rather long name {number % 40_000}" for number in range(90_000)]
    rows, words = split_lines("\n".join(names).encode(), b",")
    assert words.gather(rows.cells).to_list() == names


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , ").encode("utf-8-sig"),
        CLEAN.replace("\n", "\n\n").rstrip(),
        CLEAN.replace("milk", '"milk"'),
        "".join(f'"{line}"\n' for line in CLEAN.splitlines()),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Sales in May\n\n" + CLEAN,
        "# exported today\n" + CLEAN,
        "Products\n" + CLEAN,
        PADDED + ",,,\n",
        "Item 1,Item 2,Item 3,Item 4\n" + PADDED,
        gzip.compress(CLEAN.encode()),
    ],
    ids=range(14),
)
def test_lines_as_people_save_them(saved, content):
    assert assay.read_baskets(saved(content)).to_lists() == BASKETS


def test_lines_of_a_workbook(tmp_path):
    pl.read_csv(PADDED.encode(), has_header=False).write_excel(tmp_path / "b.xlsx", include_header=False)
    assert assay.read_baskets(tmp_path / "b.xlsx").to_lists() == BASKETS


def test_equal_lines_without_a_header_are_still_baskets(saved):
    assert assay.read_baskets(saved("a,b\nb,c\na,c\n")).to_lists() == [["a", "b"], ["b", "c"], ["a", "c"]]
    assert assay.read_baskets(saved("1,3\n2,3\n1,4\n")).to_lists() == [["1", "3"], ["2", "3"], ["1", "4"]]


def test_a_running_number_is_no_item(saved):
    lines = [f"{number},{line}" for number, line in enumerate(CLEAN.splitlines() * 2, 1)]
    numbered = assay.read_baskets(saved("\n".join(["TID,Items", *lines, ""])))
    assert (numbered.to_lists(), len(numbered.notes)) == (BASKETS * 2, 2)
    quoted = [f'T{number},"{line}"' for number, line in enumerate(CLEAN.splitlines())]
    assert assay.read_baskets(saved("\n".join(["TID,Items", *quoted]))).to_lists() == BASKETS


def test_a_separator_that_comes_late_still_counts(saved):
    assert assay.read_baskets(saved("whole milk\n" * 2000 + "tea,jam\n")).vocabulary.to_list() == [
        "jam",
        "tea",
        "whole milk",
    ]


def test_doubts_are_told(saved):
    assert "--header-row 1" in assay.read_baskets(saved("what was sold\n" + CLEAN * 2)).notes[0]
    assert '"milk" and "milk."' in assay.read_baskets(saved(CLEAN + "milk.\n")).notes[0]
    with pytest.raises(AssayError, match="quote that stays open"):
        assay.read_baskets(saved('"a,b\nc\nd,e\n'))


def test_items_are_kept_as_written(saved):
    assert assay.read_baskets(saved("10 9 007 7 \n07\n", "b.dat")).vocabulary.to_list() == [
        "007",
        "07",
        "7",
        "9",
        "10",
    ]
    assert assay.read_baskets(saved('a,"b, c"\nNA\n')).to_lists() == [["a", "b, c"], ["NA"]]
    long = assay.read_baskets(saved("order,item\n1,007\n1,7\n01,07\n"), basket="order", item="item")
    assert long.to_lists() == [["007", "7"], ["07"]]
    assert assay.read_baskets(saved("@ITEM=1=tea\n@ITEM=2=jam\n1 2\n1\n")).to_lists() == [
        ["jam", "tea"],
        ["tea"],
    ]


def test_long_form_notes_blanks_and_returns(saved):
    rows = [f"{number},{item},1" for number, basket in enumerate(BASKETS) for item in basket]
    path = saved("\n".join(["order,item,quantity", *rows, "0,milk,-1", "9,,1"]))
    baskets = assay.read_baskets(path, basket="Order", item="item")
    assert baskets.to_lists() == BASKETS
    assert ['1 row with a blank "item"' in baskets.notes[0], "cancellations" in baskets.notes[1]] == [
        True,
        True,
    ]


@pytest.mark.parametrize("cells", [BASKETS, [", ".join(basket) for basket in BASKETS]])
def test_a_column_of_lists(cells):
    assert assay.read_baskets(pl.DataFrame({"bought": cells}), item="bought").to_lists() == BASKETS


def test_one_hot_in_every_form(saved):
    frame = pl.DataFrame(HELD, ITEMS)
    marks = frame.select(pl.when(pl.col(item)).then(pl.lit("x")).alias(item) for item in ITEMS)
    with_ids = frame.cast(pl.Int8).with_row_index("basket_id").write_csv()
    for source in (
        frame,
        pd.DataFrame(HELD, columns=ITEMS),
        saved(with_ids),
        saved(marks.write_csv(), "x.csv"),
    ):
        assert assay.read_baskets(source).to_lists() == BASKETS
    assert assay.read_baskets(frame.cast(pl.Int8) * 3, layout="one-hot").to_lists() == BASKETS
    for source in (HELD, scipy.sparse.coo_array(HELD * 2)):
        assert assay.read_baskets(source).to_lists() == [np.flatnonzero(row).tolist() for row in HELD]


def test_a_table_gives_conditions_that_count_its_rows(saved):
    random = np.random.default_rng(0)
    age, plan = random.integers(18, 80, 400), random.choice(["basic", "plus", "max"], 400)
    left = np.where((plan == "basic") & (random.random(400) < 0.8), "yes", "no")
    table = pl.DataFrame({"id": range(400), "age": age, "plan": plan, "left": left, "city": plan[::-1]})
    baskets = assay.read_baskets(saved(table.write_csv()), ignore="city")
    counts = dict(zip(baskets.vocabulary, baskets.counts, strict=True))
    [youngest] = [name for name in counts if name.startswith("age is at most")]
    assert counts[youngest] == (age <= float(youngest.split()[-1])).sum()
    assert (len(counts), counts["plan is plus"]) == (4 + 3 + 2, (plan == "plus").sum())
    found = rules(baskets, then="left=yes", negative=True).to_polars()
    assert sorted(found["antecedent", "negative"].rows()) == [
        ([f"plan is {name}"], name != "basic") for name in ("basic", "max", "plus")
    ]


def test_lists_keep_integers_and_drop_gaps():
    assert itemsets([[2, None], (2, 10), {10, float("nan")}, []], min_count=2).ranked()[
        "items"
    ].to_list() == [[2], [10]]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "no items"),
        (["bread milk"], {}, "expected a list of items"),
        ([[["a"]]], {}, "not a collection"),
        (7, {}, "Give a path"),
        (BASKETS, {"layout": "onehot"}, 'Did you mean "one-hot"'),
        (pl.DataFrame({"a": [1]}), {"basket": "a"}, "needs --item"),
        (pl.DataFrame({"a": [1], "item": [2]}), {"basket": "a", "item": "itm"}, 'Did you mean "item"'),
        (pl.DataFrame({"a": [1]}), {"basket": "a", "item": "a"}, "different column"),
    ],
)
def test_bad_baskets_get_one_message(source, options, message):
    with pytest.raises(AssayError, match=message):
        assay.read_baskets(source, **options)


@pytest.mark.parametrize(
    "content",
    [
        "2 1 -1 3 -1 -2\n3 -1 3 -1 -2",
        "@CONVERTED_FROM_TEXT\n1 2 -1 3 -2\r\n\r\n3 -1 3 -1\r\n",
        "1 2 -1 3 -1 -2 3 -1 3 -1 -2\n",
    ],
)
def test_spmf_text(saved, content):
    assert assay.read_sequences(saved(content, "s.txt")).to_lists() == [[["1", "2"], ["3"]], [["3"], ["3"]]]


@pytest.mark.parametrize("content", ["a b a\nb c b\n", "a,b,a\nb,c,b\n"])
def test_plain_lines_have_an_event_for_each_item(saved, content):
    assert assay.read_sequences(saved(content)).to_lists() == [[["a"], ["b"], ["a"]], [["b"], ["c"], ["b"]]]


def test_an_event_log_is_sorted_and_equal_times_are_one_event(saved):
    path = saved("user,day,page\nv,2024-01-10,c\nu,2024-01-02,b\nv,2024-01-09,b\nv,2024-01-09,a\nu,,a\n")
    log = assay.read_sequences(path, id="user", time="day", item="page")
    assert (log.to_lists(), log.ids.to_list()) == ([[["a", "b"], ["c"]], [["b"]]], ["v", "u"])
    assert log.notes == ('Skipped 1 row with a blank "day".',)
    assert assay.read_sequences(path, id="user", item="page").to_lists() == [
        [["c"], ["b"], ["a"]],
        [["b"], ["a"]],
    ]


def test_a_log_needs_its_columns_and_real_times(saved):
    path = saved(
        pl.DataFrame(
            {"user": ["u", "u", "v"], "day": [date(2024, 1, 20)] * 3, "page": ["a", "b", "a"]}
        ).write_csv()
    )
    with pytest.raises(AssayError, match='Name its --id, --time and --item columns, from "user"'):
        assay.read_sequences(path)
    with pytest.raises(AssayError, match="not all dates"):
        assay.read_sequences(path, id="user", time="page", item="day")
    with pytest.raises(AssayError, match="--day-first"):
        assay.read_sequences(saved("u,day,p\n1,01/02/2024,a\n1,02/01/2024,b\n"), id="u", time="day", item="p")


def numbered(lines, label):
    return "".join(f"{label(number)}{line}\n" for number, line in enumerate(lines.splitlines()))


@pytest.mark.parametrize(
    "content",
    [
        "".join(json.dumps(basket) + "\n" for basket in BASKETS),
        json.dumps(BASKETS),
        json.dumps(BASKETS, indent=1),
        "".join(f"{basket}\n" for basket in BASKETS),
        "".join(f"{{{line}}}\n" for line in CLEAN.splitlines()),
        pd.DataFrame(map(pd.Series, BASKETS)).to_csv(),
        pd.DataFrame(map(pd.Series, BASKETS)).to_csv(na_rep="NA", index=False, header=False),
        numbered(CLEAN, lambda number: f"{number + 1},"),
        "TID,Items\n" + numbered(CLEAN, lambda number: f"T{number + 1}00,"),
        numbered(CLEAN.replace(",", ", "), lambda number: f"T{number}: "),
        "Item(s),Item 1,Item 2,Item 3,Item 4\n" + numbered(PADDED, lambda number: f"{len(BASKETS[number])},"),
        "TID,Items\n" + numbered(CLEAN.replace(",", "|"), lambda number: f"{number + 1},"),
        pl.DataFrame(HELD, ITEMS).cast(pl.Int8).with_row_index("TID", 1).write_csv(),
    ],
    ids=range(13),
)
def test_lists_as_programs_and_textbooks_write_them(saved, content):
    assert assay.read_baskets(saved(content)).to_lists() == BASKETS


def test_layouts_that_look_like_others(saved):
    assert len(assay.read_baskets(saved("caviar,wine\n" + "bread,milk\n" * 5 + "bread,milk,eggs\n"))) == 7
    assert assay.read_baskets(saved("a b c\n" * 50 + "a b c,d\n")).to_lists()[0] == ["a", "b", "c"]
    assert assay.read_baskets([[1, 0, 1], [0, 1, 1]], layout="one-hot").to_lists() == [[0, 2], [1, 2]]
    one_hot = saved("bread milk\n1 0\n1 1\n")
    assert assay.read_baskets(one_hot, separator="space").to_lists() == [["bread"], ["bread", "milk"]]
    with pytest.raises(AssayError, match="--separator space"):
        assay.read_baskets(one_hot)
    with pytest.raises(AssayError, match="assay sequences"):
        assay.read_baskets(saved("1 -1 2 -1 -2\n"))


def test_sequences_in_other_notations(saved):
    expected = [[["home"], ["a", "b"], ["cart"]], [["home"], ["cart"]]]
    assert assay.read_sequences(saved("home -> a, b → cart\nhome > cart\n")).to_lists() == expected
    assert assay.read_sequences(saved("1 2 -2\n3 -2\n")).to_lists() == [[["1"], ["2"]], [["3"]]]
    assert len(assay.read_sequences(saved("a,b,c\nx,y,z\nx,y,z\n"), header_row=0)) == 3
    log = assay.read_sequences(saved("u,t,e\nx,10,c\nx,02,b\nx,01,a\n"), id="u", time="t", item="e")
    assert log.to_lists() == [[["a"], ["b"], ["c"]]]
    with pytest.raises(AssayError, match="angle brackets"):
        assay.read_sequences(saved("<a(abc)d>\n<(ad)c>\n"))


def test_words_in_another_case_are_one_item_and_codes_are_not(saved):
    baskets = assay.read_baskets(saved(CLEAN + "MILK,Milk,a,A,x1y,X1Y\n"))
    assert (baskets.to_lists()[-1], "2 variants" in baskets.notes[0]) == (
        ["A", "X1Y", "a", "milk", "x1y"],
        True,
    )
    assert assay.read_sequences(saved("home,cart\nhome\nHome\n")).vocabulary.to_list() == ["cart", "home"]
