"""Scores of function tags. They count only on phrases whose label and extent are right."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

from .brackets import Counts

# Treebanks, and the annotators of one treebank, disagree on it too much for a score to mean much.
UNSCORED = "CLR"


class FunctionScores:
    def __init__(self) -> None:
        self.by_tag: dict[str, Counts] = defaultdict(Counts)

    def add(
        self, pairs: Iterable[tuple[Sequence[str], Sequence[str]]], unannotated: Container[str] = ()
    ) -> None:
        """Each pair holds the gold and the predicted tags of one phrase."""
        for gold, predicted in pairs:
            for tag in {*gold, *predicted}:
                if tag not in unannotated:
                    wanted, found = tag in gold, tag in predicted
                    self.by_tag[tag].add(Counts(wanted and found, wanted, found))

    @property
    def total(self) -> Counts:
        total = Counts()
        for tag, counts in self.by_tag.items():
            if tag != UNSCORED:
                total.add(counts)
        return total
