"""The `Doc._`, `Span._` and `Token._` attributes. Those that benepar has mean the same here."""

import warnings
from collections import UserList
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..errors import NonConstituentError
from ..trees.cleaning import function_tags
from ..trees.heads import rules_from_json
from ..trees.spans import empty_node_of, node_of, span_in
from ..trees.traces import expanded
from ..trees.tree import Tree
from .gold import set_trees
from .view import constituent_of, current_view, look_up, spans_of, view_around

_SHORT = 2000  # tokens


class _Trees(UserList):
    """A long Doc's trees. To check them all for each `doc._.trees[i]` would be quadratic."""

    def __init__(self, trees: Any = None, doc: Any = None) -> None:
        self._doc = doc
        if doc is None:  # as for a slice or a sum
            super().__init__(trees)

    @cached_property
    def data(self) -> list[Tree | None]:  # type: ignore[override]
        return [sentence.tree for sentence in current_view(self._doc).sentences]

    def __iter__(self) -> Iterator[Tree | None]:
        return iter(self.data)

    def __len__(self) -> int:
        if "data" in vars(self):
            return len(self.data)
        return len(view_around(self._doc[:0]).sentences)

    def __getitem__(self, i: Any) -> Any:
        if "data" in vars(self) or isinstance(i, slice):
            return self.data[i]
        sentence = view_around(self._doc[:0]).sentences[i]
        span = self._doc[sentence.start : sentence.end]
        return view_around(span, inside_too=True).sentences[i].tree

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self.data,)


def get_trees(doc: Doc) -> Sequence[Tree | None]:
    if len(doc) <= _SHORT:
        return _Trees(doc=doc).data
    view_around(doc[:0])  # fails now for a Doc that is unparsed, or plainly edited
    return _Trees(doc=doc)


def _in_tree(span: Span) -> tuple[Any, Tree]:
    """The tree of its sentence, and its own node."""
    if empty := empty_node_of(span):
        token, number = empty
        tree = view_around(span.doc[token : token + 1]).sentence_at(token).tree
        if tree is not None and number < len(nodes := expanded(tree).links.empty_nodes):
            return tree, nodes[number]
    _, sentence, constituent = look_up(span, inside_too=True)
    return sentence.tree, node_of(span, sentence.nodes[constituent.start, constituent.end])


def get_tree(span: Span) -> Tree:
    return _in_tree(span)[1]


def get_empty_elements(item: Doc | Span) -> list[Span]:
    if isinstance(item, Doc):
        trees = filter(None, get_trees(item))
        return [span_in(item, tree, node) for tree in trees for node in tree.empty_elements()]
    tree, node = _in_tree(item)
    links = expanded(tree).links
    return [span_in(item.doc, tree, element) for element in links.elements_under(node)]


def get_traces(span: Span) -> list[Span]:
    """Those of every node over its words, unless it stands for one of them."""
    tree, node = _in_tree(span)
    chain = [node]
    while not span.label and len(chain[-1].children) == 1:
        chain += chain[-1].children
    return [span_in(span.doc, tree, trace) for own in chain for trace in tree.traces_of(own)]


def _follow(span: Span, step: Callable[[Tree, Tree], Tree | None]) -> Span | None:
    tree, node = _in_tree(span)
    found = step(tree, node)
    return None if found is None else span_in(span.doc, tree, found)


def get_antecedent(span: Span) -> Span | None:
    return _follow(span, Tree.antecedent_of)


def get_filler(span: Span) -> Span | None:
    return _follow(span, Tree.filler_of)


def _lower_node(span: Span) -> Tree | None:
    """The node that a labelled span stands for, unless it is the outermost over its words."""
    node = get_tree(span) if span.label else None
    return None if node is None or node is get_tree(span.doc[span.start : span.end]) else node


def get_parse_string(span: Span) -> str:
    return str(get_tree(span))


def get_labels(span: Span) -> tuple[str, ...]:
    return (span.label_,) if empty_node_of(span) else constituent_of(span).labels


