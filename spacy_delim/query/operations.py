"""Reading one line of Tsurgeon operations."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ..errors import DelimError
from . import surgery
from .surgery import Node

Names = dict[str, Any]  # as a pattern binds them, with Nodes
Operation = Callable[[Names], None]

_SLASHED = r"(?:\\.|[^/\\])*"
_TOKEN = re.compile(
    rf"/{_SLASHED}/(?:{_SLASHED}/(?=[\s\]]|$))?(?=[\s\]]|$)|\|(?:\\.|[^|\\])*\|(?=[\s\]]|$)"
    r"|[()\[\]]|(?:\\.|[^\s()\[\]])+"
)
_POSITION = re.compile(r"\$[-+]|>-?[1-9]\d{0,8}")
_NODE = re.compile(r"((?:\\.|[^\\=@])*)(@?)(?:=(\w+))?(@?)")
_IN_REPLACEMENT = re.compile(r"\\(.)|\$(\d)|=\{(\w+)\}|%\{(\w+)\}", re.DOTALL)
_MAX_NESTING = 100
# What follows each name. A "tree" is written out, or is the copy of a named node.
_OPERATIONS: dict[str, tuple[Callable[..., None], str]] = {
    "delete": (surgery.delete, "node nodes"),
    "prune": (surgery.prune, "node nodes"),
    "excise": (surgery.excise, "node node"),
    "relabel": (lambda node, label: setattr(node, "label", label(node.label)), "node label"),
    "insert": (surgery.insert, "tree position"),
    "move": (surgery.move, "node position"),
    "moveprune": (partial(surgery.move, prunes=True), "node position"),
    "replace": (lambda node, *trees: node.give_way(trees), "node tree trees"),
    "adjoin": (surgery.adjoin, "auxiliary node"),
    "adjoinH": (surgery.adjoin_to_head, "auxiliary node"),
    "adjoinF": (surgery.adjoin_to_foot, "auxiliary node"),
    "createSubtree": (surgery.create_subtree, "subtree node last"),
    "coindex": (surgery.coindex, "node nodes"),
}


def _named(name: str, names: Names) -> Any:
    if name not in names:
        raise DelimError(f"{name} is not bound in this match; put `if exists {name}` first")
    return names[name]


def _in_turn(operations: list[Operation], names: Names) -> None:
    for operation in operations:
        operation(names)


def read_operations(text: str, known: set[str]) -> list[Operation]:
    """`known` holds the names so far, and gains those that the line's own trees give."""
    reader, operations = _Reader(text, known), []
    while reader.tokens:
        operations.append(reader.operation(0))
    return operations


