"""From a treebank to an installed model. The samples are model-written."""

import json
import os
import subprocess
import sys
from itertools import product

import pytest
import spacy
from support import ROOT, run_python

from spacy_delim import load
from spacy_delim.ml.transformer import build_transformer

transformers = pytest.importorskip("transformers")
torch = pytest.importorskip("torch")

LANGUAGES = {
    "id": (
        "id_accurate",
        [f"icon/id/constituency/{split}.txt" for split in ("train", "dev", "test")],
        "(S (NP (NNO {}) (PRK nya)) (VP (VBI {})) (PUN .))",
        (["Kucing", "Anak", "Teman"], ["tidur", "datang", "bertanya"]),
        "Anaknya bertanya. Kucingnya tidur.",
    ),
    "is": (
        "is_fast",
        [f"icepahc/finished/2008.{text}.nar.psd" for text in ("a", "mamma", "ofsi")],
        "( (IP-MAT (NP-SBJ (N-N {}$-a) (D-N $inn-hinn)) (VBDI {}-a) (. .-.)) (ID A,.1))",
        (["Hundur", "Köttur", "Hestur"], ["svaf", "kom", "hljóp"]),
        "Kötturinn hljóp. Hundurinn svaf.",
    ),
    "ja": (
        "ja_fast",
        [f"keyaki/treebank/diet_kaigiroku-{number}.psd" for number in (1, 8, 4)],
        "( (IP-MAT (PP (NP (N {})) (P が)) (NP-SBJ *が*) (VB {}) (PU 。)) (ID 1_a;JP))",
        (["猫", "子供", "先生"], ["眠る", "来る", "走る"]),
        "子供が走る。猫が眠る。",
    ),
}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """An XLM-R with random weights, whose pieces are letters and a few words."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = sorted(set(repr(LANGUAGES) + "▁αβγδ"))
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *letters, "▁tidur", "先生", "▁λόγος", "<mask>"]
    transformers.XLMRobertaTokenizer(vocab=[(p, -1.0) for p in pieces]).save_pretrained(folder)
    shape = {"hidden_size": 256, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.XLMRobertaConfig(vocab_size=len(pieces), num_hidden_layers=10, **shape)
    torch.manual_seed(0)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return folder


def test_a_trimmed_encoder_gives_the_same_vectors(cli, encoder, tmp_path):
    (tmp_path / "a.mrg").write_text("(S (N Anak) (V tidur))")
    assert cli("trim", encoder, tmp_path / "a.mrg", tmp_path / "small", "--pieces", 1)[0] == 0
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    kept = transformers.AutoTokenizer.from_pretrained(tmp_path / "small").get_vocab()
    assert "▁tidur" in kept and not {"▁λόγος", "先生", "α"} & set(kept)
    with torch.no_grad():
        ids = tokenizer("tidur tidur", return_tensors="pt")
        wanted = transformers.AutoModel.from_pretrained(encoder)(**ids).last_hidden_state[0, 1:-1]
    layer = build_transformer(str(tmp_path / "small"), layers=None, frozen_layers=0).initialize()
    assert layer.predict([["tidur", "tidur"]])[0] == pytest.approx(wanted.numpy(), abs=1e-3)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_languages_workflow(lang, project, encoder, tmp_path):
    name, files, template, words, text = LANGUAGES[lang]
    for file in (tmp_path / "assets/treebanks" / file for file in files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(template.format(*own) for own in product(*words)), "utf-8")
    options = ["--vars.minilm", encoder, "--vars.xlm_r", encoder, f"--vars.{lang}_steps", "100"]
    project(lang, *options, f"--vars.{lang}_teacher_steps", "100")
    [figures] = json.loads((tmp_path / "metrics" / f"{name}.json").read_text()).values()
    assert [figures["scores"][key] for key in ("f1", "f1_from_raw_text", "tokens")] == [100] * 3
    doc = load(tmp_path / "models" / name)(text)
    assert [sentence._.head.text for sentence in doc.sents] == [words[1][2], words[1][0]]
    made = (tmp_path / "models" / name / "pyproject.toml").read_text()
    assert ("sudachipy" in made) == (lang == "ja")


def test_an_installed_model_has_its_name_everywhere(cli, tmp_path):
    bundle, folder = ROOT / "tests/fixtures/format-3/bundle", tmp_path / "en_mine"
    folder.mkdir()
    (folder / "README.md").write_text("My card")
    for _ in range(2):
        assert cli("package", bundle, folder, "--licence", "MIT", "--version", "1.2")[0] == 0
    assert (folder / "README.md").read_text() == "My card"
    install = ["pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site", folder]
    subprocess.run([sys.executable, "-m", *install], check=True)
    folder.rename(tmp_path / "gone")
    (tmp_path / "a.txt").write_text("Dogs run.")
    printed = run_python(
        """
        import spacy, spacy_delim
        from spacy_delim.app.models import Models
        from spacy_delim.cli import main

        own = spacy.blank("en")
        own.add_pipe("delimiter_parser", config={"model": "en_mine"})
        wide = spacy.load("en_mine", config={"components": {"delimiter_parser": {"beam_width": 3}}})
        for nlp in (own, spacy_delim.load("en_mine"), spacy.load("en_mine"), wide):
            print(nlp("Dogs run.")._.trees[0])
        main(["parse", "a.txt", "--model", "en_mine"])
        assert wide.get_pipe("delimiter_parser").beam_width == 3 and wide.meta["version"] == "1.2"
        assert spacy.load("en_mine", exclude=["delimiter_parser"]).pipe_names == []
        assert "en_mine" in spacy.util.get_installed_models()
        assert "en_mine" in Models("en_fast", None).parsers
        """,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        cwd=tmp_path,
    )
    assert printed.splitlines() == [str(load(bundle)("Dogs run.")._.trees[0])] * 5


@pytest.mark.parametrize("name", ["mine", "en_fast", "de-mine"])
def test_a_distribution_needs_a_name_of_its_own(cli, tmp_path, name):
    assert "like de_mine" in cli("package", "en_fast", tmp_path / name)[2]


def test_another_package_is_not_overwritten(cli, tmp_path):
    (folder := tmp_path / "my_app").mkdir()
    (folder / "pyproject.toml").write_text("[project]")
    assert "another package" in cli("package", "en_fast", folder)[2]
    assert [file.read_text() for file in folder.iterdir()] == ["[project]"]


def test_a_missing_model_says_how_to_install_it(cli, monkeypatch, tmp_path):
    monkeypatch.setattr("spacy_delim.ml.bundled.entry_points", lambda group: ())
    monkeypatch.setattr("spacy.util.is_package", lambda name: False)
    (tmp_path / "a.txt").write_text("猫が眠る。", "utf-8")
    command = "pip install ./models/ja_fast"
    assert command in cli("parse", tmp_path / "a.txt", "--model", "ja_fast")[2]
    with pytest.raises(ValueError, match=command):
        spacy.blank("xx").add_pipe("delimiter_parser", config={"model": "ja_fast"})
