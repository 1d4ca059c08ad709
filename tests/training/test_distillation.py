import json
import random
import shutil

import numpy
import pytest
import spacy
from support import ROOT, small_config

from spacy_delim import DelimError, read_trees
from spacy_delim.cli import main
from spacy_delim.corpora import augment
from spacy_delim.corpora.stored import read_corpus_trees, write_corpus
from spacy_delim.ml.flat import Words
from spacy_delim.ml.outputs import Shapes
from spacy_delim.ml.parser import Batch
from spacy_delim.ml.rounding import expand
from spacy_delim.ml.sentences import Sentence
from spacy_delim.ml.teacher import TEACHER, joined
from spacy_delim.pipeline.loading import load, parser_of
from spacy_delim.training import loop, teaching
from spacy_delim.training.corpus import TreeCorpus
from spacy_delim.trees.tree import Tree, over, rewrite
from spacy_delim_plugin import make_fade

SPEECH = "The dog ran. We sat down.\nThe dog ran. It was late, and the old cook's tea was cold."
SHORT = {
    "training__max_steps": 40,
    "training__optimizer__warmup_steps": 5,
    "components__delimiter_parser__span_loss": 0.5,
}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    """A folder with `gold`, `text`, a `teacher` that has learnt the gold, and what it `taught`."""
    folder = tmp_path_factory.mktemp("school")
    trees = read_trees(ROOT / "assets" / "sample-train.mrg", functions=True)
    write_corpus(trees, folder / "gold" / "sample.spacy")
    loop.train(small_config(folder / "gold", **SHORT), folder / "teacher", print)
    (folder / "text/sotu/data").mkdir(parents=True)
    (folder / "text/sotu/data/1990.txt").write_text(SPEECH)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(teaching, "N_PARTS", 2)
        assert main(list(map(str, teach_command(folder, folder / "taught")))) == 0
    return folder


def teach_command(school, output, teacher=None, gold="gold"):
    sources = (teacher or school / "teacher/model-last", school / gold, school / "text")
    return ["teach", *sources, output, "--genres", "speeches"]


def examples_in(path, **options):
    return list(TreeCorpus(path, split_sentences=True, **options)(spacy.blank("en")))


def test_gold_trees_are_kept_and_distinct_sentences_get_the_teachers(school):
    gold, kept = (read_corpus_trees(school / name) for name in ("gold", "taught/gold"))
    assert sorted(map(str, kept)) == sorted(map(str, gold))
    nlp = spacy.load(school / "teacher/model-last")
    nlp.get_pipe("delimiter_parser").beam_width = 8
    expected = set(nlp(SPEECH)._.trees)
    assert sorted(map(str, read_corpus_trees(school / "taught/text"))) == sorted(map(str, expected))
    assert len(expected) == 3


def test_each_example_has_the_teachers_vectors_for_its_own_words(school):
    model = spacy.load(school / "teacher/model-last").get_pipe("delimiter_parser").model
    for example in examples_in(school / "taught", shuffle=True, limit=9):
        doc = example.reference
        sentence = Sentence(doc, range(len(doc)), [token.text for token in doc])
        assert doc.tensor == pytest.approx(model.predict(Batch((), [sentence])), abs=0.03)


def test_vectors_outlive_respelling_but_no_change_of_words(school):
    random.seed(0)
    nlp, outcomes = spacy.blank("en"), set()
    for example in examples_in(school / "taught") * 5:
        for changed in augment.augment_and_derive(nlp, example, level=3):
            is_taught = TEACHER in changed.reference.user_data
            tags = [[t.tag_ for t in e.reference] for e in (example, changed)]
            assert not is_taught or tags[0] == tags[1]
            assert not is_taught or numpy.array_equal(changed.y.tensor, example.y.tensor)
            outcomes.add((is_taught, changed.reference.text == example.reference.text))
    assert {(True, True), (True, False), (False, False)} <= outcomes


def test_teaching_goes_on_where_it_stopped_but_not_with_another_teacher(
    school, tmp_path, cli, monkeypatch
):
    monkeypatch.setattr(teaching, "N_PARTS", 2)
    output = shutil.copytree(school / "taught", tmp_path / "taught")
    lost = next(output.glob("text/*/speeches.spacy"))
    trees = read_corpus_trees(lost)
    lost.unlink()
    status, _, messages = cli(*teach_command(school, output), "--workers", 2)
    assert status == 0 and messages.count("words/s") == 1 and read_corpus_trees(lost) == trees
    assert messages.index("Splitting the text") < messages.index("still to be read")
    status, _, messages = cli(*teach_command(school, output, "en_fast"))
    assert status == 1 and "another teacher" in messages


