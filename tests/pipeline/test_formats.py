"""What a release has stored must open in every later one. Never change these fixtures."""

import json
import shutil

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from support import DOGS, ROOT, SAID, gold_doc

from spacy_delim import DelimError
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.doc import layouts
from spacy_delim.pipeline.loading import load

FORMAT_1 = ROOT / "tests" / "fixtures" / "format-1"
FORMAT_2 = FORMAT_1.with_name("format-2")
FORMAT_3 = FORMAT_1.with_name("format-3")
each_format = pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=lambda path: path.name)
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text())


@each_format
def test_a_corpus(folder):
    assert [str(tree) for tree in read_corpus_trees(folder / "corpus.spacy")] == [DOGS, SAID]


def test_function_tags_in_json():
    doc = Doc(spacy.vocab.Vocab()).from_json(json.loads((FORMAT_2 / "doc.json").read_text()))
    assert doc._.trees[0].to_string(functions=True) == "(S (NP-SBJ (NNS Dogs)) (VP (VBP run)))"


@each_format
def test_a_parsed_doc_and_docbin(folder):
    vocab = spacy.vocab.Vocab()
    docs = [
        Doc(vocab).from_disk(folder / "parsed.doc"),
        *DocBin().from_disk(folder / "parsed.spacy").get_docs(vocab),
    ]
    assert [[str(tree) for tree in doc._.trees] for doc in docs] == [EXPECTED["trees"]] * 2
    assert [s._.confidence for s in docs[1].sents] == EXPECTED["confidence"]


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2, FORMAT_3], ids=lambda path: path.name)
@pytest.mark.parametrize("name", ["bundle", "pipeline", "pipeline-of-bundle"])
def test_a_model(folder, name):
    doc = load(str(folder / name), dependencies=False)(EXPECTED["text"])
    assert [str(tree) for tree in doc._.trees] == EXPECTED["trees"]


def test_a_bundle_with_its_own_tokenizer_and_sentences():
    doc = load(FORMAT_3 / "segmenting-bundle")(EXPECTED["text"].replace("\n\n", " "))
    assert [str(tree) for tree in doc._.trees] == EXPECTED["trees"]


@pytest.mark.parametrize(
    "name, file",
    [
        ("bundle", "model.json"),
        ("bundle", "weights.npz"),
        ("pipeline", "delimiter_parser/cfg"),
        ("pipeline", "delimiter_parser/model"),
    ],
)
def test_a_truncated_model_names_its_file(tmp_path, name, file):
    path = shutil.copytree(FORMAT_1 / name, tmp_path / name) / file
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(DelimError, match=f"{path.name}: .*cut short"):
        load(str(tmp_path / name), dependencies=False)("Go.")


def test_a_truncated_corpus_names_its_file(tmp_path):
    (tmp_path / "c.spacy").write_bytes((FORMAT_1 / "corpus.spacy").read_bytes()[:-20])
    with pytest.raises(DelimError, match="c.spacy: not a whole"):
        read_corpus_trees(tmp_path / "c.spacy")


def test_newer_formats_say_to_upgrade(tmp_path, monkeypatch):
    path = shutil.copytree(FORMAT_1 / "bundle", tmp_path / "bundle") / "model.json"
    path.write_text(path.read_text().replace('"format": 1', '"format": 99'))
    with pytest.raises(DelimError, match="Upgrade"):
        load(str(path.parent), dependencies=False)("Go.")
    with monkeypatch.context() as patch:
        patch.setattr(layouts, "FORMAT_VERSION", 99)
        saved = gold_doc(DOGS).to_bytes()
    with pytest.raises(DelimError, match="Upgrade"):
        _ = Doc(spacy.vocab.Vocab()).from_bytes(saved)._.trees


def test_one_changed_bit_in_saved_weights_is_noticed(tmp_path):
    load(str(FORMAT_1 / "bundle"), dependencies=False).to_disk(tmp_path)
    data = bytearray((path := tmp_path / "delimiter_parser" / "model").read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    with pytest.raises(DelimError, match="model: .*checksum"):
        spacy.load(tmp_path)


@pytest.mark.parametrize("name", ["bundle", "pipeline-of-bundle"])
def test_a_model_with_a_transformer(name):
    expected = json.loads((FORMAT_1 / "transformer" / "expected.json").read_text())
    doc = load(str(FORMAT_1 / "transformer" / name), dependencies=False)(expected["text"])
    assert [str(tree) for tree in doc._.trees] == expected["trees"]
    assert [s._.confidence for s in doc.sents] == pytest.approx(expected["confidence"], abs=1e-3)


@pytest.mark.parametrize("name", ["bundle", "pipeline"])
def test_a_model_with_word_pieces_in_format_2(name):
    expected = json.loads((FORMAT_2 / "pieces" / "expected.json").read_text())
    doc = load(str(FORMAT_2 / "pieces" / name), dependencies=False)(EXPECTED["text"])
    assert [str(tree) for tree in doc._.trees] == expected["trees"]
    assert [s._.confidence for s in doc.sents] == pytest.approx(expected["confidence"], abs=0.02)


def test_traces_in_format_3():
    vocab, expected = spacy.vocab.Vocab(), (FORMAT_3 / "traces.mrg").read_text().splitlines()
    docs = [
        Doc(vocab).from_disk(FORMAT_3 / "parsed.doc"),
        *DocBin().from_disk(FORMAT_3 / "parsed.spacy").get_docs(vocab),
        Doc(vocab).from_json(json.loads((FORMAT_3 / "doc.json").read_text())),
    ]
    for doc in docs:
        assert [tree.to_string(traces=True) for tree in doc._.trees] == expected
    assert 0.5 < docs[0]._.trees[0].confidence < 1
