import pytest
from support import SAID, gold_doc

from spacy_delim import Pattern, Tree, conjuncts, measure, phrases, roles, split_clauses
from spacy_delim.english.dependencies import dependencies

BOARD, PLAN = "(NP-SBJ (DT the) (NN board))", "(NP (DT the) (NN plan))"


def tree(brackets):
    return Tree.from_string(brackets, functions=True)


def texts(nodes):
    return [node.text for node in nodes]


@pytest.mark.parametrize(
    "brackets, time",
    [
        (f"(S (NP-TMP (NN Yesterday)) {BOARD} (VP (VBD approved) {PLAN}))", "Yesterday"),
        (f"(S {BOARD} (VP (VBD approved) {PLAN} (NP-TMP (JJ last) (NN week))))", "last week"),
    ],
)
def test_a_time_is_neither_subject_nor_object(brackets, time):
    for item in (tree(brackets), gold_doc(brackets)):
        [found] = roles(item)
        assert texts([found.verb, found.subject, *found.objects]) == [
            "approved",
            "the board",
            "the plan",
        ]
        assert texts(found.adjuncts["time"]) == [time] and not found.passive and not found.negated


def test_coordinated_verbs_share_their_subject_and_auxiliaries():
    first, second = roles(
        tree(
            f"(S {BOARD} (VP (VBD was) (RB not) (VP (VP (VBN asked) "
            "(PP (IN by) (NP-LGS (PRP us)))) "
            "(CC or) (VP (VBN told) (PP-LOC (IN at) (NP (NN home)))))))"
        )
    )
    assert all(
        (r.subject.text, r.passive, r.negated) == ("the board", True, True) for r in (first, second)
    )
    assert (list(first.adjuncts), list(second.adjuncts)) == (["agent"], ["place"])


@pytest.mark.parametrize("auxiliary", ["'s", "’s"])
@pytest.mark.parametrize(
    "rest, is_passive",
    [
        (f"(VBN signed) {PLAN}", False),
        ("(VBN been) (ADJP-PRD (JJ ill))", False),
        ("(VBN gone) (ADVP-DIR (RB home))", False),
        ("(VBN based) (PP (IN on) (NP (NNS facts)))", True),
        ("(VBN cleaned) (NP-TMP (DT every) (NN day))", True),
    ],
)
def test_an_s_that_stands_for_has_makes_no_passive(auxiliary, rest, is_passive):
    clause = tree(f"(S (NP-SBJ (PRP it)) (VP (VBZ {auxiliary}) (VP {rest})))")
    assert roles(clause)[0].passive == measure(clause, fine=True)["passives"] == is_passive


@pytest.mark.parametrize(
    "phrase, verbs",
    [
        ("(VP (VP (VBD paid)) (CC and) (VP (JJ left)))", ["paid", "left"]),
        (f"(VP (MD can) (VP (NN guarantee) {PLAN}))", ["guarantee"]),
        ("(VP (VBD went) (NN home))", ["went"]),
    ],
)
def test_the_head_of_a_vp_is_its_verb_whatever_the_tag(phrase, verbs):
    found = roles(tree(f"(S {BOARD} {phrase})"))
    assert [(r.verb.text, r.subject.text) for r in found] == [(v, "the board") for v in verbs]


def test_an_agent_is_found_without_function_tags():
    def kinds(tag):
        phrase = f"(VP (VBN sold) (PP{tag} (IN by) (NP (NN post))))"
        return list(roles(tree(f"(S {BOARD} (VP (VBD was) {phrase}))"))[0].adjuncts)

    assert (kinds(""), kinds("-MNR")) == (["agent"], ["manner"])


def test_predicates_complements_and_relative_pronouns():
    said, buy = roles(tree(SAID))
    assert texts(said.complements) == ["that we should buy tea and jam"]
    assert (buy.clause.text, texts(buy.objects)) == ("we should buy tea and jam", ["tea and jam"])
    [found] = roles(tree("(SBAR (WHNP (WP who)) (S (VP (VBZ is) (ADJP-PRD (JJ old)))))"))
    assert texts([found.subject, found.predicate]) == ["who", "old"]


@pytest.mark.parametrize(
    "brackets, expected",
    [
        ("(NP (NNS apples) (, ,) (NNS pears) (CC and) (NNS plums))", "apples|pears|plums"),
        ("(NP (DT the) (NNS cats) (CC and) (NNS dogs))", "cats|dogs"),
        ("(NP (NN salt) (CC and) (JJ black) (NN pepper))", "salt|black pepper"),
        ("(NP (JJ red) (CC or) (JJ green) (NNS figs))", "red|green"),
        (f"(NP (CC both) {BOARD} (CONJP (RB as) (RB well) (IN as)) {PLAN})", "the board|the plan"),
        (f"(VP (VB read) (CC and) (VB sign) {PLAN})", "read|sign"),
        ("(S (ADVP (RB Now)) (, ,) (S (VP (VB go))) (CC and) (S (VP (VB sit))) (. .))", "go|sit"),
        ("(UCP (JJ old) (CC and) (PP (IN in) (NP (NN debt))))", "old|in debt"),
        ("(S (CC But) (NP (PRP we)) (VP (VBD left)))", ""),
        ("(NP (SYM α) (CC and) (SYM β))", "α|β"),
        ("(FRAG (`` ``) (CC And) (ADVP (RB now)) (, ,) (NP (NN tea)))", ""),
        ("(S (INTJ (UH Oh)) (, ,) (CC but) (NP (PRP we)) (VP (VBD left)))", ""),
    ],
)
def test_conjuncts(brackets, expected):
    for item in (tree(brackets), gold_doc(brackets)[:]):
        assert "|".join(texts(conjuncts(item))) == expected


