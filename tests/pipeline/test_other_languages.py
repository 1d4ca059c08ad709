"""The models in `models/`, by their folders. The sentences are model-written."""

import json
import pickle
import shutil
import unicodedata
from functools import cache

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, contents

from spacy_delim import InputError, Pattern, load
from spacy_delim.corpora.treebanks import LAYOUTS
from spacy_delim.english.complexity import count_words

NAMES = ["id_accurate", "is_fast", "ja_fast"]
each_model = pytest.mark.parametrize("name", NAMES)
TEXTS = {
    "id_accurate": "Rumahnya besar. Anak-anak bermain di taman.",
    "is_fast": "Hundurinn svaf í garðinum. Hún las bókina.",
    "ja_fast": "猫が庭で魚を食べた。彼は本を読む。",
}


@cache
def model(name):
    if name == "ja_fast":
        pytest.importorskip("sudachipy")
    return load(ROOT / "models" / name)


@pytest.mark.parametrize(
    "name, sentences",
    [
        ("id_accurate", ["Rumah|nya| besar|.", "Ia| hanya| punya| Rp| 4,75| juta|!"]),
        ("id_accurate", ["“|Di| mana| buku|nya|?|”| tanya| Dr.| Budi|.", "Lihat| www.a.id/b|."]),
        ("is_fast", ["Hundurinn| svaf|,| en| kötturinn| vakti|.", "Hvar| er|tu|?"]),
        ("is_fast", ["Hún| kom| 17.| júní|,| t.d.| með| bílnum| (|og| hundinum|)|.", "Gott| 🙂"]),
        (
            "is_fast",
            [
                "Fundurinn| hefst| kl.| 10| skv.| lögum| nr.| 45| frá| 2020|.",
                "Já|...| en| ekki| hér|!",
            ],
        ),
        ("id_accurate", ["Ia| tinggal| di| Jl.| Merdeka| No.| 5|.", "Saya| tidak|."]),
        ("id_accurate", ["Mereka| makan|.", "aku| lapar| banget|.", "makan| yuk"]),
        ("ja_fast", ["猫|が|庭|で|魚|を|食べ|た|。", "彼|は|「|行く|。|」|と|言っ|た|。"]),
        ("ja_fast", ["詳細|は|https://example.com/a|を|見|て|ください|。", "本当|です|か|？"]),
    ],
)
def test_tokens_and_sentences(name, sentences):
    text = (" " * (name != "ja_fast")).join(sentences).replace("|", "")
    found = [[token.text for token in sentence] for sentence in model(name)(text).sents]
    assert found == [sentence.replace(" ", "").split("|") for sentence in sentences]


@pytest.mark.parametrize(
    "name, heads, subject",
    [
        ("id_accurate", ["besar", "bermain"], None),
        ("is_fast", ["svaf", "las"], "Hundurinn"),
        ("ja_fast", ["食べ", "読む"], "猫が"),
    ],
)
def test_heads_and_functions(name, heads, subject):
    doc = model(name)(TEXTS[name])
    assert [sentence._.head.text for sentence in doc.sents] == heads
    subjects = Pattern("/-SBJ/", functions=True).findall(doc)
    assert next((span.text for span in subjects), None) == subject


@each_model
@given(text=st.text(st.sampled_from([*"an.1 \n\t猫が。@“\u0301\u200d\u3000\ufeff\0", "👩", "🇮"])))
def test_any_text_stays_as_it_was_typed(name, text):
    doc = model(name)(text)
    assert doc.text == text and len(doc._.trees) == len(list(doc.sents))
    assert all(t.is_space or not any(map(str.isspace, t.text)) for t in doc)


@each_model
def test_decomposed_letters_give_the_same_tree(name):
    composed, decomposed = (
        model(name)(unicodedata.normalize(form, TEXTS[name]))._.trees for form in ("NFC", "NFD")
    )
    assert [(t.tags, t.brackets()) for t in decomposed] == [
        (t.tags, t.brackets()) for t in composed
    ]


