"""IcePaHC's trees, made to fit Icelandic as it is written.

The treebank splits suffixed articles off their nouns, and gives each main clause a tree.
"""

import re
from collections.abc import Iterable, Iterator

from ..trees.cleaning import ROOT, category, clean_tree, drop_lemmas, unwrap
from ..trees.tree import Tree, fold, leaves, rewrite

_SPLIT = "$"  # on both sides of the cut
_CASE = re.compile(r"-([NADG])\b")
_PART_OF_A_WORD = re.compile(r"\d+$")  # as in N21 and N22, where a space was written
_DASH = re.compile(r"<dash/?>")
# Punctuation that the treebank holds as markup.
_MARKS = {"<paren>": "(", "</paren>": ")", "{COM:threedots}": "…"}
_MARKS |= dict.fromkeys(["{COM:dash}", "<dash/>", "<dash>"], "–")
_STOPS = frozenset(".?!…")
_MAX_CLAUSES = 6  # the old texts run on for pages without a stop


def as_written(trees: Iterable[Tree]) -> Iterator[Tree]:
    """From one file's trees as they stand in it."""
    cleaned = (
        clean_tree(fold(drop_lemmas(tree), _respelt), starred_is_empty=True, functions=True)
        for tree in trees
    )
    return _sentences(_whole_words(unwrap(tree)) for tree in cleaned if tree)


def _respelt(node: Tree, children: list[Tree]) -> Tree:
    """N-D becomes N_D, since all that reads brackets takes what follows a hyphen for a function."""
    if node.word is None:
        return Tree(_CASE.sub("", node.label), children)
    if mark := _MARKS.get(node.word):
        return Tree(",", word=mark)
    tag, case = _PART_OF_A_WORD.sub("", category(node.label)), _CASE.search(node.label)
    is_marked = case and not node.word.startswith("*") and node.word != "0"
    return Tree(f"{tag}_{case[1]}" if case and is_marked else tag, word=_DASH.sub("-", node.word))


def _whole_words(tree: Tree) -> Tree:
    """A pronoun, as in "ertu", stays a word of its own, since it is a phrase."""
    whole: dict[int, Tree] = {}
    last: Tree | None = None
    is_cut = False
    for leaf in leaves(tree):
        assert leaf.word is not None
        text = leaf.word.strip(_SPLIT) or leaf.word
        touches = last is not None and (is_cut or leaf.word.startswith(_SPLIT) and text != _SPLIT)
        is_cut = leaf.word.endswith(_SPLIT) and text != _SPLIT
        if last and touches and not leaf.label.startswith("PRO"):
            (first, _, case), (second, _, own) = (
                last.label.partition("_"),
                leaf.label.partition("_"),
            )
            last.label = "_".join(filter(None, [f"{first}+{second}", case or own]))
            last.word = f"{last.word}{text}"
        else:
            last = whole[id(leaf)] = Tree(leaf.label, word=text)
            last._gap = "" if touches else None

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.word is not None:
            return [whole[id(node)]] if id(node) in whole else []
        return [Tree(node.label, children, functions=node.functions)] if children else []

    return rewrite(tree, replace)[0]


def _sentences(trees: Iterable[Tree]) -> Iterator[Tree]:
    """The clauses of one written sentence go under a ROOT."""
    clauses: list[Tree] = []
    for tree in trees:
        if clauses and (len(clauses) == _MAX_CLAUSES or _starts_anew(clauses[-1], tree)):
            yield _joined(clauses)
            clauses = []
        clauses += tree.children if tree.label == ROOT else [tree]
    if clauses:
        yield _joined(clauses)


def _starts_anew(before: Tree, tree: Tree) -> bool:
    marks = "".join(before.words[-2:]).rstrip('")')
    first = next((word for word in tree.words if word[0].isalnum()), "")
    is_heading = "META" in (before.label, tree.label)
    return is_heading or not first[:1].islower() and marks[-1:] in _STOPS


def _joined(clauses: list[Tree]) -> Tree:
    return clauses[0] if len(clauses) == 1 else Tree(ROOT, clauses)
