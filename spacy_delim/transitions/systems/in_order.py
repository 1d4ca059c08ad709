"""In-order parsing (Liu and Zhang 2017). A label follows its phrase's first child.

Shift      σ                   ->  σ, w
Tag(X)     σ, w                ->  σ, X(w)
Nt(X)      σ, s1               ->  σ, s1, X
Reduce     σ, s1, X, s2 … sk   ->  σ, X(s1 … sk)
Finish     T, with no word left

>>> print(*get_system("in-order").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
Shift Tag(NNS) Nt(NP) Reduce Nt(S) Shift Tag(VBP) Nt(VP) Reduce Shift Tag(.) Reduce Finish
"""

from collections.abc import Iterable

from numpy import ndarray

from ...compiling import compiled
from ...trees.tree import Tree
from .. import open_phrases, systems
from ..open_phrases import COUNT, DEPTH, HEIGHT, LAST_HEIGHT, LAST_ITEM, LAST_START, UNARY
from ..state import BUILT_LABEL, DONE, KIND, MAX_DEPTH, MOVE_LABEL, NEXT_WORD, NO_LABEL
from ..system import (
    FINISH,
    REDUCE,
    SHIFT,
    Action,
    Configuration,
    Machine,
    Move,
    Phrase,
    Symbol,
    System,
)

_SHIFT, _NT, _REDUCE, _FINISH = range(4)
_KINDS = {"Shift": _SHIFT, "Nt": _NT, "Reduce": _REDUCE, "Finish": _FINISH}


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    state = states[row]
    depth, more_words = state[DEPTH], state[NEXT_WORD] < n_words
    after_label = depth > 0 and state[COUNT] == 1
    may_chain = state[UNARY] < max_unary
    # The outermost phrase must take the remaining words, if there is no room for one above it.
    has_room = depth + state[HEIGHT] < MAX_DEPTH
    allowed = (
        more_words and (depth > 0 or state[COUNT] == 0),
        state[COUNT] > 0
        and not after_label
        and (more_words or may_chain)
        and depth + state[LAST_HEIGHT] < MAX_DEPTH,
        depth > 0 and (may_chain or not after_label) and (depth > 1 or has_room or not more_words),
        depth == 0 and not more_words,
    )
    for m in range(len(moves)):
        out[m] = allowed[moves[m, KIND]]


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    old, new = states[row], states[new_row]
    if move[KIND] == _SHIFT:
        open_phrases.shift(new)
    elif move[KIND] == _NT:
        open_phrases.open_phrase(new, row, move[MOVE_LABEL], old[LAST_START])
        open_phrases.push(new, old[LAST_ITEM], old[LAST_START], old[UNARY], old[LAST_HEIGHT])
    elif move[KIND] == _REDUCE:
        open_phrases.close(states, row, new_row, True)
    else:
        new[DONE], new[BUILT_LABEL] = 1, NO_LABEL


@systems.register("in-order")
class InOrderSystem(System):
    machine = Machine(legal, apply, open_phrases.features)

    def is_legal(self, config: Configuration, action: Action) -> bool:
        stack, more_words = config.stack, config.words_left > 0
        if stack and isinstance(stack[-1], str):
            return action.kind == "Tag" and action.label is not None
        if action == SHIFT:
            return more_words and (config.depth > 0 or not stack)
        if action == REDUCE:
            return config.depth > 0
        if action == FINISH:
            return bool(stack) and config.depth == 0 and not more_words
        is_nt = action.kind == "Nt" and action.label is not None
        return is_nt and bool(stack) and isinstance(stack[-1], Tree)

    def apply(self, config: Configuration, action: Action) -> None:
        stack = config.stack
        if action == SHIFT:
            config.shift()
        elif action == REDUCE:
            open_phrases.close_phrase(config, after_first_child=True)
        elif action.label is None:
            config.finished = True
        elif action.kind == "Tag":
            stack.append(Tree(action.label, word=stack.pop()))
        else:
            stack.append(Symbol(action.label))
            config.depth += 1

    def oracle(self, tree: Tree) -> list[Action]:
        actions = []
        pending: list[Tree | Action] = [FINISH, tree]
        while pending:
            node = pending.pop()
            if isinstance(node, Action):
                actions.append(node)
            elif node.is_word:
                actions += [SHIFT, Action("Tag", node.label)]
            else:
                pending += [
                    REDUCE,
                    *node.children[:0:-1],
                    Action("Nt", node.label),
                    node.children[0],
                ]
        return actions

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        return [Move(_SHIFT), Move(_REDUCE), Move(_FINISH), *(Move(_NT, x) for x, _ in phrases)]

    def gold_moves(self, tree: Tree) -> list[Move]:
        return [Move(_KINDS[a.kind], a.label) for a in self.without_tags(self.oracle(tree))]
