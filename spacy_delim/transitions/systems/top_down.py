"""Top-down parsing (Dyer et al. 2016).

Nt(X)      σ                ->  σ, X
Shift      σ                ->  σ, w
Tag(X)     σ, w             ->  σ, X(w)
Reduce     σ, X, s1 … sk    ->  σ, X(s1 … sk)
Finish     T, with no word left

>>> print(*get_system("top-down").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
Nt(S) Nt(NP) Shift Tag(NNS) Reduce Nt(VP) Shift Tag(VBP) Reduce Shift Tag(.) Reduce Finish
"""

from collections.abc import Iterable

from numpy import ndarray

from ...compiling import compiled
from ...trees.tree import Tree
from .. import open_phrases, systems
from ..open_phrases import COUNT, DEPTH
from ..state import DONE, KIND, MAX_DEPTH, MOVE_LABEL, NEXT_WORD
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

_SHIFT, _NT, _REDUCE = range(3)
_KINDS = {"Shift": _SHIFT, "Nt": _NT, "Reduce": _REDUCE}


@compiled
def legal(
    states: ndarray, row: int, n_words: int, moves: ndarray, max_unary: int, out: ndarray
) -> None:
    # Whether a phrase is unary shows only when it closes, so depth alone bounds a chain here.
    depth, more_words = states[row, DEPTH], states[row, NEXT_WORD] < n_words
    allowed = (
        more_words and (depth > 0 or n_words == 1),
        more_words and depth < MAX_DEPTH,
        depth > 0 and states[row, COUNT] > 0 and (depth > 1 or not more_words),
    )
    for m in range(len(moves)):
        out[m] = allowed[moves[m, KIND]]


@compiled
def apply(states: ndarray, row: int, new_row: int, n_words: int, move: ndarray) -> None:
    new = states[new_row]
    if move[KIND] == _SHIFT:
        open_phrases.shift(new)
    elif move[KIND] == _NT:
        open_phrases.open_phrase(new, row, move[MOVE_LABEL], new[NEXT_WORD])
    else:
        open_phrases.close(states, row, new_row, False)
    new[DONE] = new[DEPTH] == 0


@systems.register("top-down")
class TopDownSystem(System):
    machine = Machine(legal, apply, open_phrases.features)

    def is_legal(self, config: Configuration, action: Action) -> bool:
        stack, more_words = config.stack, config.words_left > 0
        if stack and isinstance(stack[-1], str):
            return action.kind == "Tag" and action.label is not None
        if stack and config.depth == 0:
            return action == FINISH
        if action == SHIFT:
            return more_words and (config.depth > 0 or config.words_left == 1)
        if action == REDUCE:
            return (
                bool(stack) and isinstance(stack[-1], Tree) and (config.depth > 1 or not more_words)
            )
        return action.kind == "Nt" and action.label is not None and more_words

    def apply(self, config: Configuration, action: Action) -> None:
        if action == SHIFT:
            config.shift()
        elif action == REDUCE:
            open_phrases.close_phrase(config)
        elif action.label is None:
            config.finished = True
        elif action.kind == "Tag":
            config.stack.append(Tree(action.label, word=config.stack.pop()))
        else:
            config.stack.append(Symbol(action.label))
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
                pending += [REDUCE, *reversed(node.children), Action("Nt", node.label)]
        return actions

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        return [Move(_SHIFT), Move(_REDUCE), *(Move(_NT, label) for label, _ in phrases)]

    def gold_moves(self, tree: Tree) -> list[Move]:
        return [Move(_KINDS[a.kind], a.label) for a in self.without_tags(self.oracle(tree))[:-1]]
