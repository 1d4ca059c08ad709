"""Labels and tags that a trained model has not met, and those whose place they take."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy
from numpy import ndarray

from ..ml.inventory import Inventory
from ..ml.rounding import expand
from ..transitions.state import FIRST_LABEL_VALUE
from ..trees.parse import Parse

_BY_LABEL = ("values", "function_labels", "gap_values", "link_values")
_HANDICAP = 3.0  # in logits, so that a newcomer is not chosen before it has been learnt


class Newcomers(NamedTuple):
    """For each, the known one that the model mostly gave there, or None if it is an addition."""

    labels: dict[str, str | None]
    tags: dict[str, str | None]
    n_known_functions: int = 0

    @classmethod
    def of(cls, pairs: Iterable[tuple[Parse, Parse]], known: Inventory) -> "Newcomers":
        """From gold trees, each with the model's own."""
        labels, tags = (defaultdict[str, Counter](Counter) for _ in range(2))
        for gold, found in pairs:
            spurious = {b[1:]: b[0] for b in Counter(found.brackets) - Counter(gold.brackets)}
            for label, start, end in (b for b in gold.brackets if b[0] not in known.labels):
                labels[label][spurious.get((start, end))] += 1
            for tag, own in zip(gold.tags, found.tags):
                if tag and tag not in known.tags:
                    tags[tag][own] += 1
        of_labels, of_tags = (
            {new: _majority(seen[new]) for new in seen} for seen in (labels, tags)
        )
        return cls(of_labels, of_tags, len(known.functions))

    def moves(self, inventory: Inventory) -> Iterator[tuple[int, int]]:
        for move, number in inventory.moves.items():
            known = move._replace(label=self.labels.get(move.label or ""))
            if known.label and known in inventory.moves:
                yield number, inventory.moves[known]

    def numbered_tags(self, inventory: Inventory) -> list[tuple[int, int]]:
        return [(inventory.tags[new], inventory.tags[old]) for new, old in self.tags.items() if old]

    def start(self, layer: Any, inventory: Inventory) -> None:
        """Let each begin as a copy of the one whose place it takes."""
        expand(layer)
        values = {label: FIRST_LABEL_VALUE + i for label, i in inventory.labels.items()}
        labels = [(values[new], values[old]) for new, old in self.labels.items() if old]
        moves, tags = list(self.moves(inventory)), self.numbered_tags(inventory)
        rows = {"move_weights": moves, "move_bias": moves, "tag_weights": tags, "tag_bias": tags}
        for name, pairs in (rows | dict.fromkeys(_BY_LABEL, labels)).items():
            if name in layer.param_names and layer.has_param(name):
                weights = layer.get_param(name).copy()
                for new, old in pairs:
                    weights[new] = weights[old] - _HANDICAP * name.endswith("bias")
                layer.set_param(name, weights)
        if inventory.functions:
            layer.get_param("function_bias")[self.n_known_functions :] = -_HANDICAP

    def let_hold_traces(self, inventory: Inventory) -> None:
        own = inventory.traces
        for new, old in self.labels.items():
            for side in range(3):
                places = [[*p[:side], new, *p[side + 1 :]] for p in own.places if p[side] == old]
                own.add({"places": places})
            links = [[name, new, is_later] for name, label, is_later in own.links if label == old]
            own.add({"links": links, "hosts": [new] * (old in own.hosts)})


def _majority(seen: Counter) -> str | None:
    name, count = seen.most_common(1)[0]
    return name if 2 * count > seen.total() else None


def kinship(size: int, pairs: Iterable[tuple[int, int]]) -> ndarray:
    """(size, size) 1 where two classes are the same to the model as it was."""
    groups = numpy.arange(size)
    for new, old in pairs:
        groups[new] = old
    return (groups[:, None] == groups).astype("float32")