def mislabelled(tree):
    def replace(node, children):
        if node.is_word:
            return [Tree({"DT": "NN", "NN": "DT"}.get(node.label, node.label), word=node.word)]
        phrase = over(node, children)
        phrase.label = {"NP": "VP", "VP": "NP"}.get(node.label, node.label)
        return [phrase]

    return rewrite(tree, replace)[0]


@pytest.fixture
def own_school(school, tmp_path, monkeypatch):
    monkeypatch.setattr(teaching, "N_PARTS", 2)
    return shutil.copytree(school, tmp_path / "school")


def test_teaching_again_takes_in_corrected_trees_and_changed_text(own_school, cli):
    taught = own_school / "taught"
    first, *rest = read_corpus_trees(own_school / "gold")
    write_corpus([mislabelled(first), *rest], own_school / "gold/sample.spacy")
    (own_school / "text/sotu/data/1990.txt").write_text(f"{SPEECH} We left.")
    status, _, messages = cli(*teach_command(own_school, taught))
    assert status == 0 and messages.count("words/s") == 2
    kept = read_corpus_trees(taught / "gold")
    assert mislabelled(first) in kept and first not in kept and len(kept) == 1 + len(rest)
    assert "We left . " in [example.reference.text for example in examples_in(taught / "text")]


def test_teaching_again_restores_lost_vectors(own_school, cli):
    lost = next(own_school.glob("taught/gold/*/sample.npy"))
    vectors = lost.read_bytes()
    lost.unlink()
    assert cli(*teach_command(own_school, own_school / "taught"))[0] == 0
    assert lost.read_bytes() == vectors


def test_trees_that_have_left_the_treebanks_are_not_taught_on(own_school, cli):
    (own_school / "gold/sample.spacy").rename(own_school / "gold/renamed.spacy")
    status, _, messages = cli(*teach_command(own_school, own_school / "taught"))
    assert status == 1 and "sample.spacy: its trees are no longer in" in messages


def test_a_treebank_under_any_name_reaches_the_student(own_school, cli):
    (own_school / "gold/sample.spacy").rename(treebank := own_school / "train.bin")
    assert cli(*teach_command(own_school, own_school / "new", gold=treebank))[0] == 0
    assert len(examples_in(own_school / "new")) == len(read_corpus_trees(treebank)) + 3


@pytest.mark.parametrize("share, is_right", [(1.0, True), (0.0, False)])
def test_soft_targets_teach_what_the_stored_trees_do_not(school, tmp_path, share, is_right):
    corpus = shutil.copytree(school / "taught", tmp_path / "taught")
    for file in corpus.rglob("*.spacy"):
        write_corpus(map(mislabelled, read_corpus_trees(file)), file)
    settings = {
        "system__seed": 1,
        "paths__dev": str(school / "gold"),
        "components__delimiter_parser__explore": 0.5,
        "components__delimiter_parser__soft_targets": share,
    }
    loop.train(small_config(corpus, **SHORT, **settings), tmp_path, print)
    scores = json.loads((tmp_path / "model-last/meta.json").read_text())["performance"]
    assert (scores["const_f"] > 0.8, scores["const_tag_acc"] > 0.9) == (is_right, is_right)


def student(examples, **settings):
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy-delim.WordBiLSTM.v1", "width": 48, "hidden": 16, "depth": 1}
    model = {"@architectures": "spacy-delim.Parser.v1", "tok2vec": encoder}
    nlp.add_pipe("delimiter_parser", config={"model": model, **settings})
    return nlp, nlp.initialize(lambda: examples)


def test_a_narrower_student_learns_to_give_the_teachers_vectors(school):
    examples = examples_in(school / "taught/gold")
    nlp, optimizer = student(examples, vector_loss=10.0)
    optimizer.learn_rate = 0.02
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    parser = nlp.get_pipe("delimiter_parser")
    guess = (
        parser.model.predict(parser.make_batch(examples)) @ parser.model.get_param("imitation").T
    )
    wanted = numpy.vstack([example.reference.tensor for example in examples])
    assert numpy.square(guess - wanted).mean() < 0.5 * wanted.var(axis=0).mean()


