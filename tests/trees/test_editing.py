import pytest
import spacy
from support import DOGS

from spacy_delim import DelimError, Pattern, Tree

TEXT = 'The well-known cook didn\'t buy "old tea".'
BRACKETS = (
    "(S (NP-SBJ (DT The) (ADJP (RB well) (HYPH -) (VBN known)) (NN cook)) (VP (VBD did) (RB n't) "
    "(VP (VB buy) (NP (`` \") (JJ old) (NN tea) ('' \")))) (. .))"
)


@pytest.fixture
def tree():
    doc = spacy.blank("en")(TEXT)
    doc._.trees = [BRACKETS]
    return doc._.trees[0]


def node(tree, pattern):
    return Pattern(pattern).findall(tree)[0]


def assert_text(tree, expected):
    assert tree.text == expected
    pending, words = [tree.to_dict()], []
    while pending:
        data = pending.pop()
        pending += data.get("children", ())
        words += [data] * ("word" in data)
    assert all(expected[w["start_char"] : w["end_char"]] == w["word"] for w in words)
    assert [w["start"] for w in reversed(words)] == list(range(len(words)))


def test_text_has_the_original_spacing(tree):
    assert_text(tree, TEXT)
    assert Tree.from_dict(tree.to_dict()).text == Tree.from_string(BRACKETS).text == TEXT
    doc = spacy.blank("en")("a \n dog ,")
    doc._.trees = ["(NP (DT a) (NN dog) (, ,))"]
    assert doc._.trees[0].text == "a \n dog ,"


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("ADJP", 'The cook didn\'t buy "old tea".'),
        ("RB < n't", 'The well-known cook did buy "old tea".'),
        ("JJ", 'The well-known cook didn\'t buy "tea".'),
        ("NP > VP", "The well-known cook didn't buy."),
        ("NP", 'didn\'t buy "old tea".'),
        ("``", "The well-known cook didn't buy old tea\"."),
        ("HYPH", 'The well known cook didn\'t buy "old tea".'),
    ],
)
def test_remove(tree, pattern, expected):
    assert_text(tree.remove(node(tree, pattern)), expected)
    assert_text(tree, TEXT)


def test_replace_and_swap(tree):
    subject, thing = Pattern("NP").findall(tree)
    assert_text(tree.replace(subject, Tree("X", word="[MASK]")), '[MASK] didn\'t buy "old tea".')
    swapped = tree.replace([(subject, thing), (thing, subject)])
    assert_text(swapped, '"old tea" didn\'t buy The well-known cook.')


def test_an_edit_does_not_run_two_words_together(tree):
    spelt_out = tree.replace(node(tree, "RB < n't"), Tree("RB", word="not"))
    assert_text(spelt_out, TEXT.replace("didn't", "did not"))
    assert_text(tree.replace(node(tree, "VBD"), Tree("MD", word="wo")), TEXT.replace("did", "wo"))
    for word in ("good", "20"):
        longer = tree.insert(node(tree, "NP > VP"), 1, Tree("JJ", word=word))
        assert_text(longer, TEXT.replace("old", f"{word} old"))


@pytest.mark.parametrize("words, left", [(["I", "can", "not"], "cannot"), ([*"犬が走"], "が走")])
def test_words_that_were_written_together_stay_so(words, left):
    doc = spacy.tokens.Doc(spacy.vocab.Vocab(), words, [words[0] == "I", False, False])
    doc._.trees = [Tree("X", [Tree("X", word=word) for word in words])]
    [tree] = doc._.trees
    assert tree.remove(tree.children[0]).text == left
    assert tree.relabel(tree.children[2], "Y").text == doc.text


def test_insert_and_relabel(tree):
    today = Tree.from_string("(NP (NN Today))")
    assert_text(tree.insert(tree, 0, today), f"Today {TEXT}")
    assert_text(tree.insert(tree, -1, today), TEXT[:-1] + " Today.")
    assert_text(tree.insert(tree, 1, Tree(",", word=",")), TEXT.replace("cook", "cook,"))
    changed = tree.relabel(tree.children[0], "WHO")
    assert changed.to_string(functions=True) == BRACKETS.replace("NP-SBJ", "WHO-SBJ")


def test_parents_emptied_phrases_and_mistakes():
    tree = Tree.from_string(DOGS)
    assert tree.parent_of(node(tree, "IN")).label == "PP" and tree.parent_of(tree) is None
    shorter = tree.remove(node(tree, "VBP"))
    assert [child.label for child in shorter.children] == ["NP"]
    with pytest.raises(DelimError, match="not in this tree"):
        shorter.remove(node(tree, "IN"))
    with pytest.raises(DelimError, match="0 trees"):
        tree.remove(tree)


def test_a_tree_comes_back_from_parquet(tree, tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist([tree.to_dict(functions=True)]), tmp_path / "t")
    again = Tree.from_dict(parquet.read_table(tmp_path / "t").to_pylist()[0])
    assert (again.to_string(functions=True), again.text) == (BRACKETS, TEXT)


def test_a_walk_written_for_stanza_gives_words():
    def words(node):
        return [node.label] if not node.children else [w for c in node.children for w in words(c)]

    root = Tree.from_string(DOGS).to_stanza()
    assert words(root) == root.leaf_labels() == ["Dogs", "in", "parks", "run"]
    assert root.children[0].label == "S" and str(root) == f"(ROOT {DOGS})"


@pytest.mark.parametrize(
    "renamed",
    [lambda node: Tree("NX", node.children), lambda node: node.relabel(node, "NX")],
)
def test_replace_reaches_nested_nodes(renamed):
    dogs = Tree.from_string(DOGS)
    pairs = [(node, renamed(node)) for node in Pattern("NP").findall(dogs)]
    assert str(dogs.replace(pairs)) == DOGS.replace("(NP", "(NX")


def test_a_node_may_be_wrapped_along_with_those_inside_it():
    dogs = Tree.from_string("(NP (NP (NNS Dogs)) (RB too))")
    wrapped = dogs.replace([(node, Tree("X", [node])) for node in Pattern("NP").findall(dogs)])
    assert str(wrapped) == "(X (NP (X (NP (NNS Dogs))) (RB too)))"


def test_excise_keeps_the_children_and_their_spacing(tree):
    flat = tree.excise(*Pattern("NP|ADJP").findall(tree))
    assert [label for label, _, _ in flat.brackets()] == ["VP", "VP", "S"] and flat.text == TEXT
    with pytest.raises(DelimError, match="tagged word"):
        tree.excise(tree.children[-1])


def test_a_label_with_a_function_tag_replaces_the_old_one(tree):
    subject = tree.relabel(tree.children[0], "NP-LOC").children[0]
    assert (subject.label, subject.functions) == ("NP", ("LOC",))


@pytest.mark.parametrize(
    "text, pattern, expected",
    [
        ("The cook, who was tired, went home.", "SBAR", "The cook went home."),
        ("I met the cook, who was tired.", "SBAR", "I met the cook."),
        ("When it rained, we left.", "SBAR", "we left."),
        ("The cook (an old man) went home.", "NP < (NN < man)", "The cook went home."),
        (
            "We met the cook, the boy, and the girl.",
            "NP < (NN < boy)",
            "We met the cook, and the girl.",
        ),
    ],
)
def test_what_only_set_a_phrase_off_goes_with_it(nlp, text, pattern, expected):
    doc = nlp(text)
    assert doc._.trees[0].remove(*Pattern(pattern).findall(doc)).text == expected


def test_a_node_is_a_tree_or_a_span(tree):
    with pytest.raises(DelimError, match="a Tree or a Span, not str"):
        tree.remove("cook")
