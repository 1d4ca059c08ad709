import json
import random
from functools import partial

import numpy
import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.training import Example
from spacy.training.initialize import init_nlp
from spacy.training.loop import train as spacy_train
from support import DOGS, ROOT, SAID, gold_doc, small_config

from spacy_delim import DelimError, NotParsedError, Tree, read_trees
from spacy_delim.pipeline.alignment import training_targets
from spacy_delim.pipeline.scoring import TreeScorer
from spacy_delim.training import augment, loop
from spacy_delim.training.corpus import TreeCorpus, example_with_gold_tokens, write_corpus
from spacy_delim.transitions import BUILT_IN

SHORT = {
    "training__max_steps": 40,
    "training__eval_frequency": 20,
    "training__optimizer__warmup_steps": 5,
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


def test_an_interrupted_run_resumes_with_its_weights_and_optimizer(sample_corpus, tmp_path):
    def interrupt(message):
        raise KeyboardInterrupt

    config, messages = small_config(sample_corpus, **SHORT), []
    with pytest.raises(KeyboardInterrupt):
        loop.train(config, tmp_path, interrupt)
    with pytest.raises(DelimError, match="another config"):
        loop.train(small_config(sample_corpus, training__dropout=0.3, **SHORT), tmp_path, print)
    loop.train(
        small_config(sample_corpus, **SHORT | {"training__max_steps": 21}),
        tmp_path,
        messages.append,
    )
    assert messages[0] == "Resuming after step 20" and f1_of(tmp_path) > 0.7


def test_fine_tuning_adds_labels_and_keeps_what_was_learned(tmp_path):
    text = (ROOT / "assets" / "sample-train.mrg").read_text().replace("(PP ", "(PLACE ")
    (tmp_path / "new.mrg").write_text(text)
    write_corpus(read_trees(tmp_path / "new.mrg"), tmp_path / "new.spacy")
    loop.train(
        small_config(tmp_path / "new.spacy", "finetune", training__max_steps=60), tmp_path, print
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


def test_the_packed_transformer_equals_the_librarys_own(either_nlp):
    context = either_nlp.get_pipe("delimiter_parser")._network.core.get_ref("tok2vec")
    sentences = [["the", "dog", "ran"], ["a", "cat", "sat", "on", "it"]]
    together = context.predict(sentences)
    assert together[0] == pytest.approx(context.predict(sentences[:1])[0], abs=1e-4)
    for packed in context.layers:
        holder = packed.layers[0]
        expected = holder.transformer.eval()(
            **holder.tokenizer("the dog ran", return_tensors="pt")
        )[0]
        assert packed.predict(sentences)[0] == pytest.approx(
            expected[0, 1:-1].detach().numpy(), abs=1e-4
        )


def test_training_and_prediction_compute_the_same_vectors(nlp, monkeypatch):
    import torch

    monkeypatch.setattr("spacy_delim.ml.autograd.fast_dtype", lambda device: torch.float32)
    encoder = nlp.get_pipe("delimiter_parser")._network.core.get_ref("tok2vec")
    monkeypatch.setitem(encoder.attrs, "dropout_rate", 0.0)
    sentences = [["Go"], ["Dogs", "in", "parks", "run"], ["We", "run"]]
    trained = numpy.vstack(encoder(sentences, True)[0])
    assert numpy.vstack(encoder.predict(sentences)) == pytest.approx(trained, abs=1e-4)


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


def test_an_epoch_that_repeats_sentences_never_repeats_a_doc(sample_corpus):
    random.seed(0)
    augmenter = partial(augment.augment_english, level=1.0)
    corpus = TreeCorpus(sample_corpus, shares={"sample": 3}, augmenter=augmenter)
    epoch = list(corpus(spacy.blank("en")))
    assert len({id(example.predicted) for example in epoch}) == len(epoch) > 3 * 65
    assert all(example.reference._.trees[0] for example in epoch)
