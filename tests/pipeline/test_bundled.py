import json
import shutil

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from support import CASES, ROOT
from thinc.api import NumpyOps, get_current_ops, set_current_ops

from spacy_delim import DelimError, Pattern, Tree, explain
from spacy_delim.doc.gold import one_sentence
from spacy_delim.ml import bundled

TEXTS = [json.loads(line) for line in (CASES / "texts.jsonl").read_text().splitlines()]
BLUNDERS = [json.loads(line) for line in (CASES / "blunders.jsonl").read_text().splitlines()]
MISPARSED = {
    "en_fast": {"The network call times out after a minute.", "To camp is forbidden here."},
    "en_accurate": set(),
}
SAMPLE = (ROOT / "assets" / "sample.txt").read_text().splitlines()


def assert_valid(doc):
    assert len(doc._.trees) == len(list(doc.sents))
    for tree, sentence in zip(doc._.trees, doc.sents):
        words = [token.text for token in sentence if not token.is_space]
        assert (tree.words if tree else []) == words
        if tree:
            assert Tree.from_string(str(tree)).brackets() == tree.brackets()
            assert len(pytest.importorskip("nltk").Tree.fromstring(str(tree)).leaves()) == len(
                words
            )


@pytest.mark.parametrize(
    "text, brackets",
    [
        (
            "The cat sat on the mat.",
            "(S (NP (DT The) (NN cat)) (VP (VBD sat) (PP (IN on) (NP (DT the) (NN mat)))) (. .))",
        ),
        ("did you see it", "(SQ (VBD did) (NP (PRP you)) (VP (VB see) (NP (PRP it))))"),
        ("Close the door!", "(S (VP (VB Close) (NP (DT the) (NN door))) (. !))"),
    ],
)
def test_ordinary_text_gets_the_right_tree(either_nlp, text, brackets):
    assert [str(tree) for tree in either_nlp(text)._.trees] == [brackets]


@pytest.mark.parametrize("case", BLUNDERS, ids=lambda case: case["text"])
def test_no_blunder_on_a_plain_sentence(either_nlp, case, request):
    if case["text"] in MISPARSED[request.node.callspec.params["either_nlp"]]:
        request.applymarker(pytest.mark.xfail(reason="the model misparses it", strict=True))
    assert Pattern(case["must_match"]).findall(either_nlp(case["text"]))


def test_a_phrase_keeps_the_bracket_that_closes_its_own(either_nlp):
    doc = either_nlp("We thank the National Science Foundation (NSF).")
    assert doc[2:9]._.labels == ("NP",)
    for tree, _ in either_nlp.get_pipe("delimiter_parser").k_best(doc, 20):
        assert not any(start <= 6 and end == 8 for _, start, end in tree.brackets())


@pytest.mark.parametrize("case", TEXTS, ids=lambda case: case["kind"])
def test_awkward_text(either_nlp, case):
    assert_valid(
        either_nlp(case["text"] if "text" in case else Doc(either_nlp.vocab, case["words"]))
    )


@given(st.text(max_size=60))
def test_any_text(nlp, text):
    assert_valid(nlp(text))


def test_a_huge_token_a_long_sentence_and_words_without_pieces(either_nlp):
    for words in (["Say", "x" * 100_000], ["\u200b", "\x00"], "we saw it and".split() * 200):
        assert_valid(either_nlp(one_sentence(Doc(either_nlp.vocab, words))))


@pytest.mark.parametrize("prepare", [lambda doc: doc, one_sentence])
def test_a_hundred_thousand_tokens_without_a_boundary(nlp, prepare):
    assert_valid(nlp(prepare(Doc(nlp.vocab, "he said that she knew".split() * 20_000))))


def test_batch_order_neighbours_and_processes_do_not_change_a_tree(either_nlp):
    texts = SAMPLE[:24]
    alone = [either_nlp(text)._.trees[0] for text in texts]
    assert [doc._.trees[0] for doc in either_nlp.pipe(texts[::-1], batch_size=7)][::-1] == alone
    assert either_nlp(" ".join(texts))._.trees == alone
    assert [doc._.trees[0] for doc in either_nlp.pipe(texts, n_process=2, batch_size=4)] == alone


def test_given_boundaries_and_tags_are_kept(nlp):
    doc = nlp(
        Doc(nlp.vocab, ["Go", ".", "Run"], tags=["X", "", ""], sent_starts=[True, False, False])
    )
    assert len(doc._.trees) == 1 and [token.tag_ for token in doc] == [
        "X",
        *doc._.trees[0].tags[1:],
    ]
    other = spacy.blank("en")
    other.add_pipe("delimiter_parser", config={"overwrite_tags": True})
    assert other(Doc(other.vocab, ["Go"], tags=["X"]))[0].tag_ != "X"


