import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import DOGS, SAID, deep_tree, needs

from spacy_delim import Tree, get_system
from spacy_delim.drawing.pages import Figure, derivation_page
from spacy_delim.trees.layout import Style, lay_out


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.mrg").write_text(SAID.replace("(S (NP (DT", "(S (NP-SBJ (DT"))


def drawn(cli, *options):
    assert cli("draw", "t.mrg", "-o", "t.svg", *options)[0] == 0
    return {e.text: e.attrib for e in ElementTree.parse("t.svg").iterfind(".//{*}text")}


def test_styles(cli):
    assert list(drawn(cli, "--subtree", "NP < CC", "--no-tags")) == ["NP", "tea", "and", "jam"]
    roofed = drawn(cli, "--triangles", "SBAR", "--functions")
    assert {"that we should buy tea and jam", "NP-SBJ"} <= set(roofed) and "MD" not in roofed
    plain = drawn(cli, "--baseline", "--monochrome")
    assert len({plain[word]["y"] for word in Tree.from_string(SAID).words}) == 1
    assert {text["fill"] for text in plain.values()} == {"#000000"}


def test_pdf_and_png(cli):
    image = pytest.importorskip("matplotlib.image")
    needs("pdftotext")
    Path("t.mrg").write_text("(NP (NN $x^2$) (NN café))", "utf-8")
    assert cli("draw", "t.mrg", "-o", "t.pdf")[0] == cli("draw", "t.mrg", "-o", "t.png")[0] == 0
    assert {"$x^2$", "café"} <= set(
        subprocess.check_output(["pdftotext", "t.pdf", "-"]).decode().split()
    )
    assert image.imread("t.png")[..., :3].min() < 0.2


def test_the_latex_compiles_and_shows_the_words(cli):
    needs("pdflatex", "pdftotext")
    Path("t.mrg").write_text(
        f"{DOGS}\n(NP (NN 5%) (SYM a,b=c) (NN R&D#$) (NN -LSB-x_y-RSB-) (NN a\\b~^))"
    )
    cli("draw", "t.mrg", "-o", "a.tex")
    cli("draw", "t.mrg", "-o", "b.tex", "--triangles", "PP", "--baseline", "--no-tags")
    Path("main.tex").write_text(
        r"\documentclass{article}\usepackage[linguistics]{forest}"
        r"\begin{document}\input{a}\input{b}\end{document}"
    )
    subprocess.run(
        [shutil.which("pdflatex"), "-halt-on-error", "-interaction=batchmode", "main"], check=True
    )
    text = subprocess.check_output(["pdftotext", "main.pdf", "-"]).decode()
    assert all(words in text for words in ("in parks", "5%", "a,b=c", "R&D#$"))


def test_a_derivations_page_is_linear_in_the_depth_of_its_tree():
    small, large = (
        sum(map(len, derivation_page([Figure(deep_tree(depth), "")], get_system())))
        for depth in (90, 900)
    )
    assert large < 11 * small and large < 3_000_000


@pytest.mark.parametrize("words, is_mirrored", [("קרא ספר Tom", True), ("read ספר Tom", False)])
def test_hebrew_and_arabic_run_from_right_to_left(words, is_mirrored):
    tree = Tree("S", [Tree("X", word=word) for word in words.split()])
    places = {text.text: text.x for text in lay_out(tree, (), Style()).texts}
    assert (places[tree.words[0]] > places["Tom"]) == is_mirrored
    assert ("grow'=south" in tree.to_latex()) == is_mirrored and Tree.from_latex(
        tree.to_latex()
    ) == tree
