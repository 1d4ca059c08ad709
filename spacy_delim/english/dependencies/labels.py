"""The label of the arc from a phrase's head to another of its children."""

from collections.abc import Sequence

from ..penn import (
    ADJECTIVES,
    ADVERBIAL,
    ADVERBS,
    CLAUSES,
    CONJUNCTIONS,
    NOMINALS,
    NOUNS,
    PUNCTUATION,
    VERBS,
)
from .nodes import BE, BEFORE_PREPOSITIONS, GET, NAMING, NEVER_PASSIVE, Arcs, Node

_ALWAYS = {
    **dict.fromkeys(PUNCTUATION, "punct"),
    **dict.fromkeys(["LST", "CIT", "EDITED", "REF", "X"], "meta"),
    **dict.fromkeys(["INTJ", "UH"], "intj"),
    **dict.fromkeys(["PRT", "RP"], "prt"),
    **dict.fromkeys(["PRP$", "WP$"], "poss"),
    "PRN": "parataxis",
    "POS": "case",
    "PDT": "predet",
}
_NEGATIONS = frozenset(["not", "n't", "nt", "never"])
_CORRELATIVES = frozenset(["either", "neither", "both", "whether", "not"])
_NOUN_LIKE = NOUNS | NOMINALS | {"PRP", "WP", "QP"}


def label_of(arcs: Arcs, node: Node, head: Node, parent: str, sisters: Sequence[Node]) -> str:
    label, word = node.label, arcs.words[node.head]
    if label in _ALWAYS:
        return _ALWAYS[label]
    if label in CONJUNCTIONS:
        return "preconj" if arcs.words[node.start] in _CORRELATIVES else "cc"
    if "SBJ" in node.functions:
        if label in CLAUSES or label == "SBAR":
            # MASC takes the clause in "make sure it works" for the subject of "sure".
            return "ccomp" if head.label == "ADJP" and node.start > head.start else "csubj"
        return "expl" if arcs.tags[node.head] == "EX" else "nsubj"
    if word in _NEGATIONS and (label == "RB" or label == "ADVP" and node.end - node.start == 1):
        return "neg"
    if parent in NOMINALS or parent == "CIT":
        return _under_noun(arcs, node, head, parent)
    if parent in ("VP", "SQ", "SINV"):
        return _under_verb(arcs, node, head, parent, sisters)
    if parent in ("PP", "WHPP") and node.start > head.start and head.label != "PP":
        if label in _NOUN_LIKE or (label == "UCP" and arcs.tags[node.head] in NOUNS):
            return "pobj"
        if label == "PP":  # "compared to", "out of"
            return "prep"
        if label != "ADJP" and ADVERBIAL.isdisjoint(node.functions):
            return "pcomp"
    if parent == "PP" and node.end == head.start and word in BEFORE_PREPOSITIONS:
        return BEFORE_PREPOSITIONS[word]
    if parent == "QP":
        if label == "CD":
            return "compound" if node.end == head.start else "quantmod"
        return "amod" if label in ADJECTIVES else "advmod" if label in ADVERBS else "quantmod"
    if parent in ("SBAR", "SBARQ") and label in ("IN", "DT", "TO"):
        return "mark"
    is_nominal = label == "NP" or label in NOUNS and head.label == "VP"  # as in "[Name] left"
    if parent == "S" and is_nominal and not node.functions and _is_subject(node, head, sisters):
        return "expl" if arcs.tags[node.head] == "EX" else "nsubj"
    return _anywhere(arcs, node, head, parent)


def _is_subject(node: Node, head: Node, sisters: Sequence[Node]) -> bool:
    """In a tree without function tags, the last noun phrase before the verb phrase is."""
    between = (s.label for s in sisters if node.start < s.start < head.start)
    later = (label == "NP" or label in NOUNS for label in between)
    return (
        node.start < head.start
        and not any(later)
        and not any("SBJ" in s.functions for s in sisters)
    )


def _anywhere(arcs: Arcs, node: Node, head: Node, parent: str) -> str:
    label, is_adverbial = node.label, not ADVERBIAL.isdisjoint(node.functions)
    if label in ("PP", "WHPP"):
        return "prep"
    if label in ADVERBS or label in ("ADVP", "WHADVP"):
        return "advmod"
    if label == "WHADJP" and parent in ("SBAR", "SBARQ"):
        return "acomp"
    if label in CLAUSES or label == "SBAR":
        if is_adverbial:
            return "advcl"
        return (
            _complement(arcs, node)
            if parent not in ("FRAG", "ADVP")
            else "advcl"
            if label == "SBAR"
            else "dep"
        )
    if parent in ("ADJP", "ADVP", "WHADJP", "WHADVP", "PP") or is_adverbial:
        if label in _NOUN_LIKE:
            return "npadvmod"
        if label in ADJECTIVES or label in VERBS or label == "ADJP":
            return "amod" if parent in ("ADJP", "PP") else "advmod"
        if label == "CD":
            return "nummod"
        return "det" if label == "DT" and parent == "ADJP" else "advmod"
    return "dep"