def test_a_student_with_other_labels_is_refused(school):
    examples = examples_in(school / "taught/text")
    nlp, optimizer = student(examples, soft_targets=0.5)
    with pytest.raises(DelimError, match="teacher.npz: the teacher and the student differ"):
        nlp.update(examples, sgd=optimizer)


def test_vectors_of_another_corpus_are_refused(school, tmp_path):
    corpus = shutil.copytree(school / "taught", tmp_path / "taught")
    file = next(corpus.glob("gold/*/sample.spacy"))
    write_corpus(read_corpus_trees(file)[1:], file)
    with pytest.raises(DelimError, match=r"sample.npy: it has \d+ vectors, but sample.spacy has"):
        examples_in(corpus)


def test_a_folder_in_the_first_format_still_teaches():
    folder = ROOT / "tests/fixtures/format-2/taught"
    examples, model = examples_in(folder), folder.with_name("bundle")
    nlp = spacy.blank("en")
    nlp.add_pipe("delimiter_parser", config={"model": str(model), "soft_targets": 1.0})
    vectors = (parser := nlp.pipeline[0][1]).model.predict(parser.make_batch(examples))
    assert numpy.vstack([e.reference.tensor for e in examples]) == pytest.approx(vectors, abs=0.03)
    # This student is the teacher itself, so it has all but nothing to learn.
    assert abs(parser.get_loss(examples, vectors)[1].vectors).max() < 1e-3


def test_a_folder_of_ones_own_text_is_enough(cli, tmp_path):
    (folder := tmp_path / "mine" / "novels").mkdir(parents=True)
    (folder / "a.txt").write_text("The dog ran.\r\nThe dog ran. We sat\xa0down.", "utf-8-sig")
    (folder / "b.csv").write_text("id,text\n1,It was late.\n")
    status, _, messages = cli("teach", "en_fast", folder.parent, tmp_path / "taught", "--parts", 40)
    assert status == 0, messages
    found = sorted(" ".join(tree.words) for tree in read_corpus_trees(tmp_path / "taught"))
    assert found == ["It was late .", "The dog ran .", "We sat down ."]
    (folder / "c.pdf").write_text("%PDF-1")
    status, _, messages = cli("teach", "en_fast", folder.parent, tmp_path / "taught")
    assert status == 1 and "c.pdf" in messages


def test_joined_teachers_give_the_mean_of_their_logits():
    networks = [
        parser_of(load(name, dependencies=False))._network for name in ("en_fast", "en_accurate")
    ]
    for layer in (layer for network in networks for layer in network.core.walk()):
        expand(layer)
    words, found = Words.of([["Dogs", "run", "."]]), []
    shapes = Shapes(*map(numpy.array, ([[9, 0, 1], [15, 0, 3]], [0, 2], [0])))
    for layer in (*(n.core for n in networks), joined([n.core for n in networks])):
        top, x = layer.engine, layer.predict(words)
        weights = top.move_weights(top.project(x))
        hidden = weights.words[[0, 1, 2, 0, 1, 2], range(6)].sum(0) + weights.values[3].sum(0)
        moves = weights.output @ hidden.clip(0) + weights.bias
        outputs = (top.outputs[name].logits(x, shapes).ravel() for name in ("tags", "functions"))
        found.append(numpy.hstack([moves, *outputs]))
    assert found[2] == pytest.approx((found[0] + found[1]) / 2, abs=1e-3)


def test_a_flat_batch_teaches_just_what_its_examples_do(school):
    corpus = TreeCorpus(school / "taught", split_sentences=True)
    nlp, _ = student(
        examples := examples_in(school / "taught"), span_loss=0.5, vector_loss=1.0, soft_targets=0.5
    )
    parser = parser_of(nlp)
    gold = corpus.gold(list(corpus.extents(nlp)), parser._network.inventory)
    flat = parser._learn(Words(gold.trees.words, gold.trees.lengths), gold, 0.0)
    assert flat > 1 and flat == pytest.approx(nlp.update(examples, sgd=False)[parser.name])


def test_the_aids_fade(school):
    nlp, _ = student(examples_in(school / "gold"), span_loss=0.35, vector_loss=2.0)
    fade, seen = make_fade(100, share=0.5), []
    for step in (0, 25, 99):
        fade(nlp, {"step": step})
        seen += [parser_of(nlp).cfg[name] for name in ("span_loss", "vector_loss")]
    assert seen == pytest.approx([0.35, 2, 0.2, 1, 0.05, 0])