class _Reader:
    def __init__(self, text: str, known: set[str]) -> None:
        self.tokens, self._known = _TOKEN.findall(text)[::-1], known

    def _next(self, wanted: str) -> str:
        if not self.tokens:
            raise DelimError(f"expected {wanted}, found the end of the operation")
        return self.tokens.pop()

    def _take(self, token: str) -> bool:
        return self.tokens[-1:] == [token] and bool(self.tokens.pop())

    def _goes_on(self) -> bool:
        return bool(self.tokens) and self.tokens[-1] not in "[]"

    def operation(self, depth: int) -> Operation:
        if depth > _MAX_NESTING:
            raise DelimError(f"operations nest at most {_MAX_NESTING} levels deep")
        if self.tokens[-1:] == ["["]:
            parts = []
            while self._take("["):
                parts.append(self.operation(depth + 1))
                if not self._take("]"):
                    raise DelimError(f"expected ], found {self._next(']')!r}")
            return partial(_in_turn, parts)
        if self._take("if"):
            wanted = not self._take("not")
            if not self._take("exists"):
                raise DelimError("expected `if exists NAME` or `if not exists NAME`")
            name, then = self._name(), self.operation(depth + 1)
            return lambda names: then(names) if (name in names) == wanted else None
        if (name := self._next("an operation")) not in _OPERATIONS:
            raise DelimError(f"no operation is called {name!r}; there are {', '.join(_OPERATIONS)}")
        run, kinds = _OPERATIONS[name]
        arguments = [argument for kind in kinds.split() for argument in self._arguments(kind)]
        if self._goes_on():
            raise DelimError(f"{name} takes no more, but {self.tokens[-1]!r} follows")
        return lambda names: run(*[argument(names) for argument in arguments])

    def _arguments(self, kind: str) -> list[Callable[[Names], Any]]:
        if kind not in ("nodes", "trees", "last"):
            return [getattr(self, f"_{kind}")()]
        found: list[Callable[[Names], Any]] = []
        while self._goes_on() and not (kind == "last" and found):
            found.append(self._tree() if kind == "trees" else self._node())
        return found

    def _name(self) -> str:
        if (name := self._next("a node's name")) not in self._known:
            raise DelimError(f"no node is named {name}")
        return name

    def _node(self) -> Callable[[Names], Node]:
        return partial(_named, self._name())

    def _position(self) -> Callable[[Names], surgery.Position]:
        if not _POSITION.fullmatch(relation := self._next("a position")):
            raise DelimError(f"a position is $+, $-, >N or >-N and a name, not {relation!r}")
        node = self._node()
        return lambda names: (relation, node(names))

    def _tree(self) -> Callable[[Names], Node]:
        if self.tokens[-1:] == ["("]:
            return self._written(0).copy
        node = self._node()
        return lambda names: node(names).copy({})

    def _auxiliary(self) -> Callable[[Names], Node]:
        return self._written(1).copy

    def _subtree(self) -> Callable[[Names], Node]:
        if self.tokens[-1:] == ["("]:
            return self._auxiliary()
        foot = self._described(self._next("a label"))
        foot.is_foot = True
        return foot.copy

    def _written(self, n_feet: int) -> Node:
        if not self._take("("):
            raise DelimError(f"expected a tree in brackets, found {self._next('a tree')!r}")
        unclosed = [self._opened()]
        while True:
            if (token := self._next("a closing bracket")) == "(":
                unclosed.append(self._opened())
                continue
            node = unclosed.pop() if token == ")" else self._described(token)
            if not unclosed:
                break
            surgery.insert(node, (">-1", unclosed[-1]))
        feet = [own for own in node.below() if own.is_foot]
        if len(feet) != n_feet or any(foot.children for foot in feet):
            wanted = "one foot, a leaf such as NP@" if n_feet else "no foot; write \\@ for @"
            raise DelimError(f"this tree must have {wanted}")
        return node

    def _opened(self) -> Node:
        node = self._described("" if self.tokens[-1:] == ["("] else self._next("a label"))
        node.is_word = False
        return node

    def _described(self, token: str) -> Node:
        if not (parts := _NODE.fullmatch(token)):
            raise DelimError(f"in {token!r}, write \\= for = and \\@ for @")
        node = Node(re.sub(r"\\(.)", r"\1", parts[1]))
        node.is_foot, node.name = bool(parts[2] or parts[4]), parts[3]
        self._known.update(filter(None, [node.name]))
        return node

    def _label(self) -> Callable[[Names], Callable[[str], str]]:
        token = self._next("a label")
        if found := re.fullmatch(f"/({_SLASHED})/({_SLASHED})/", token):
            return self._substitution(found[1], found[2])
        if len(token) > 2 and token[0] == token[-1] in "/|":
            token = re.sub(r"\\(.)", r"\1", token[1:-1])
        return lambda names: lambda old: token

    def _substitution(self, source: str, replacement: str) -> Callable[[Names], Any]:
        from .java_regex import compile_java, regex

        try:
            pattern = compile_java(source)
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            raise DelimError(f"unsupported regular expression: {error}") from None
        for _, group, node, variable in _IN_REPLACEMENT.findall(replacement):
            if int(group or 0) > pattern.groups:
                raise DelimError(f"the regular expression has no group {group}")
            if node and node not in self._known or variable and f"%{variable}" not in self._known:
                raise DelimError(f"nothing is named {node or variable}")

        def text(names: Names, match: Any, part: re.Match[str]) -> str:
            escaped, group, node, variable = part.groups()
            if node or variable:
                return _named(node, names).label if node else _named(f"%{variable}", names) or ""
            return escaped or match[int(group)] or ""

        def replace(names: Names, match: Any) -> str:
            return _IN_REPLACEMENT.sub(partial(text, names, match), replacement)

        return lambda names: partial(pattern.sub, partial(replace, names))
