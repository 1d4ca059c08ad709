"""Reading a Tregex pattern."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import PatternError
from ..trees.cleaning import category
from . import matching
from .matching import AllOf, AnyOf, Not, Part, Related
from .nodes import composed
from .relations import ANYWHERE, RELATIONS, Relation, chained, nth_child, nth_word

MAX_LENGTH = 20_000
MAX_NESTING = 50

_TOKEN = re.compile(
    r"""(?P<regex>/(?:\\.|[^/\\])*/)
    | (?P<chain>[<>.,]\+)
    | (?P<children><\.\.\.)
    | (?P<numbered>(?:<<<|<|>)-?[0-9]+)
    | (?P<relation>==|<=|<<<|>>>|(?:<<|>>|<|>)[-,`:\#]?|\$(?:\+\+|--|\.\.|,,|[-+.,])?|\.\.?|,,?)
    | (?P<mark>\|\||[()\[\]{}|&!?@=~\#%:;])
    | (?P<name>[^\s()\[\]{}|&!?@=~\#%:;/<>.,$]+)
    | (?P<stray>\S)""",
    re.VERBOSE | re.DOTALL,
)
_RELATION_KINDS = ("chain", "children", "numbered", "relation")


class _Token(NamedTuple):
    kind: str
    text: str
    column: int


def parse_pattern(text: str) -> Part:
    if len(text) > MAX_LENGTH:
        raise PatternError(text, MAX_LENGTH, f"a pattern has at most {MAX_LENGTH:,} characters")
    return _Parser(text).pattern()


def names_in(text: str) -> list[str]:
    """The names that a sound pattern gives to nodes, in its order."""
    tokens = list(_TOKEN.finditer(text))
    return list(dict.fromkeys(b[0] for a, b in zip(tokens, tokens[1:]) if a[0] == "="))


@lru_cache(maxsize=512)
def _shared(make: Callable[..., Part], *args: Any) -> Part:
    """Patterns share their equal parts, so that each is looked for once in a tree."""
    return make(*args)


def _joined(join: Callable[[Sequence[Part]], Part], parts: list[Part]) -> Part:
    return parts[0] if len(parts) == 1 else _shared(join, tuple(parts))


def _label(literals: tuple[str, ...], regexes: tuple[Any, ...], basic: bool) -> Part:
    def test(label: str) -> bool:
        label = category(label) if basic else label
        return label in literals or any(regex.search(label) for regex in regexes)

    return matching.Label(test)


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [_Token(m.lastgroup or "", m[0], m.start()) for m in _TOKEN.finditer(text)]
        self._tokens.append(_Token("end", "", len(text)))
        self._i = self._depth = self._negations = 0
        self._in_chain = False
        self._names: set[str] = set()  # those that may be bound at this point

    def _peek(self, ahead: int = 0) -> _Token:
        return self._tokens[min(self._i + ahead, len(self._tokens) - 1)]

    def _next(self) -> _Token:
        self._i += 1
        return self._peek(-1)

    def _take(self, *marks: str) -> bool:
        found = self._peek().kind == "mark" and self._peek().text in marks
        self._i += found
        return found

    def _refuse(self, token: _Token, cause: str) -> PatternError:
        return PatternError(self._text, token.column, cause)

    def _expected(self, what: str) -> PatternError:
        token = self._peek()
        if token.text == "/":
            return self._refuse(token, "the regular expression has no closing /")
        found = repr(token.text) if token.text else "the end of the pattern"
        hint = ""
        if self._i and self._peek(-1).text in ("$", ".", ",") or token.text in ("$", ".", ",", ":"):
            hint = r"; a label with $ . , or : needs a regular expression, such as /^PRP\$$/"
        return self._refuse(token, f"expected {what}, found {found}{hint}")

    def _expect(self, mark: str) -> None:
        if not self._take(mark):
            raise self._expected(repr(mark))

    def _name(self) -> _Token:
        if self._peek().kind != "name":
            raise self._expected("a name")
        return self._next()

    @contextmanager
    def _nested(self, closing: str) -> Iterator[None]:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._refuse(self._peek(-1), f"a pattern nests at most {MAX_NESTING} levels deep")
        yield
        self._expect(closing)
        self._depth -= 1

    def pattern(self) -> Part:
        parts = [self._nodes()]
        while self._take(":"):
            parts.append(Related(ANYWHERE, self._nodes()))
        if self._peek().kind != "end":
            raise self._expected("a relation")
        return _joined(AllOf, parts)

    def _alternatives(self, read: Callable[[], Part], goes_on: Callable[[], bool]) -> Part:
        """Each alternative may bind the same names anew."""
        before, after = self._names, set()
        parts: list[Part] = []
        while not parts or goes_on():
            self._names = set(before)
            parts.append(read())
            after |= self._names
        self._names = after
        return _joined(AnyOf, parts)

    def _nodes(self) -> Part:
        return self._alternatives(self._node_with_relations, lambda: self._take("|", "||"))

    def _node_with_relations(self) -> Part:
        node = self._node()
        return _joined(AllOf, [node, self._relations()]) if self._at_relation() else node

    def _node(self) -> Part:
        for opening, closing in ("()", "[]"):
            if self._take(opening):
                with self._nested(closing):
                    return self._nodes()
        return self._description()

    def _at_relation(self, ahead: int = 0) -> bool:
        while self._peek(ahead).text in ("!", "?", "[", "(") and ahead < 4 * MAX_NESTING:
            ahead += 1
        return self._peek(ahead).kind in _RELATION_KINDS

    def _relations(self) -> Part:
        def goes_on() -> bool:
            return self._at_relation(1) and self._take("|", "||")

        return self._alternatives(self._conjunction, goes_on)

    def _conjunction(self) -> Part:
        parts = [self._modified_relation()]
        while self._take("&") or self._at_relation():
            parts.append(self._modified_relation())
        return _joined(AllOf, parts)

    def _modified_relation(self) -> Part:
        if self._take("?"):
            return matching.Optional(self._relation())
        if not self._take("!"):
            return self._relation()
        self._negations += 1
        part = _shared(Not, self._relation())
        self._negations -= 1
        return part

    def _relation(self) -> Part:
        for opening, closing in ("()", "[]"):
            if self._take(opening):
                with self._nested(closing):
                    return self._relations()
        if self._peek().kind not in _RELATION_KINDS:
            raise self._expected("a relation")
        token = self._next()
        if token.kind == "children":
            return self._children()
        return _shared(Related, self._relation_of(token), self._node())

    def _relation_of(self, token: _Token) -> Relation:
        if token.kind == "chain":
            self._expect("(")
            with self._nested(")"):
                self._in_chain = True
                through = self._description()
                self._in_chain = False
            if through.uses_names:
                raise self._refuse(token, f"names inside {token.text}(…) are not supported")
            return chained(RELATIONS[token.text[0]], through.select)
        if token.kind == "numbered":
            number = token.text.lstrip("<>")
            if len(number) > 9 or not int(number):
                raise self._refuse(token, "a position counts from 1, or from -1 for the last")
            relation = (nth_word if token.text.startswith("<<<") else nth_child)(int(number))
            return relation.inverse if token.text[0] == ">" else relation
        if token.text not in RELATIONS:
            raise self._refuse(token, f"the relation {token.text} is not supported")
        return RELATIONS[token.text]

    def _children(self) -> Part:
        self._expect("{")
        parts: list[Part] = []
        with self._nested("}"):
            while not parts or self._take(";"):
                parts.append(Related(nth_child(len(parts) + 1), self._nodes()))
        return AllOf([*parts, Not(Related(nth_child(len(parts) + 1), Part()))])

    def _description(self) -> Part:
        negated, basic = self._take("!"), self._take("@")
        negated = negated or (basic and self._take("!"))
        part: Part
        if self._take("="):
            part = matching.Name(self._known_name(), binds=False)
        elif self._take("~"):
            part = matching.SameLabel(self._known_name(), basic=basic)
        else:
            part = self._labels(basic)
        if negated:
            part = Not(part)
        if not self._take("="):
            return part
        name = self._name()
        if self._negations:
            raise self._refuse(name, "a node under a negation matches nothing, so it has no name")
        if name.text in self._names:
            raise self._refuse(name, f"the name is taken; write a bare ={name.text} to refer to it")
        self._names.add(name.text)
        return AllOf([part, matching.Name(name.text, binds=True)])

    def _known_name(self) -> str:
        name = self._name()
        if name.text not in self._names:
            raise self._refuse(name, f"no node before this one is named {name.text}")
        return name.text

    def _label_follows(self) -> bool:
        """`A|B` is one node's description. With spaces, `|` joins whole patterns."""
        before, bar, after = self._peek(-1), self._peek(), self._peek(1)
        touching = before.column + len(before.text) == bar.column == after.column - 1
        return after.kind in ("name", "regex") and (touching or self._in_chain)

    def _labels(self, basic: bool) -> Part:
        tokens: list[_Token] = []
        while not tokens or (self._label_follows() and self._take("|")):
            if self._peek().kind not in ("name", "regex"):
                raise self._expected("a label, a /regular expression/ or __")
            tokens.append(self._next())
        literals = [composed(token.text) for token in tokens if token.kind == "name"]
        regexes = [self._regex(token) for token in tokens if token.kind == "regex"]
        if "__" in literals:
            return Part()
        if "_ROOT_" in literals:
            if len(tokens) > 1:
                raise self._refuse(tokens[0], "_ROOT_ stands alone; join it to others as [A | B]")
            return Not(Related(RELATIONS[">"], Part()))
        if not regexes and not basic:
            return _shared(matching.Literal, tuple(literals))
        parts = [_shared(_label, tuple(literals), tuple(regexes), basic)]
        while len(tokens) == len(regexes) == 1 and self._take("#"):
            group = self._name()
            if group.text not in map(str, range(regexes[0].groups + 1)):
                raise self._refuse(group, f"the regular expression has no group {group.text}")
            self._expect("%")
            parts.append(
                matching.Variable(regexes[0], int(group.text), self._name().text, basic=basic)
            )
        return _joined(AllOf, parts)

    def _regex(self, token: _Token) -> Any:
        from .java_regex import compile_java, regex

        try:
            return compile_java(composed(token.text[1:-1]))
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            raise self._refuse(token, f"unsupported regular expression: {error}") from None
