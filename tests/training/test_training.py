import json
import random
from functools import partial

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as spacy_train
from support import DOGS, ROOT, SAID, gold_doc, small_config

from spacy_delim import DelimError, NotParsedError, Pattern, Tree, read_trees
from spacy_delim.corpora import augment, derivation
from spacy_delim.corpora.ordinary import to_ordinary_english
from spacy_delim.corpora.stored import example_with_gold_tokens, write_corpus
from spacy_delim.pipeline.alignment import training_targets
from spacy_delim.pipeline.scoring import TreeScorer
from spacy_delim.training import loop
from spacy_delim.training.corpus import TreeCorpus, batch_by_length
from spacy_delim.transitions import BUILT_IN

SHORT = {
    "training__max_steps": 40,
    "training__eval_frequency": 20,
    "training__optimizer__warmup_steps": 5,
}

TINY = {
    f"components__delimiter_parser__model__tok2vec__{key}": value
    for key, value in {"width": 64, "hidden": 32, "depth": 1}.items()
}


def f1_of(folder):
    return json.loads((folder / "model-last" / "meta.json").read_text())["performance"]["const_f"]


@pytest.mark.parametrize("system", BUILT_IN)
def test_every_system_learns_the_sample(sample_corpus, tmp_path, system):
    config = small_config(sample_corpus, components__delimiter_parser__system=system, **SHORT)
    loop.train(config, tmp_path, print)
    assert f1_of(tmp_path) > 0.85 and loop.is_trained(config, tmp_path)
    assert spacy.load(tmp_path / "model-last")("The dog ran.")._.trees[0].label == "S"


def test_spacy_trains_evaluates_sources_and_freezes_it(sample_corpus, tmp_path):
    options = {
        "components__delimiter_parser__explore": 0.5,
        "components__delimiter_parser__span_loss": 0.5,
    }
    spacy_train(init_nlp(small_config(sample_corpus, **SHORT, **options)), tmp_path)
    assert evaluate(str(tmp_path / "model-last"), sample_corpus)["const_f"] > 0.8
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("delimiter_parser", source=spacy.load(tmp_path / "model-last"))
    nlp.add_pipe("tagger")
    before = parser.to_bytes(exclude=["vocab"])
    examples = [example_with_gold_tokens(gold_doc(DOGS))]
    losses = nlp.update(
        examples, sgd=nlp.initialize(lambda: examples), exclude=["delimiter_parser"]
    )
    assert list(losses) == ["tagger"] and parser.to_bytes(exclude=["vocab"]) == before


def test_it_trains_a_shared_tok2vec(sample_corpus):
    nlp = spacy.blank("en")
    tok2vec = nlp.add_pipe("tok2vec")
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 96}
    nlp.add_pipe(
        "delimiter_parser",
        config={"model": {"@architectures": "spacy-delim.Parser.v1", "tok2vec": listener}},
    )
    examples = [
        example_with_gold_tokens(
            spacy.tokens.Doc(nlp.vocab).from_bytes(gold_doc(DOGS, SAID).to_bytes())
        )
    ]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.005
    before = tok2vec.model.to_bytes()
    for _ in range(40):
        nlp.update(examples, sgd=optimizer)
    changed = tok2vec.model.to_bytes() != before
    assert changed and nlp.evaluate(examples)["const_f"] > 0.9


def test_fine_tuning_adds_labels_and_keeps_what_was_learned(tmp_path):
    text = (ROOT / "assets" / "sample-train.mrg").read_text().replace("(PP ", "(PLACE ")
    (tmp_path / "new.mrg").write_text(text)
    loop.train(
        small_config(tmp_path / "new.mrg", "finetune", training__max_steps=60), tmp_path, print
    )
    tree = spacy.load(tmp_path / "model-last")("Eleven geese slept under a willow.")._.trees[0]
    assert [label for label, _, _ in tree.brackets()] == ["NP", "NP", "PLACE", "VP", "S"]


