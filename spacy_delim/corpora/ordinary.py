"""What training changes in the open English treebanks, so that they teach one style."""

import re
from collections.abc import Sequence

from ..english.penn import EMPTY_KINDS, NOUNS
from ..trees.traces import element_of
from ..trees.tree import INDEX, Tree, fold, over, rewrite

PHRASE_LABELS = frozenset(
    """
    ADJP ADVP CONJP EDITED FRAG INTJ LST NAC NML NP PP PRN PRT QP RRC S SBAR SBARQ SINV SQ UCP
    VP WHADJP WHADVP WHNP WHPP X
    """.split()
)
TAGS = frozenset(
    """
    $ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW GW HYPH IN JJ JJR JJS LS MD NFP NN NNP NNPS
    NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB XX ``
    """.split()
)
FUNCTIONS = frozenset(
    """
    ADV BNF CLF CLR DIR DTV ETC EXT HLN IMP LGS LOC MNR NOM PRD PRP PUT SBJ SEZ TMP TPC TTL UNF VOC
    """.split()
)
_WH_TAGS = ("WDT", "WP", "WP$")
_RENAMED_TAGS = {"PRO$": "PRP$", "BES": "VBZ", "HVS": "VBZ", "'": "''", "#": "$", "SU": "SYM"}
_RENAMED_TAGS |= {"-LSB-": "-LRB-", "-RSB-": "-RRB-"}
# MASC alone tags most years and clock times NN, and "pm" FW.
_MISTAGGED = [("NN", "CD", re.compile(r"\d[\d,.:]*")), ("FW", "NN", re.compile(r"(?i)[ap]\.?m\.?"))]
_RENAMED_LABELS = {"CIT": "PRN", "NX": "NML"}
_POSTMODIFIERS = ("PP", "SBAR", "VP", "ADJP", "RRC")


def _as_wh_phrase(node: Tree) -> Tree:
    """GUM's automatic trees often call the "which shop" of a question an NP."""
    if node.label != "NP" or node.tags[0] not in _WH_TAGS:
        return node
    first, *rest = node.children
    return Tree("WHNP", [Tree("WHNP", first.children) if first.label == "NP" else first, *rest])


def _noun_phrase(nodes: Sequence[Tree]) -> Tree:
    return nodes[0] if [node.label for node in nodes] == ["NP"] else Tree("NP", nodes)


def _as_partitive(children: Sequence[Tree], modifiers: Sequence[Tree] = ()) -> list[Tree] | None:
    """The children of "one of them" with a PP, if these have "one of" as a QP.

    MASC alone does so, in two partitives of five, and by no rule that a model can learn.
    """
    for i, phrase in enumerate(children[:-1]):
        words = [(node.word or "").lower() for node in phrase.children]
        if phrase.label == "QP" and words[1:][-1:] == ["of"]:
            cut = words.index("of", 1)
            part, rest = phrase.children[:cut], phrase.children[cut + 1 :]
            tags = [node.label for node in part]
            if len(part) > 1 and "CD" in tags and not NOUNS.intersection(tags):
                part = (Tree("QP", part),)
            inner = [*([Tree("QP", rest)] if rest else []), *children[i + 1 :]]
            whole = _noun_phrase(_as_partitive(inner, modifiers) or _modified(inner, modifiers))
            return [_noun_phrase([*children[:i], *part]), Tree("PP", [phrase.children[cut], whole])]
    return None


def _modified(nodes: list[Tree], modifiers: Sequence[Tree]) -> list[Tree]:
    return [_noun_phrase(nodes), *modifiers] if modifiers else nodes


def _with_partitives(tree: Tree) -> Tree:
    # What follows "one of the men" is taken to modify the men, as it nearly always does.
    inner = {id(node.children[0]) for node in tree.subtrees() if _has_postmodifiers(node)}

    def change(node: Tree, children: list[Tree]) -> Tree:
        if node.is_word:
            return node
        changed = None
        if _has_postmodifiers(node):
            changed = _as_partitive(children[0].children, children[1:])
        elif node.label == "NP" and id(node) not in inner:
            changed = _as_partitive(children)
        return over(node, changed or children)

    return fold(tree, change)


def _has_postmodifiers(node: Tree) -> bool:
    labels = [child.label for child in node.children]
    is_nested = node.label == "NP" and len(labels) > 1 and labels[0] == "NP"
    return is_nested and all(label in _POSTMODIFIERS for label in labels[1:])


def _is_ordinary(mark: tuple[int, str]) -> bool:
    """MASC takes the * of a list for an empty element too."""
    if mark[0] == INDEX:
        return True
    element = element_of(mark[1])
    is_phrase = element.label in PHRASE_LABELS - {"LST"} or element.plain == "(-NONE- 0)"
    return is_phrase and element.ends.kind in EMPTY_KINDS


def to_ordinary_english(tree: Tree) -> Tree:
    """Keep to the Penn labels: TITLE, CAPTION, REF and stray labels give way to their children."""

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.word is not None:
            tag = _RENAMED_TAGS.get(node.label, node.label)
            tag = next(
                (r for w, r, form in _MISTAGGED if w == tag and form.fullmatch(node.word)), tag
            )
            return [Tree(tag if tag in TAGS else "XX", word=node.word)]
        label = _RENAMED_LABELS.get(node.label, node.label)
        if label in ("SBARQ", "SBAR"):
            children = [*map(_as_wh_phrase, children[:-1]), *children[-1:]]
        functions = [function for function in node.functions if function in FUNCTIONS]
        phrase = Tree(label, children, functions=functions)
        phrase._traces = tuple(filter(_is_ordinary, node._traces))
        return [phrase] if label in PHRASE_LABELS else children

    nodes = rewrite(tree, replace)
    is_phrase = len(nodes) == 1 and nodes[0].children
    return _with_partitives(nodes[0] if is_phrase else Tree("FRAG", nodes))
