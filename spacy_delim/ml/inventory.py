"""A model's tags, labels, moves and function tags. Indices never change: new entries go last."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import groupby
from typing import Any

import numpy

from ..transitions import get_system
from ..transitions.state import NO_LABEL
from ..transitions.system import Move, Phrase
from ..trees.tree import Bracket, arities
from .trace_inventory import TraceCounts, TraceInventory


@dataclass
class Inventory:
    system: str
    tags: dict[str, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    moves: dict[Move, int] = field(default_factory=dict)
    max_unary: int = 1  # the longest chain of phrases over one span that training saw
    functions: dict[str, int] = field(default_factory=dict)
    traces: TraceInventory = field(default_factory=TraceInventory)
    arrays: dict[str, Any] = field(default_factory=dict, compare=False)  # made from the rest

    def add(
        self,
        tags: Iterable[str] = (),
        phrases: Iterable[Phrase] = (),
        functions: Iterable[str] = (),
    ) -> None:
        for function in functions:
            self.functions.setdefault(function, len(self.functions))
        for tag in tags:
            self.tags.setdefault(tag, len(self.tags))
        for move in get_system(self.system).moves(phrases):
            self.moves.setdefault(move, len(self.moves))
            if move.label is not None:
                self.labels.setdefault(move.label, len(self.labels))

    @property
    def all_labels(self) -> list[str]:
        return [*self.labels, *self.tags]

    def first_difference(self, other: "Inventory") -> str | None:
        """The name of a part in which the two do not give the same numbers to the same things."""
        parts = ("system", "tags", "labels", "moves", "functions")
        return next((part for part in parts if getattr(self, part) != getattr(other, part)), None)

    def label_data(self) -> dict[str, Any]:
        phrases = {(m.label, m.arity or 1): None for m in self.moves if m.label is not None}
        return {
            "tags": list(self.tags),
            "phrases": list(phrases),
            "max_unary": self.max_unary,
            "functions": list(self.functions),
            "traces": asdict(self.traces),
        }

    def move_table(self) -> numpy.ndarray:
        rows = [
            (move.kind, NO_LABEL if move.label is None else self.labels[move.label], move.arity)
            for move in self.moves
        ]
        return numpy.array(rows, "int32")

    def to_json(self) -> dict[str, Any]:
        return {
            "system": self.system,
            "tags": list(self.tags),
            "labels": list(self.labels),
            "moves": [list(move) for move in self.moves],
            "max_unary": self.max_unary,
            "functions": list(self.functions),
            "traces": asdict(self.traces),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Inventory":
        return cls(
            data["system"],
            {tag: i for i, tag in enumerate(data["tags"])},
            {label: i for i, label in enumerate(data["labels"])},
            {Move(*move): i for i, move in enumerate(data["moves"])},
            data["max_unary"],
            {function: i for i, function in enumerate(data.get("functions", ()))},
            TraceInventory(**data.get("traces", {})),
        )


def longest_chain(brackets: Sequence[Bracket]) -> int:
    chains = groupby(brackets, key=lambda bracket: bracket[1:])
    return max((len(list(chain)) for _, chain in chains), default=1)


def collect_labels(trees: Iterable[Any]) -> dict[str, Any]:
    """What `initialize` takes as `labels`, from trees in the form of a Parse."""
    tags: set[str] = set()
    phrases: set[Phrase] = set()
    max_unary, traces = 1, TraceCounts()
    lateness: Counter[str] = Counter()  # so that tags come in the treebank's order, as in LOC-PRD
    for tree in trees:
        brackets = tree.brackets
        tags.update(filter(None, tree.tags))
        for own in filter(None, tree.functions):
            lateness.update({function: 2 * i + 1 - len(own) for i, function in enumerate(own)})
        phrases.update(zip((bracket[0] for bracket in brackets), arities(brackets)))
        max_unary = max(max_unary, longest_chain(brackets))
        if any(tree.traces):
            traces.add(brackets, tree.traces)
    return {
        "tags": sorted(tags),
        "phrases": sorted(phrases),
        "max_unary": max_unary,
        "functions": sorted(lateness, key=lambda function: (lateness[function], function)),
        "traces": traces.inventory(),
    }
