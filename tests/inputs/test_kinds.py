"""Text is right or refused, notation is not prose, and a folder's essays count once."""

import re
import shutil
from pathlib import Path

import pytest
from support import DOGS, SAID

from spacy_delim import Tree
from spacy_delim.files import Source
from spacy_delim.inputs.language import foreign
from spacy_delim.inputs.prose import is_prose
from spacy_delim.lines import read_lines


@pytest.mark.parametrize(
    "name, encoding",
    [("cp1251.txt", "cp1251"), ("gbk.txt", "gbk"), ("utf8-one-cp1252-byte.txt", "")],
)
def test_another_encoding_is_refused_and_can_be_given(cli, cases, name, encoding):
    path = cases / "encodings" / name
    status, out, err = cli("measure", path)
    assert (status, out) == (1, "") and "--encoding" in err
    if encoding:
        assert [*read_lines(Source.of(path), encoding)] == path.read_text(encoding).splitlines()
    else:
        assert "line 1: the text is not valid" in cli("measure", path, "--encoding", "utf-8")[2]


@pytest.mark.parametrize("encoding, given", [("utf-8", None), ("cp1252", None), ("utf-16",) * 2])
def test_lines_are_whole_across_blocks(monkeypatch, encoding, given):
    monkeypatch.setattr("spacy_delim.lines._BLOCK", 101)
    lines = ["It rains."] * 30 + ["I don’t like the café on the corner."] * 30
    Path("a.txt").write_bytes("\r\r\n".join(lines).encode(encoding))
    assert list(read_lines(Source.of("a.txt"), given)) == lines


def test_greek_letters_in_short_utf_8_are_not_taken_for_cp1252():
    text = "We found that TGF-β2 binds to its receptor in all of the mutant embryos."
    assert list(read_lines(Source("a", "a", data=text.encode()))) == [text]


def written(tree, leaf, phrase):
    if tree.word:
        return leaf.format(tree.label, tree.word)
    return phrase.format(tree.label, " ".join(written(c, leaf, phrase) for c in tree.children))


@pytest.mark.parametrize(
    "leaf, phrase",
    [
        ("({0} ({1}))", "({0} {1})"),
        ("( {0} ( {1} ) )", "( {0} {1} )"),
        ("{0}({1})", "{0}({1})"),
        ("{{{0} {1}}}", "{{{0} {1}}}"),
        ("{1}/{0}", "{1}"),
        ("{1}_{0}", "{1}"),
        ("{1} {0} B-NP\n", "{1}"),
        ('<w pos="{0}">{1}</w>', '<ph cat="{0}">{1}</ph>'),
        ("(<L N {0} {1} N>)", "(<T {0} 0 2> {1} )"),
    ],
)
def test_a_treebank_in_any_other_notation_is_refused(cli, leaf, phrase):
    trees = map(Tree.from_string, [DOGS, SAID])
    Path("a.txt").write_text("\n".join(written(tree, leaf, phrase) for tree in trees))
    status, out, err = cli("search", "NP", "a.txt", "--count")
    assert (status, out) == (1, "") and "--input text" in err


@pytest.mark.parametrize(
    "path, name",
    [
        ("notations/other-format.cgel", "CGEL"),
        ("notations/other-format-sinica.txt", "Sinica"),
        ("layout/latex-section.tex", "LaTeX"),
    ],
)
def test_a_known_notation_is_named_whatever_its_suffix(cli, cases, path, name):
    Path("a.txt").write_bytes(b"% A comment\n" * (name == "LaTeX") + (cases / path).read_bytes())
    for given in (cases / path, "a.txt"):
        status, out, err = cli("search", "NP", given, "--count")
        assert (status, out) == (1, "") and f"it is {name}" in err


@pytest.mark.parametrize(
    "text",
    [
        "The gene (Pax6 (Sey)) and/or its product (see Fig. 2(b)) was lost (Lee 2003) in mice.",
        "I LOVE this place, it is SO GOOD and SO CHEAP and I LOVE it",
        "See http://a.org/x_y?q=1 or http://b.org/z_w?q=2 or a_b@c.org :( :( :(",
        "ANN: Hello.\nBOB: Hello.\nANN: How are you?\nBOB: Fine.",
    ],
)
def test_prose_with_many_marks_is_prose(measured, text):
    Path("a.txt").write_text(text)
    assert len(measured("a.txt")) == 1


def test_no_document_of_ewt_is_taken_for_notation_or_for_another_language(treebanks):
    documents = (treebanks / "ewt/en_ewt-ud-dev.conllu").read_text("utf-8").split("# newdoc")[1:]
    texts = ["\n".join(re.findall("# text = (.*)", document)) for document in documents]
    assert len(texts) == 318 and not [t for t in texts if not is_prose(t) or foreign(t, "en")]


@pytest.fixture
def essays(cases):
    Path("in").mkdir()
    shutil.copy(cases / "layout/markdown.md", "in/b.md")
    Path("in/a.txt").write_text("It rains.")
    Path("in/c.csv").write_text("text\nDogs run.\nCats sleep.\n")


@pytest.mark.parametrize(
    "command",
    [
        *(f"parse in -o in/saved.{suffix}" for suffix in ("mrg", "jsonl", "spacy")),
        "parse in/c.csv -o in/saved.mrg",
        "corpus in in/saved --shard-size 1",
        "measure in -o in/saved.csv",
        "draw in -o in/saved.html",
    ],
)
def test_an_output_saved_among_essays_changes_none_of_their_rows(cli, measured, essays, command):
    before = measured("in")
    assert cli(*command.split())[0] == 0
    assert measured("in") == before and len(before) == 4
    assert "saved" in cli("measure", "in")[2]


def test_corpus_does_not_parse_a_saved_output_again(cli, measured, essays):
    assert cli("parse", "in", "-o", "in/saved.jsonl")[0] == cli("corpus", "in", "out")[0] == 0
    assert [row["S"] for row in measured("out")] == ["1", "6", "1", "1"]


def test_other_trees_among_essays_are_one_more_row(measured, essays):
    Path("in/gold.mrg").write_text(f"(S (NP (PRP It)) (VP (VBZ rains)) (. .))\n{SAID}")
    assert [row["S"] for row in measured("in")] == ["1", "6", "1", "1", "2"]


def test_a_treebanks_own_texts_give_way_to_its_trees(measured):
    Path("in").mkdir()
    Path("in/a.mrg").write_text(f"( {DOGS} )")
    Path("in/a.txt").write_text("Dogs in parks run")
    Path("in/LICENSE").write_text("Anyone may use this.")
    assert [(row["W"], row["unsure"]) for row in measured("in")] == [("4", "")]


def test_valid_utf_8_is_never_garbled_and_a_stray_byte_never_passes():
    Path("a.txt").write_text(text := "Scale bar, 50 μm.", "utf-8")
    assert [*read_lines(Source.of("a.txt"))] == [text]
    Path("a.txt").write_bytes(("We don’t mind. " + "It is a fine day. " * 40).encode() + b"caf\xe9")
    with pytest.raises(ValueError, match="--encoding"):
        list(read_lines(Source.of("a.txt")))
