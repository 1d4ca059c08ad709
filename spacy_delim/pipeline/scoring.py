"""A model's own evaluation: EVALB's brackets, with no sentence ever dropped.

The gold tags say what is punctuation, and positions count characters, so the predicted tokens and
sentences need not be the gold ones.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from spacy.training import Example

from ..doc.storage import read_parses
from ..evaluation.brackets import Counts, match, ratio, scored
from ..evaluation.functions import FunctionScores
from ..evaluation.params import Params, params_ignoring, read_params
from ..trees.parse import Parse
from ..trees.tree import Bracket
from .alignment import character_offsets, comparable_words, gold_parses, unannotated_functions


class TreeScorer:
    def __init__(self, params: str | None = None, ignore_labels: Iterable[str] = ()) -> None:
        # The file is read when scoring, so that a saved pipeline loads without it.
        self._path, self._ignored = params, frozenset(ignore_labels)

    @property
    def params(self) -> Params:
        return params_ignoring(read_params(self._path), self._ignored)

    def __call__(self, examples: Iterable[Example], **cfg: Any) -> dict[str, Any]:
        return score_examples(examples, self.params)


def score_examples(examples: Iterable[Example], params: Params) -> dict[str, Any]:
    total, tags = Counts(), Counts()
    by_label: dict[str, Counts] = defaultdict(Counts)
    functions, n_exact, n_sentences = FunctionScores(), 0, 0
    for example in examples:
        gold, predicted = gold_parses(example), read_parses(example.predicted)
        gold_offsets, offsets = map(character_offsets, comparable_words(example))
        gold_tags = [tag for parse in gold for tag in parse.tags]
        is_scored = (
            int(tag not in params.deleted)
            for tag, start, end in zip(gold_tags, gold_offsets, gold_offsets[1:])
            for _ in range(end - start)
        )
        scored_before = [0, *accumulate(is_scored)]
        wanted, gold_functions = _by_sentence(
            gold, [scored_before[i] for i in gold_offsets], params
        )
        found, found_functions = _by_sentence(
            predicted, [scored_before[i] for i in offsets], params
        )
        verdict = match(_merged(wanted), _merged(found), params)
        total.add(verdict.counts)
        predicted_tags = {tag for i in verdict.found for tag in found_functions[i]}
        functions.add(
            ((gold_functions[g], found_functions[i]) for i, g in verdict.pairs.items()),
            unannotated_functions(example.reference, predicted_tags),
        )
        for label, _, _ in verdict.wanted.values():
            by_label[label].gold += 1
        for i, bracket in verdict.found.items():
            label = (verdict.wanted[verdict.pairs[i]] if i in verdict.pairs else bracket)[0]
            by_label[label].add(Counts(matched=i in verdict.pairs, predicted=1))
        found_by_extent = {own[max(own)][1:]: own for own in found if own}
        for own in filter(None, wanted):
            n_exact += match(
                own, found_by_extent.get(own[max(own)][1:], {}), params
            ).counts.is_exact
            n_sentences += 1
        guesses = set(zip((t for parse in predicted for t in parse.tags), offsets, offsets[1:]))
        right = guesses.intersection(zip(gold_tags, gold_offsets, gold_offsets[1:]))
        tags.add(Counts(matched=len(right), gold=len(gold_tags)))
    return {
        "const_f": total.f1,
        "const_p": total.precision,
        "const_r": total.recall,
        "const_tag_acc": tags.recall,
        "const_exact": ratio(n_exact, n_sentences),
        "const_per_type": _per_type(by_label),
        "const_function_f": functions.total.f1 if functions.by_tag else None,
        "const_function_per_type": _per_type(functions.by_tag) or None,
    }


def _per_type(by_label: dict[str, Counts]) -> dict[str, dict[str, float]]:
    return {
        label: {"p": counts.precision, "r": counts.recall, "f": counts.f1}
        for label, counts in sorted(by_label.items())
    }


def _by_sentence(
    parses: Sequence[Parse], edges: list[int], params: Params
) -> tuple[list[dict[int, Bracket]], list[tuple[str, ...]]]:
    """Each sentence's scored brackets, numbered through the Doc, and every bracket's functions."""
    functions: list[tuple[str, ...]] = []
    sentences, first = [], 0
    for parse in parses:
        own = scored(parse.brackets, edges[first : first + len(parse.tags) + 1], params)
        sentences.append({len(functions) + i: bracket for i, bracket in own.items()})
        functions += parse.each_phrases_functions
        first += len(parse.tags)
    return sentences, functions


def _merged(sentences: Sequence[dict[int, Bracket]]) -> dict[int, Bracket]:
    return {i: bracket for own in sentences for i, bracket in own.items()}