def test_every_label_is_an_ordinary_one_with_an_explanation(either_nlp):
    parser = either_nlp.get_pipe("delimiter_parser")
    assert all(explain(label) for label in parser.labels + parser.tags)
    assert "NP" in parser.labels and not {"CIT", "TITLE"} & set(parser.labels)


def test_confidence_is_lower_for_a_harder_sentence(either_nlp):
    easy, hard = either_nlp(
        "The cat sleeps. Old man the of boats saw with her duck fly by times."
    ).sents
    assert hard._.confidence < 0.3 and easy._.confidence > 0.5
    assert all(0 <= span._.confidence <= 1 for span in hard._.constituents)


def test_k_best_trees_are_distinct_and_in_order(either_nlp):
    doc = either_nlp("I saw the man with the telescope.")
    trees, probabilities = zip(*either_nlp.get_pipe("delimiter_parser").k_best(doc[:], 5))
    assert len(set(trees)) == 5 and trees[0] == doc._.trees[0]
    assert list(probabilities) == sorted(probabilities, reverse=True) and sum(probabilities) <= 1


def test_a_saved_pipeline_and_initialize_keep_the_trees(either_nlp, tmp_path):
    either_nlp.to_disk(tmp_path)
    for name in ("NOTICE.md", "LICENSE-APACHE"):
        assert "Apache License" in (tmp_path / "delimiter_parser" / name).read_text("utf-8")
    again = spacy.load(tmp_path)
    again.initialize()
    assert again(SAMPLE[0])._.trees == either_nlp(SAMPLE[0])._.trees


def test_a_saved_pipeline_does_not_depend_on_the_installed_bundle(nlp, tmp_path, monkeypatch):
    nlp.to_disk(tmp_path / "saved")
    shutil.copytree(ROOT / "tests/fixtures/format-1/bundle", tmp_path / "models" / "en_fast")
    monkeypatch.setattr(bundled, "MODELS", tmp_path / "models")
    replaced = spacy.blank("en")
    replaced.add_pipe("delimiter_parser")
    text = " ".join(SAMPLE)
    assert (
        spacy.load(tmp_path / "saved")(text)._.trees == nlp(text)._.trees != replaced(text)._.trees
    )


def test_sizes():
    for name, megabytes in (("en_fast", 20), ("en_accurate", 36)):
        assert sum(f.stat().st_size for f in (bundled.MODELS / name).iterdir()) <= megabytes * 10**6


@pytest.mark.parametrize("model", ["en_huge", {"name": "en_huge"}])
def test_a_misspelt_name_fails_in_add_pipe(model):
    with pytest.raises(DelimError, match="en_accurate, en_fast"):
        spacy.blank("en").add_pipe("delimiter_parser", config={"model": model})


def test_a_pipelines_folder_serves_as_a_name_and_may_then_go(tmp_path):
    folder = shutil.copytree(ROOT / "tests/fixtures/format-1/pipeline", tmp_path / "trained")
    expected = spacy.load(folder)(SAMPLE[0])._.trees
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config={"model": str(folder)})
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    assert spacy.load(tmp_path / "saved")(SAMPLE[0])._.trees == expected


@pytest.mark.parametrize("configured", [None, 8])
def test_the_beam_width_is_saved_and_a_config_overrules_it(tmp_path, configured):
    nlp = spacy.blank("en")
    config = {"model": str(ROOT / "tests/fixtures/format-1/bundle"), "beam_width": configured}
    nlp.add_pipe("delimiter_parser", config=config).beam_width = 3
    nlp.to_disk(tmp_path)
    spacy.load(tmp_path).to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("delimiter_parser").beam_width == 3
    overruled = spacy.load(tmp_path, config={"components.delimiter_parser.beam_width": 5})
    assert overruled.get_pipe("delimiter_parser").beam_width == 5


def test_a_parser_stays_on_the_device_that_it_was_added_on():
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("delimiter_parser")
    before = get_current_ops()
    set_current_ops(type("OtherOps", (NumpyOps,), {"device_type": "gpu", "name": "other"})())
    try:  # as after `spacy.prefer_gpu()`
        assert nlp("Dogs run.")._.trees[0].label == "S"
    finally:
        set_current_ops(before)
    assert {layer.ops.device_type for layer in parser.model.walk()} == {"cpu"}
