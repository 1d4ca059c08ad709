"""Rules that rewrite trees, and Tsurgeon's script files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ..errors import DelimError, InputError
from ..trees.cleaning import ROOT, category, clean_tree, function_tags, index_of
from ..trees.editing import as_node, keep_words_apart, placed
from ..trees.escapes import escape, unescape
from ..trees.heads import HeadRules, get_head_rules
from ..trees.traces import Expansion
from ..trees.tree import INDEX, Tree, extents, full_label, leaves
from .matching import Search
from .operations import Operation, read_operations
from .surgery import Node
from .syntax import names_in, parse_pattern

# A rule is taken never to end once it has been applied, or the tree has grown, by these factors.
_MOST_APPLICATIONS, _MOST_GROWTH, _SLACK = 5, 10, 200
_COMMENT = re.compile(r"(?<![\\\d])%(?!\{\w+\}).*")  # not that of a variable, as in #1%x or %{x}


class Rewrite:
    """A Tregex pattern with Tsurgeon operations, which are applied until it matches no more."""

    def __init__(
        self,
        pattern: str,
        *operations: str,
        head_rules: HeadRules | str = "collins",
        functions: bool = False,
        traces: bool = False,
    ) -> None:
        self.pattern, self.operations = pattern, ()
        self._root, self._rules = parse_pattern(pattern), get_head_rules(head_rules)
        self._functions, self._traces = functions, traces
        self._known = {*names_in(pattern), *re.findall(r"#\s*\d+\s*(%\w+)", pattern)}
        self._steps: list[tuple[str, Operation]] = []
        for text in operations:
            self._add(text)

    def _add(self, text: str) -> None:
        try:
            self._steps += [(text, step) for step in read_operations(text, self._known)]
        except DelimError as error:
            raise DelimError(f"in {text!r}: {error}") from None
        self.operations += (text,)  # type: ignore[assignment]

    def apply(self, tree: Any) -> Tree | None:
        """A new tree, or None if no word is left. It may be given as a Span."""
        return apply_all([self], as_node(tree))

    def _run(self, holder: Node) -> None:
        seen: set[int] = set()
        most_size = most_applications = 0
        while len(holder.children) == 1:
            t = Search(holder.children[0], self._rules)
            if (names := self._first_match(t)) is None:
                return
            size, state = len(t.labels) + sum(map(len, t.labels)), hash((*t.labels, *t.parents))
            most_size = most_size or _MOST_GROWTH * size + _SLACK
            most_applications = most_applications or _MOST_APPLICATIONS * len(t.labels) + _SLACK
            if state in seen or size > most_size or len(seen) > most_applications:
                raise DelimError(
                    f"the rule for {self.pattern!r} never ends, since the pattern still matches "
                    "what it has made. Add a condition that excludes that."
                )
            seen.add(state)
            for text, step in self._steps:
                try:
                    step(names)
                except DelimError as error:
                    raise DelimError(f"in {text!r}: {error}") from None

    def _first_match(self, t: Search) -> dict[str, Any] | None:
        for node in sorted(self._root.select(t)):
            for bound in self._root.solve(t, node, {}):
                return {k: v if k.startswith("%") else t.trees[v] for k, v in bound.items()}
        return None

    def __repr__(self) -> str:
        return f"Rewrite({', '.join(map(repr, (self.pattern, *self.operations)))})"

    def __reduce__(self) -> tuple[Any, ...]:
        options = self._rules, self._functions, self._traces
        return _rebuilt, (self.pattern, self.operations, *options)


def _rebuilt(
    pattern: str, operations: Sequence[str], rules: Any, functions: bool, traces: bool
) -> Rewrite:
    return Rewrite(pattern, *operations, head_rules=rules, functions=functions, traces=traces)


def apply_all(rules: Sequence[Rewrite], tree: Tree) -> Tree | None:
    """In order, on one working copy. They see the labels as the first of them does."""
    functions, traces = rules[0]._functions, rules[0]._traces
    top = _thawed(Expansion(tree).tree if traces else tree, functions)
    has_root = tree.label == ROOT and bool(tree.children)
    holder = Node("", [top if has_root else Node(ROOT, [top])])
    for rule in rules:
        rule._run(holder)
        if len(holder.children) > 1:
            raise DelimError(f"the rule for {rule.pattern!r} leaves several trees")
    is_clean = any(node.functions or node._traces for node in tree.subtrees())
    new = (
        _frozen(holder.children[0], is_clean and not traces, functions) if holder.children else None
    )
    if new and not has_root and new.label == ROOT and len(new.children) == 1:
        new = new.children[0]
    if new is None:
        return None
    _respace(new, tree)
    return placed(clean_tree(new, functions=True) or new if is_clean and traces else new, tree)


def _thawed(tree: Tree, functions: bool) -> Node:
    stack: list[tuple[Node, int]] = []
    for own, start, _ in extents(tree):
        first = len(stack) - len(own.children)
        below = stack[first:] or [(Node(escape(own.word or "").rstrip(), source=own), start)]
        node = Node(full_label(own) if functions else own.label, (n for n, _ in below), own)
        after = {at - start: child for child, at in below}
        node.hidden = [(after.get(at), text) for at, text in own._traces]
        stack[first:] = [(node, start)]
    return stack[0][0]


def _frozen(root: Node, is_clean: bool, functions: bool) -> Tree | None:
    """A phrase that has lost its words goes too, since a Tree cannot be empty."""
    done: dict[Node, tuple[Tree, int]] = {}
    for node in root.below():
        if words := [child for child in node.children if child.is_word]:
            if len(node.children) > 1:
                raise DelimError(
                    f"the rules leave the word {words[0].label!r} without a tag of its own"
                )
            if not (text := words[0].label):
                continue
            source = words[0].source
            is_same = source and text == escape(source.word or "").rstrip()
            word = Tree(node.label, word=source.word if source and is_same else unescape(text))
            word._gap, word._place = (source._gap, source._place) if source else (None, None)
            done[node] = word, 1
        elif children := [child for child in node.children if child in done]:
            done[node] = _phrase(node, children, done, is_clean, functions)
    return done[root][0] if root in done else None


def _phrase(
    node: Node, children: list[Node], done: dict[Node, Any], is_clean: bool, functions: bool
) -> tuple[Tree, int]:
    size, starts = 0, {}
    for child in children:
        starts[child], size = size, size + done[child][1]
    label, tags = node.label, node.source.functions if node.source and not functions else ()
    marks = [(starts.get(c, size) if text[0] == "(" else INDEX, text) for c, text in node.hidden]  # type: ignore[arg-type]
    if is_clean:
        marks += [(INDEX, index_of(label))] * bool(index_of(label))
        label, tags = category(label), function_tags(label) or tags
    phrase = Tree(label, [done[child][0] for child in children], functions=tags)
    phrase._traces = tuple(sorted(marks, key=lambda mark: mark[0]))
    return phrase, size


def _respace(tree: Tree, original: Tree) -> None:
    """A word keeps the space before it only where it follows the same word as before."""
    old, new = leaves(original), leaves(tree)
    neighbours = {(a._place, b._place) for a, b in zip(old, old[1:])}
    for before, word in zip(new, new[1:]):
        if (before._place, word._place) not in neighbours:
            word._gap = None
    keep_words_apart(tree, [original])


def read_script(lines: Iterable[str], source: str, **options: Any) -> list[Rewrite]:
    """A pattern, a blank line, an operation on each line, a blank line, and so on."""
    blocks, rules = _blocks(lines), []
    for pattern in blocks:
        number = pattern[0][0]
        try:
            rules.append(Rewrite(" ".join(text for _, text in pattern), **options))
            for number, text in next(blocks, ()):  # noqa: B007
                rules[-1]._add(text)
            if not rules[-1].operations:
                raise DelimError("after the pattern, give a blank line and then its operations")
        except DelimError as error:
            raise InputError(source, number, str(error)) from None
    if not rules:
        raise InputError(source, None, "the script holds no rule")
    return rules


def _blocks(lines: Iterable[str]) -> Iterator[list[tuple[int, str]]]:
    numbered = (pair for pair in enumerate(lines, 1) if not pair[1].lstrip().startswith("%"))
    plain = ((n, _COMMENT.sub("", line).replace("\\%", "%").strip()) for n, line in numbered)
    return (list(block) for has_text, block in groupby(plain, lambda p: bool(p[1])) if has_text)
