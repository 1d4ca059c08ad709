"""Which of a phrase's children heads it."""

from collections.abc import Sequence

from ..penn import ADJECTIVES, ADVERBIAL, ADVERBS, NOUNS, PUNCTUATION, VERBS
from .nodes import Node

_SETS = {"N": NOUNS, "V": VERBS, "J": ADJECTIVES, "R": ADVERBS, "C": ["S", "SQ", "SINV", "SBARQ"]}
# The direction of the search, then groups of labels, best first. -PRD and -NOM are function tags.
_RULES = {
    "ADJP": "right J|V|N|ADJP IN RB|ADVP CD|QP FW|NP",
    "ADVP": "right V RP R|J ADJP ADVP QP IN NN CD NP",
    "CIT": "left N",
    "CONJP": "left CC V N TO|IN",
    "EDITED": "right VP V N|PRP|NP IN|PP C",
    "FRAG": "right VP -PRD C N|NP PP SBAR J|ADJP RB|ADVP INTJ",
    "INTJ": "left V N UH INTJ",
    "LST": "left LS|CD NN",
    "NAC": "right N NP S|SINV",
    "NML": "right N|NML CD|NP|QP|J|V",
    "NP": "right N|NML NX PRP FW CD NP -NOM QP|J|V ADJP S SBAR",
    "NX": "right N NX NP",
    "PP": "left RP TO IN VBG|VBN PP N JJ RB",
    "PRN": "right VP NP C SBAR",
    "PRT": "left RP PRT",
    "QP": "right CD N JJ DT|PDT RB NP|QP",
    "RRC": "left VP -PRD NP ADJP PP",
    "S": "right VP -PRD C SBAR NP PP",
    "SBAR": "right VP C SBAR FRAG|NP",
    "SBARQ": "right VP SQ|SBARQ S|SINV FRAG|NP",
    "SINV": "right VP V MD -PRD S|SINV NP",
    "SQ": "right VP V SQ S MD NP",
    "VP": "left VP V MD|TO J N -PRD NP ADJP QP S",
    "WHADJP": "right J|VBN WHADJP|ADJP",
    "WHADVP": "right R WHADVP",
    "WHNP": "right N|NML WP|WHNP NP|CD J|VBG WHADJP|ADJP DT",
    "WHPP": "left IN|TO",
}
_UNLISTED, _ADJUNCT, _ASIDE, _PUNCTUATION = 20, 30, 60, 90
_ASIDES = frozenset(["PRN", "CIT", "LST", "EDITED", "REF"])


def _ranks(rule: str) -> tuple[bool, dict[str, int]]:
    direction, *groups = rule.split()
    ranks = dict.fromkeys(PUNCTUATION, _PUNCTUATION) | dict.fromkeys(_ASIDES, _ASIDE)
    for rank, group in reversed(list(enumerate(groups))):
        ranks |= {label: rank for name in group.split("|") for label in _SETS.get(name, [name])}
    return direction == "left", ranks


_RANKS = {label: _ranks(rule) for label, rule in _RULES.items()}
_OTHER = _ranks("right VP C N|NP")


def head_of(label: str, children: Sequence[Node]) -> Node:
    from_left, ranks = _RANKS.get(label, _OTHER)
    best, least = children[0], 1000
    for child in children if from_left else reversed(children):
        rank = ranks.get(child.label, _UNLISTED)
        if functions := child.functions:
            if "PRD" in functions:
                rank = min(rank, ranks.get("-PRD", rank))
            elif "TTL" in functions or "HLN" in functions or not ADVERBIAL.isdisjoint(functions):
                rank += _ADJUNCT
            elif "NOM" in functions:
                rank = min(rank, ranks.get("-NOM", rank))
        if rank < least:
            if not rank:
                return child
            best, least = child, rank
    return best
