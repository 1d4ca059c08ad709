"""Shift-reduce parsing over head-binarized trees (Sagae and Lavie 2005; Zhu et al. 2013).

    Shift          σ          ->  σ, w
    Unary(X)       σ, s       ->  σ, X(s)          a tag X takes the word just shifted
    Binary(X)      σ, a, b    ->  σ, X(a b)
    Partial(X)     σ, a, b    ->  σ, X*(a b)       X* is dissolved in the node above it
    Finish         T, with no word left

A phrase grows from its head: first over the children to the right, then over those to the left.
No feature uses head words, so an action does not say which side the head is on.

>>> print(*get_system("binary").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
Shift Unary(NNS) Unary(NP) Shift Unary(VBP) Unary(VP) Shift Unary(.) Partial(S) Binary(S) Finish
"""

from collections.abc import Iterable

from numpy import ndarray

from ...compiling import compiled
from ...trees.heads import get_head_rules
from ...trees.tree import Tree
from .. import item_stack, systems
from ..item_stack import BELOW, HEIGHT, ITEM, PARTIAL, SIZE, UNARY
from ..state import FIRST_LABEL_VALUE, KIND, MAX_DEPTH, MOVE_LABEL, NEXT_WORD
from ..system import FINISH, SHIFT, Action, Configuration, Machine, Move, Phrase, System

_SHIFT, _UNARY, _BINARY, _PARTIAL, _FINISH = range(5)
_KINDS = {
    "Shift": _SHIFT,
    "Unary": _UNARY,
    "Binary": _BINARY,
    "Partial": _PARTIAL,
    "Finish": _FINISH,
}


class _Partial(Tree):
    __slots__ = ()


@compiled
def _may_join(left: bool, right: bool, partial: bool, size: int, under: bool, more: bool) -> bool:
    """`left`, `right` and `under` say which of the top three items are partial."""
    if size < 2 or (left and right):
        return False
    # A partial item needs a whole sister: a word to come, or the item under it.
    return not partial or more or (size > 2 and not under)


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    top = states[row]
    second = states[top[BELOW]]
    more_words = top[NEXT_WORD] < n_words
    left, right, under = second[PARTIAL] > 0, top[PARTIAL] > 0, states[second[BELOW], PARTIAL] > 0
    may_chain = top[UNARY] < max_unary and top[HEIGHT] < MAX_DEPTH
    allowed = (
        more_words,
        top[SIZE] > 0 and not right and may_chain,
        _may_join(left, right, False, top[SIZE], under, more_words),
        _may_join(left, right, True, top[SIZE], under, more_words),
        not more_words and top[SIZE] == 1,
    )
    begun = top[ITEM] if right else second[ITEM] if left else 0  # the label that must go on
    for m in range(len(moves)):
        kind = moves[m, KIND]
        clashes = begun > 0 and begun != FIRST_LABEL_VALUE + moves[m, MOVE_LABEL]
        out[m] = allowed[kind] and not (clashes and kind in (_BINARY, _PARTIAL))


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    kind = move[KIND]
    if kind == _SHIFT:
        item_stack.shift(states, row, new_row)
    elif kind == _FINISH:
        item_stack.finish(states, new_row)
    else:
        arity = 1 if kind == _UNARY else 2
        item_stack.reduce(states, row, new_row, arity, move[MOVE_LABEL], kind != _PARTIAL)


@systems.register("binary")
class BinarySystem(System):
    machine = Machine(legal, apply, item_stack.features)

    def is_legal(self, config: Configuration, action: Action) -> bool:
        stack, more_words = config.stack, config.words_left > 0
        if stack and isinstance(stack[-1], str):
            return action.kind == "Unary" and action.label is not None
        if action.label is None:
            return action == SHIFT if more_words else action == FINISH and len(stack) == 1
        under, left, right = (isinstance(item, _Partial) for item in [0, 0, 0, *stack[-3:]][-3:])
        if action.kind == "Unary":
            return bool(stack) and not right
        if action.kind not in ("Binary", "Partial"):
            return False
        if any(isinstance(item, _Partial) and item.label != action.label for item in stack[-2:]):
            return False
        partial = action.kind == "Partial"
        return _may_join.py_func(left, right, partial, len(stack), under, more_words)

    def apply(self, config: Configuration, action: Action) -> None:
        stack = config.stack
        if action == SHIFT:
            config.shift()
        elif action.label is None:
            config.finished = True
        elif isinstance(stack[-1], str):
            stack.append(Tree(action.label, word=stack.pop()))
        elif action.kind == "Unary":
            stack.append(Tree(action.label, [stack.pop()]))
        else:
            children = [
                c for s in stack[-2:] for c in (s.children if isinstance(s, _Partial) else [s])
            ]
            stack[-2:] = [(_Partial if action.kind == "Partial" else Tree)(action.label, children)]

    def oracle(self, tree: Tree) -> list[Action]:
        actions = []
        pending: list[Tree | Action] = [FINISH, tree]
        while pending:
            node = pending.pop()
            if isinstance(node, Action):
                actions.append(node)
            elif len(node.children) < 2:
                pending += [Action("Unary", node.label), *(node.children or [SHIFT])]
            else:
                head, join = (
                    get_head_rules("collins").head_index(node),
                    Action("Partial", node.label),
                )
                steps: list[Tree | Action] = list(node.children[: head + 1])
                for child in node.children[head + 1 :]:
                    steps += [child, join]
                steps += [join] * head
                pending += [Action("Binary", node.label), *steps[-2::-1]]
        return actions

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        kinds = (_UNARY, _BINARY, _PARTIAL)
        return [Move(_SHIFT), Move(_FINISH), *(Move(kind, x) for x, _ in phrases for kind in kinds)]

    def gold_moves(self, tree: Tree) -> list[Move]:
        return [Move(_KINDS[a.kind], a.label) for a in self.without_tags(self.oracle(tree))]
