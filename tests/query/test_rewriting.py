import pickle

import pytest

from spacy_delim import DelimError, InputError, Rewrite, Tree
from spacy_delim.query.rewriting import apply_all, read_script

ANN = "(S (NP (NNP Ann)) (VP (VBD sat) (PP (IN on) (NP (NN grass)))))"
SAT, ON = "(VBD sat)", "(PP (IN on) (NP (NN grass)))"


@pytest.mark.parametrize(
    "pattern, operations, changed, expected",
    [
        ("PP=p", "delete p", f" {ON}", ""),
        ("NN=n", "delete n", " (NP (NN grass))", ""),
        ("NNP=n", "prune n", "(NP (NNP Ann)) ", ""),
        ("PP=p", "excise p p", ON, "(IN on) (NP (NN grass))"),
        ("PP=p < NP=n", "excise p n", ON, "(NN grass)"),
        ("PP=p", "relabel p PP-LOC", "(PP", "(PP-LOC"),
        ("IN=p", "relabel p /''/", "(IN", "(''"),
        ("/^VB/=v", r"relabel v /^VB(.*)$/verb\/$1/", "(VBD", "(verb/D"),
        ("PP=p < (IN < /(.)n/#1%x=w)", "relabel p /$/_={w}%{x}/", "(PP", "(PP_ono"),
        ("sat=w", "relabel w stood", "sat", "stood"),
        ("NN=n !$ DT", "insert (DT the) $+ n", "(NN ", "(DT the) (NN "),
        ("NP=n < NN !< RB", "insert (RB here) >-1 n", "grass)", "grass) (RB here)"),
        ("VP=v !< NNP $ (NP < NNP=n)", "insert n >2 v", SAT, f"{SAT} (NNP Ann)"),
        ("VP=v < PP=p", "move p $- v", f"{SAT} {ON})", f"{SAT}) {ON}"),
        ("PP=p < (NP < NN=n)", "moveprune n >1 p", ON, "(PP (NN grass) (IN on))"),
        ("NNP=n", "replace n (DT A) (NN girl)", "(NNP Ann)", "(DT A) (NN girl)"),
        ("NN=a : NNP=b", "replace a b", "(NN grass)", "(NNP Ann)"),
        ("PP=p", "adjoin (ADVP (RB right) X@) p", ON, f"(ADVP (RB right) (X{ON[3:]})"),
        ("PP=p < IN", "adjoinH (Y (RB right) X@) p", ON, f"(PP (RB right) (X{ON[3:]})"),
        ("PP=p > VP", "adjoinF (Y (RB right) @) p", ON, f"(Y (RB right) {ON})"),
        ("VP < VBD=a < PP=b", "createSubtree X a b", f"{SAT} {ON}", f"(X {SAT} {ON})"),
        ("VBD=a > VP", "createSubtree (X (Y@ ) (RB up)) a", SAT, f"(X (Y {SAT}) (RB up))"),
        ("PP=p ?< RB=r", "[if exists r delete r] [if not exists r relabel p X]", "(PP", "(X"),
    ],
)
def test_each_operation(pattern, operations, changed, expected):
    tree = Tree.from_string(ANN)
    assert str(Rewrite(pattern, operations).apply(tree)) == ANN.replace(changed, expected, 1)
    assert str(tree) == ANN


def test_a_new_node_may_be_named_and_indices_do_not_clash():
    tree = Tree.from_string("(S (WHNP (WP who)) (NP-1 (NN F-16)) (VP (VB saw)))", clean=False)
    rule = Rewrite("WHNP=w $ VP=v", "insert (NP (-NONE- *T*=t)) >-1 v", "coindex t w")
    assert str(pickle.loads(pickle.dumps(rule)).apply(tree)) == (
        "(S (WHNP-2 (WP who)) (NP-1 (NN F-16)) (VP (VB saw) (NP (-NONE- *T*-2))))"
    )


def test_function_tags_and_traces_stay_unless_they_are_rewritten():
    text = "(S (NP-SBJ-1 (NN It)) (VP (VBD was) (VP (RB not) (VBN seen) (NP (-NONE- *-1)))))"
    tree = Tree.from_string(text, traces=True)
    assert Rewrite("RB=r", "delete r").apply(tree).to_string(traces=True) == text.replace(
        "(RB not) ", ""
    )
    tagged = Rewrite("NP-SBJ=n", "relabel n NP-TPC", functions=True).apply(tree)
    assert tagged.to_string(traces=True) == text.replace("SBJ", "TPC")
    bare = Rewrite("-NONE-=e", "prune e", traces=True).apply(tree)
    assert bare.words == tree.words and not bare.empty_elements()


def test_a_parsed_sentence_keeps_its_spacing(nlp):
    sentence = nlp("It isn't very well-known, they say.")[:]
    assert (
        Rewrite("RB=r < very", "prune r").apply(sentence).text == "It isn't well-known, they say."
    )


def test_a_tree_may_vanish_or_get_a_new_root():
    assert Rewrite("S=s", "delete s").apply(Tree.from_string(ANN)) is None
    assert str(Rewrite("ROOT=r", "relabel r TOP").apply(Tree.from_string(ANN))) == f"(TOP {ANN})"


@pytest.mark.parametrize(
    "pattern, operation",
    [
        ("NN=n", "insert (DT the) $+ n"),
        ("NN=n", "relabel n NN"),
        ("/^NN/=n", "relabel n /.+/$0$0/"),
        ("VP=v <1 __=a <2 __=b", "move a $- b"),
        ("S=s", "insert s >1 s"),
    ],
)
def test_a_rule_that_never_ends_is_an_error(pattern, operation):
    with pytest.raises(DelimError, match="never ends"):
        Rewrite(pattern, operation).apply(Tree.from_string(ANN))


@pytest.mark.parametrize(
    "operation, cause",
    [
        ("remove n", "no operation is called 'remove'"),
        ("delete m", "no node is named m"),
        ("insert (DT the) n", "a position is"),
        ("insert (DT the $+ n", "closing bracket"),
        ("adjoin (X (Y y)) n", "one foot"),
        ("relabel n /N/$2/", "no group 2"),
        ("excise n p", "NN does not dominate PP"),
        ("move p >1 n", "in or beside itself"),
        ("[insert (X x) >9 p]", "too few children"),
        ("excise n n", "without a tag"),
    ],
)
def test_a_faulty_operation_says_why(operation, cause):
    with pytest.raises(DelimError, match=cause):
        Rewrite(
            "PP=p < (NP < NN=n)", operation, "insert (X x) >1 p" if "n n" in operation else ""
        ).apply(Tree.from_string(ANN.replace("(NN grass)", "(DT the) (NN grass)")))


def test_a_script_has_comments_long_patterns_and_several_rules():
    script = "% names\nNP=n\n  < /(A)/#1%v|NNP\n\nrelabel n 50\\% % why\n\n\nPP=p\n\ndelete p\n"
    rules = read_script(script.replace("/(A)/#1%v|NNP", "(NNP < /(A)/#1%v)").splitlines(), "s")
    assert str(apply_all(rules, Tree.from_string(ANN))) == "(S (50% (NNP Ann)) (VP (VBD sat)))"


@pytest.mark.parametrize(
    "script, message",
    [("NP=n\n\ndelete n\ndelete m", "s, line 4"), ("\nNP <", "s, line 2"), ("NP=n", "blank line")],
)
def test_a_faulty_script_names_its_line(script, message):
    with pytest.raises(InputError, match=message):
        read_script(script.splitlines(), "s")
