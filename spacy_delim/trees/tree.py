"""The phrase-structure tree. No method recurses, so any depth is safe."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import TYPE_CHECKING, Any, TypeVar

from .escapes import escape

if TYPE_CHECKING:
    from .heads import HeadRules
    from .traces import Links

T = TypeVar("T")
Bracket = tuple[str, int, int]  # label, first word, one past the last word
# A phrase's empty elements, each as the number of its words before it and its brackets.
Marks = tuple[tuple[int, str], ...]
INDEX = -1  # in place of that number, for the phrase's own index: "-1", or "=2" under gapping


class Tree:
    """A phrase with children, or a tagged word.

    `Tree("NP", [Tree("DT", word="a"), Tree("NN", word="dog")])`. Treat a Tree as immutable.
    Equality and hashing look at labels, words and shape only, and not at function tags or traces.
    """

    __slots__ = (
        *("label", "children", "word", "functions", "confidence"),
        *("_traces", "_place", "_gap", "_known"),
    )

    def __init__(
        self,
        label: str,
        children: Iterable[Tree] = (),
        *,
        word: str | None = None,
        functions: Iterable[str] = (),
    ):
        self.label = label
        self.children = tuple(children)
        self.word = word
        self.functions = tuple(functions)
        self.confidence: float | None = None
        self._traces: Marks = ()
        # A word that came from a Doc knows its token index and character offset there.
        self._place: tuple[int, int] | None = None
        self._gap: str | None = None  # and the whitespace that was written before it
        self._known: Any = None  # what has been worked out about it, so that loops stay linear
        if not (bool(word) if not self.children else word is None):
            raise ValueError(f"the node {label!r} needs either children or a word")
        if (
            isinstance(children, str)
            and children
            or self.children
            and type(self.children[0]) is str
        ):
            raise TypeError(f"children are Trees; write a word as Tree({label!r}, word=...)")
        if isinstance(functions, str):
            raise TypeError(f"functions is a tuple of tags, as in ({functions!r},)")

    @classmethod
    def from_string(
        cls, text: str, *, clean: bool = True, functions: bool = False, traces: bool = False
    ) -> Tree:
        """Read exactly one tree in Penn brackets, as `read_trees` would."""
        from .reader import read_one_tree

        return read_one_tree(text, clean=clean, functions=functions or traces)

    @property
    def is_word(self) -> bool:
        return self.word is not None

    @property
    def words(self) -> list[str]:
        return [node.word for node in self.subtrees() if node.word is not None]

    @property
    def tags(self) -> list[str]:
        return [node.label for node in self.subtrees() if node.word is not None]

    @property
    def text(self) -> str:
        """The words as they were spaced, or for a tree from a file, as English is spaced."""
        from .text import text_of

        return text_of(leaves(self))

    def subtrees(self) -> Iterator[Tree]:
        """This node and every node below it, tagged words included, in pre-order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    def brackets(self) -> list[Bracket]:
        """(label, start, end) of every phrase, in post-order, counting words from 0."""
        return [(n.label, start, end) for n, start, end in extents(self) if n.children]

    def head_child(self, rules: HeadRules | str = "collins") -> Tree | None:
        """The child that heads this phrase, or None for a word."""
        from .heads import get_head_rules

        return self.children[get_head_rules(rules).head_index(self)] if self.children else None

    def head_word(self, rules: HeadRules | str = "collins") -> Tree:
        """The tagged word that heads this node."""
        from .heads import head_word

        return head_word(self, rules)

    def parent_of(self, node: Tree) -> Tree | None:
        """The parent of one of this tree's nodes, or None for the tree itself."""
        from .editing import as_node, parent_of

        return parent_of(self, as_node(node))

    def empty_elements(self) -> list[Tree]:
        """Nodes such as (NP-SBJ (-NONE- *T*-1)), in the order of the text."""
        return list(self._links().elements)

    def antecedent_of(self, element: Tree) -> Tree | None:
        """The node with its index, which may be empty too."""
        return self._links().antecedents.get(id(self._linked(element)))

    def filler_of(self, element: Tree) -> Tree | None:
        """The phrase with words that its antecedents lead to."""
        return self._links().filler(self._linked(element))

    def traces_of(self, node: Tree) -> list[Tree]:
        """The empty elements whose antecedent it is."""
        return list(self._links().traces.get(id(self._linked(node)), ()))

    def _links(self) -> Links:
        from .traces import expanded

        return expanded(self).links

    def _linked(self, node: Tree) -> Tree:
        from .editing import as_node

        return self._links().known(as_node(node))

    def _shown(self, functions: bool, traces: bool) -> Tree:
        from .traces import Expansion

        if traces:
            return Expansion(self).tree
        return with_functions_in_labels(self) if functions else self

    def replace(self, old: Tree | Iterable[tuple[Tree, Tree]], new: Tree | None = None) -> Tree:
        """A new tree with `new` in the place of the node `old`; or give (old, new) pairs."""
        from .editing import replace

        if (isinstance(old, Tree) or hasattr(old, "doc")) == (new is None):
            raise TypeError("replace takes two Trees, or a list of pairs of them")
        pairs: Any = old if new is None else [(old, new)]
        return replace(self, [(node, [other]) for node, other in pairs])

    def remove(self, *nodes: Tree) -> Tree:
        """A new tree without these nodes, the commas around them, or any phrase left empty."""
        from .editing import remove

        return remove(self, nodes)

    def excise(self, *nodes: Tree) -> Tree:
        """A new tree in which these phrases have given way to their children."""
        from .editing import excise

        return excise(self, nodes)

    def relabel(self, node: Tree, label: str, *, functions: Iterable[str] | None = None) -> Tree:
        from .editing import relabel

        return relabel(self, node, label, functions)

    def insert(self, parent: Tree, index: int, node: Tree) -> Tree:
        """A new tree in which `node` stands at `index` among the children of `parent`."""
        from .editing import insert

        return insert(self, parent, index, node)

    def to_stanza(self) -> Any:
        """The tree in Stanza's shape, for code that walks those."""
        from .stanza_view import to_stanza

        return to_stanza(self)

    def to_string(self, *, functions: bool = False, traces: bool = False) -> str:
        """Brackets on one line. With `functions`, a label is followed by its tags: NP-SBJ.

        `traces` shows those, and the empty elements and indices too.
        """
        return str(self._shown(functions, traces))

    def pretty(self, width: int = 80, *, functions: bool = False, traces: bool = False) -> str:
        """Indented brackets."""
        from .writers import to_indented

        return to_indented(self._shown(functions, traces), width)

    def to_dict(self, *, functions: bool = False, traces: bool = False) -> dict[str, Any]:
        """Nested JSON-ready nodes with token and character offsets."""
        from .exchange import to_dict

        return to_dict(self, functions or traces, traces)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Tree:
        from .exchange import from_dict

        return from_dict(data)

    def to_nltk(self, *, functions: bool = False, traces: bool = False) -> Any:
        from .exchange import to_nltk

        return to_nltk(self._shown(functions, traces))

    @classmethod
    def from_nltk(cls, tree: Any) -> Tree:
        from .exchange import from_nltk

        return from_nltk(tree)

    def to_latex(self, *, functions: bool = False, traces: bool = False) -> str:
        """A `forest` environment."""
        from .writers import to_forest

        return to_forest(self, functions=functions, traces=traces)

    @classmethod
    def from_latex(cls, text: str) -> Tree:
        """Read back what `to_latex` wrote."""
        from .writers import from_forest

        return from_forest(text)

    def to_svg(self, highlight: Iterable[Tree] = (), **style: Any) -> str:
        """A picture, with the given nodes of this tree marked. See `layout.Style`."""
        from .layout import Style, lay_out
        from .svg import to_svg

        return to_svg(lay_out(self, highlight, Style(**style)))

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __str__(self) -> str:
        parts = []
        pending: list[Tree | None] = [self]
        while pending:
            node = pending.pop()
            if node is None:
                parts.append(")")
            elif node.word is not None:
                parts.append(f" ({escape(node.label)} {escape(node.word)})")
            else:
                parts.append(f" ({escape(node.label)}")
                pending.append(None)
                pending.extend(reversed(node.children))
        return "".join(parts)[1:]

    def __repr__(self) -> str:
        return f"<Tree {self}>"

    def _shape(self) -> list[tuple[str, str | None, int]]:
        return [(node.label, node.word, len(node.children)) for node in self.subtrees()]

    def __eq__(self, other: object) -> bool:
        return self._shape() == other._shape() if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(tuple(self._shape()))

    def __reduce__(self) -> tuple[Any, ...]:
        rows = [
            (n.label, n.word, len(n.children), n.confidence, n._place, n._gap, n.functions)
            + n._traces
            for n in post_order(self)
        ]
        return _from_rows, (rows,)