@pytest.mark.parametrize("name", ["minilm_listener", "en_accurate"])
def test_transformers_train_and_take_long_sentences(sample_corpus, name):
    pytest.importorskip("spacy_transformers")
    hub = pytest.importorskip("huggingface_hub")
    try:
        hub.hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", "config.json")
    except Exception as error:
        pytest.skip(f"needs the Hugging Face hub: {error}")
    nlp = init_nlp(small_config(sample_corpus, name, training__optimizer__warmup_steps=0))
    examples = [
        example_with_gold_tokens(
            next(spacy.tokens.DocBin().from_disk(sample_corpus).get_docs(nlp.vocab))
        )
    ]
    optimizer = nlp.create_optimizer()
    losses = [nlp.update(examples, sgd=optimizer)["delimiter_parser"] for _ in range(6)]
    assert losses[-1] < losses[0] * 0.8
    words = ["\u200b", *["word"] * 600]
    assert nlp(spacy.tokens.Doc(nlp.vocab, words))._.trees[0].words == words


def test_function_tags_are_learned_but_not_their_absence_where_nobody_wrote_them(tmp_path):
    text = (ROOT / "assets" / "sample-train.mrg").read_text()
    subjects = text.replace("(S (NP ", "(S (NP-SBJ ")
    files = {
        "both": subjects.replace("(PP ", "(PP-LOC "),
        "subjects": subjects * 2,
        "none": text * 2,
    }
    files["stray"] = (subjects * 2).replace("(PP ", "(PP-LOC ", 1)
    (tmp_path / "train").mkdir()
    for name, trees in files.items():
        (tmp_path / "t.mrg").write_text(trees)
        write_corpus(
            read_trees(tmp_path / "t.mrg", functions=True), tmp_path / "train" / f"{name}.spacy"
        )
    options = {"paths__dev": str(tmp_path / "train" / "both.spacy")}
    options["corpora__train__unannotated"] = {"stray": ["LOC"]}
    options = SHORT | TINY | options | {"training__max_steps": 100}
    loop.train(small_config(tmp_path / "train", "treebank", **options), tmp_path, print)
    nlp = spacy.load(tmp_path / "model-last")
    scores = nlp.meta["performance"]["const_function_per_type"]
    assert scores["SBJ"]["f"] > 0.9 and scores["LOC"]["f"] > 0.9
    assert nlp("The dog ran.")[0:2]._.functions == ("SBJ",)


def test_gold_and_predicted_tokens_may_differ(nlp):
    reference = gold_doc("(S (NP (JJ Well-fed) (NNS cats)) (VP (VBP sleep)))")
    example = Example(nlp.make_doc("Well-fed cats sleep"), reference)
    [target] = training_targets(example)
    assert target.tags == [None, None, None, "NNS", "VBP"]
    assert target.brackets == [("NP", 0, 4), ("VP", 4, 5), ("S", 0, 5)]
    example.predicted._.trees = [
        "(S (NP (ADJP (RB Well) (HYPH -) (VBN fed)) (NNS cats)) (VP (VBP sleep)))"
    ]
    scores = TreeScorer()([example])
    assert (scores["const_r"], scores["const_p"]) == (1, 0.75)


def test_a_reference_without_trees_is_an_error(nlp):
    with pytest.raises(NotParsedError, match="no gold trees"):
        nlp.evaluate([Example.from_dict(nlp.make_doc("Go home"), {})])


@pytest.mark.parametrize(
    "change, before, after",
    [
        (
            augment.split_hyphens,
            "(NP (JJ non-stop) (NN rain))",
            "(NP (JJ non) (HYPH -) (JJ stop) (NN rain))",
        ),
        (
            augment.join_hyphens,
            "(NP (ADJP (RB well) (HYPH -) (VBN fed)) (NN cat))",
            "(NP (JJ well-fed) (NN cat))",
        ),
        (augment.curly_quotes, "(NP (`` ``) (NN it) ('' ''))", "(NP (`` “) (NN it) ('' ”))"),
        (augment.drop_final_stop, "(S (VP (VB Go)) (. .))", "(S (VP (VB Go)))"),
    ],
)
def test_augmentation(change, before, after):
    assert str(change(Tree.from_string(before))) == after


@pytest.mark.parametrize(
    "size, lengths",
    [(4, [2] * 6), (4.0, [2] * 6), ([4.5, 8], [2, 2, 4, 2, 2])],
    ids=["fixed", "float", "scheduled"],
)
def test_a_batch_is_as_large_as_its_buffer_allows(size, lengths):
    batches = batch_by_length([["two", "words"]] * 12, size=size, buffer=4)
    assert list(map(len, batches)) == lengths


def test_an_epoch_that_repeats_sentences_never_repeats_a_doc(sample_corpus):
    random.seed(0)
    augmenter = partial(augment.augment_english, level=1.0)
    corpus = TreeCorpus(sample_corpus, shares={"sample": 3}, augmenter=augmenter)
    epoch = list(corpus(spacy.blank("en")))
    assert len({id(example.predicted) for example in epoch}) == len(epoch) > 3 * 65
    assert all(example.reference._.trees[0] for example in epoch)


