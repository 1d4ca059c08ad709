import pytest

from spacy_delim import Tree, simplify


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            "The cook, who was tired, opened the door and left.",
            "The cook was tired. The cook opened the door. The cook left.",
        ),
        ("Apple designs and sells phones.", "Apple designs phones. Apple sells phones."),
        ("A man came in and sat down.", "A man came in. The man sat down."),
        ("It rained, but we didn't care.", "It rained. We didn't care."),
        ("Although it rained, we walked home.", "It rained. We walked home."),
        (
            "She sold the car, which I had bought in May.",
            "She sold the car. I had bought the car in May.",
        ),
        ("Ann, whose car was stolen, called us.", "Ann's car was stolen. Ann called us."),
        (
            "Built in 1900, the houses stood empty.",
            "The houses were built in 1900. The houses stood empty.",
        ),
        ("He may sell the house and move.", "He may sell the house. He may move."),
        ("If it rains, we stay in and read.", "If it rains, we stay in. If it rains, we read."),
        ("Bob, who is rich, did not pay.", "Bob is rich. Bob did not pay."),
    ],
)
def test_each_asserted_clause_becomes_a_sentence(either_nlp, text, expected):
    assert " ".join(simplify(either_nlp(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "He did not open the door and leave.",
        "Nobody opened the door and left.",
        "Few people sing and dance.",
        "She will call or write.",
        "Either it rains or we walk.",
        "If it rains, we stay and he goes.",
        "If the cook, who was tired, left, we are alone.",
        "She said that the cook, who was tired, opened the door and left.",
        "The cook opened the door and left, she said.",
        "The cook, she said, opened the door and left.",
        "According to Bob, the cook left because it rained.",
        'He wrote, "It rained and we left."',
        "I did not leave because he came.",
        "We will leave when the bus comes.",
        "The students who cheated will fail.",
        "She persuaded him to sign and to pay.",
        "Did he open the door and leave?",
        "Move and I will shoot.",
        "He left before she came.",
    ],
)
def test_what_is_denied_supposed_or_reported_is_never_asserted(either_nlp, text):
    assert simplify(either_nlp(text)) == [text]


def test_the_sentences_of_a_long_quotation_stay_whole(nlp):
    text = '"We came. It rained and we left. That was all," she said. It snowed and we ran.'
    assert simplify(nlp(text))[1::2] == ["It rained and we left.", "It snowed."]


@pytest.mark.parametrize(
    ("tree", "wanted"),
    [
        (
            "(S (ADVP (RB Then)) (NP (PRP she)) (VP (VP (VBD sat)) (CC and) (VP (VBD ate))) (. .))",
            ["Then she sat.", "She ate."],
        ),
        (
            "(S (INTJ (UH Yes)) (, ,) (ADVP (RB certainly)) (, ,) (S (NP (PRP I)) (VP (VBD came)))"
            " (CC and) (S (NP (PRP he)) (VP (VBD left))) (. .))",
            ["Certainly I came.", "He left."],
        ),
    ],
)
def test_what_ties_a_sentence_to_the_one_before_is_said_once(tree, wanted):
    assert simplify(Tree.from_string(tree)) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "It takes 10 minutes to prepare and another 10 minutes to bake.",
        "They were able to continue their work, but just be able to apply it.",
        "Where we have strong leaders, they are direct, and they have a plan.",
    ],
)
def test_a_part_that_leans_on_another_stays(nlp, text):
    assert simplify(nlp(text)) == [text]
