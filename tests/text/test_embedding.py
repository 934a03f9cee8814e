import json
import pickle
import shutil
import zipfile

import numpy as np
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import assay
from assay._runtime.errors import AssayError
from assay.deep import TextEmbedder, extra, text_encoder, text_fetching
from assay.predict import model
from tests.text.tickets import FILLER, tickets

deep = pytest.mark.deep
TOPICS = [
    ["parcel", "courier", "delivery", "package", "postman", "shipment"],
    ["invoice", "payment", "charge", "bill", "fee", "tax"],
    ["password", "login", "username", "account", "browser", "website"],
]


def write_tiny(folder, pooling="mean", extras=lambda modules: []):
    """A sentence model with random weights, which needs no download."""
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "refund", "refunds", *FILLER]
    torch.manual_seed(0)
    sizes = {"hidden_size": 24, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    BertModel(BertConfig(vocab_size=len(words), max_position_embeddings=32, **sizes)).save_pretrained(
        folder / "raw"
    )
    BertTokenizer(vocab={word: at for at, word in enumerate(words)}).save_pretrained(folder / "raw")
    layers = [modules.Transformer(str(folder / "raw"), max_seq_length=32), modules.Pooling(24, pooling)]
    SentenceTransformer(modules=[*layers, *extras(modules)]).save(
        str(folder / "tiny"), create_model_card=False
    )
    return folder / "tiny"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_tiny(tmp_path_factory.mktemp("model"))


@pytest.fixture
def embedded(monkeypatch):
    """Every text that reaches a network."""
    seen, embed = [], text_encoder.Encoder._embed
    monkeypatch.setattr(
        text_encoder.Encoder, "_embed", lambda self, texts: seen.extend(texts) or embed(self, texts)
    )
    text_fetching._fetched.cache_clear()
    return seen


@deep
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_vectors_are_those_of_sentence_transformers(tmp_path, pooling):
    from sentence_transformers import SentenceTransformer

    folder, texts = write_tiny(tmp_path, pooling), ["Refund!", "late parcel, again", "é 😀", "box " * 5000]
    wanted = SentenceTransformer(str(folder)).encode(texts, normalize_embeddings=True)
    for given in (texts, np.array(texts), pl.Series("x0", texts)):
        assert TextEmbedder(folder).fit_transform(given).to_numpy() == pytest.approx(wanted, abs=1e-5)


@deep
def test_other_columns_pass_and_a_missing_text_is_zero(tiny):
    table = tickets(60)
    fitted = TextEmbedder(tiny).fit(table)
    out = fitted.transform(table.select("left", "age", "review"))
    assert (
        out.columns
        == [*(f"review_{axis}" for axis in range(1, 25)), "age", "left"]
        == fitted.get_feature_names_out().tolist()
    )
    assert np.linalg.norm(out[:2, :24].to_numpy(), axis=1) == pytest.approx([0, 1])
    assert table["review"][1].encode() not in pickle.dumps(fitted)
    with pytest.raises(AssayError, match='"age" holds no text'):
        TextEmbedder(tiny, columns="age").fit(table)
    with pytest.raises(AssayError, match='no column "review"'):
        fitted.transform(table.drop("review"))


@deep
def test_each_distinct_text_is_embedded_once(tiny, embedded, cli, tmp_path):
    table = pl.concat([tickets(100), tickets(100).with_columns(pl.col("age") + 1)])
    cross_val_score(make_pipeline(TextEmbedder(tiny), model("logistic")), table.drop("left"), table["left"])
    assert len(embedded) == table["review"].drop_nulls().n_unique() + 1
    tickets(100, seed=1).write_csv(tmp_path / "t.csv")
    assert (
        cli(
            "learn", "t.csv", "--target", "left", "--embed", "review", "--embedder", tiny, "--model", "blend"
        ).status
        == 0
    )
    assert len(embedded) == len(set(embedded)) == 2 * 97 + 1


@deep
def test_a_saved_model_needs_neither_its_folder_nor_the_hub(tiny, cli, tmp_path, monkeypatch):
    shutil.copytree(tiny, tmp_path / "own")
    tickets(300).write_csv(tmp_path / "t.csv")
    options = ["t.csv", "--target", "left", "--embed", "review", "--embedder", "own"]
    learned = json.loads(cli("learn", *options, "-o", "m.assay", "--json").out)
    assert (learned["model"]["name"], learned["columns"]) == ("logistic", ["review", "age"])
    assert cli("learn", *options, "--model", "tree", "-o", "tree.assay").status == 0
    embedder = TextEmbedder(tmp_path / "own").fit(["refund"])
    assay.save(embedder, "e.assay")
    shutil.rmtree(tmp_path / "own")
    monkeypatch.setattr(text_fetching, "_load", lambda *_, **__: pytest.fail("a model was looked up"))
    assert cli("apply", "m.assay", "t.csv", "-o", "out.csv").status == 0
    applied = pl.read_csv(tmp_path / "out.csv")
    assert (applied["prediction"] == applied["left"]).mean() > 0.7
    assert assay.load("e.assay").transform(["box"]).equals(embedder.transform(["box"]))
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile("e.assay").namelist()} == {"json", "npy"}
    assert "a database cannot embed text" in cli("export", "tree.assay").err