def _complement(arcs: Arcs, clause: Node) -> str:
    if clause.label == "S" and clause.head not in arcs.with_subject:
        if any("PRD" in child.functions for child in clause.children) or not clause.child(
            "VP", "S"
        ):
            return "oprd"
        return "xcomp"
    last = clause.children[-1]  # as in "how to swim"
    is_open = clause.label == "SBAR" and clause.head not in arcs.with_subject
    return "xcomp" if is_open and arcs.tags[last.start] == "TO" else "ccomp"


def _under_noun(arcs: Arcs, node: Node, head: Node, parent: str) -> str:
    label, follows = node.label, node.start > head.start
    if label in ("DT", "WDT", "WP"):
        return "det"
    if label in ADJECTIVES or label in ("ADJP", "WHADJP", "VBN", "VBG", "AFX"):
        return "appos" if "TTL" in node.functions else "amod"
    if label in ("CD", "QP"):
        return "nummod"
    if label in ("PP", "WHPP"):
        return "prep"
    if label == "RRC":
        return "relcl"
    if label == "SBAR" and ADVERBIAL.isdisjoint(node.functions):
        opening = node.children[0].label
        return "relcl" if opening.startswith("WH") or opening == "S" else "acl"
    if label == "VP" or label in CLAUSES or label == "SBAR":
        return "nmod" if not follows and label != "VP" else "acl" if follows else "amod"
    if label in ADVERBS or label in ("ADVP", "WHADVP"):
        return "advmod"
    if node.children and node.children[-1].label == "POS":
        return "poss"
    if label in _NOUN_LIKE:
        if not ADVERBIAL.isdisjoint(node.functions):
            return "npadvmod"
        if follows:
            return "appos"
        tag = arcs.tags[node.head]
        if arcs.tags[min(node.end, len(arcs.tags) - 1)] == "POS":
            return "poss"
        return "nummod" if tag == "CD" else "amod" if tag in ADJECTIVES else "nmod"
    if label == "UCP":
        return "amod" if arcs.tags[node.head] in ADJECTIVES else "nmod"
    return "nmod"


def _makes_passive(arcs: Arcs, auxiliary: str, phrase: Node) -> bool:
    verb = phrase.head
    is_participle = arcs.tags[verb] in ("VBN", "VBD") and verb not in arcs.passive
    is_next = phrase.label == "VP" and phrase.children[0].label not in ("VB", "VBG", "TO")
    if auxiliary in ("'s", "s"):
        has_object = any(child.label == "NP" and not child.functions for child in phrase.children)
        is_participle &= not has_object and arcs.words[verb] not in NEVER_PASSIVE
    return is_participle and is_next and (auxiliary in BE or auxiliary in GET)


def _under_verb(arcs: Arcs, node: Node, head: Node, parent: str, sisters: Sequence[Node]) -> str:
    label, functions, word = node.label, node.functions, arcs.words[node.head]
    if label in VERBS or label in ("MD", "TO"):
        if head.label != "VP" and label in VERBS:
            return "dep"
        return "auxpass" if _makes_passive(arcs, word, head) else "aux"
    if "DTV" in functions or "BNF" in functions:
        return "dative"
    if label == "PP":
        is_agent = "LGS" in functions or "LGS" in node.children[-1].functions
        is_agent |= (
            word == "by"
            and not functions
            and head.label == "VBN"
            and node.children[-1].label == "NP"
        )
        return "agent" if is_agent else "prep"
    is_adverbial = not ADVERBIAL.isdisjoint(functions)
    if "PRD" in functions and label in ("NP", "QP", "NML"):
        return "attr"
    if "PRD" in functions and label == "SBAR" and node.children[0].label.startswith("WH"):
        return _complement(arcs, node)  # "That is why ..." has an adverbial's tag too
    if (label == "ADJP" or label == "UCP" and "PRD" in functions) and not is_adverbial:
        return "acomp" if arcs.tags[node.head] not in NOUNS or label == "ADJP" else "attr"
    if label in ("NP", "NML", "UCP") and not is_adverbial:
        if (
            parent != "VP"
            and not any("SBJ" in s.functions for s in sisters)
            and arcs.with_subject.isdisjoint([head.head])
        ):
            return "expl" if arcs.tags[node.head] == "EX" else "nsubj"
        if arcs.words[head.head] in BE:
            return "attr"
        objects = [s for s in sisters if s.label == "NP" and not s.functions]
        if arcs.words[head.head] in NAMING:
            return "oprd" if any(s.end == node.start for s in objects) else "dobj"
        return "dative" if any(s.start == node.end for s in objects) else "dobj"
    if label == "VP":
        return "conj" if node.start > head.start else "dep"
    if label in ADJECTIVES or label in NOUNS:
        return "amod" if label in ADJECTIVES else "dep"
    return _anywhere(arcs, node, head, parent)
