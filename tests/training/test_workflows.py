import json
import re
import shlex
import sys
import zipfile
from pathlib import Path

import pytest
import spacy
from spacy.cli.debug_config import debug_config
from support import DOGS, ROOT, doc_from_trees
from weasel.cli.assets import convert_asset_url
from weasel.util import load_project_config

from spacy_delim import DelimError, Tree, get_system, read_trees
from spacy_delim.cli import unquoted
from spacy_delim.corpora.ordinary import to_ordinary_english
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.corpora.texts import BOOKS, genres_in, read_genre
from spacy_delim.corpora.treebanks import LAYOUTS
from spacy_delim.pipeline.loading import load, own_params
from spacy_delim.transitions import BUILT_IN
from spacy_delim.trees.reader import TreeReader


def test_the_demo_workflow(project, tmp_path):
    project("demo")
    assert json.loads((tmp_path / "metrics" / "demo.json").read_text())["dev"]["scores"]["f1"] > 60
    [package] = (tmp_path / "packages").glob("*/en_delim_demo/en_delim_demo-*")
    assert spacy.load(package)("The dog ran.")._.trees[0].label == "S"
    assert {"NOTICE.md", "LICENSE-APACHE"} < {file.name for file in package.glob("*/*")}
    requirements = json.loads((package.parents[1] / "meta.json").read_text())["requirements"]
    assert any(re.match("spacy[-_]delim", requirement) for requirement in requirements)


def test_every_asset_is_pinned_and_has_an_address_that_weasel_leaves_alone():
    urls = [asset["url"] for asset in load_project_config(ROOT)["assets"]]
    assert urls and [convert_asset_url(url) for url in urls] == urls
    assert all(re.search("/[0-9a-f]{40}$", url) for url in urls)


def test_commands_get_the_same_arguments_on_windows():
    project = load_project_config(ROOT, overrides={"vars.treebanks": "my treebanks"})
    for line in (line for command in project["commands"] for line in command["script"]):
        windows, posix = shlex.split(line, posix=False), shlex.split(line)
        assert (unquoted(windows[3:]) if windows[2] == "spacy_delim" else windows[3:]) == posix[3:]


def test_a_bundle_keeps_its_language_head_rules_and_punctuation(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.mrg").write_text("(IP (NP (NN 猫) (NN 们)) (VV 睡) (PU 。))\n" * 4, "utf-8")
    Path("heads.json").write_text('{"rules": {"IP": ["right VV"]}, "punctuation": "PU"}')
    cli("convert", "t.mrg", "t.spacy")
    paths = ["--paths.train", "t.spacy", "--paths.dev", "t.spacy", "--nlp.lang", "zh"]
    options = ["--training.max_steps", 30, "--training.optimizer.warmup_steps", 2]
    assert cli("train", ROOT / "configs/paper.cfg", "-o", ".", *paths, *options)[0] == 0
    options = ["--head-rules", "heads.json", "--params", ROOT / "configs/pu.prm"]
    assert cli("bundle", "model-last", "t.spacy", "bundle", *options)[0] == 0
    Path("heads.json").unlink()
    nlp = load("bundle", dependencies=False)
    doc = spacy.tokens.Doc(nlp.vocab).from_bytes(nlp("猫们睡。猫们睡。").to_bytes())
    assert [sentence._.head.text for sentence in doc.sents] == ["睡", "睡"]
    assert "PU" in own_params(nlp).deleted and "." not in own_params(nlp).deleted
    Path("a.txt").write_text("猫们睡。", "utf-8")
    assert cli("search", "IP <# VV", "a.txt", "--model", "bundle", "--count")[1] == "1\n"
    with pytest.warns(UserWarning, match="for the language 'zh'"):
        spacy.blank("en").add_pipe("delimiter_parser", config={"model": "bundle"})


@pytest.mark.parametrize(
    "path", sorted((ROOT / "configs").glob("*.cfg")), ids=lambda path: path.stem
)
def test_every_config_builds_its_pipeline(path):
    if "spacy-transformers" in path.read_text():
        pytest.importorskip("spacy_transformers")
    given = {"paths.encoder": "folder"} if "paths.encoder" in path.read_text() else {}
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(path, given), auto_fill=True)
    assert "delimiter_parser" in nlp.pipe_names


@pytest.mark.parametrize("name", ["en_fast", "finetune", "paper", "treebank"])
def test_debug_config_accepts_a_config_as_shipped(name, sample_corpus, capsys):
    paths = {"paths.train": str(sample_corpus), "paths.dev": str(sample_corpus)}
    debug_config(ROOT / "configs" / f"{name}.cfg", overrides=paths)
    assert "Config is valid" in capsys.readouterr().out