@deep
def test_models_that_would_need_code_or_pickle_are_refused(tiny, tmp_path):
    import torch
    from safetensors.torch import load_file

    pickled, custom = (shutil.copytree(tiny, tmp_path / name) for name in ("pickled", "custom"))
    torch.save(load_file(pickled / "model.safetensors"), pickled / "pytorch_model.bin")
    (pickled / "model.safetensors").unlink()
    (custom / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (custom / "modules.json").write_text('[{"idx": 0, "name": "0", "path": "", "type": "own.Module"}]')
    for folder in (pickled, custom):
        with pytest.raises(AssayError, match="cannot load the sentence model"):
            TextEmbedder(folder).fit(["box"])
    assert not (tmp_path / "ran").exists()
    with pytest.raises(AssayError, match="not a plain sentence model"):
        TextEmbedder(write_tiny(tmp_path, extras=lambda modules: [modules.Dense(24, 24)])).fit(["box"])
    with pytest.raises(AssayError, match="there is no folder"):
        TextEmbedder(tmp_path / "absent").fit(["box"])


@deep
def test_topics_are_found_and_told_and_a_stray_text_is_flagged(cli, tmp_path):
    rng = np.random.default_rng(0)
    topics = rng.integers(0, 3, 300)
    texts = [
        "the {} and the {} for my {} went wrong".format(*rng.choice(TOPICS[at], 3, False)) for at in topics
    ]
    pl.DataFrame({"note": texts, "topic": topics}).write_csv(tmp_path / "t.csv")
    found = json.loads(
        cli("cluster", "t.csv", "--embed", "note", "--target", "topic", "--json", "-o", "c.html").out
    )
    assert (found["k"], found["discovered"], found["adjusted_rand"], found["columns"]) == (
        3,
        True,
        1,
        ["note"],
    )
    assert sorted(sorted(one["words"]) for one in found["clusters"]) == sorted(map(sorted, TOPICS))
    assert all(set(one["words"]) & set(text.split()) for one in found["clusters"] for text in one["examples"])
    stray = "Mitochondria produce energy by oxidative phosphorylation."
    amounts = [*rng.normal(50, 5, 300), 50, 900]
    pl.DataFrame({"note": [*texts, stray, None], "amount": amounts}).write_csv(tmp_path / "t.csv")
    odd = json.loads(cli("outliers", "t.csv", "--embed", "note", "--json").out)["unusual"]
    assert {one["row"]: one["columns"] for one in odd} == {301: ["note"], 302: ["amount"]}
    odd = json.loads(cli("outliers", "t.csv", "--embed", "note", "--method", "knn", "--top", 3, "--json").out)
    assert stray in [one["value"] for one in odd["unusual"]]


@deep
@pytest.mark.parametrize("name", ["amazon_cells", "imdb", "yelp"])
def test_embeddings_beat_words(cli, data, name):
    options = [
        data / "text" / f"{name}_labelled.txt",
        "--target",
        "column_2",
        "--model",
        "logistic",
        "--json",
    ]
    words, vectors = (
        json.loads(cli("learn", *options, *more).out)["model"] for more in ([], ["--embed", "column_1"])
    )
    assert vectors["interval"][0] > words["interval"][1]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--embed", "review"], "embedding text needs the deep extra"),
        (["--embed", "age"], '"age" holds none'),
        (["--embed", "reviw"], 'Did you mean "review"?'),
        (["--embed", "review", "--ignore", "review"], "both embedded and left out"),
        (["--embedder", "x"], "needs --embed COL"),
    ],
)
def test_mistakes_are_named_before_anything_is_fetched(cli, tmp_path, monkeypatch, words, message):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    tickets(60).write_csv(tmp_path / "t.csv")
    for command in (["learn", "--target", "left"], ["cluster"], ["outliers"]):
        done = cli(*command, "t.csv", *words)
        assert (done.status, message in done.err) == (2, True)
