"""The release workflow, from the treebanks to both bundles, at toy size."""

import json
import shutil

import pytest
from spacy.util import load_config
from support import ROOT

from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.pipeline.loading import load

transformers = pytest.importorskip("transformers")
TEXT = (ROOT / "assets" / "sample.txt").read_text()
ENCODER = "components.delimiter_parser.model.tok2vec"
SHORT = {
    "optimizer.warmup_steps": 5,
    "optimizer.learn_rate": 0.005,
    "batcher.size": 400,
    "max_steps": 40,
}
TRIED = """(S (NP-SBJ-1 (PRP We)) (VP (VBD tried) (S (NP-SBJ (-NONE- *PRO*-1))
    (VP (TO to) (VP (VB go))))) (. .))
"""
SMALL_TRANSFORMER = {"context.name": "bert", "context.layers": 1, "width": 64}
ENCODERS = {
    "en_teacher": SMALL_TRANSFORMER,
    "en_accurate_distilled": SMALL_TRANSFORMER,
    "en_fast_distilled": {"pieces": "bert", "piece_width": 8, "rows": 999, "depth": 1},
}


def write_treebanks(folder):
    places = {
        "masc/masc/annotations/Penn_Treebank/a/a.mrg": "train",
        "masc/masc/annotations/Penn_Treebank/a/d0.mrg": "dev",
        "masc/masc/annotations/Penn_Treebank/a/d23.mrg": "dev",
        "mctb/data/MCTB_en/law.cleaned.txt": "dev",
        **{f"craft/structural-annotation/treebank/penn/{s}.tree": "dev" for s in ("dev", "test")},
        "craft/structural-annotation/treebank/penn/train.tree": "train",
        **{f"gum/const/GUM_{g}_a.ptb": "train" for g in ("academic", "court", "news", "interview")},
    }
    for place, split in places.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / "assets" / f"sample-{split}.mrg", folder / place)
    with (folder / "masc/masc/annotations/Penn_Treebank/a/a.mrg").open("a") as stream:
        print(TRIED * 3, file=stream)
    (folder / "craft/articles/ids").mkdir(parents=True)
    for split in ("train", "dev", "test"):
        (folder / f"craft/articles/ids/craft-ids-{split}.txt").write_text(split)


def write_pretrained(folder):
    """A BERT and a language model, with random weights."""
    words = sorted(set(TEXT.lower().replace(".", " . ").split()))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    shape = {"vocab_size": len(pieces), "hidden_size": 32, "intermediate_size": 32}
    shape |= {"num_hidden_layers": 1, "num_attention_heads": 2}
    for name, model in (
        ("bert", transformers.BertModel(transformers.BertConfig(**shape))),
        ("writer", transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape))),
    ):
        model.save_pretrained(folder / name)
        (folder / name / "vocab.txt").write_text("\n".join(pieces))
        tokenizer = transformers.BertTokenizerFast.from_pretrained(
            folder / "bert", eos_token="[SEP]"
        )
        tokenizer.save_pretrained(folder / name)


def test_the_release_workflow(project, tmp_path):
    write_treebanks(tmp_path / "assets/treebanks")
    write_pretrained(tmp_path)
    (tmp_path / "assets/text").mkdir()
    held_out = "They argued about money late into the night and then went home."
    (tmp_path / "assets/text/own.txt").write_text(f"{TEXT}\n\n{held_out}")
    with (tmp_path / "assets/treebanks/mctb/data/MCTB_en/law.cleaned.txt").open("a") as stream:
        print(f"(S {' '.join(f'(NN {word})' for word in held_out.split())})", file=stream)
    for name, encoder in ENCODERS.items():
        changes = {f"training.{key}": value for key, value in SHORT.items()}
        changes |= {f"{ENCODER}.{key}": value for key, value in encoder.items()}
        load_config(path := tmp_path / "configs" / f"{name}.cfg", changes).to_disk(
            path, interpolate=False
        )
    settings = {
        "copies": 1,
        "workers": 1,
        "writer": "writer",
        "sampled_parts": 2,
        "sampled_texts": 4,
    }
    project("release", *(f"--vars.{name}={value}" for name, value in settings.items()))
    taught = [
        " ".join(tree.words) for tree in read_corpus_trees(tmp_path / "corpus/en/taught/text")
    ]
    assert len(taught) > 20 and not any("argued about money" in text for text in taught)
    for name in ("en_fast_distilled", "en_accurate_distilled"):
        meta = json.loads((tmp_path / "training" / name / "model-last/meta.json").read_text())
        assert meta["performance"]["const_f"] > 0.6
        doc = load(str(tmp_path / "training/bundles" / name), dependencies=False)("The dog ran.")
        assert doc._.trees[0].label == "S"
        traced = load(tmp_path / "training/bundles" / name.replace("distilled", "traced"))
        assert traced("The dog ran.")._.trees == doc._.trees
