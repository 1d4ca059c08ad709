"""Bottom-up parsing with delimiters on the stack instead of arity actions.

From "Non-binary bottom-up constituency parsing without arity actions" (Park, Jo and Huang).

    Shift      σ                 ->  σ, w
    d-Shift    σ                 ->  σ, D, w
    Nt(X)      σ                 ->  σ, X
    u-Reduce   σ, w, X           ->  σ, X(w)
    Reduce     σ, D, s1 … sk, X  ->  σ, X(s1 … sk)
    d-Reduce   σ, D, s1 … sk, X  ->  σ, D, X(s1 … sk)
    Finish     T, with no word left

>>> print(*get_system("delimiter").oracle(Tree.from_string(
...     "(S (NP (NNS Dogs)) (VP (VBP run)) (. .))")))
d-Shift Nt(NNS) u-Reduce Nt(NP) d-Reduce d-Shift Nt(VBP) u-Reduce Nt(VP) Reduce Shift Nt(.)
u-Reduce Nt(S) Reduce Finish
"""

from collections.abc import Iterable

from ...trees.tree import Tree
from .. import systems
from ..system import FINISH, REDUCE, SHIFT, Action, Configuration, Move, Phrase, Symbol, System
from . import delimiter_machine

D_SHIFT = Action("d-Shift")
U_REDUCE = Action("u-Reduce")
D_REDUCE = Action("d-Reduce")
NT = "Nt"

D = Symbol("D", is_label=False)


@systems.register("delimiter")
class DelimiterSystem(System):
    machine = delimiter_machine.MACHINE

    def is_legal(self, config: Configuration, action: Action) -> bool:
        stack = config.stack
        is_nt = action.kind == NT and action.label is not None
        if not stack:
            # A plain Shift opens no phrase, so it can only start a tree of one word.
            return (action == D_SHIFT and config.words_left > 0) or (
                action == SHIFT and config.words_left == 1
            )
        if isinstance(stack[-1], str):
            return is_nt
        if isinstance(stack[-1], Symbol):
            if isinstance(stack[-2], str):
                return action == U_REDUCE
            # The last delimiter belongs to the root, which must cover every word.
            return action == D_REDUCE or (
                action == REDUCE and (config.depth > 1 or config.words_left == 0)
            )
        if config.depth == 0:
            return action == FINISH
        return is_nt or (action in (SHIFT, D_SHIFT) and config.words_left > 0)

    def apply(self, config: Configuration, action: Action) -> None:
        stack = config.stack
        if action == D_SHIFT:
            stack.append(D)
            config.depth += 1
        if action in (SHIFT, D_SHIFT):
            config.shift()
        elif action.label is not None:
            stack.append(Symbol(action.label))
        elif action == U_REDUCE:
            tag = stack.pop()
            stack.append(Tree(tag.text, word=stack.pop()))
        elif action in (REDUCE, D_REDUCE):
            label = stack.pop()
            children = []
            while stack[-1] is not D:
                children.append(stack.pop())
            if action == REDUCE:
                stack.pop()
                config.depth -= 1
            stack.append(Tree(label.text, reversed(children)))
        else:
            config.finished = True

    def oracle(self, tree: Tree) -> list[Action]:
        """A post-order walk in which "d-" means that the node is its parent's first child."""
        backwards = [FINISH]
        pending = [(tree, False)]
        while pending:
            node, is_first = pending.pop()
            if node.children:
                backwards += [D_REDUCE if is_first else REDUCE, Action(NT, node.label)]
                pending += [(child, k == 0) for k, child in enumerate(node.children)]
            else:
                backwards += [U_REDUCE, Action(NT, node.label), D_SHIFT if is_first else SHIFT]
        return backwards[::-1]

    def moves(self, phrases: Iterable[Phrase]) -> list[Move]:
        kinds = (delimiter_machine.REDUCE, delimiter_machine.D_REDUCE)
        shifts = [Move(delimiter_machine.SHIFT), Move(delimiter_machine.D_SHIFT)]
        return shifts + [Move(kind, label) for label, _ in phrases for kind in kinds]
