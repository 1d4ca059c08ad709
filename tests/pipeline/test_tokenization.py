import json
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, run_python

import spacy_delim
from spacy_delim import DelimError, Pattern

WRITING = [json.loads(line) for line in (CASES / "writing.jsonl").open(encoding="utf-8")]
MISPARSED = {"en_fast": "dropped-that-after-be", "en_accurate": "be-not-like"}
PIECES = [
    *"ab1 \n.,!?()[]`´'，。（\u200b\u200d\u00ad\u0301\ufeff😀\u3000-",
    "do",
    "not",
    "id",
    "like",
]


@pytest.fixture(scope="module", params=["en_fast", "en_accurate"])
def whole(request):
    return spacy_delim.load(request.param)


@pytest.mark.parametrize(
    "tokens",
    [
        "dogs|.|they",
        "dogs|!|They |open|?!|We",
        "node.js |www.shop.it |a.org/b?q=1 |https://a.org/b_(c)?d=e,f",
        "my |id |is |here|, |i|d |like |it|, |they |wed",
        "(|8|) |(|see |below|)|: |:) |:(",
        "B204K |H2O2 |10|km |$|5|K",
        "committee|(|five|)|met |flood|.|[|3|] |4.2|(|b|)|(|ii|)",
        "They|`re |do|n´t |John|‘s |use |`|ls|`",
        "do|not |Should|not |a|lot |DO|N'T |John|'ll",
        "I|'d|'ve |should|n't|'ve |y’|all|’ve",
        "stopped|，|we |（|left|）|at |12：30|。|Ｏｋ|！",
        "\u200bHi |co\u00adoperate|.\u200b |cafe\u0301|. |\u200b |👨\u200d👩\u200d👧|👍🏽",
        "in |2019|,|we |won |1,000|;|then",
        "e-mail |well|-|known |555-0134 |100|-|2000 |GEN. |etc.",
        "**|bold|** |====== |what|?!?",
    ],
)
def test_tokens_of_writing_as_it_is_typed(nlp, tokens):
    doc = nlp.make_doc(tokens.replace("|", ""))
    assert "|".join(token.text_with_ws for token in doc) == tokens


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_the_text_stays_as_it_was_typed(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert all(token.text.isspace() or len(token.text.split()) == 1 for token in doc)


@pytest.mark.parametrize("case", WRITING, ids=lambda case: case["kind"])
def test_writing_gets_the_right_analysis(whole, case, request):
    if case["kind"] == MISPARSED[request.node.callspec.params["whole"]]:
        request.applymarker(pytest.mark.xfail(reason="the model misparses it", strict=True))
    doc = whole(case["text"])
    found = [[token.text, token.dep_, token.head.text] for token in doc]
    assert all(arc in found for arc in case.get("deps", ())), found
    assert Pattern(case.get("must_match", "__")).findall(doc)


@pytest.mark.parametrize(
    "typed",
    ["It\u200b rained，so we did\u00adn`t go。", "\ufeffIt rained, so we didn´t go.\u200b"],
)
def test_odd_characters_leave_the_tree_as_it_is(nlp, typed):
    [clean], [tree] = nlp("It rained, so we didn't go.")._.trees, nlp(typed)._.trees
    assert (tree.tags, tree.brackets()) == (clean.tags, clean.brackets())


@pytest.mark.parametrize(
    "opening",
    ["WASHINGTON (Reuters) - ", "NEW YORK (AP) — ", "PARIS — ", "(a) ", "(iv) ", "(2) ", "b) "],
)
def test_a_dateline_or_the_mark_of_an_item_is_no_part_of_the_subject(whole, opening):
    doc = whole(f"{opening}Farmers blocked the roads on Monday.")
    assert len(doc._.trees) == 1
    assert [found.subject.text for found in spacy_delim.roles(doc)] == ["Farmers"]
    assert [t.text for t in doc if t.dep_ == "nsubj" for t in t.subtree] == ["Farmers"]


def test_a_saved_or_pickled_pipeline_keeps_its_tokenizer(whole, tmp_path):
    text = "They`re open，see 4.2(b).We donot."
    words = [token.text for token in whole(text)]
    assert [token.text for token in pickle.loads(pickle.dumps(whole.tokenizer))(text)] == words
    whole.to_disk(tmp_path)
    run_python(f"""
        import spacy
        doc = spacy.load({str(tmp_path)!r})({text!r})
        assert [token.text for token in doc] == {words!r} and doc.has_annotation("DEP")
    """)
    assert spacy_delim.load(tmp_path).pipe_names == whole.pipe_names


def test_users_can_add_rules_and_add_pipe_keeps_their_tokens():
    nlp = spacy_delim.load(dependencies=False)
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    assert nlp("gimme")._.trees[0].words == ["gim", "me"] and not nlp("Go.").has_annotation("DEP")
    own = spacy.blank("en")
    own.add_pipe("delimiter_parser")
    assert own("my id")._.trees[0].words == ["my", "i", "d"]


def test_unknown_habits_are_refused():
    tokenizer = {"@tokenizers": "spacy-delim.Tokenizer.v1", "habits": "welsh"}
    with pytest.raises(DelimError, match="welsh"):
        spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
