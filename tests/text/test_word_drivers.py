import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import assay
from assay.conditions import Condition, Rule
from assay.conditions.contains import Contains
from assay.data import Column, Kind, Schema
from assay.data.corpus import Corpus
from assay.data.naming import is_prose
from assay.data.prose import Prose
from assay.patterns import subgroups
from assay.patterns.tabular import words
from tests.duck import connect, count
from tests.text.tickets import tickets

NAMES = ["Okafor", "Lindqvist", "Baptiste", "Nakamura"]


def test_a_word_is_found_stored_and_checked(cli, tmp_path):
    tickets().write_csv(tmp_path / "t.csv")
    tickets(seed=1).write_csv(tmp_path / "later.csv")
    run = json.loads(cli("mine", "t.csv", "--target", "left", "-o", "run", "--json").out)
    (driver,) = [one for one in run["findings"] if one["kind"] == "driver"]
    table = assay.read(tmp_path / "t.csv")
    assert driver["text"].startswith('Where review contains "refund", left is yes')
    assert driver["columns"] == ["review"]
    assert (
        driver["rows"]
        == count(connect(table), driver["where"])
        == table["review"].str.contains(r"(?i)\brefund\b").sum()
    )
    assert (run["set_aside"], run["unrelated"]) == ([], ["age"])
    assert run["model"]["score"] > 0.72 < run["model"]["readable"]["score"]
    assert "</b> <bdi>contains &#34;refund&#34;" in (tmp_path / "run" / "report.html").read_text()
    assert len(cli("rows", "run", "t.csv", "--finding", 1).out.splitlines()) == driver["rows"] + 1
    assert cli("check", "run", "later.csv").status == 0
    tickets(seed=1).with_columns(pl.col("review").shuffle(0)).write_csv(tmp_path / "later.csv")
    checked = json.loads(cli("check", "run", "later.csv", "--json").out)
    assert (checked["findings"][0]["status"], checked["model"]["fell"]) == ("gone", True)


def templated(rows=900):
    """Tickets made from 120 sentences, with some gaps."""
    rng = np.random.default_rng(0)
    asked = rng.random(rows) < 0.25
    things = ["parcel", "charger", "order", "invoice", "headset", "router"]
    faults = ["arrived late", "does not work", "was damaged", "keeps crashing", "looks odd"]
    wishes = np.where(
        asked, *(rng.choice(some, rows) for some in (["a refund", "my refund"], ["help", "news"]))
    )
    notes = [f"The {rng.choice(things)} {rng.choice(faults)} and I want {wish}" for wish in wishes]
    return pl.DataFrame(
        {
            "note": [None if row % 30 == 0 else note for row, note in enumerate(notes)],
            "left": np.where(rng.random(rows) < np.where(asked, 0.7, 0.15), "yes", "no"),
        }
    )


def test_a_word_is_found_in_sentences_that_are_read_as_labels(cli, tmp_path):
    templated().write_csv(tmp_path / "t.csv")
    run = json.loads(cli("mine", "t.csv", "--target", "left", "-o", "run", "--json").out)
    (driver,) = run["findings"]
    assert run["columns"][0]["kind"] == "nominal"
    assert driver["text"].startswith('Where note contains "refund", left is yes')
    assert driver["rows"] == count(connect(assay.read(tmp_path / "t.csv")), driver["where"])
    assert len(cli("rows", "run", "t.csv", "--finding", 1).out.splitlines()) == driver["rows"] + 1
    assert cli("check", "run", "t.csv").status == 0


def test_having_a_word_is_told_before_lacking_another():
    table = templated().drop_nulls()
    table = table.with_columns(pl.col("note").str.replace("help|news", "answers"))
    assert [str(one.rule) for one in subgroups(table, "left")] == ['note contains "refund"']


def test_a_word_on_which_two_spellings_of_a_label_differ_is_not_used():
    labels = ("no refund was given", "no refund is due", "it came late", "it came early")
    column, codes = Column("note", Kind.NOMINAL, levels=labels), np.arange(4.0)
    assert "refund" in words._vocabulary(column, codes)
    varied = replace(column, spellings=(("no re-fund was given", labels[0]),))
    assert set(words._vocabulary(varied, codes)) == {"no", "came"}


def test_a_gap_in_labels_is_worded_beside_their_words():
    column = Column("note", Kind.NOMINAL)
    rule = Rule((Condition(column, "present"), Contains(Prose.of(column), "not in", ("late",))))
    assert str(rule) == 'note is filled in but does not contain "late"'


def test_sentences_that_repeat_stay_labels_however_many_they_are():
    notes = pl.Series("note", [f"the parcel came {days} days too late" for days in range(1000)] * 5)
    assert Schema.infer_and_parse(notes.to_frame())[0]["note"].kind == Kind.NOMINAL


