import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, DOGS, deep_tree, trees

from spacy_delim import InputError, Tree, read_trees
from spacy_delim.files import Source
from spacy_delim.lines import read_lines
from spacy_delim.trees.brackets import MAX_NESTING


@pytest.mark.parametrize("path", sorted((CASES / "treebank-forms").iterdir()), ids=lambda p: p.name)
def test_every_form_of_file_gives_the_same_trees(path):
    expected = (CASES / "treebank-forms.expected").read_text("utf-8").splitlines()
    assert [str(tree) for tree in read_trees(path)] == expected


@pytest.mark.parametrize(
    "name, line, cause",
    [
        ("extra-bracket-line-1", 1, "extra closing bracket"),
        ("missing-bracket-line-2", 2, "missing closing bracket"),
        ("plain-text-no-trees", None, "no trees found"),
        ("word-without-tag-line-3", 3, "has no tag"),
    ],
)
def test_a_broken_file_names_its_line_and_cause(name, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        list(read_trees(CASES / "broken-treebanks" / f"{name}.mrg"))
    assert caught.value.line == line and name in str(caught.value)


def test_latin_1_is_simply_read():
    assert "é" in "".join(map(str, read_trees(CASES / "broken-treebanks" / "latin-1-line-1.mrg")))


@pytest.mark.parametrize("layout", [str, lambda tree: tree.pretty(20)])
@pytest.mark.parametrize("damage", [lambda text: text[:-1], lambda text: text + ")"])
def test_a_faulty_tree_costs_no_other(tmp_path, layout, damage):
    good = layout(Tree.from_string(DOGS))
    (tmp_path / "t.mrg").write_text("\n".join([good, damage(good), good, good]))
    reader = read_trees(tmp_path / "t.mrg", skip_malformed=True)
    assert [str(tree) for tree in reader] == [DOGS] * 3
    assert [error.line for error in reader.malformed] == [good.count("\n") + 2]


def test_cleaning_removes_traces_and_function_tags_unless_asked_not_to():
    text = "( (S (NP-SBJ-1 (-NONE- *)) (VP (VB Go) (ADVP-DIR (RB home)))))"
    assert str(Tree.from_string(text)) == "(S (VP (VB Go) (ADVP (RB home))))"
    assert str(Tree.from_string(text, clean=False)) == text[2:-1]


def test_a_wrapper_around_several_trees_is_kept_as_root():
    tree = Tree.from_string("(TOP (NP (NN a)) (NP (NN b)))")
    assert str(tree) == "(ROOT (NP (NN a)) (NP (NN b)))"


def test_nesting_is_read_up_to_the_limit_and_refused_past_it():
    tree = deep_tree(MAX_NESTING - 1)
    assert Tree.from_string(str(tree)) == tree
    with pytest.raises(InputError, match="nested more than"):
        Tree.from_string(str(deep_tree(MAX_NESTING)))


@given(trees(st.text(min_size=1)))
def test_any_words_read_back_with_the_same_structure(tree):
    again = Tree.from_string(str(tree))
    assert (again.brackets(), again.tags) == (tree.brackets(), tree.tags)


@given(
    st.lists(
        st.sampled_from(
            [
                b"(",
                b")",
                b"NP",
                b"a",
                b" ",
                b"\n",
                b"\r",
                b"#",
                b"\xff",
                b"\0",
                b"-NONE-",
                b"(NN a)",
            ]
        )
    )
)
def test_any_bytes_give_trees_or_an_input_error(tmp_path, parts):
    (tmp_path / "t.mrg").write_bytes(b"".join(parts))
    reader = read_trees(tmp_path / "t.mrg", skip_malformed=True)
    found = list(reader)
    assert found or reader.malformed or reader.empty
    assert all(tree.words for tree in found)


def test_every_file_of_craft_is_read_as_the_utf_8_that_it_is(treebanks):
    files = sorted(treebanks.glob("craft/structural-annotation/treebank/penn/*.tree"))
    assert files
    for file in files:
        expected = file.read_text("utf-8-sig").removesuffix("\n")
        assert "\n".join(read_lines(Source.of(file))) == expected, file