def test_a_run_longer_than_sudachi_takes():
    assert len(model("ja_fast").make_doc("猫が寝た。" * 5000)) == 25_000


@each_model
def test_a_saved_pipeline_outlasts_its_model(name, tmp_path):
    wanted = list(model(name)(TEXTS[name])._.trees)
    nlp = load(shutil.copytree(ROOT / "models" / name, tmp_path / name))
    nlp.to_disk(tmp_path / "saved")
    config, data, pickled = nlp.config, nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree(tmp_path / name)
    rebuilt = spacy.util.load_model_from_config(config, meta=nlp.meta).from_bytes(data)
    for own in (spacy.load(tmp_path / "saved"), rebuilt, pickle.loads(pickled)):
        assert list(own(TEXTS[name])._.trees) == wanted
    for file in ("NOTICE.md", "LICENSE"):
        credits = (tmp_path / "saved/delimiter_parser" / file).read_bytes()
        assert credits == (ROOT / "models" / name / file).read_bytes()


@each_model
def test_a_distribution_is_small_and_as_package_writes_it(name, cli, tmp_path):
    folder = ROOT / "models" / name
    files = {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}
    assert sum(map(len, files.values())) <= 25_000_000
    (tmp_path / name).mkdir()
    shutil.copy(folder / "README.md", tmp_path / name)
    meta = spacy.util.get_model_meta(folder)
    options = ["--version", meta["version"], "--licence", meta["license"]]
    assert cli("package", folder, tmp_path / name, *options)[0] == 0
    assert contents(tmp_path / name) == files


def test_a_damaged_tokenizer_is_named(tmp_path):
    folder = shutil.copytree(ROOT / "models/is_fast", tmp_path / "is_fast")
    (folder / "tokens.npz").write_bytes((folder / "tokens.npz").read_bytes()[:999])
    with pytest.raises(InputError, match="tokenizer of .*is_fast.*cut short"):
        load(folder)("Já.")


def test_a_pattern_sees_another_treebanks_function_tags(cli, tmp_path):
    (tmp_path / "a.txt").write_text(TEXTS["is_fast"], "utf-8")
    options = ["--model", ROOT / "models/is_fast", "--count"]
    assert cli("search", "IP-MAT < NP-OB1", tmp_path / "a.txt", *options)[1] == "1\n"


@pytest.mark.parametrize("name, n_words", [("id_accurate", 8), ("is_fast", 7), ("ja_fast", 13)])
def test_punctuation_counts_as_no_word(name, n_words):
    assert count_words(model(name)(TEXTS[name]), "tokens") == n_words


def test_another_treebanks_labels_get_no_penn_meanings():
    [tree] = model("id_accurate")("Dia membaca buku.")._.trees
    assert "PRN" in tree.tags and "parenthe" not in tree.to_svg()


@pytest.mark.parametrize(
    "name, treebank, floor",
    [("id_accurate", "icon", 87), ("is_fast", "icepahc", 82), ("ja_fast", "keyaki", 85)],
)
def test_scores_on_dev(name, treebank, floor, treebanks, cli, tmp_path, monkeypatch):
    model(name)
    dev = {"dev": LAYOUTS[treebank](treebanks / treebank)["dev"]}
    monkeypatch.setitem(LAYOUTS, treebank, lambda folder: dev)
    cli("prepare", treebank, treebanks / treebank, tmp_path)
    cli("evaluate", ROOT / "models" / name, tmp_path, "--raw-text", "-o", tmp_path / "m.json")
    figures = json.loads((tmp_path / "m.json").read_text())[treebank]
    # The upper bound makes a better model bring its own floor.
    assert floor < figures["scores"]["f1"] < floor + 1.5
    assert figures["scores"]["f1_from_raw_text"] > floor - 3
    assert figures["confidence"]["phrase_ece"] < 0.025