def test_a_sentence_splits_into_clauses_that_do_not_overlap():
    doc = gold_doc(
        "(S (S (NP (NP (NNS Cooks)) (SBAR (WHNP (WP who)) (S (VP (VBP sing))))) (VP (VBP want) "
        "(S (VP (TO to) (VP (VB stay)))))) (, ,) (CC but) (S (NP (PRP we)) (VP (VBD left))) (. .))"
    )
    assert [texts(clause) for clause in split_clauses(doc)] == [
        ["Cooks", "want to stay ,"],
        ["who sing"],
        ["but we left ."],
    ]


def test_an_adjective_before_its_clause_is_no_clause_of_its_own():
    doc = gold_doc(
        "(S (VP (VB Make) (SINV (ADJP (JJ sure)) (SBAR (S (NP (PRP it)) (VP (VBZ works)))))))"
    )
    assert [texts(clause) for clause in split_clauses(doc)] == [["Make sure"], ["it works"]]


def test_a_span_for_the_lower_node_of_a_chain_leads_to_that_node():
    doc = gold_doc("(S-IMP (VP (VB Call) (NP-TMP (NP (NN today)))))")
    [vp], (outer, inner) = phrases(doc, "VP"), phrases(doc, "NP")
    assert (vp._.tree.label, vp._.functions, doc[:]._.tree.label) == ("VP", (), "S")
    assert inner._.parse_string == "(NP (NN today))" != outer._.parse_string
    assert Pattern("NN").findall(doc)[0]._.tree.is_word
    assert [span.label_ for span in phrases(vp)] == ["VP", "NP", "NP"]


def said_of(found):
    fields = found._asdict() | {"adjuncts": None, "complements": None, "clause": None}
    fields["prepositions"] = [b for a, b in found.prepositions if found.recipient is None]
    nodes = {k: v if isinstance(v, list) else [v] for k, v in fields.items() if v and v is not True}
    return "; ".join(f"{name[:4]} {node.text}" for name, own in nodes.items() for node in own)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The book that she wanted to read was sold.", "verb read; subj she; obje The book"),
        ("She persuaded him to sign.", "verb sign; subj him"),
        ("He promised me to come.", "verb come; subj He"),
        ("He has to leave.", "verb leave; subj He"),
        ("Ann is going to buy a car.", "verb buy; subj Ann; obje a car"),
        ("The man I met left.", "verb met; subj I; obje The man"),
        ("The dog that barked ran off.", "verb barked; subj The dog"),
        ("We own a house built by my father.", "verb built; subj a house; prep my father"),
        ("Who did you give the keys to?", "verb give; subj you; obje the keys; reci Who"),
        ("What did you talk about?", "verb talk; subj you; prep What"),
        ("What did she give him?", "verb give; subj she; obje What; reci him"),
        ("Which book do you think she bought?", "verb bought; subj she; obje Which book"),
        ("The woman to whom I spoke left.", "verb spoke; subj I; prep The woman"),
        ("Apple designs and sells phones.", "verb designs; subj Apple; obje phones"),
        ("It was signed and delivered by the seller.", "verb signed; subj It; prep the seller"),
        ("She turned off the light.", "verb turned; subj She; obje the light; part off"),
        ("She gave Tom the key.", "verb gave; subj She; obje the key; reci Tom"),
        ("She sent it to her mother.", "verb sent; subj She; obje it; reci her mother"),
        ("After leaving, he called a taxi.", "verb leaving; subj he"),
        ("We call him Bob.", "verb call; subj We; obje him; pred Bob"),
    ],
)
@pytest.mark.parametrize("has_traces", [True, False])
def test_understood_arguments(either_nlp, text, expected, has_traces):
    doc = either_nlp(text)
    item = doc if has_traces else tree(doc._.trees[0].to_string(functions=True))
    assert expected in list(map(said_of, roles(item)))


def test_a_tree_as_it_is_written_gives_its_own_nodes():
    raw = Tree.from_string(
        "(S (NP-SBJ-1 (NNS Dogs)) (VP (VBP seem) (S (NP-SBJ (-NONE- *-1)) "
        "(VP (TO to) (VP (VB bark))))))",
        clean=False,
    )
    assert [found.subject is raw.children[0] for found in roles(raw)] == [True, True]


@pytest.mark.parametrize(
    "text, pair",
    [
        ("We call him Bob.", ("him", "Bob")),
        ("The board named Smith chairman.", ("Smith", "chairman")),
    ],
)
def test_naming_has_an_object_and_its_predicate(either_nlp, text, pair):
    words = either_nlp(text)._.trees[0]
    labels = dict(zip(words.words, dependencies(words).labels))
    assert [labels[word] for word in pair] == ["dobj", "oprd"]
