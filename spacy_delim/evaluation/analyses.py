"""The paper's analyses of gold and predicted trees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ..transitions.system import System
from ..trees.parse import Parse
from ..trees.tree import Bracket, Tree, arities
from .brackets import Counts, judge, ratio
from .params import Params

ARITIES = ("1", "2", "3", "4+")
ERROR_TYPES = ("missing d-Shift", "spurious d-Shift", "premature Reduce", "spurious d-Reduce")


def describe_system(system: System, trees: Iterable[Tree]) -> dict[str, float]:
    """The size of the action inventory that these trees need, and their mean derivation length."""
    actions, untagged = set(), set()
    n_actions = n_trees = 0
    for tree in trees:
        derivation = system.oracle(tree)
        actions.update(derivation)
        # In every system, the action after a shift names the word's tag.
        untagged.update(derivation[:1])
        untagged.update(
            b for a, b in zip(derivation, derivation[1:]) if not a.kind.endswith("Shift")
        )
        n_actions, n_trees = n_actions + len(derivation), n_trees + 1
    return {
        "actions": len(actions),
        "actions_without_tags": len(untagged),
        "mean_derivation_length": ratio(n_actions, n_trees),
    }


def prose_rule_losses(trees: Iterable[Tree]) -> dict[str, int]:
    """What is lost if d-Shift needs a first word, or a new grandparent and no smaller depth."""
    totals = dict.fromkeys(["delimiters", "lost_delimiters", "sentences", "lost_sentences"], 0)
    for tree in trees:
        lost = 0
        previous: tuple[Tree | None, int] = (None, 0)
        pending: list[tuple[Tree, Tree | None, int, bool]] = [(tree, None, 0, False)]
        while pending:
            node, parent, depth, is_first = pending.pop()
            pending += [(c, node, depth + 1, k == 0) for k, c in enumerate(node.children)][::-1]
            if node.is_word:
                totals["delimiters"] += is_first
                lost += is_first and (parent is previous[0] or depth < previous[1])
                previous = (parent, depth)
        totals["lost_delimiters"] += lost
        totals["sentences"] += 1
        totals["lost_sentences"] += lost > 0
    return totals


def _closings(brackets: Sequence[Bracket]) -> dict[int, list[tuple[int, int]]]:
    """For each delimiter, where its phrases close: the end, and the place in a unary chain."""
    found: dict[int, list[tuple[int, int]]] = {}
    for _, start, end in brackets:
        own = found.setdefault(start, [])
        own.append((end, own[-1][1] + 1 if own and own[-1][0] == end else 0))
    return found


def delimiter_errors(gold: Tree, predicted: Tree) -> Counter[str]:
    """At most one error for each word. Labels play no part."""
    wanted, found = _closings(gold.brackets()), _closings(predicted.brackets())
    shared = wanted.keys() & found.keys()
    counts = (
        len(wanted.keys() - shared),
        len(found.keys() - shared),
        sum(found[word][-1] < wanted[word][-1] for word in shared),
        sum(len(found[word]) > 1 and found[word][-2] >= wanted[word][-1] for word in shared),
    )
    return Counter(dict(zip(ERROR_TYPES, counts)))


def _arities(brackets: Sequence[Bracket]) -> list[str]:
    return [ARITIES[min(arity, len(ARITIES)) - 1] for arity in arities(brackets)]


def compare_trees(pairs: Iterable[tuple[Tree, Tree]], params: Params) -> dict[str, Any]:
    """Arity and delimiter analyses of (gold, predicted) trees over the same words."""
    by_arity = {arity: Counts() for arity in ARITIES}
    confusion = {arity: dict.fromkeys(ARITIES, 0) for arity in ARITIES}
    errors = Counter(dict.fromkeys(ERROR_TYPES, 0))
    for gold, predicted in pairs:
        verdict = judge(wanted := Parse.of(gold), found := predicted.brackets(), params)
        gold_arities, found_arities = _arities(wanted.brackets), _arities(found)
        for g in verdict.wanted:
            by_arity[gold_arities[g]].gold += 1
        for p in verdict.found:
            by_arity[found_arities[p]].predicted += 1
        for p, g in verdict.pairs.items():
            confusion[gold_arities[g]][found_arities[p]] += 1
        errors.update(delimiter_errors(gold, predicted))
    scores = {}
    for arity, counts in by_arity.items():
        # A phrase of the right label and extent counts on each side under that side's arity.
        recall = ratio(100 * sum(confusion[arity].values()), counts.gold)
        precision = ratio(100 * sum(row[arity] for row in confusion.values()), counts.predicted)
        f1 = ratio(2 * precision * recall, precision + recall)
        scores[arity] = {
            "gold": counts.gold,
            "predicted": counts.predicted,
            "precision": precision,
            "recall": recall,
            "f1": f1,
        }
    return {"by_arity": scores, "arity_confusion": confusion, "delimiter_errors": dict(errors)}