def _from_rows(rows: list[tuple[Any, ...]]) -> Tree:
    stack: list[Tree] = []
    for label, word, arity, confidence, place, gap, functions, *traces in rows:
        node = Tree(label, stack[len(stack) - arity :], word=word, functions=functions)
        node.confidence, node._place, node._gap, node._traces = (
            confidence,
            place,
            gap,
            tuple(traces),
        )
        stack[len(stack) - arity :] = [node]
    return stack[0]


def post_order(tree: Tree) -> list[Tree]:
    nodes, pending = [], [tree]
    while pending:
        nodes.append(pending.pop())
        pending.extend(nodes[-1].children)
    return nodes[::-1]


def extents(tree: Tree) -> Iterator[tuple[Tree, int, int]]:
    """Every node in post-order, with the range of words that it covers."""
    starts: list[int] = []
    end = 0
    for node in post_order(tree):
        if node.children:
            del starts[len(starts) - len(node.children) + 1 :]
        else:
            starts.append(end)
            end += 1
        yield node, starts[-1], end


def fold(tree: Tree, combine: Callable[[Tree, list[T]], T]) -> T:
    """Compute a value for each node from its children's values, bottom-up; return the root's."""
    values: list[T] = []
    for node in post_order(tree):
        first = len(values) - len(node.children)
        values[first:] = [combine(node, values[first:])]
    return values[0]


