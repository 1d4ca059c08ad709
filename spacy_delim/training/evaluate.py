"""A model's figures on a corpus: overall, by length, by kind of sentence, and of its confidence."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpora.typed import Typed, paragraphs, read_typed
from ..doc.gold import one_sentence
from ..doc.storage import read_parses, write_parses
from ..evaluation.brackets import Counts, Verdict, judge
from ..evaluation.functions import UNSCORED, FunctionScores
from ..evaluation.params import Params
from ..evaluation.statistics import calibration_error, precision_of_surest
from ..evaluation.traces import TraceScores
from ..ml.network import LEARNT
from ..pipeline.loading import parser_of
from ..pipeline.scoring import score_examples
from ..trees.glossary import explain
from ..trees.parse import Parse
from ..trees.text import gaps_of
from ..trees.tree import Tree

Gold = Sequence[tuple[list[str], Parse]]

_PARAGRAPH = 5  # sentences
_LENGTHS = {10: "1-10", 20: "11-20", 40: "21-40"}


def parse_gold_tokens(nlp: Language, gold: Gold) -> list[Parse]:
    docs = (one_sentence(Doc(nlp.vocab, words=words)) for words, _ in gold)
    return [read_parses(doc)[0] for doc in nlp.pipe(docs)]


def parse_and_time(nlp: Language, gold: Gold) -> tuple[list[Parse], float]:
    """The parses from gold tokens, and the words parsed in a second of CPU time."""
    parse_gold_tokens(nlp, gold[:100])  # loading and compiling are no part of the speed
    started = time.process_time()
    parses = parse_gold_tokens(nlp, gold)
    return parses, sum(len(words) for words, _ in gold) / (time.process_time() - started)


def _kind_of_sentence(gold: Parse) -> str:
    label = gold.brackets[-1][0] if gold.brackets else ""
    if label in ("SQ", "SBARQ"):
        return "question"
    if label not in ("S", "SINV"):
        return "fragment" if not label or explain(label) else "other"
    starts_with_verb = any(b[:2] == ("VP", 0) for b in gold.brackets) and gold.tags[0] == "VB"
    return "imperative" if starts_with_verb else "statement"


def _kinds_of_error(verdict: Verdict) -> Iterator[str]:
    """One kind for each gold bracket that was missed."""
    spurious = [verdict.found[i] for i in verdict.found.keys() - verdict.pairs]
    extents = {bracket[1:] for bracket in spurious}
    edges = {(b[0], side, b[side]) for b in spurious for side in (1, 2)}
    for missed in verdict.wanted.keys() - verdict.pairs.values():
        label, start, end = verdict.wanted[missed]
        if (start, end) in extents:
            yield "wrong label"
        elif (label, 1, start) in edges:
            yield "wrong end"
        else:
            yield "wrong start" if (label, 2, end) in edges else "phrase absent"


def report(gold: Gold, predicted: Sequence[Parse], params: Params) -> dict[str, Any]:
    total, tags = Counts(), Counts()
    groups: dict[str, dict[str, Counts]] = {
        "length": defaultdict(Counts),
        "kind": defaultdict(Counts),
    }
    errors: Counter[str] = Counter()
    phrases, sentences, functions, traces = [], [], FunctionScores(), TraceScores()
    for (words, wanted), found in zip(gold, predicted):
        verdict = judge(wanted, found.brackets, params)
        length = next((name for top, name in _LENGTHS.items() if len(words) <= top), "41+")
        for counts in (total, groups["length"][length], groups["kind"][_kind_of_sentence(wanted)]):
            counts.add(verdict.counts)
        tags.add(Counts(sum(a == b for a, b in zip(wanted.tags, found.tags)), len(words)))
        errors.update(_kinds_of_error(verdict))
        wanted_functions, found_functions = (p.each_phrases_functions for p in (wanted, found))
        functions.add((wanted_functions[g], found_functions[i]) for i, g in verdict.pairs.items())
        if any(wanted.traces) or any(found.traces):
            traces.add(wanted.to_tree(words), found.to_tree(words))
        assert found.confidence is not None
        sentences.append((found.confidence.sentence, verdict.counts.is_exact))
        pairs = zip(found.confidence.phrases, verdict.right(len(found.brackets)))
        phrases += [(sure, right) for sure, right in pairs if right is not None]
    sure, right = numpy.array(phrases, float).reshape(-1, 2).T
    return {
        "scores": {
            "sentences": len(gold),
            "precision": 100 * total.precision,
            "recall": 100 * total.recall,
            "f1": 100 * total.f1,
            "exact": 100 * float(numpy.mean([exact for _, exact in sentences])),
            "tags": 100 * tags.recall,
        },
        **{
            f"f1_by_{group}": {name: 100 * counts.f1 for name, counts in sorted(parts.items())}
            for group, parts in groups.items()
        },
        "confidence": {
            "phrase_ece": calibration_error(sure, right),
            "sentence_ece": calibration_error(*numpy.array(sentences, float).T),
            "precision_of_surest_80%": precision_of_surest(sure, right, 0.8),
        },
        "missed_brackets": dict(errors.most_common()),
        **_function_figures(functions),
        **(traces.figures() if traces.can_compare else {}),
    }


def _function_figures(scores: FunctionScores) -> dict[str, Any]:
    if not (scores.total.gold and scores.total.predicted):
        return {}
    tags = sorted(scores.by_tag.items(), key=lambda item: (-item[1].gold, item[0]))
    rows = [(f"all but {UNSCORED}", scores.total), *((t, c) for t, c in tags if c.gold)]
    return {
        "f1_by_function": {tag: 100 * counts.f1 for tag, counts in rows},
        "gold_functions": {tag: counts.gold for tag, counts in rows},
    }


def as_typed(words: Sequence[str], tags: Sequence[str]) -> tuple[list[str], list[bool]]:
    """English words and the spaces after them, as a person would type the sentence."""
    words = ['"' if word in ("``", "''") else word for word in words]
    tagged = [Tree(tag, word=word) for tag, word in zip(tags, words)]
    return words, [*map(bool, gaps_of(tagged)), False]


def raw_text_scores(nlp: Language, file: str, gold: Gold, params: Params) -> dict[str, float]:
    """When the file's `gold` is typed out, and the pipeline finds tokens and sentences itself.

    A model that has learnt its treebank's sentences gets paragraphs, and any other one at a time.
    """
    has_own = parser_of(nlp)._network.described().conventions.sentences == LEARNT
    texts: Iterable[tuple[list[str], list[bool], list[Parse]]]
    if has_own:
        texts = map(_as_paragraph, paragraphs(read_typed(file), _PARAGRAPH))
    else:
        texts = ((*as_typed(words, parse.tags), [parse]) for words, parse in gold)
    references = []
    for words, spaces, parses in texts:
        references.append(Doc(nlp.vocab, words, spaces))
        write_parses(references[-1], parses)
    examples = list(map(Example, nlp.pipe(doc.text for doc in references), references))
    scores = {"f1_from_raw_text": score_examples(examples, params)["const_f"]}
    if has_own:
        scores["tokens"] = _agreement(examples, lambda doc: ((t.idx, len(t)) for t in doc))
        scores["boundaries"] = _agreement(
            examples, lambda doc: [s.start_char for s in doc.sents][1:]
        )
    return {name: 100 * score for name, score in scores.items()}


def _as_paragraph(own: Sequence[Typed]) -> tuple[list[str], list[bool], list[Parse]]:
    words, gaps = [w for s in own for w in s.words], [g for s in own for g in s.gaps]
    return words, [*map(bool, gaps[1:]), False], [sentence.parse for sentence in own]


def _agreement(examples: Iterable[Example], places: Callable[[Doc], Iterable[Any]]) -> float:
    total = Counts()
    for example in examples:
        wanted, found = set(places(example.reference)), set(places(example.predicted))
        total.add(Counts(matched=len(wanted & found), gold=len(wanted), predicted=len(found)))
    return total.f1
