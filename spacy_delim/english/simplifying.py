"""A sentence as several, each with one clause.

A clause is taken out only where the text asserts it by itself. One that is denied, supposed,
reported or asked, or that restricts a noun, stays in its sentence.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import dropwhile, product, takewhile
from typing import Any, NamedTuple

from ..query.targets import trees_in
from ..trees.text import touch
from ..trees.traces import expanded
from ..trees.tree import Tree, leaves
from .coordination import is_coordination
from .penn import ADVERBIAL, CLAUSES, FINITE, NOUNS, VERBS, require_penn

Words = list[Tree]
_VERBAL = FINITE | {*VERBS, "TO"}
_JOINING = frozenset(["and", "but", "yet", "so", ",", ";", "&"])
_DENYING = frozenset(
    """
    no not n't n’t nt never nobody nothing none noone nowhere neither nor few fewer hardly scarcely
    barely rarely seldom only cannot without less least most exactly
    """.split()
)
_SUPPOSING = frozenset(
    """
    if unless whether suppose supposing imagine assuming provided providing otherwise maybe perhaps
    allegedly reportedly supposedly apparently possibly probably presumably hopefully according
    whenever wherever until would could might 'd ’d
    """.split()
)
_FRAMING = _SUPPOSING | {"when", "where", "once", "say", "hope"}
_CONCEDING = frozenset(["although", "though", "whereas", "even though"])
_CAUSAL, _TEMPORAL = frozenset(["because"]), frozenset(["after", "when", "while", "since"])
_REPORTING = (
    "say",
    "said",
    "claim",
    "think",
    "thought",
    "believ",
    "report",
    "argu",
    "told",
    "tell",
)
_HABITUAL = frozenset("always often usually sometimes used every would".split())
_OPENERS = frozenset(
    """
    then first next finally later afterwards now so also however anyway besides moreover
    furthermore certainly indeed instead still well yes there
    """.split()
)
_NO_VERBS = ("given", "compared", "based", "granted", "provided", "taken", "seen", "put")
_SPELLED = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_MARKS = frozenset([",", ";", ":", "-", "--", "—", "–"])
_QUOTES = frozenset(['"', "“", "”", "``", "''"])
_MAX_DEPTH, _MAX_READINGS = 40, 1000


def simplify(item: Any) -> list[str]:
    """Of a Doc, a Span or a Tree. A Span gives the sentences that it touches."""
    found, is_quoted = [], False
    for tree, _ in trees_in(item):
        require_penn((node.label for node in tree.subtrees()), "simplify")
        words = leaves(tree)
        quotes = [i for i, word in enumerate(words) if word.word in _QUOTES]
        quoted = (words[a:b] for a, b in zip(quotes[::2], [*quotes[1::2], len(words)]))
        is_speech = is_quoted or any(w.label in VERBS for own in quoted for w in own)
        is_quoted = _opens(words[quotes[-1]], not quotes[-1]) if quotes else is_quoted
        parts = [] if is_speech or len(quotes) % 2 else _Sentence(tree).texts()
        found += parts if len(parts) > 1 else [" ".join(tree.text.split())]
    return found


def _opens(quote: Tree, is_first: bool) -> bool:
    """The parser has seen one sentence only, so the spacing tells more than the tag."""
    if quote.word != '"':
        return quote.word in ("“", "``")
    return is_first or (quote.label == "``" if quote._gap is None else bool(quote._gap))


def _text(node: Tree) -> str:
    return " ".join(node.words).lower()


def _has(nodes: Iterable[Tree], wanted: frozenset[str]) -> bool:
    return any(word.lower() in wanted for node in nodes for word in node.words)


def _spine(clause: Tree) -> Iterator[Tree]:
    """The children of a clause and of its verb phrases."""
    pending = [clause]
    while pending:
        for child in pending.pop().children:
            pending += [child] * (child.label == "VP")
            yield from [child] * (child.label != "VP")


def _tense(clause: Tree) -> str | None:
    return next((node.label for node in _spine(clause) if node.label in FINITE), None)


def _subject(clause: Tree) -> Tree | None:
    verb = next((i for i, child in enumerate(clause.children) if child.label == "VP"), 0)
    marked = (child for child in clause.children if "SBJ" in child.functions)
    plain = (c for c in reversed(clause.children[:verb]) if c.label == "NP" and not c.functions)
    return next(marked, next(plain, None))


def _is_opener(node: Tree) -> bool:
    """It ties the sentence to the one before, so it is said once."""
    return node.label in ("CC", "INTJ") or node.label in ("ADVP", "RB") and _text(node) in _OPENERS


def _definite(noun: Words) -> Words:
    """For its second mention."""
    is_new = noun[0].label == "DT" and _text(noun[0]) in ("a", "an")
    return [Tree("DT", word="the"), *noun[1:]] if is_new else noun


class _Scope(NamedTuple):
    """What the clause around a phrase does to it."""

    is_denied: bool
    is_plain_past: bool
    subject: Tree | None
    tense: str | None


class _Sentence:
    def __init__(self, tree: Tree) -> None:
        self._tree, self._words = tree, leaves(tree)
        self._places = {id(word): i for i, word in enumerate(self._words)}
        self._filled: dict[int, tuple[int, Words]] = {}  # by phrase: a child's place, and words
        self._asides: list[tuple[int, Words]] = []  # each with the place where it stood
        self._closing_commas: set[int] = set()
        self._takes_asides = not _has([tree], _SUPPOSING)

    def texts(self) -> list[str]:
        if "?" in (self._words[-1].word or "") or self._tree.label != "S":
            return []
        own = [(self._place(words), words) for words in self._clauses(self._tree, 0)]
        ordered = sorted(own + self._asides, key=lambda pair: pair[0])
        return list(dict.fromkeys(f"{self._written(words)}." for _, words in ordered))

    def _place(self, words: Words) -> int:
        """That of its last verb, so that the sentences come in the order of their verbs."""
        verbs = (self._places.get(id(word), 0) for word in words if word.label in VERBS)
        return max(verbs, default=0)

    def _written(self, words: Words) -> str:
        kept: Words = []
        for word in words:
            if word.label == "." and word is self._words[-1] or id(word) in self._closing_commas:
                continue
            if word.word not in _MARKS or kept and kept[-1].word not in _MARKS:
                kept.append(word)
        while kept and kept[-1].word in _MARKS:
            kept.pop()
        parts = []
        for before, word in zip([None, *kept], kept):
            text, place = word.word or "", self._places.get(id(word), -1)
            if before is None:
                parts.append(text[0].upper() + text[1:] if text.islower() else text)
                continue
            is_common = word.label not in ("NNP", "NNPS") and text != "I" and text.istitle()
            is_next = word._gap is not None and self._places.get(id(before)) == place - 1
            is_touching = not word._gap if is_next else touch(before, word)
            if is_touching and not is_next and before.label != "PRP" and word.label in FINITE:
                text, is_touching = (
                    _SPELLED.get(text.replace("’", "'"), text),
                    text[1:] in ("s", "d"),
                )
            parts.append(
                " " * (not is_touching) + (text.lower() if not place and is_common else text)
            )
        return "".join(parts).removesuffix(".")

    def _clauses(self, clause: Tree, depth: int) -> list[Words]:
        """For a clause that is asserted."""
        children, spine = clause.children, list(_spine(clause))
        if depth > _MAX_DEPTH or any(map(self._is_report, spine)):
            return [self._whole(clause)]
        parts = [child for child in children if child.label in CLAUSES and not child.functions]
        if len(parts) > 1 and not any(child.label == "VP" for child in children):
            return self._conjoined(clause, parts, depth)
        subject, tense = _subject(clause), _tense(clause)
        near = [node for node in spine if node.label not in (*CLAUSES, "SBAR")]
        is_denied = _has(near, _DENYING)
        is_plain_past = tense == "VBD" and not is_denied and not _has(near, _HABITUAL)
        return self._readings(clause, _Scope(is_denied, is_plain_past, subject, tense), depth)

    @staticmethod
    def _is_report(node: Tree) -> bool:
        """A quotation before its verb, or a "she said" inside it."""
        is_aside = node.label == "PRN" and any(tag in FINITE for tag in node.tags)
        return is_aside or "TPC" in node.functions and node.label in CLAUSES

    def _conjoined(self, clause: Tree, parts: list[Tree], depth: int) -> list[Words]:
        first = clause.children.index(parts[0])
        ids = set(map(id, parts))
        others = [c for c in clause.children[first:] if id(c) not in ids and c.label != "."]
        opening = clause.children[:first]
        is_joined = all(_text(c) in _JOINING or c.label in ("ADVP", "RB") for c in others)
        is_plain = all(part.label == "S" and _tense(part) and _subject(part) for part in parts)
        # What frames one of them may reach over the others: "If it rains, we stay and he goes."
        is_framed = _has([*opening, *parts[:-1], *others], _FRAMING) or _has(opening, _DENYING)
        is_framed |= any(
            _text(node).startswith(_REPORTING)
            for part in parts
            for node in _spine(part)
            if node.label in VERBS
        )
        if not is_joined or not is_plain or is_framed:
            return [self._whole(clause)]
        shared = [w for c in opening if not _is_opener(c) for w in self._whole(c)]
        found, adverbs = [], [w for c in opening if _is_opener(c) for w in leaves(c)]
        adverbs = [w for w in adverbs if w.label not in ("CC", "UH")]
        for child in clause.children[first:]:
            if id(child) in ids:
                found += [shared + adverbs + words for words in self._clauses(child, depth + 1)]
                adverbs = []
            elif child.label in ("ADVP", "RB") and _text(child) not in _JOINING:
                adverbs += leaves(child)
        return found

    def _readings(self, node: Tree, scope: _Scope, depth: int) -> list[Words]:
        """Of a clause or one of its verb phrases: one for each of its coordinated verbs."""
        children = self._children(node)
        conjuncts = [child for child in children if child.label == "VP"]
        if node.label == "VP" and is_coordination("VP", [child.label for child in children]):
            return self._split(node, children, conjuncts, scope, depth)
        if any(c.label == "CC" for c in dropwhile(lambda c: c.label != "VP", children)):
            return [self._whole(node)]  # more is conjoined than verb phrases
        parts: list[list[Words]] = []
        for child in self._without_asides(children, scope, depth):
            if child.label == "VP" and len(conjuncts) == 1 and depth < _MAX_DEPTH:
                parts.append(self._readings(child, scope, depth + 1))
            else:
                parts.append([self._phrase(child, scope, depth)])
        readings = [[word for part in own for word in part] for own in product(*parts)]
        openers = {
            id(w)
            for c in takewhile(lambda c: c.label != "VP", children)
            if _is_opener(c)
            for w in leaves(c)
        }
        readings[1:] = ([w for w in own if id(w) not in openers] for own in readings[1:])
        if scope.subject is not None and any(child is scope.subject for child in children):
            article = leaves(scope.subject)[0]
            again = (
                [_definite([w])[0] if w is article else w for w in own] for own in readings[1:]
            )
            readings[1:] = again if scope.is_plain_past else readings[1:]
        return readings

    def _split(
        self, node: Tree, children: Words, conjuncts: Words, scope: _Scope, depth: int
    ) -> list[Words]:
        conjuncts = conjuncts or [child for child in children if child.label in VERBS]
        places = [i for i, child in enumerate(children) if any(child is c for c in conjuncts)]
        if len(places) < 2 or depth > _MAX_DEPTH:
            return [self._whole(node)]
        between = [
            c for i, c in enumerate(children) if places[0] < i < places[-1] and i not in places
        ]
        before, after = children[: places[0]], children[places[-1] + 1 :]
        # "She did not stop but went on" has two finite verbs, and each has its own negation.
        has_own_verbs = all(_tense(c) for c in conjuncts if c.children) and conjuncts[0].children
        outside = [*before, *between, *filter(None, [scope.subject])]
        is_denied = _has(outside, _DENYING) or scope.is_denied and not has_own_verbs
        is_denied |= scope.is_denied and _has([self._tree.children[0]], _DENYING)
        is_joined = all(_text(c) in _JOINING or c.label in ("ADVP", "RB") for c in between)
        is_idiom = _text(conjuncts[0]) in ("try", "go", "come", "wait")
        is_idiom |= scope.subject is None and not conjuncts[0].children  # "Cover and simmer."
        is_framed = _has(conjuncts, frozenset(["if", "unless"]))
        # One may lean on the verb of another: "takes an hour to mix and two to bake".
        verbs = [
            next((w.label for w in _spine(c) if w.label in _VERBAL), None)
            for c in conjuncts
            if c.children
        ]
        is_alike = None not in verbs and len({tag in FINITE for tag in verbs}) < 2
        is_joined &= is_alike and not any(c.label == "CC" for c in after)
        if is_denied or not is_joined or is_idiom or is_framed:
            return [self._whole(node)]
        opening = [w for c in before if c.label != "CC" for w in self._phrase(c, scope, depth)]
        closing = [w for c in after for w in self._phrase(c, scope, depth)]
        found = []
        for last, place in zip([places[0], *places], places):
            adverbs = [
                w for c in children[last + 1 : place] if _text(c) not in _JOINING for w in leaves(c)
            ]
            own = children[place]
            readings = self._readings(own, scope, depth + 1) if own.children else [[own]]
            found += [opening + adverbs + words + closing for words in readings]
        return found if len(found) <= _MAX_READINGS else [self._whole(node)]

    def _children(self, node: Tree) -> Words:
        """With the noun of a relative clause, where its pronoun is understood."""
        children = list(node.children)
        if id(node) in self._filled:
            place, words = self._filled[id(node)]
            children.insert(place, Tree("NP", words, functions=["SBJ"] * (node.label == "S")))
        return children

    def _whole(self, node: Tree) -> Words:
        words, pending = [], [node]
        while pending:
            own = pending.pop()
            words += [own] * own.is_word
            pending += reversed(self._children(own))
        return words

    def _phrase(self, node: Tree, scope: _Scope, depth: int) -> Words:
        """Its words, less the clauses that describe its nouns."""
        if node.label not in ("NP", "PP") or not node.children or depth > _MAX_DEPTH:
            return self._whole(node)
        children = self._children(node)
        is_set_off = node.label == "NP" and len(children) > 2 and children[1].word == ","
        if is_set_off and self._describes(children[2], self._whole(children[0]), scope, depth):
            if "," in children[0].words:  # "Jo, the cook, who…" needs its second comma
                del children[2]
            else:  # the comma after it may stand higher up
                after = self._words[self._places[id(leaves(children[2])[-1])] + 1 :][:1]
                self._closing_commas.update(id(word) for word in after if word.word == ",")
                children = _without(children, {2})
        return [word for child in children for word in self._phrase(child, scope, depth + 1)]

    def _describes(self, node: Tree, noun: Words, scope: _Scope, depth: int) -> bool:
        """Take a clause that is set off from its noun, if it can stand alone."""
        is_definite = noun[0].label in ("NNP", "PRP$", "PRP") or _text(noun[0]) in ("the", "this")
        is_real = is_definite or not scope.is_denied and scope.tense not in ("MD", None)
        if not self._takes_asides or not is_real or _has(noun, _DENYING | {"any", "every", "each"}):
            return False
        if node.label == "VP":
            return self._participle(node, _definite(noun), scope)
        if node.label != "SBAR" or len(node.children) != 2 or not _tense(node.children[1]):
            return False
        wh, clause = node.children
        pronouns = [w for w in leaves(wh) if _text(w) in ("who", "whom", "which", "whose")]
        if wh.label not in ("WHNP", "WHPP") or len(pronouns) != 1:
            return False
        owner = [Tree("POS", word="'" if noun[-1].label == "NNS" else "'s")] * (
            _text(pronouns[0]) == "whose"
        )
        filler = [
            x for w in leaves(wh) for x in (_definite(noun) + owner if w is pronouns[0] else [w])
        ]
        gaps = self._gaps(wh, clause)
        for phrase, place in gaps:
            self._filled[id(phrase)] = place, filler
        if gaps:
            self._add(self._clauses(clause, depth + 1))
        return bool(gaps)

    def _gaps(self, wh: Tree, clause: Tree) -> list[tuple[Tree, int]]:
        links, found = expanded(self._tree).links, []
        for trace in links.traces.get(id(wh), ()):
            phrase, position = links.parents[id(trace)], links.extents[id(trace)][0]
            if links.is_empty(phrase):
                return []
            found.append(
                (phrase, sum(links.extents[id(c)][1] <= position for c in phrase.children))
            )
        return found or [(clause, 0)] * (_subject(clause) is None and wh.label == "WHNP")

    def _participle(self, phrase: Tree, noun: Words, scope: _Scope) -> bool:
        """Give it a finite verb, as in "was built in 1900"."""
        verb, *rest = words = self._whole(phrase)
        head = next((w for w in noun if w.label in ("IN", ",")), None)
        last = noun[: noun.index(head)][-1] if head and head is not noun[0] else noun[-1]
        if scope.tense != "VBD" or last.label not in NOUNS or _text(verb) in _NO_VERBS:
            return False
        if _text(verb) == "having" and rest and rest[0].label == "VBN":
            self._add([[*noun, Tree("VBD", word="had"), *rest]])
        elif verb.label == "VBN" and phrase.children[0] is verb:
            is_plural = last.label in ("NNS", "NNPS") or any(w.label == "CC" for w in noun)
            self._add([[*noun, Tree("VBD", word="were" if is_plural else "was"), *words]])
        else:
            return False
        return True

    def _without_asides(self, children: Words, scope: _Scope, depth: int) -> Words:
        taken = set()
        for i, child in enumerate(children):
            is_adverbial = not ADVERBIAL.isdisjoint(child.functions) and self._takes_asides
            if is_adverbial and child.label == "SBAR" and self._is_fact(child, scope):
                self._add(self._clauses(child.children[-1], depth + 1))
                taken.add(i)
            elif is_adverbial and not i and [c.label for c in child.children] == ["VP"]:
                noun = scope.subject and self._whole(scope.subject)
                if (
                    noun
                    and scope.is_plain_past
                    and self._participle(child.children[0], noun, scope)
                ):
                    taken.add(i)
        return _without(children, taken)

    @staticmethod
    def _is_fact(node: Tree, scope: _Scope) -> bool:
        *opening, clause = node.children
        word = " ".join(map(_text, opening))
        if clause.label != "S" or not _subject(clause) or not (tense := _tense(clause)):
            return False
        if word in _CAUSAL:
            return not scope.is_denied and scope.tense not in ("MD", None)
        return word in _CONCEDING or word in _TEMPORAL and scope.is_plain_past and tense == "VBD"

    def _add(self, sentences: Sequence[Words]) -> None:
        self._asides += [(self._place(words), words) for words in sentences]


def _without(children: Words, taken: set[int]) -> Words:
    """And without the commas around them."""
    marks = {i + side for i in taken for side in (-1, 1)}
    return [
        child
        for i, child in enumerate(children)
        if i not in taken and not (i in marks and child.word in _MARKS)
    ]
