"""Files of a sentence and a label on each line, with no header."""

import pytest

import assay

STARTS = ["It was", "All of it was", "Overall it is", "This one is"]
SENTENCES = [
    f"{start} {word}." for word in ["good", "bad", "fine", "poor", "nice", "dull"] for start in STARTS
]


def read(tmp_path, first=(), last=(), labels="01", line="{}\t{}"):
    rows = [line.format(text, labels[row % 2]) for row, text in enumerate(SENTENCES)]
    (tmp_path / "t.txt").write_text("\n".join([*first, *rows, *last]) + "\n")
    return assay.read(tmp_path / "t.txt")


@pytest.mark.parametrize("labels", ["01", ["pos", "neg"]])
@pytest.mark.parametrize("line", ["{}\t{}", "{1}\t{0}"])
@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_first_sentence_with_no_label_is_data(tmp_path, gap, line, labels):
    table = read(tmp_path, [line.format("The case broke at once", gap)], labels=labels, line=line)
    assert (table.height, table.columns) == (25, ["column_1", "column_2"])


@pytest.mark.parametrize("header", ["review text\t", "review\tNA", "What did you think of it\tliked"])
def test_a_header_above_sentences_stays_one(tmp_path, header):
    assert read(tmp_path, [header]).shape == (24, 2)


def test_a_question_beside_an_unnamed_index_is_a_header(tmp_path):
    rows = [f"{row},{text}" for row, text in enumerate(SENTENCES)]
    (tmp_path / "t.csv").write_text("\n".join([",Tell us what you think", *rows]))
    assert assay.read(tmp_path / "t.csv").columns[1] == "Tell us what you think"


def test_a_total_is_skipped_though_some_sentences_begin_like_one(tmp_path):
    assert read(tmp_path, last=["Total\t12"], line="{}\t{}")["column_1"].to_list() == SENTENCES
    assert read(tmp_path, last=["All is well.\t1"]).height == 25
