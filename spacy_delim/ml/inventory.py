"""A model's tags, phrase labels and moves. Indices never change: new entries go at the end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import numpy

from ..transitions import get_system
from ..transitions.state import NO_LABEL
from ..transitions.system import Move
from ..trees.tree import Bracket


@dataclass
class Inventory:
    system: str
    tags: dict[str, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)
    moves: dict[Move, int] = field(default_factory=dict)
    max_unary: int = 1  # the longest chain of phrases over one span that training saw

    def add(self, tags: Iterable[str] = (), labels: Iterable[str] = ()) -> None:
        for tag in tags:
            self.tags.setdefault(tag, len(self.tags))
        for move in get_system(self.system).moves(labels):
            self.moves.setdefault(move, len(self.moves))
            if move.label is not None:
                self.labels.setdefault(move.label, len(self.labels))

    def note_chains(self, brackets: Sequence[Bracket]) -> None:
        for _, chain in groupby(brackets, key=lambda bracket: bracket[1:]):
            self.max_unary = max(self.max_unary, len(list(chain)))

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
        }

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Inventory":
        return cls(
            data["system"],
            {tag: i for i, tag in enumerate(data["tags"])},
            {label: i for i, label in enumerate(data["labels"])},
            {Move(*move): i for i, move in enumerate(data["moves"])},
            data["max_unary"],
        )