def get_functions(span: Span) -> tuple[str, ...]:
    if empty_node_of(span):
        return function_tags(get_tree(span).label)
    return (_lower_node(span) or constituent_of(span)).functions


def get_confidence(span: Span) -> float | None:
    return (_lower_node(span) or constituent_of(span)).confidence


def get_children(span: Span) -> Iterator[Span]:
    constituent = constituent_of(span)
    return iter(spans_of(span.doc, constituent.children))


def get_parent(span: Span) -> Span | None:
    if empty_node_of(span):
        return _follow(span, Tree.parent_of)
    constituent = constituent_of(span)
    return None if constituent.parent is None else spans_of(span.doc, [constituent.parent])[0]


def get_constituents(span: Span) -> Iterator[Span]:
    constituent = constituent_of(span)
    found, pending = [], [constituent]
    while pending:
        found.append(pending.pop())
        pending += reversed(found[-1].children)
    return iter(spans_of(span.doc, found))


def get_head(span: Span) -> Token:
    rules = rules_from_json(look_up(span)[1].parse.head_rules)
    place = get_tree(span).head_word(rules)._place
    assert place is not None
    return span.doc[place[0]]


class _OrForWhitespace:
    """A getter that has an empty answer for whitespace, so that loops over a Doc never fail."""

    def __init__(self, getter: Callable[[Span], Any], empty: Callable[[], Any]) -> None:
        self._getter, self._empty = getter, empty

    def __call__(self, item: Span | Token) -> Any:
        span = item.doc[item.i : item.i + 1] if isinstance(item, Token) else item
        try:
            return self._getter(span)
        except NonConstituentError:
            if span.text.isspace():
                return self._empty()
            raise


def _nothing() -> None:
    return None


def _no_spans() -> Iterator[Span]:
    return iter(())


_SPAN_GETTERS = {
    "labels": _OrForWhitespace(get_labels, tuple),
    "functions": _OrForWhitespace(get_functions, tuple),
    "parse_string": _OrForWhitespace(get_parse_string, str),
    "parent": _OrForWhitespace(get_parent, _nothing),
    "children": _OrForWhitespace(get_children, _no_spans),
    "constituents": _OrForWhitespace(get_constituents, _no_spans),
    "tree": _OrForWhitespace(get_tree, _nothing),
    "head": _OrForWhitespace(get_head, _nothing),
    "confidence": _OrForWhitespace(get_confidence, _nothing),
    "empty_elements": _OrForWhitespace(get_empty_elements, list),
    "traces": _OrForWhitespace(get_traces, list),
    "antecedent": _OrForWhitespace(get_antecedent, _nothing),
    "filler": _OrForWhitespace(get_filler, _nothing),
}
_EXTENSIONS: list[tuple[Any, str, dict[str, Any]]] = [
    (Doc, "trees", {"getter": get_trees, "setter": set_trees}),
    (Doc, "empty_elements", {"getter": get_empty_elements}),
    *((Span, name, {"getter": getter}) for name, getter in _SPAN_GETTERS.items()),
    *((Token, n, {"getter": _SPAN_GETTERS[n]}) for n in ("labels", "parse_string", "parent")),
]


def register_extensions() -> list[str]:
    """Register every name that is free, and return those that other code owns."""
    taken = []
    for owner, name, options in _EXTENSIONS:
        if not owner.has_extension(name):
            owner.set_extension(name, **options)
        getter = owner.get_extension(name)[2]
        if getattr(getter, "__module__", None) != __name__:
            taken.append(f"{owner.__name__}._.{name}")
    return taken


def warn_of_taken_names() -> None:
    if taken := register_extensions():
        warnings.warn(
            f"Other code (benepar, perhaps) has registered {', '.join(taken)}, so these do not "
            "give spacy-delim's trees. Stop importing that code, or call remove_extension for "
            "each name before you add the parser.",
            stacklevel=2,
        )
