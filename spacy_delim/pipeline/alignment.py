"""Gold trees over the predicted Doc's tokens, which may differ from the gold ones."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.storage import KEY, read_parses
from ..errors import DelimError, NotParsedError
from ..ml.flat import FlatTrees
from ..ml.inventory import Inventory
from ..ml.sentences import Sentence
from ..ml.targets import Gold
from ..ml.teacher import TEACHER
from ..trees.cleaning import EMPTY
from ..trees.parse import Parse
from ..trees.tree import INDEX, Bracket, Marks

ANNOTATED = "spacy_delim.functions"  # a key of `doc.user_data`


class Target(NamedTuple):
    sentence: Sentence
    tags: Sequence[str | None]  # None where no gold token matches
    brackets: Sequence[Bracket]
    functions: Sequence[tuple[str, ...]]  # as in a Parse
    traces: Sequence[Marks] = ()


def gold_parses(example: Example) -> list[Parse]:
    reference = example.reference
    if len(reference) and KEY not in reference.spans:
        raise NotParsedError(
            f"The reference Doc {reference.text[:60]!r} has no gold trees. Make the corpus with "
            "`spacy-delim convert` or assign doc._.trees. spacy.Corpus.v1 drops trees under "
            "gold_preproc or max_length, so read it with spacy-delim.Corpus.v1."
        )
    return read_parses(reference)


def sentences_of(doc: Doc, lengths: Sequence[int], texts: Sequence[str]) -> Iterator[Sentence]:
    """Cut a Doc, whose tokens are `texts`, into sentences. One of whitespace has no words."""
    start = 0
    for length in lengths:
        tokens: Sequence[int] = range(start, start + length)
        if any(map(str.isspace, words := texts[start : start + length])):
            tokens = [i for i in tokens if not texts[i].isspace()]
            words = [texts[i] for i in tokens]
        yield Sentence(doc, tokens, words, length)
        start += length


def character_offsets(words: Sequence[str]) -> list[int]:
    """Each word boundary's place in the text, counted so as to ignore spacing and case."""
    return [0, *accumulate(len("".join(word.split()).lower()) for word in words)]


def comparable_words(example: Example) -> tuple[list[str], list[str]]:
    """The gold and the predicted words, which must spell the same text."""
    gold, predicted = (
        [text for token in doc if not (text := token.text).isspace()]
        for doc in (example.reference, example.predicted)
    )
    if gold != predicted:
        spellings = ["".join("".join(words).split()).casefold() for words in (gold, predicted)]
        if spellings[0] != spellings[1]:
            raise DelimError(
                f"the gold text {example.reference.text[:60]!r} differs from the predicted text "
                f"{example.predicted.text[:60]!r} in more than spacing and case"
            )
    return gold, predicted


def training_targets(example: Example) -> Iterator[Target]:
    """Project each gold tree. A phrase whose edge falls inside a predicted token is left out."""
    gold, words = comparable_words(example)
    doc = example.predicted
    tokens: Sequence[int] = range(len(doc))
    if len(words) < len(doc):
        tokens = [token.i for token in doc if not token.text.isspace()]
    edges: Sequence[int | None] = range(len(gold) + 1)  # each gold boundary among the words
    if gold != words:
        boundary_at = {offset: i for i, offset in enumerate(character_offsets(words))}
        edges = [boundary_at.get(offset) for offset in character_offsets(gold)]
    first = 0
    for parse in gold_parses(example):
        own = edges[first : first + len(parse.tags) + 1]
        first += len(parse.tags)
        start, end = own[0], own[-1]
        if start is None or end is None or start == end:
            continue
        sentence = Sentence(doc, tokens[start:end], words[start:end])
        if isinstance(own, range):
            yield Target(sentence, parse.tags, parse.brackets, parse.functions, parse.traces)
        else:
            yield from _project(sentence, parse, [None if e is None else e - start for e in own])


def _project(sentence: Sentence, parse: Parse, edges: list[int | None]) -> Iterator[Target]:
    tags: list[str | None] = [None] * len(sentence.words)
    for tag, start, end in zip(parse.tags, edges, edges[1:]):
        if start is not None and end == start + 1:
            tags[start] = tag
    brackets = {
        i: (label, start, end)
        for i, (label, a, b) in enumerate(parse.brackets)
        if (start := edges[a]) is not None and (end := edges[b]) is not None
    }
    functions = [own for i, own in enumerate(parse.functions) if i in brackets]
    if brackets or len(tags) == 1:  # a lone tagged word that was split has no tree
        traces = [
            _moved(own, edges[parse.brackets[i][1] :])
            for i, own in enumerate(parse.traces)
            if i in brackets
        ]
        yield Target(sentence, tags, list(brackets.values()), functions, traces)


def _moved(marks: Marks, edges: list[Any]) -> Marks:
    """`edges` start with the phrase's own."""
    kept = ((at, text) for at, text in marks if at == INDEX or edges[at] is not None)
    return tuple((at if at == INDEX else edges[at] - edges[0], text) for at, text in kept)


def unannotated_functions(reference: Doc, functions: Iterable[str]) -> set[str]:
    """Those function tags whose absence from a Doc's trees says nothing. -NONE- stands for traces.

    A corpus reader notes the tags that the Doc's treebank uses. Without that note, a Doc that has
    any function tag is taken to have them all, and so it is with traces.
    """
    if ANNOTATED in reference.user_data:
        return set(functions).difference(reference.user_data[ANNOTATED])
    parses = read_parses(reference)
    has = {False: any(any(p.functions) for p in parses), True: any(any(p.traces) for p in parses)}
    return {tag for tag in functions if not has[tag == EMPTY]}


def gold_of(
    examples: Sequence[Example], inventory: Inventory
) -> tuple[list[Sentence], Gold | None]:
    """The sentences to learn from, if there are any, and their trees."""
    targets, rows, references = [], [], []
    for example in examples:
        annotated = {*inventory.functions, EMPTY}
        annotated -= unannotated_functions(example.reference, annotated)
        for target in training_targets(example):
            tags: Any = target.tags
            parse = Parse(0, tags, target.brackets, None, target.functions, "", target.traces)
            targets.append(target.sentence)
            rows.append((target.sentence.words, parse, annotated))
            references.append(example.reference)
    if not rows:
        return [], None
    gold = Gold.of(FlatTrees.of(rows), inventory)
    if teacher := next(filter(None, (doc.user_data.get(TEACHER) for doc in references)), None):
        is_taught = numpy.array([doc.user_data.get(TEACHER) == teacher for doc in references])
        vectors = numpy.vstack([doc.tensor for doc in compress(references, is_taught)])
        gold = gold.taught_by(teacher, is_taught, vectors, numpy.ones((len(vectors), 1), "float32"))
    return targets, gold
