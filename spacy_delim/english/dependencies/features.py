"""Universal parts of speech and morphology, as spaCy's English models give them for a Penn tag."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import repeat

from .nodes import BE, Arcs

_BY_TAG = {
    "$": "SYM",
    "#": "SYM",
    "''": "PUNCT PunctSide=Fin|PunctType=Quot",
    "``": "PUNCT PunctSide=Ini|PunctType=Quot",
    ",": "PUNCT PunctType=Comm",
    "-LRB-": "PUNCT PunctSide=Ini|PunctType=Brck",
    "-RRB-": "PUNCT PunctSide=Fin|PunctType=Brck",
    ".": "PUNCT PunctType=Peri",
    ":": "PUNCT",
    "AFX": "ADJ Hyph=Yes",
    "CC": "CCONJ ConjType=Cmp",
    "CD": "NUM NumType=Card",
    "DT": "DET",
    "EX": "PRON",
    "FW": "X Foreign=Yes",
    "HYPH": "PUNCT PunctType=Dash",
    "IN": "ADP",
    "JJ": "ADJ Degree=Pos",
    "JJR": "ADJ Degree=Cmp",
    "JJS": "ADJ Degree=Sup",
    "LS": "X NumType=Ord",
    "MD": "AUX VerbForm=Fin",
    "NFP": "PUNCT",
    "NN": "NOUN Number=Sing",
    "NNP": "PROPN Number=Sing",
    "NNPS": "PROPN Number=Plur",
    "NNS": "NOUN Number=Plur",
    "PDT": "DET",
    "POS": "PART",
    "PRP": "PRON PronType=Prs",
    "PRP$": "PRON Poss=Yes|PronType=Prs",
    "RB": "ADV",
    "RBR": "ADV Degree=Cmp",
    "RBS": "ADV Degree=Sup",
    "RP": "ADP",
    "SYM": "SYM",
    "TO": "PART",
    "UH": "INTJ",
    "VB": "VERB VerbForm=Inf",
    "VBD": "VERB Tense=Past|VerbForm=Fin",
    "VBG": "VERB Aspect=Prog|Tense=Pres|VerbForm=Part",
    "VBN": "VERB Aspect=Perf|Tense=Past|VerbForm=Part",
    "VBP": "VERB Tense=Pres|VerbForm=Fin",
    "VBZ": "VERB Number=Sing|Person=3|Tense=Pres|VerbForm=Fin",
    "WDT": "DET",
    "WP": "PRON",
    "WP$": "DET Poss=Yes",
    "WRB": "SCONJ",
}
# Subject, object, possessive and reflexive forms.
_PRONOUNS = {
    "i me my myself": "Number=Sing|Person=1",
    "we us our ourselves": "Number=Plur|Person=1",
    "you you your yourself": "Person=2",
    "he him his himself": "Gender=Masc|Number=Sing|Person=3",
    "she her her herself": "Gender=Fem|Number=Sing|Person=3",
    "it it its itself": "Gender=Neut|Number=Sing|Person=3",
    "they them their themselves": "Number=Plur|Person=3",
}
_DETERMINERS = {
    **dict.fromkeys(["a", "an"], "Definite=Ind|PronType=Art"),
    "the": "Definite=Def|PronType=Art",
    **dict.fromkeys(["this", "that"], "Number=Sing|PronType=Dem"),
    **dict.fromkeys(["these", "those"], "Number=Plur|PronType=Dem"),
}
_INDEFINITES = [a + b for a in ("some", "any", "no", "every") for b in ("one", "body", "thing")]
# Words whose features are not just their tag's.
_BY_WORD = {
    (tag, word): morph
    for tag, words, morph in [
        ("VBZ", "is 's has does", "Mood=Ind|Number=Sing|Person=3|Tense=Pres|VerbForm=Fin"),
        ("VBP", "are 're have 've do", "Mood=Ind|Tense=Pres|VerbForm=Fin"),
        ("VBP", "am 'm", "Mood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin"),
        ("VBD", "was", "Mood=Ind|Number=Sing|Person=3|Tense=Past|VerbForm=Fin"),
        ("VBD", "were 'd", "Mood=Ind|Tense=Past|VerbForm=Fin"),
        ("VBN", "been", "Tense=Past|VerbForm=Part"),
        ("VBG", "being", "VerbForm=Ger"),
        ("MD", "'ll ought ca wo shall", "VerbType=Mod"),
        ("RB", "here there then", "PronType=Dem"),
        ("NN", " ".join(_INDEFINITES), "Number=Sing|PronType=Ind"),
    ]
    for word in words.split()
}
_NEGATIONS = ("not", "n't", "nt")
_NAMED = {word: word for _, word in _BY_WORD} | {
    word: word
    for words in (BE, _NEGATIONS, _DETERMINERS, *map(str.split, _PRONOUNS))
    for word in words
}


def features(arcs: Arcs) -> Iterator[tuple[str, str]]:
    """Each word's part of speech and morphology."""
    existential = [False] * len(arcs.words)
    if "expl" in arcs.labels:
        for head, label in zip(arcs.heads, arcs.labels):
            existential[head] |= label == "expl"
    # All words that no rule names are alike, which keeps the cache small.
    words = map(_NAMED.get, arcs.words, repeat(""))
    return map(_features_of, words, arcs.tags, arcs.labels, existential)


@lru_cache(maxsize=1 << 14)
def _features_of(word: str, tag: str, label: str, is_existential: bool) -> tuple[str, str]:
    """`is_existential` is for the verb of "there is"."""
    pos, _, morph = _BY_TAG.get(tag, "X").partition(" ")
    morph = _BY_WORD.get((tag, word), morph)
    if pos == "VERB" and (label in ("aux", "auxpass") or word in BE and not is_existential):
        return "AUX", morph
    if tag in ("PRP", "PRP$"):
        return pos, "|".join(sorted([*morph.split("|"), *_pronoun(word, tag, label)]))
    if tag in ("DT", "WDT"):
        morph = _DETERMINERS.get(word, "") if tag == "DT" else "PronType=Rel" * (word == "that")
        return "DET" if label in ("det", "predet", "quantmod") or "Art" in morph else "PRON", morph
    if tag == "IN" and label == "mark":
        return "SCONJ", morph
    if tag == "TO" and label not in ("aux", "xcomp"):
        return "ADP", morph
    if tag == "RB" and word in _NEGATIONS:
        return "PART", "Polarity=Neg"
    return "PRON" if tag == "NN" and word in _INDEFINITES else pos, morph


def _pronoun(word: str, tag: str, label: str) -> list[str]:
    for forms, shared in _PRONOUNS.items():
        subject, object_, _, reflexive = own = forms.split()
        if word in own:
            is_subject = label.startswith("nsubj") if subject == object_ else word == subject
            case = [] if tag == "PRP$" else ["Case=Nom" if is_subject else "Case=Acc"]
            return [*shared.split("|"), *case, *["Reflex=Yes"] * (word == reflexive)]
    return []