def test_a_german_noun_is_a_word_and_a_name_is_not():
    ends = ["heute", "morgen", "sofort", "bitte", "bald", "jetzt"]
    starts = ["ich will eine Rückerstattung", "I am Okafor", "es kam van der Berg", "die Firma Lindqvist"]
    corpus = Corpus.of(pl.Series([f"{start} {end}" for start in starts for end in ends]))
    known = set(corpus.vocabulary(np.arange(24.0)))
    assert known & {"rückerstattung", "okafor", "berg", "lindqvist"} == {"rückerstattung"}


def test_shuffled_text_gives_nothing(data):
    table = assay.read(data / "text" / "imdb_labelled.txt")
    assert {'"bad"', '"great"'} <= {str(one.rule).split()[-1] for one in subgroups(table, "column_2")}
    shuffles = (table.with_columns(pl.col("column_1").shuffle(seed)) for seed in range(10))
    assert not any(subgroups(one, "column_2") for one in shuffles)


def test_words_that_the_screen_passes_over_still_count_as_tested(monkeypatch):
    whole = subgroups(tickets(), "left")
    monkeypatch.setattr(words, "_STRONGEST", 2)
    monkeypatch.setattr(words, "_COMMONEST", 0)
    screened = subgroups(tickets(), "left")
    assert (screened.tested, screened[0].p_adjusted) == (whole.tested, whole[0].p_adjusted)


def test_a_word_combines_with_other_columns_whatever_the_order_of_rows():
    table = tickets(2000)
    hit = table["review"].str.contains(r"\bparcel\b").fill_null(False) & (table["age"] > 50)
    table = table.select("review", "age", cost=np.random.default_rng(0).normal(10 + 3 * hit.to_numpy()))
    found = subgroups(table, "cost")
    assert 'age is over 50 and review contains "parcel"' in [str(one.rule) for one in found]
    assert repr(subgroups(table.reverse(), "cost")) == repr(found)


@pytest.mark.parametrize(
    "form",
    [
        "{{}} spoke to {name} about it",
        "{name} called. {{}}",
        "{name}, {name}: {{}}",
        "{{}} ask mrs {lower}",
        "{{}} from maria {lower}",
        "{{}} write to {lower}@mail.example",
        "{{}} at 12 {lower} road",
        "{{}} see ticket {lower}77",
        "{{}} signed {upper}",
        "{{}} from {upper} today",
        "{{}} spoke with {lower} today",
    ],
)
def test_names_in_a_text_are_no_words(form):
    def extra(rng, left):
        name = rng.choice(NAMES[:1] if left and rng.random() < 0.7 else NAMES[1:])
        return form.format(name=name, lower=name.lower(), upper=name.upper())

    found = repr(subgroups(tickets(extra=extra), "left")).lower()
    assert '"refund"' in found
    assert not any(name.lower() in found for name in NAMES)


def test_no_name_reaches_any_file_of_a_run(tmp_path):
    table = tickets(extra=lambda rng, left: f"{{}} says {NAMES[int(left) ^ (rng.random() < 0.2)]}")
    result = assay.mine(table, "left", no_rows=True)
    words = " ".join(column.name for column in result.models.readable.model.columns_)
    written = (result.to_html() + json.dumps(result.to_dict(), default=str) + words).lower()
    assert "refund" in words
    assert not any(name.lower() in written for name in NAMES)


def test_sentences_are_told_from_names_and_addresses(data):
    prose = [assay.read(path)["column_1"] for path in (data / "text").iterdir()]
    prose += [prose[0].str.to_uppercase(), prose[0].str.to_lowercase()]
    prose += [pl.Series([f"Die Lieferung kam zu spät und der Karton war {n} Tage nass" for n in range(30)])]
    others = [assay.read(data / "tables" / "titanic3.csv")[name] for name in ("name", "home.dest")]
    others += [
        assay.read(data / "duplicates" / "fodors.csv")["addr"],
        assay.read(data / "duplicates" / "acm.csv.gz")["authors"],
    ]
    assert all(map(is_prose, prose))
    assert not any(is_prose(cells.alias("x")) for cells in others)


def test_a_word_that_restates_the_target_is_a_leak():
    table = tickets(extra=lambda rng, left: "{} account closed" if left else "{}").drop_nulls()
    (aside,) = assay.mine(table, "left").set_aside
    assert (aside.column, aside.reason) == ("review", "leak")
    assert 'the word "closed" restates "left"' in aside.text
    assert 'contains "closed"' in assay.mine(table, "left", keep="review").answer
