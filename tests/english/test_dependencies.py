import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from support import DOGS, SAID

from spacy_delim import Tree, read_trees
from spacy_delim.corpora.ordinary import PHRASE_LABELS, TAGS
from spacy_delim.corpora.treebanks import LAYOUTS
from spacy_delim.english.dependencies import dependencies

ANY_TREES = st.recursive(
    st.builds(
        Tree, st.sampled_from([*sorted(TAGS), *["CC", ",", "NN"] * 9]), word=st.sampled_from("a,")
    ),
    lambda below: st.builds(
        Tree,
        st.sampled_from([*sorted(PHRASE_LABELS), "NP", "NP", "VP", "SBAR"]),
        st.lists(below, min_size=1, max_size=7),
        functions=st.sampled_from([(), (), ("SBJ",), ("TMP",), ("PRD",)]),
    ),
    max_leaves=20,
)


def arcs(brackets):
    tree = Tree.from_string(brackets, functions=True)
    found, words = dependencies(tree), tree.words
    rows = zip(words, found.labels, found.heads)
    return " ".join(f"{word}/{label}/{words[head]}" for word, label, head in rows)


@pytest.mark.parametrize(
    "brackets, expected",
    [
        (DOGS, "Dogs/nsubj/run in/prep/Dogs parks/pobj/in run/ROOT/run"),
        (
            "(S (NP-TMP (NN Today)) (NP-SBJ (PRP it)) (VP (VBD was) (RB not) (VP (VBN sold) "
            "(PP (IN by) (NP-LGS (PRP us))))))",
            "Today/npadvmod/sold it/nsubjpass/sold was/auxpass/sold not/neg/sold sold/ROOT/sold "
            "by/agent/sold us/pobj/by",
        ),
        (
            "(SBARQ (WHNP (WP What)) (SQ (VBD did) (NP-SBJ (PRP you)) "
            "(VP (VB look) (PP (IN at)))))",
            "What/pobj/at did/aux/look you/nsubj/look look/ROOT/look at/prep/look",
        ),
        (
            "(NP (NP (NN tea)) (SBAR (WHNP (WDT that)) (S (NP-SBJ (PRP I)) (VP (VBD made)))))",
            "tea/ROOT/tea that/dobj/made I/nsubj/made made/relcl/tea",
        ),
        (
            "(VP (VB give) (NP (PRP me)) (NP (NNS figs) (, ,) (NNS pears) (CC and) (NNS plums)))",
            "give/ROOT/give me/dative/give figs/dobj/give ,/punct/figs pears/conj/figs "
            "and/cc/pears plums/conj/pears",
        ),
        (
            "(PP (IN such) (IN as) (PP (IN out) (PP (IN of) (NP (NN town)))))",
            "such/amod/as as/ROOT/as out/prep/as of/prep/out town/pobj/of",
        ),
        (
            "(VP (VB ask) (SBAR (WHADJP (WRB how) (JJ old)) (S (NP-SBJ (PRP it)) (VP (VBZ is)))))",
            "ask/ROOT/ask how/advmod/old old/acomp/is it/nsubj/is is/ccomp/ask",
        ),
        (
            "(VP (VB ask) (SBAR (WHADVP (WRB how)) (S (VP (TO to) (VP (VB swim))))))",
            "ask/ROOT/ask how/advmod/swim to/aux/swim swim/xcomp/ask",
        ),
        (
            "(S (CC But) (ADVP (RB then)) (, ,) (NP (PRP we)) (VP (VBD left)))",
            "But/cc/left then/advmod/left ,/punct/left we/nsubj/left left/ROOT/left",
        ),
        (
            "(S (INTJ (UH Oh)) (, ,) (CC but) (ADVP (RB then)) (, ,) "
            "(NP (PRP we)) (VP (VBD left)))",
            "Oh/intj/left ,/punct/left but/cc/left then/advmod/left ,/punct/left we/nsubj/left "
            "left/ROOT/left",
        ),
        (
            "(FRAG (`` ``) (CC And) (ADVP (RB now)) (, ,) (NP (NN tea)))",
            "``/punct/tea And/cc/tea now/advmod/tea ,/punct/tea tea/ROOT/tea",
        ),
        (
            "(VP (VB make) (SINV (ADJP-PRD (JJ sure)) "
            "(SBAR-SBJ (S (NP (PRP it)) (VP (VBZ works))))))",
            "make/ROOT/make sure/ccomp/make it/nsubj/works works/ccomp/sure",
        ),
        (
            "(VP (VBZ is) (SBAR-PRP-PRD (WHADVP (WRB why)) (S (NP (PRP I)) (VP (VBP stay)))))",
            "is/ROOT/is why/advmod/stay I/nsubj/stay stay/ccomp/is",
        ),
    ],
)
def test_worked_examples(brackets, expected):
    assert arcs(brackets) == expected


