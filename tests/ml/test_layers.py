import pickle

import numpy
import pytest
import srsly
from support import ROOT
from thinc.api import Model

from spacy_delim.ml.packing import pack, unpack
from spacy_delim.ml.phrase_kernels import describe_phrases
from spacy_delim.ml.rounding import INT8, SCALES, expand
from spacy_delim.ml.transformer import build_transformer
from spacy_delim.pipeline.loading import load
from spacy_delim.transitions.state import A_WORD, FIRST_LABEL_VALUE, NO_ITEM

SENTENCES = [line.split() for line in (ROOT / "assets" / "sample.txt").read_text().splitlines()]


def encoder_of(name, int8):
    encoder = (
        load(name, dependencies=False).get_pipe("delimiter_parser")._network.core.get_ref("tok2vec")
    )
    for layer in encoder.walk():
        layer.attrs.update({INT8: int8, "dropout_rate": 0.0})
    return encoder


@pytest.fixture
def float32(monkeypatch):
    torch = pytest.importorskip("torch")
    monkeypatch.setattr("spacy_delim.ml.learning.tape.fast_dtype", lambda _: torch.float32)


@pytest.mark.parametrize("name", ["en_fast", "en_accurate"])
def test_training_and_prediction_compute_the_same_vectors(name, float32):
    encoder, sentences = encoder_of(name, False), [["Go"], [], *SENTENCES[:8]]
    trained = numpy.vstack(encoder(sentences, True)[0])
    assert numpy.vstack(encoder.predict(sentences)) == pytest.approx(trained, abs=3e-4)


@pytest.mark.parametrize("name", ["en_fast", "en_accurate"])
def test_in_int8_a_sentence_gets_the_very_same_bits_in_any_batch(name):
    encoder, sentences = encoder_of(name, True), SENTENCES[:20]
    together = encoder.predict(sentences)
    for words, vectors in zip(sentences, together):
        assert (encoder.predict([words])[0] == vectors).all()
    exact = numpy.vstack(encoder_of(name, False).predict(sentences))
    assert 0 < numpy.linalg.norm(numpy.vstack(together) - exact) < 0.15 * numpy.linalg.norm(exact)


def test_a_table_that_stays_rounded_gives_the_same_vectors_as_in_float32():
    rounded, expanded = encoder_of("en_fast", False), encoder_of("en_fast", False)
    expand(expanded)
    assert [e.get_param("hashed").dtype for e in (rounded, expanded)] == ["int8", "float32"]
    wanted = numpy.vstack(expanded.predict(SENTENCES))
    assert numpy.vstack(rounded.predict(SENTENCES)) == pytest.approx(wanted, abs=1e-3)


def test_an_engine_is_built_once_and_again_for_new_weights():
    encoder = encoder_of("en_fast", True)
    [before], engine = encoder.predict([["Go"]]), encoder.engine
    encoder.predict(SENTENCES)
    assert encoder.engine is engine and not engine.mix.matrix.panels.flags.writeable
    with encoder.use_params({(encoder.id, "shift2"): encoder.get_param("shift2") + 1}):
        assert encoder.predict([["Go"]])[0] == pytest.approx(before + 1, abs=1e-5)
    for same in (encoder, encoder.copy(), pickle.loads(pickle.dumps(encoder))):
        assert (same.predict([["Go"]])[0] == before).all()


def test_training_takes_a_layer_out_of_int8():
    pytest.importorskip("torch")
    encoder = encoder_of("en_fast", True)
    encoder([["Go"]], True)
    assert not encoder.attrs.get(INT8)


def test_packing_rounds_large_matrices_but_not_positions(tmp_path):
    [layer] = (node for node in encoder_of("en_accurate", False).walk() if "shape" in node.attrs)
    table = numpy.random.default_rng(0).normal(size=(128, 64)).astype("float32")
    tables = Model(
        "tables",
        None,
        params={"words": table, "positions": table},
        attrs=layer.attrs | {SCALES: {}},
    )
    pack(tables, tmp_path / "w.npz")
    [params] = (message := unpack(tmp_path / "w.npz"))["params"]
    params["words"] = params["words"] * srsly.msgpack_loads(message["attrs"][0][SCALES])["words"]
    assert (params["positions"] == table).all()
    assert 0 < abs(params["words"] - table).max() <= abs(table).max() / 254 + 1e-6


@pytest.mark.parametrize(
    "name", ["sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"]
)
def test_the_transformer_equals_the_librarys_own_and_drops_out_in_training(name, float32):
    transformers = pytest.importorskip("transformers")
    try:
        theirs = transformers.AutoModel.from_pretrained(name, num_hidden_layers=2).eval()
    except OSError as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")
    tokens = transformers.AutoTokenizer.from_pretrained(name)(" the dog ran", return_tensors="pt")
    expected = theirs(**tokens)[0][0, 1:-1].detach().numpy()
    ours = build_transformer(name, layers=2, frozen_layers=0).initialize()
    sentences = [["a", "cat", "sat", "on", "it"], ["the", "dog", "ran"]]
    assert ours(sentences, True)[0][1] == pytest.approx(expected, abs=1e-4)
    ours.attrs["dropout_rate"] = 0.1
    assert ours(sentences, True)[0][1] != pytest.approx(expected, abs=0.01)
    assert ours.predict(sentences)[1] == pytest.approx(expected, abs=1e-4)


def test_what_the_function_tagger_sees_of_a_phrase():
    # (S (NP w0) (VP w1 (NP w2 w3)) w4), with its first word in row 10
    phrases = numpy.array([[1, 0, 1], [1, 2, 4], [2, 1, 4], [0, 0, 5]], "int32")
    words, labels, _ = describe_phrases(phrases, numpy.array([0, 4]), numpy.array([10]))
    s, np, vp = range(FIRST_LABEL_VALUE, FIRST_LABEL_VALUE + 3)
    assert words[1].tolist() == [12, 13, 11, 11]
    assert labels.tolist() == [
        [np, s, NO_ITEM, NO_ITEM, vp, A_WORD, A_WORD],
        [np, vp, s, A_WORD, NO_ITEM, A_WORD, A_WORD],
        [vp, s, NO_ITEM, np, A_WORD, A_WORD, np],
        [s, NO_ITEM, NO_ITEM, NO_ITEM, NO_ITEM, np, A_WORD],
    ]
