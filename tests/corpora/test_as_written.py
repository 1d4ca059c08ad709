"""Treebanks of other languages, made to fit their text. The samples are model-written."""

import random

import pytest

from spacy_delim import Tree
from spacy_delim.corpora.spacing import set_spacing
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.corpora.treebanks import LAYOUTS
from spacy_delim.corpora.typed import read_typed, varied_paragraphs

ICELANDIC = """
( (IP-MAT (NP-SBJ (N-N Hundur$-hundur) (D-N $inn-hinn)) (VBDI gelti-gelta) (CODE {COM:dash})
          (CODE {COM:unsure_of_parse}) (ADVP (ADV hátt-hátt))) (ID A,.1))
( (IP-MAT (CONJ og-og) (NP-SBJ *con*) (RP út$-út) (VBDI $gekk-ganga) (. .-.)) (ID A,.2))
( (CP-QUE (IP-SUB (BEPI Ert$-vera) (NP-SBJ (PRO-N $u-þú))
                  (PP (P í-í) (NP (NPR-D Efri<dash/>Vík-efrivík)))) (. ?-?)) (ID A,.3))
"""
JAPANESE = """
( (IP-MAT (PP (NP (N 猫)) (P が)) (NP-SBJ *が*) (PP (NP (N 庭)) (P で)) (NP-OB1 *pro*)
          (VB 食べる) (PU 。)) (ID 1_a;JP))
"""


def texts(corpus):
    return ["".join(map(str.__add__, ["", *s.gaps[1:]], s.words)) for s in read_typed(corpus)]


def prepared(cli, folder, name, file, text):
    (folder / file).parent.mkdir()
    (folder / file).write_text(text, "utf-8")
    assert cli("prepare", name, folder, folder / "out")[0] == 0
    [corpus] = (folder / "out").iterdir()
    return [tree.to_string(functions=True) for tree in read_corpus_trees(corpus)], texts(corpus)


def test_icelandic_words_and_sentences_are_whole(cli, tmp_path):
    trees, typed = prepared(cli, tmp_path, "icepahc", "finished/1900.a.psd", ICELANDIC)
    assert typed == ["Hundurinn gelti – hátt og útgekk.", "Ertu í Efri-Vík?"]
    assert trees == [
        "(ROOT (IP-MAT (NP-SBJ (N+D_N Hundurinn)) (VBDI gelti) (, –) (ADVP (ADV hátt))) "
        "(IP-MAT (CONJ og) (RP+VBDI útgekk) (. .)))",
        "(CP-QUE (IP-SUB (BEPI Ert) (NP-SBJ (PRO_N u)) (PP (P í) (NP (NPR_D Efri-Vík)))) (. ?))",
    ]
    assert Tree.from_string(trees[0]).tags[0] == "N+D_N"


def test_a_japanese_subject_gets_the_function_of_its_echo(cli, tmp_path):
    trees, typed = prepared(cli, tmp_path, "keyaki", "treebank/diet_a.psd", JAPANESE)
    assert typed == ["猫が庭で食べる。"]
    assert trees == [
        "(IP-MAT (PP-SBJ (NP (N 猫)) (P が)) (PP (NP (N 庭)) (P で)) (VB 食べる) (PU 。))"
    ]


def test_texts_that_are_not_free_are_never_read(tmp_path):
    (tmp_path / "treebank").mkdir()
    for name in ("law_a", "aozora_Yuki-1", "news_a", "textbook_kisonihongo", "aozora_Mori"):
        (tmp_path / "treebank" / f"{name}.psd").touch()
    assert [f.stem for own in LAYOUTS["keyaki"](tmp_path).values() for f in own] == ["aozora_Mori"]


@pytest.mark.parametrize(
    "words, text",
    [
        ('" Anak - anak nya tidur , " kata nya .', '"Anak-anaknya tidur," katanya.'),
        ("Itu ' biasa ' ( 5 % ) saja", "Itu 'biasa' (5%) saja"),
        ("私 は New York に 「 行く 」 。", "私はNew Yorkに「行く」。"),
    ],
)
def test_spacing_is_restored(words, text):
    tree = Tree("S", [Tree("X", word=word) for word in words.split()])
    assert set_spacing(tree, ["nya"]).text == text


def test_convert_keeps_clitics_with_their_hosts(cli, tmp_path):
    (tmp_path / "a.mrg").write_text("(S (NP (N Rumah) (P nya)) (A besar) (PUN .))")
    assert cli("convert", tmp_path / "a.mrg", tmp_path / "a.spacy", "--clitics", "nya,ku")[0] == 0
    assert cli("convert", tmp_path / "a.spacy", tmp_path / "b.spacy")[0] == 0
    assert texts(tmp_path / "a.spacy") == texts(tmp_path / "b.spacy") == ["Rumahnya besar."]
    assert texts(tmp_path / "a.mrg") == ["Rumah nya besar."]
    assert ".spacy" in cli("convert", tmp_path / "a.mrg", "-", "--clitics", "nya")[2]


def test_every_sentence_starts_once_however_it_is_laid_out(sample_corpus):
    random.seed(0)
    sentences = [s for s in read_typed(sample_corpus) if s.words[-1] == "."]
    laid_out = list(varied_paragraphs(sentences, ["no."]))
    assert all(len(p.words) == len(p.gaps) == len(labels) for p, labels in laid_out)
    n_starts = sum(len(labels) - labels.count(0) for _, labels in laid_out)
    assert 0 <= n_starts - len(sentences) <= len(laid_out)  # each may have a heading


def test_substitution_makes_new_sentences_from_known_parts(cli, sample_corpus, tmp_path):
    assert cli("augment", sample_corpus, tmp_path, "--copies", 1, "--substitute")[0] == 0
    given, made = read_corpus_trees(sample_corpus), read_corpus_trees(tmp_path / "1")

    def rules(trees):
        nodes = (node for tree in trees for node in tree.subtrees())
        return {(node.label, node.word, *(c.label for c in node.children)) for node in nodes}

    assert len(made) == len(given) and len(set(made) - set(given)) > len(made) / 3
    assert rules(made) <= rules(given)
