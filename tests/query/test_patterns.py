import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DOGS, SAID, deep_tree, gold_doc, trees

from spacy_delim import (
    DelimError,
    NonConstituentError,
    Pattern,
    PatternError,
    Tree,
    clauses,
    covering,
    phrases,
)
from spacy_delim.query.nodes import Nodes
from spacy_delim.query.relations import RELATIONS
from spacy_delim.trees.heads import get_head_rules

said = Tree.from_string(SAID)


def words(nodes):
    return [" ".join(node.words) for node in nodes]


@pytest.mark.parametrize(
    "pattern, expected",
    [
        ("NP < JJ", ["The old cook"]),
        ("NP !< JJ|CC", ["we"]),
        ("NP < JJ | < CC", ["The old cook", "tea and jam"]),
        ("NP < PRP | < JJ < CC", ["we"]),
        ("NP [< PRP | < JJ] & > (S > SBAR)", ["we"]),
        ("NP ![< PRP | < JJ]", ["tea and jam"]),
        ("NP ?< JJ < NN", ["The old cook", "tea and jam"]),
        ("NP > (S > ROOT)", ["The old cook"]),
        ("/^VB/ < said|buy", ["said", "buy"]),
        ("__ < /^t/ !> NP", ["that"]),
        ("!NN|DT > NP", ["old", "we", "and"]),
        ("NP <2 JJ <-1 NN", ["The old cook"]),
        ("NN >-3 NP", ["tea"]),
        ("NP <: PRP", ["we"]),
        ("NP <... {NN ; CC ; NN}", ["tea and jam"]),
        ("NP <... {NN ; CC}", []),
        ("NN ># NP", ["cook", "tea"]),
        ("S <<# should", ["we should buy tea and jam"]),
        ("NP <<<2 old", ["The old cook"]),
        ("NP <<< old", ["The old cook"]),
        ("JJ < (old >>> NP)", ["old"]),
        ("NP $ (VP <+(VP) VB)", ["we"]),
        ("NP >+(VP) S", ["The old cook", "we", "tea and jam"]),
        ("DT .+(JJ) NN", ["The"]),
        ("NN ,+(CC) NN", ["jam"]),
        ("NP . VBD", ["The old cook"]),
        ("NN=a $ (NN !== =a)", ["tea", "jam"]),
        ("__=a $++ ~a", ["tea"]),
        (r"/^(.)[a-z]+$/#1%x .. /^(.)[a-z]+$/#1%x", ["said", "that"]),
        ("PRP : CC", ["we"]),
        ("PRP : UH", []),
        ("(NP < PRP) | (MD < should)", ["we", "should"]),
    ],
)
def test_patterns(pattern, expected):
    assert words(Pattern(pattern).findall(said)) == expected


def definitions(t):
    """Each relation, straight from its description."""

    def up(a, edge):
        while t.parents[a] >= 0 and edge(t.parents[a], a):
            a = t.parents[a]
            yield a

    edges = {
        "": lambda p, c: True,
        ",": lambda p, c: t.children[p][0] == c,
        "-": lambda p, c: t.children[p][-1] == c,
        ":": lambda p, c: len(t.children[p]) == 1,
        "#": lambda p, c: t.head(p) == c,
    }
    table = {
        ".": lambda a, b: t.extents[a][1] == t.extents[b][0],
        "..": lambda a, b: t.extents[a][1] <= t.extents[b][0],
        "$": lambda a, b: t.parents[a] == t.parents[b] and a != b,
        "$+": lambda a, b: t.parents[a] == t.parents[b] and t.ranks[b] == t.ranks[a] + 1,
        "$++": lambda a, b: t.parents[a] == t.parents[b] and t.ranks[b] > t.ranks[a],
    }
    for mark, edge in edges.items():
        table[f"<{mark}"] = lambda a, b, edge=edge: t.parents[b] == a and edge(a, b)
        table[f"<<{mark}"] = lambda a, b, edge=edge: a in up(b, edge)
    mirrors = {name.translate(str.maketrans("<.+", ">,-")): test for name, test in table.items()}
    return {name: lambda a, b, test=test: test(b, a) for name, test in mirrors.items()} | table


@given(trees())
def test_every_relation_equals_its_definition_in_both_directions(tree):
    t = Nodes(tree, get_head_rules("collins"))
    nodes = range(len(t.labels))
    for name, holds in definitions(t).items():
        for a in nodes[::3]:
            assert RELATIONS[name].forward(t, {a}) == {b for b in nodes if holds(a, b)}, name
            assert RELATIONS[name].backward(t, {a}) == {b for b in nodes if holds(b, a)}, name


