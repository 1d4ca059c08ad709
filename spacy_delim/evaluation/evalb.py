"""EVALB's figures (Sekine and Collins), for trees as they stand in files."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import accumulate, compress
from typing import Any

from ..trees.cleaning import WRAPPERS
from ..trees.escapes import escape
from ..trees.tree import Bracket, Tree, leaves
from .brackets import Counts, match, ratio, scored
from .params import Params


@dataclass
class SentenceScore:
    length: int
    fault: str | None = None  # why the sentence is left out
    skipped: bool = False  # there is no prediction, as opposed to one that does not fit
    brackets: Counts = field(default_factory=Counts)
    tags: Counts = field(default_factory=Counts)
    crossing: int = 0


def _scored(
    tree: Tree, params: Params, spared: Container[int] = ()
) -> tuple[list[Tree], dict[int, Bracket]]:
    while tree.label in WRAPPERS and len(tree.children) == 1:
        tree = tree.children[0]
    words = leaves(tree)
    is_kept = [word.label not in params.deleted or id(word) in spared for word in words]
    edges = [0, *accumulate(map(int, is_kept))]
    return list(compress(words, is_kept)), scored(tree.brackets(), edges, params)


def _disputed_quotes(gold: Tree, predicted: Tree, params: Params) -> set[int]:
    """The ids of quote marks that one tree deletes, and the other keeps under a QUOTE_LABEL."""
    quotes = ([w for w in leaves(tree) if w.word in ("'", '"', "/")] for tree in (gold, predicted))
    return {
        id(word)
        for pair in zip(*quotes)
        if all(w.label in params.quotes for w in pair)
        and sum(w.label in params.deleted for w in pair) == 1
        for word in pair
    }


def score_sentence(gold: Tree, predicted: Tree | None, params: Params) -> SentenceScore:
    score = SentenceScore(sum(tag not in params.deleted_for_length for tag in gold.tags))
    gold_words, wanted = _scored(gold, params)
    words, found = ([], {}) if predicted is None else _scored(predicted, params)
    if predicted is not None and len(words) != len(gold_words):
        spared = _disputed_quotes(gold, predicted, params)
        (gold_words, wanted), (words, found) = (
            _scored(t, params, spared) for t in (gold, predicted)
        )
    if not words:
        score.fault, score.skipped = "Skipped: the prediction has no word to score", True
    elif len(words) != len(gold_words):
        score.fault = f"Length unmatch ({len(gold_words)}|{len(words)})"
    else:
        spellings = (
            [escape(w.word or "").rstrip() for w in pair] for pair in zip(gold_words, words)
        )
        faults = (f"Words unmatch ({a}|{b})" for a, b in spellings if not params.same_word(a, b))
        score.fault = next(faults, None)
    if score.fault is None:
        score.brackets = match(wanted, found, params).counts
        right = sum(params.same_label(a.label, b.label) for a, b in zip(gold_words, words))
        score.tags = Counts(right, len(words), len(words))
        score.crossing = _count_crossing(wanted.values(), found.values(), len(words))
    return score


def _count_crossing(gold: Iterable[Bracket], predicted: Iterable[Bracket], n_words: int) -> int:
    """A bracket crosses if the smallest gold one around one edge stops short of the other."""
    pending = sorted(((start, end) for _, start, end in gold), key=lambda b: (-b[0], b[1]))
    around, stack = [], [(0, n_words + 1)]
    for edge in range(n_words + 1):
        while stack[-1][1] <= edge:
            stack.pop()
        around.append(stack[-1])
        while pending and pending[-1][0] == edge:
            stack.append(pending.pop())
    return sum(around[start][1] < end or around[end][0] > start for _, start, end in predicted)


@dataclass
class Summary:
    sentences: int = 0
    errors: int = 0
    skipped: int = 0
    brackets: Counts = field(default_factory=Counts)
    tags: Counts = field(default_factory=Counts)
    complete: int = 0
    crossing: int = 0
    no_crossing: int = 0
    few_crossing: int = 0

    def add(self, score: SentenceScore) -> None:
        self.sentences += 1
        if score.fault is not None:
            self.skipped += score.skipped
            self.errors += not score.skipped
            return
        self.brackets.add(score.brackets)
        self.tags.add(score.tags)
        self.complete += score.brackets.is_exact
        self.crossing += score.crossing
        self.no_crossing += score.crossing == 0
        self.few_crossing += score.crossing <= 2

    def figures(self) -> dict[str, Any]:
        """In EVALB's order, and with its arithmetic, so that the last digit rounds alike."""
        valid, counts = self.sentences - self.errors - self.skipped, self.brackets
        recall = ratio(100.0 * counts.matched, counts.gold)
        precision = ratio(100.0 * counts.matched, counts.predicted)
        return {
            "sentences": self.sentences,
            "error_sentences": self.errors,
            "skipped_sentences": self.skipped,
            "valid_sentences": valid,
            "recall": recall,
            "precision": precision,
            "f1": ratio(2 * precision * recall, precision + recall),
            "complete_match": ratio(100.0 * self.complete, valid),
            "average_crossing": ratio(self.crossing, valid),
            "no_crossing": ratio(100.0 * self.no_crossing, valid),
            "two_or_less_crossing": ratio(100.0 * self.few_crossing, valid),
            "tagging_accuracy": ratio(100.0 * self.tags.matched, self.tags.gold),
        }

    def text(self, title: str) -> str:
        lines = (
            f"{name:<26}= {value:6d}" if isinstance(value, int) else f"{name:<26}= {value:6.2f}"
            for name, value in zip(_TITLES, self.figures().values())
        )
        return "\n".join([f"-- {title} --", *lines])


_TITLES = (
    "Number of sentence",
    "Number of Error sentence",
    "Number of Skip  sentence",
    "Number of Valid sentence",
    "Bracketing Recall",
    "Bracketing Precision",
    "Bracketing FMeasure",
    "Complete match",
    "Average crossing",
    "No crossing",
    "2 or less crossing",
    "Tagging accuracy",
)