def test_the_penn_treebank_is_split_by_section(cli, tmp_path):
    for section in ("00", "02", "21", "22", "23", "24"):
        path = tmp_path / "wsj" / section / f"WSJ_{section}01.MRG"
        path.parent.mkdir(parents=True)
        path.write_text(f"\n( (S (NP-SBJ (-NONE- *))\n    (VP (VB Count) (NP (CD {section}))) ))\n")
    assert cli("prepare", "ptb", tmp_path / "wsj", tmp_path)[0] == 0
    found = [
        [t.words[1] for t in read_corpus_trees(tmp_path / s)] for s in ("train", "dev", "test")
    ]
    assert found == [["02", "21"], ["22"], ["23"]]


def test_only_training_trees_get_their_closing_brackets_moved(cli, tmp_path):
    tree = "(S (NP (NN It) (-LRB- -LRB-) (NN A)) (-RRB- -RRB-) (VP (VBZ is)))"
    for section in ("02", "22", "23"):
        (tmp_path / f"wsj_{section}01.mrg").write_text(tree)
    assert cli("prepare", "ptb", tmp_path, tmp_path)[0] == 0
    subjects = [read_corpus_trees(tmp_path / s)[0].children[0] for s in ("train", "dev", "test")]
    assert [subject.text for subject in subjects] == ["It (A)", "It (A", "It (A"]


def test_the_canadian_proceedings_are_never_read(tmp_path):
    (folder := tmp_path / "qmsum/data/Committee/all").mkdir(parents=True)
    for name in ("covid_0", "education_0"):
        turns = {"meeting_transcripts": [{"content": name}]}
        (folder / f"{name}.json").write_text(json.dumps(turns))
    assert [document[0].text for document in read_genre(tmp_path, "committees")] == ["education_0"]


def test_the_chinese_treebank_recipe(project, tmp_path):
    for n in (1, 270, 271, 300, 301, 325, 400, 440, 1151):
        tree = f"( (IP (NP-SBJ (NN 小猫))\n  (VP (VV 睡觉) (QP (CD {n})))\n  (PU 。)) )"
        text = f"<DOC>\n<DATE>2000-01-01</DATE>\n<S ID={n}>\n{tree}\n</S>\n</DOC>\n"
        (tmp_path / "assets" / f"chtb_{n:03d}.fid").write_text(text, "gb18030")
    project("ctb", "--vars.ctb", "assets", "--vars.steps", "60")
    found = [
        sorted(int(t.words[2]) for t in read_corpus_trees(tmp_path / "corpus/ctb" / s))
        for s in ("train", "dev", "test")
    ]
    assert found == [[1, 270, 440, 1151], [301, 325], [271, 300]]
    assert json.loads((tmp_path / "metrics" / "ctb.json").read_text())["ctb"]["scores"]["f1"] == 100
    doc = load(tmp_path / "packages/zh_ctb")("小猫睡觉12。小猫睡觉7。")
    assert doc.lang_ == "zh" and [sentence._.head.text for sentence in doc.sents] == ["睡觉"] * 2
    assert str(doc._.trees[1]) == "(IP (NP (NN 小猫)) (VP (VV 睡觉) (QP (CD 7))) (PU 。))"


def test_a_downloaded_archive_is_unpacked(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "mctb.zip", "w") as archive:
        archive.writestr("repository-1234/data/MCTB_en/law.cleaned.txt", f"(TOP {DOGS})\n")
    assert cli("prepare", "mctb", tmp_path / "mctb", tmp_path / "out")[0] == 0
    assert [str(tree) for tree in read_corpus_trees(tmp_path / "out/mctb/law.spacy")] == [DOGS]


def test_compare_writes_a_report_and_bundle_makes_a_model(cli, sample_corpus, tmp_path):
    pytest.importorskip("matplotlib")
    command = [
        "compare",
        ROOT / "configs/paper.cfg",
        "-o",
        tmp_path,
        "--test",
        sample_corpus,
        "--systems",
        "delimiter:2,arity",
    ]
    command += [
        "--paths.train",
        sample_corpus,
        "--paths.dev",
        sample_corpus,
        "--training.max_steps",
        20,
    ]
    assert cli(*command)[0] == 0
    systems = json.loads((tmp_path / "report.json").read_text())["systems"]
    assert [len(result["f1"]) for result in systems.values()] == [2, 1]
    inventories = json.loads((tmp_path / "report.json").read_text())["inventories"]
    n_labels = len(spacy.load(tmp_path / "arity-0/model-last").pipe_labels["delimiter_parser"])
    assert inventories["delimiter"]["classes"] == 2 * n_labels + 2
    assert "premature Reduce" in (tmp_path / "report.md").read_text()
    assert "Training" not in cli(*command)[2]
    assert (
        cli("bundle", tmp_path / "arity-0/model-last", sample_corpus, tmp_path / "bundle")[0] == 0
    )
    assert (
        cli(
            "evaluate", tmp_path / "bundle", sample_corpus, "--raw-text", "-o", tmp_path / "m.json"
        )[0]
        == 0
    )
    scores = json.loads((tmp_path / "m.json").read_text())["sample"]["scores"]
    assert [scores["f1"], scores["f1_from_raw_text"]] == pytest.approx(
        systems["arity"]["f1"] * 2, abs=3
    )