@given(st.lists(ANY_TREES, min_size=8, max_size=8))
def test_any_tree_gives_one_dependency_tree(trees):
    for tree in trees:
        heads, labels, _, _ = dependencies(tree)
        [root] = [word for word, head in enumerate(heads) if word == head]
        assert labels.count("ROOT") == 1 and labels[root] == "ROOT"
        for word in range(len(heads)):
            for _ in heads:
                word = heads[word]
            assert word == root


def test_spacys_own_tools_work_on_a_blank_pipeline():
    nlp = spacy.blank("en")
    words = ["\n", *Tree.from_string(SAID).words, "\n", " ", "Dogs", "in", "\n", "parks", "run"]
    doc = Doc(nlp.vocab, words, sent_starts=[i in (0, 14, 15) for i in range(len(words))])
    doc._.trees = [SAID, None, DOGS]
    doc = nlp.add_pipe("delimiter_dependencies")(doc)
    assert [chunk.text for chunk in doc.noun_chunks] == [
        "The old cook",
        "we",
        "tea",
        "jam",
        "Dogs",
        "parks",
    ]
    assert [sentence.start for sentence in doc.sents] == [0, 14, 15] and len(doc._.trees) == 3
    assert (doc[4].pos_, str(doc[4].morph), doc[7].pos_) == (
        "VERB",
        "Tense=Past|VerbForm=Fin",
        "AUX",
    )
    assert "ccomp" in spacy.displacy.render(doc)


def test_the_conllu_package_reads_what_the_commands_write(cli, tmp_path):
    conllu = pytest.importorskip("conllu")
    (tmp_path / "a.txt").write_text("We didn't\nleave. It rained.")
    (tmp_path / "t.mrg").write_text(DOGS)
    first, _ = conllu.parse(cli("parse", tmp_path / "a.txt", "--format", "conllu")[1])
    assert first.metadata["text"] == "We didn't leave." and first.to_tree().token["form"] == "leave"
    assert first[1]["misc"] == {"SpaceAfter": "No"} and first[0]["feats"]["Case"] == "Nom"
    cli("convert", tmp_path / "t.mrg", tmp_path / "t.conllu")
    assert conllu.parse((tmp_path / "t.conllu").read_text())[0][0]["deprel"] == "nsubj"


def test_gold_trees_give_crafts_own_dependencies(treebanks):
    conllu, right = pytest.importorskip("conllu"), []
    for file in LAYOUTS["craft"](treebanks / "craft")["dev"]:
        path = treebanks / f"craft/structural-annotation/dependency/conllu/{file.stem}.conllu"
        for tree, tokens in zip(
            read_trees(file, functions=True), conllu.parse(path.read_text("utf-8"))
        ):
            heads, labels, _, _ = dependencies(tree)
            for i, token in enumerate(tokens):
                if token["deprel"] != "punct":
                    is_attached = heads[i] == (token["head"] or i + 1) - 1
                    right.append(
                        (is_attached, is_attached and labels[i].lower() == token["deprel"])
                    )
    uas, las = (sum(column) / len(right) for column in zip(*right))
    assert uas > 0.99 and las > 0.975


def test_forms_of_be_have_their_own_features_and_there_is_has_a_full_verb():
    found = dependencies(
        Tree.from_string(
            "(S (NP (EX There)) (VP (VBD was) (NP (NP (NN something)) "
            "(SBAR (S (NP (PRP I)) (VP (VBP am) (VP (VBG using))))))))"
        )
    )
    assert found.pos == ("PRON", "VERB", "PRON", "PRON", "AUX", "VERB")
    assert found.morph[2] == "Number=Sing|PronType=Ind"
    assert found.morph[4] == "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin"