@pytest.mark.parametrize("share", [-0.5, float("inf"), float("nan")])
def test_a_share_that_cannot_be_drawn_is_refused(sample_corpus, share):
    with pytest.raises(DelimError, match=f"the share of sample is {share}"):
        TreeCorpus(sample_corpus, shares={"sample": share})


STATEMENT = (
    "(S (NP-SBJ (DT The) (NN shop)) (VP (MD must) (VP (VB sell) (NP (DT the) (NN stamp)))) (. .))"
)


@pytest.mark.parametrize(
    "kind, expected",
    [
        (derivation.subject_question, "SBARQ < (WHNP <- (NN < shop)) < (SQ <: (VP <, MD))"),
        (
            derivation.object_question,
            "SBARQ < (WHNP <- (NN < stamp)) < (SQ <2 NP-SBJ < (VP <: VB))",
        ),
        (derivation.yes_or_no_question, "SQ <, MD|VBD <2 (NP-SBJ <<, the) <3 (VP <, VB)"),
        (derivation.imperative, "S-IMP !< NP-SBJ < (VP <<, sell)"),
        (derivation.infinitive_as_subject, "S <, (S-NOM-SBJ <<, to << sell) < (VP < ADJP-PRD)"),
        (derivation.negative_inversion, "SINV <, ADVP-TMP <2 MD|VBD <3 NP-SBJ <4 VP"),
    ],
)
def test_other_kinds_of_sentence_are_derived_from_a_statement(kind, expected):
    random.seed(0)
    statement = derivation._statement(Tree.from_string(STATEMENT, functions=True))
    derived = list(filter(None, (kind(statement) for _ in range(30))))
    assert derived and all(Pattern(expected, functions=True).findall(tree) for tree in derived)


def test_a_wh_subject_is_a_wh_phrase_in_training():
    tree = Tree.from_string("(SBARQ (NP-SBJ (WDT Which) (NN shop)) (SQ (VP (VBD won))))")
    assert str(to_ordinary_english(tree).children[0]) == "(WHNP (WDT Which) (NN shop))"


@pytest.mark.parametrize(
    "given, expected",
    [
        (
            "(NP-SBJ (QP (CD one) (IN of)) (PRP us))",
            "(NP-SBJ (NP (CD one)) (PP (IN of) (NP (PRP us))))",
        ),
        (
            "(NP (QP (IN about) (CD six) (IN of)) (NP (PRP us)))",
            "(NP (NP (QP (IN about) (CD six))) (PP (IN of) (NP (PRP us))))",
        ),
        (
            "(NP (QP (NNS tens) (IN of) (NNS millions) (IN of)) (NNS ants))",
            "(NP (NP (NNS tens)) (PP (IN of) "
            "(NP (NP (NNS millions)) (PP (IN of) (NP (NNS ants))))))",
        ),
        (
            "(NP (NP (QP (DT some) (IN of)) (DT the) (NNS men)) (VP (VBG waiting)))",
            "(NP (NP (DT some)) (PP (IN of) (NP (NP (DT the) (NNS men)) (VP (VBG waiting)))))",
        ),
        ("(NP (QP (CD one) (IN of) (CD ten)) (NNS men))", None),
    ],
)
def test_a_partitive_has_a_prepositional_phrase_in_training(given, expected):
    tree = to_ordinary_english(Tree.from_string(given, functions=True))
    assert tree.to_string(functions=True) == (expected or given)


def test_a_new_model_learns_traces_along_with_its_trees():
    text = "(S (NP-SBJ-1 (PRP We)) (VP (VBD tried) (S (NP-SBJ (-NONE- *PRO*-1)) (VP (VB go)))))"
    reference = gold_doc(text, DOGS)
    nlp = spacy.blank("en")
    encoder = {"@architectures": "spacy-delim.WordBiLSTM.v1", "width": 32, "hidden": 16, "depth": 1}
    model = {"@architectures": "spacy-delim.Parser.v1", "tok2vec": encoder}
    nlp.add_pipe("delimiter_parser", config={"model": model})
    examples = [example_with_gold_tokens(reference)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(120):
        nlp.update(examples, sgd=optimizer)
    again = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert again("We tried go")._.trees[0].to_string(traces=True) == text
