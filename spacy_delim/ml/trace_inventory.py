"""What a treebank shows of empty elements: which there are, where, and what they point to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..trees.traces import Ends, antecedents, element_of, ends_of
from ..trees.tree import INDEX, Bracket, Marks, build_up

EDGE, WORD = "(edge)", "(word)"  # a gap's neighbours that are no phrases
# Rarer things are noise in a large treebank, and a place where they stand would only cost time.
_RARE, _RARE_PLACE, _HOSTING = 1 / 5000, 0.004, 0.15


class Empty(NamedTuple):
    phrase: int
    position: int  # the number of words of the sentence before it
    text: str  # without indices
    antecedent: int | None  # among the phrases, and then among these


def empties_of(brackets: Sequence[Bracket], traces: Sequence[Marks]) -> list[Empty]:
    """In the order of their phrases."""
    ends, found = [Ends(None)] * len(brackets), []
    for phrase, marks in enumerate(traces):
        for at, text in marks:
            if at == INDEX:
                ends[phrase] = ends_of(f"X{text}")
            else:
                ends.append(element_of(text).ends)
                found.append((phrase, brackets[phrase][1] + at, element_of(text).plain))
    links = antecedents(ends)
    return [Empty(*own, links.get(i)) for i, own in enumerate(found, len(brackets))]


def name_of(text: str) -> str:
    """Without function tags, as in "NP *T*"."""
    return f"{element_of(text).label} {element_of(text).ends.kind}"


@dataclass
class TraceInventory:
    """The order of the first never changes: new entries go last."""

    fillings: list[list[str]] = field(default_factory=list)  # each, the elements of one gap
    places: list[list[str]] = field(default_factory=list)  # parent, left and right
    hosts: list[str] = field(default_factory=list)  # see `trace_kernels`
    links: list[list[Any]] = field(default_factory=list)  # name, antecedent's label, if it is later

    def add(self, more: dict[str, list[Any]]) -> None:
        for name, entries in more.items():
            own = getattr(self, name)
            own += [entry for entry in entries if entry not in own]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name_of(text) for own in self.fillings for text in own))


class TraceCounts:
    def __init__(self) -> None:
        self._fillings, self._links = Counter[tuple[Any, ...]](), Counter[tuple[Any, ...]]()
        self._places, self._filled = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        self._labels, self._hosting = Counter[str](), Counter[str]()

    def add(self, brackets: Sequence[Bracket], traces: Sequence[Marks]) -> None:
        empties, parents = empties_of(brackets, traces), dict[int, int]()
        at: dict[tuple[int, int], list[str]] = {}
        for empty in empties:
            at.setdefault(empty[:2], []).append(empty.text)
        self._fillings.update(map(tuple, at.values()))
        self._labels.update(label for label, _, _ in brackets)
        for phrase, position, place in _gaps(brackets, parents):
            self._places[place] += 1
            self._filled[place] += (phrase, position) in at
        for own in empties:
            if (other := own.antecedent) is None:
                continue
            if other < len(brackets):
                (label, start, _), parent = brackets[other], parents.get(other, other)
            else:
                parent, start, text, _ = empties[other - len(brackets)]
                label = element_of(text).label
            is_later = start > own.position or start == own.position and other < len(brackets)
            self._links[name_of(own.text), label, is_later] += 1
            self._hosting[brackets[parent][0]] += element_of(own.text).ends.kind == "*T*"

    def inventory(self) -> dict[str, list[Any]]:
        least = self._fillings.total() * _RARE
        places = (p for p, n in self._filled.items() if n > self._places[p] * _RARE_PLACE)
        return {
            "fillings": sorted(list(own) for own, n in self._fillings.items() if n > least),
            "places": sorted(map(list, places)),
            "hosts": sorted(x for x, n in self._hosting.items() if n > self._labels[x] * _HOSTING),
            "links": sorted(list(own) for own, n in self._links.items() if n > least / 2),
        }


def _gaps(brackets: Sequence[Bracket], parents: dict[int, int]) -> Iterator[tuple[int, int, Any]]:
    found: list[list[tuple[str, int, int]]] = []  # each phrase's children: label, end and number

    def make(bracket: Bracket, children: list[tuple[str, int, int]]) -> tuple[str, int, int]:
        found.append(children)
        return bracket[0], bracket[2], len(found) - 1

    build_up([(WORD, i + 1, -1) for i in range(brackets[-1][2] if brackets else 0)], brackets, make)
    for phrase, ((label, start, _), children) in enumerate(zip(brackets, found)):
        parents |= {number: phrase for _, _, number in children}
        for left, right in zip([(EDGE, start, -1), *children], [*children, (EDGE, 0, -1)]):
            yield phrase, left[1], (label, left[0], right[0])