@pytest.mark.parametrize(
    "name, n_trees, n_malformed",
    [
        ("masc", 33_048, 1),
        ("craft", 30_830, 0),
        ("mctb", 5000, 0),
        ("gum", 3038, 0),
        ("keyaki", 13_703, 0),
        ("icon", 10_000, 0),
    ],
)
def test_every_treebank_tree_survives_oracle_then_build(treebanks, name, n_trees, n_malformed):
    files = [file for files in LAYOUTS[name](treebanks / name).values() for file in files]
    reader, systems = TreeReader(files, skip_malformed=True), list(map(get_system, BUILT_IN))
    for count, tree in enumerate(reader, 1):
        for system in (systems[0], systems[1 + count % (len(systems) - 1)]):
            assert system.build(tree.words, system.oracle(tree)) == tree
    assert (count, len(reader.malformed)) == (n_trees, n_malformed)


@pytest.mark.parametrize("model, floor", [("en_fast", 0.915), ("en_accurate", 0.93)])
def test_the_bundled_models_keep_their_accuracy_on_dev(treebanks, model, floor):
    from spacy_delim.corpora.stored import example_with_gold_tokens

    files = LAYOUTS["masc"](treebanks / "masc")["dev"]
    trees = [tree for file in files for tree in read_trees(file)][::4]
    nlp = load(model, dependencies=False)
    examples = [example_with_gold_tokens(doc_from_trees(nlp.vocab, [tree])) for tree in trees]
    # The upper bound makes a better model bring its own floor.
    assert floor < nlp.evaluate(examples)["const_f"] < floor + 0.01


def test_a_model_owns_its_language(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.mrg").write_text("(IP (NP (NN 猫) (M 们)) (VV 睡) (PU 。))\n" * 4, "utf-8")
    cli("convert", "t.mrg", "t.spacy")
    paths = ["--paths.train", "t.spacy", "--paths.dev", "t.spacy", "--nlp.lang", "zh"]
    options = ["--training.max_steps", 20, "--training.optimizer.warmup_steps", 2]
    assert cli("train", ROOT / "configs/paper.cfg", "-o", ".", *paths, *options)[0] == 0
    described = json.loads(Path("model-last/delimiter_parser/cfg").read_text())
    assert [described[k] for k in ("lang", "sentences", "scheme")] == ["zh", None, "other"]
    monkeypatch.setattr("spacy_delim.pipeline.segmentation.score_starts", None)
    doc = spacy.load("model-last")("猫们睡。猫们\n睡。")
    assert [tree.words for tree in doc._.trees] == [list("猫们睡。")] * 2
    Path("a.txt").write_text("猫们睡。", "utf-8")
    for command in (["measure", "t.mrg"], ["parse", "a.txt", "--format", "conllu"]):
        status, printed, messages = cli(*command, "--model", "model-last")
        assert (status, printed) == (1, "") and "Penn Treebank's labels" in messages
        assert "IP" in messages and command[1] in messages


def test_years_and_clock_times_are_taught_as_numbers():
    tree = Tree.from_string("(NP (NN 1999) (NN 8:30) (FW p.m.) (NN tea) (FW etc.))")
    assert to_ordinary_english(tree).tags == ["CD", "CD", "NN", "NN", "FW"]


@pytest.mark.parametrize("genre", ["biomedicine", "novels", "textbooks", "blog", "economy"])
def test_the_open_texts_give_prose(treebanks, genre):
    assert genre in genres_in(folder := treebanks.with_name("text"), None)
    blocks = [block.text for document in read_genre(folder, genre) for block in document]
    assert sum(map(len, blocks)) > 2000 and not any("](" in text or "\n" in text for text in blocks)


def test_a_languages_missing_tokenizer_is_named(cli, sample_corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sudachipy", None)
    paths = ["--paths.train", sample_corpus, "--paths.dev", sample_corpus, "--nlp.lang", "ja"]
    status, _, messages = cli("train", ROOT / "configs/paper.cfg", "-o", tmp_path, *paths)
    assert status == 1 and "pip install sudachipy" in messages


def test_a_missing_book_or_genre_of_the_open_texts_is_named(tmp_path):
    (tmp_path / "oanc-technical").mkdir()
    (chapters := tmp_path / BOOKS[0] / "src/epub/text").mkdir(parents=True)
    (chapters / "1.xhtml").write_text("<body/>")
    assert "speeches" in genres_in(tmp_path, None)
    for genre, missing in (("fiction", BOOKS[1]), ("speeches", "sotu")):
        with pytest.raises(DelimError, match=f"{missing}: no such folder"):
            list(read_genre(tmp_path, genre))
