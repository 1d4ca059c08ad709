import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOGS, trees

from spacy_delim import Tree
from spacy_delim.app.corrections import Draft
from spacy_delim.app.models import Models
from spacy_delim.app.textbook import as_penn
from spacy_delim.errors import DelimError

SEEN = "(S (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))))"


def draft_of(text):
    return Draft(Tree.from_string(text, traces=True))


def joined(draft, span, label, models=Models("en_fast", None)):  # noqa: B008
    def reparse(spans):
        return [tree for tree, _ in models.readings("en_fast", draft.tree.words, 32, spans)]

    return draft.with_phrase(span, label, reparse)


def test_the_parser_adapts_what_crosses_a_new_phrase_and_leaves_the_rest():
    draft = draft_of(
        "(S (WHO (X I)) (VP (VBD saw) (NP (NP (DT the) (NN man)) "
        "(PP (IN with) (NP (DT the) (NN telescope))))) (. .))"
    ).relabelled((0, 1), 1, "WHO", sees_functions=False)
    tree = joined(draft, (1, 4), "").tree
    assert str(tree).startswith("(S (WHO (X I)) ")
    assert {("VP", 1, 4), ("NP", 2, 4), ("PP", 4, 7)} <= set(tree.brackets())


def test_a_removed_phrase_does_not_come_back():
    draft = draft_of(DOGS).without((1, 3), 0).without((0, 3), 0)
    assert ("PP", 1, 3) not in joined(draft, (0, 3), "NP").tree.brackets()


def test_traces_outlast_corrections_and_lose_an_index_that_leads_nowhere():
    def written(draft):
        return draft.tree.to_string(traces=True)

    draft = draft_of(SEEN)
    assert written(draft.relabelled((0, 1), 1, "np", sees_functions=False)) == SEEN
    assert written(draft.relabelled((0, 1), 1, "NP", sees_functions=True)) == SEEN.replace(
        "-SBJ", ""
    )
    assert written(draft.without((2, 3), 1)).endswith("(VBD was) (VBN seen) (NP (-NONE- *-1))))")
    assert "(-NONE- *)" in written(draft.without((0, 1), 1))


@pytest.mark.parametrize("label", ["", "N P", "(", "-NONE-", "ROOT"])
def test_a_label_that_no_tree_file_could_hold_is_refused(label):
    with pytest.raises(DelimError):
        draft_of(DOGS).relabelled((0, 4), 0, label, sees_functions=False)


@given(trees(), st.data())
def test_any_words_become_a_phrase_whatever_the_parser_offers(tree, data):
    words, draft = tree.words, Draft(tree)
    for label in ("A", "B", "C"):
        start = data.draw(st.integers(0, len(words) - 1))
        end = data.draw(st.integers(start + 1, len(words)))
        cut = data.draw(st.integers(1, len(words)))
        tagged = [Tree("NN", word=word) for word in words]
        offered = Tree("S", [Tree("NP", tagged[:cut]), *tagged[cut:]])
        draft = draft.with_phrase((start, end), label, lambda spans, own=offered: [own])
        assert (label, start, end) in draft.tree.brackets()
        assert (draft.tree.words, draft.tree.tags) == (words, tree.tags)


@pytest.mark.parametrize(
    "text, penn",
    [
        ("[.S [.NP I ] [.VP [V ran] far ] ]", "(S (NP (X I)) (VP (V ran) (X far)))"),
        ("(NP the dog)", "(NP (X the) (X dog))"),
        ("(S (NNP Al) ('' '') (. .))", "(S (NNP Al) ('' '') (. .))"),
        ("[A [1]] is a note.", None),
        ("(See the dog.)", None),
    ],
)
def test_a_textbooks_brackets_become_penns(text, penn):
    assert as_penn(text, lambda words: ["X"] * len(words)) == penn