def rewrite(tree: Tree, replace: Callable[[Tree, list[Tree]], list[Tree]]) -> list[Tree]:
    """Rebuild bottom-up. `replace(node, new children)` returns the nodes that take its place."""
    return fold(tree, lambda node, groups: replace(node, [c for group in groups for c in group]))


def over(phrase: Tree, children: Iterable[Tree]) -> Tree:
    """A phrase with the same label, function tags and traces, over other children."""
    node = Tree(phrase.label, children, functions=phrase.functions)
    node._traces = phrase._traces
    return node


def full_label(node: Tree) -> str:
    return "-".join([node.label, *node.functions])


def with_functions_in_labels(tree: Tree) -> Tree:
    return fold(tree, lambda node, children: Tree(full_label(node), children) if children else node)


def leaves(tree: Tree) -> list[Tree]:
    return [node for node in tree.subtrees() if node.word is not None]


def build_up(
    words: Sequence[T], brackets: Iterable[Bracket], make: Callable[[Bracket, list[T]], T]
) -> list[T]:
    """Call `make` for each post-order bracket and its children. Return what has no parent."""
    stack: list[T] = []
    starts: list[int] = []
    shifted = 0
    for bracket in brackets:
        _, start, end = bracket
        stack += words[shifted:end]
        starts += range(shifted, end)
        shifted, first = end, bisect_left(starts, start)
        stack[first:] = [make(bracket, stack[first:])]
        del starts[first + 1 :]
    return [*stack, *words[shifted:]]


def assemble(
    words: Sequence[Tree],
    brackets: Iterable[Bracket],
    functions: Iterable[tuple[str, ...]] = (),
    traces: Iterable[Marks] = (),
) -> Tree:
    """The inverse of `Tree.brackets`: put tagged words under post-order brackets."""
    tags, marks = chain(functions, repeat(())), chain(traces, repeat(()))

    def make(bracket: Bracket, children: list[Tree]) -> Tree:
        phrase = Tree(bracket[0], children, functions=next(tags))
        phrase._traces = next(marks)
        return phrase

    roots = build_up(words, brackets, make)
    if len(roots) != 1:
        raise ValueError(f"the brackets make {len(roots)} trees, not one")
    return roots[0]


def assembles(brackets: Iterable[Bracket], n_words: int) -> bool:
    """Whether these are the post-order brackets of one tree over so many words."""
    stack: list[tuple[int, int]] = []
    for _, start, end in brackets:
        if not 0 <= start < end or stack and end < stack[-1][1]:
            return False
        while stack and stack[-1][0] >= start:
            stack.pop()
        if stack and stack[-1][1] > start:
            return False
        stack.append((start, end))
    return stack == [(0, n_words)] or (not stack and n_words <= 1)


def arities(brackets: Sequence[Bracket]) -> list[int]:
    """The number of children of each post-order bracket."""
    found: list[int] = []
    words = [None] * (brackets[-1][2] if brackets else 0)
    build_up(words, brackets, lambda _, children: found.append(len(children)))
    return found