def test_named_nodes_come_with_each_way_to_match():
    found = list(Pattern("NP < NN=noun ?< JJ=adjective").finditer(said))
    assert [{k: v.word for k, v in m.named.items()} for m in found] == [
        {"noun": "cook", "adjective": "old"}, {"noun": "tea"}, {"noun": "jam"},
    ]  # fmt: skip


def test_raw_labels_and_escaped_words():
    tree = Tree.from_string("(S (NP-SBJ-1 (-NONE- *)) (-LRB- -LRB-))", clean=False)
    counts = [
        len(Pattern(p).findall(tree)) for p in ("NP", "@NP", "/-SBJ/ < -NONE-", "-LRB- < -LRB-")
    ]
    assert counts == [0, 1, 1, 1]


def test_a_doc_gives_labelled_spans_with_offsets_and_a_span_only_those_inside():
    doc = gold_doc(DOGS, SAID)
    pattern = pickle.loads(pickle.dumps(Pattern("NP !< NP")))
    spans = pattern.findall(doc)
    assert [(s.label_, s.start, s.end) for s in spans[:3]] == [
        ("NP", 0, 1),
        ("NP", 2, 3),
        ("NP", 4, 7),
    ]
    assert doc.text[spans[2].start_char : spans[2].end_char] == "The old cook"
    assert [s.text for s in pattern.findall(doc[2:10])] == ["parks", "The old cook", "we"]


@pytest.mark.parametrize(
    "pattern, column, cause",
    [
        ("", 1, "expected a label"),
        ("NP <", 5, "expected a label"),
        ("NP < (VP", 9, r"expected '\)'"),
        ("NP VP", 4, "expected a relation"),
        ("NP < PRP$", 10, "needs a regular expression"),
        ("NP < /VB", 6, "no closing /"),
        (r"/\p{Nothing}/", 1, "regular expression"),
        ("NP <0 DT", 4, "counts from 1"),
        ("NP < =a", 7, "named a"),
        ("NP=a < NN=a", 11, "taken"),
        ("NP !< NN=a", 10, "negation"),
        ("(" * 60 + "NP" + ")" * 60, 51, "nests at most"),
        ("NP" + " < NN" * 5000, 20001, "characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_pattern_is_refused_with_its_column(pattern, column, cause):
    with pytest.raises(PatternError, match=cause) as caught:
        Pattern(pattern)
    assert caught.value.column == column


@given(
    st.lists(
        st.sampled_from(
            [*"()[]{}|&!?@=~#%:;<>.,$+-1/ ", "NP", "a", "__", "/(N)/", " < ", "<...", "=a"]
        ),
        max_size=12,
    )
)
def test_any_text_is_a_pattern_or_is_refused(parts):
    try:
        pattern = Pattern("".join(["NP", *parts]))
    except PatternError as error:
        assert f"column {error.column}" in str(error)
    else:
        assert set(pattern.findall(said)) == {match.node for match in pattern.finditer(said)}


def test_long_patterns_and_deep_trees_do_not_recurse():
    assert len(Pattern("VP << (VP << (VP .. __)) | << NN").findall(deep_tree(5000))) == 5000
    named = "NP=n" + "".join(f" < (PRP=a{i} > =n)" for i in range(1000))
    assert words(Pattern(named).findall(said)) == ["we"]


def test_phrases_and_clauses():
    assert words(phrases(said, "NP", "SBAR")) == [
        "The old cook",
        "that we should buy tea and jam",
        "we",
        "tea and jam",
    ]
    assert len(phrases(said)) == len(said.brackets())
    assert [(s.label_, s.start) for s in clauses(gold_doc(SAID))] == [("S", 0), ("SBAR", 4)]
    with pytest.raises(DelimError, match="nlp"):
        phrases("some text")


def test_covering():
    doc = gold_doc(DOGS, SAID)
    assert [covering(x).text for x in (doc[0:2], doc[5:7], doc[3])] == [
        "Dogs in parks",
        "The old cook",
        "run",
    ]
    with pytest.raises(NonConstituentError, match="sentence boundary"):
        covering(doc[3:5])


@pytest.mark.parametrize(
    "pattern, found",
    [
        (r"__ < /^\p{Lu}/ !<< /^[a-z]+$/ > NP", ["(NNP Élan)"]),
        ("NNS < /^[a-z&&[^c]]/", ["(NNS dogs)"]),
    ],
)
def test_regular_expressions_are_read_as_java_reads_them(pattern, found):
    tree = Tree.from_string("(S (NP (NNP Élan)) (VP (VBZ has) (NP (NNS cats) (NNS dogs))))")
    assert [str(node) for node in Pattern(pattern).findall(tree)] == found
