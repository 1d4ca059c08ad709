"""Rewriting English gold trees into the forms that people type and spaCy's tokenizer yields."""

import random
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.training import Example

from ..doc.gold import doc_from_parses
from ..doc.reading import trees_of
from ..doc.storage import read_parses
from ..english.penn import NOUNS
from ..ml.teacher import TEACHER
from ..pipeline.alignment import ANNOTATED
from ..pipeline.parser import DelimiterParser
from ..trees.cleaning import EMPTY
from ..trees.parse import Parse
from ..trees.tree import Tree, extents, leaves, over, rewrite
from .derivation import derive
from .stored import (
    SENTENCES_PER_DOC,
    corpus_files,
    example_with_gold_tokens,
    read_corpus_trees,
    read_sentences,
    write_corpus,
)
from .substitution import substituted

_DOUBLE_QUOTES = frozenset(['"', "``", "''", "“", "”"])
_HYPHENATED = re.compile(r"[^\W\d_]+(-[^\W\d_]+)+")
EMOJI = [
    *map(chr, range(0x1F600, 0x1F650)),
    *map(chr, range(0x1F330, 0x1F3A0, 3)),
    *"❤✨👍👏💔💯🔥",
]


def _respell(tree: Tree, spell: Callable[[str, str], str]) -> Tree:
    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.word is None:
            return [over(node, children)]
        return [Tree(node.label, word=spell(node.label, node.word))]

    return rewrite(tree, replace)[0]


def lower_case(tree: Tree) -> Tree:
    return _respell(tree, lambda tag, word: word.lower())


def upper_case(tree: Tree) -> Tree:
    return _respell(tree, lambda tag, word: word.upper())


def drop_apostrophes(tree: Tree) -> Tree:
    """As in chat: "do nt", "i m"."""
    return _respell(tree, lambda tag, word: re.sub(r"['’](?=[a-z]{1,2}$)", "", word))


def straight_quotes(tree: Tree) -> Tree:
    return _respell(
        tree, lambda tag, word: '"' if word in _DOUBLE_QUOTES else word.replace("’", "'")
    )


def curly_quotes(tree: Tree) -> Tree:
    def spell(tag: str, word: str) -> str:
        if word in _DOUBLE_QUOTES:
            return "“" if tag == "``" else "”"
        return word.replace("'", "‘" if tag == "``" else "’")

    return _respell(tree, spell)


def drop_final_stop(tree: Tree) -> Tree:
    words = leaves(tree)
    if len(words) < 2 or words[-1].label != ".":
        return tree

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.is_word:
            return [] if node is words[-1] else [node]
        return [over(node, children)] if children else []

    return rewrite(tree, replace)[0]


def add_emoji(tree: Tree) -> Tree:
    """After a sentence, or in place of its full stop. An emoji belongs to no phrase below."""
    tree = drop_final_stop(tree) if random.random() < 0.6 else tree
    emoji = [Tree("NFP", word=random.choice(EMOJI)) for _ in range(random.choice([1, 1, 1, 2, 3]))]
    return over(tree, [*tree.children, *emoji]) if tree.children else tree


def split_hyphens(tree: Tree) -> Tree:
    """Cut "non-profit" in three, as spaCy does. The parts keep the word's tag."""

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.word is None:
            return [over(node, children)]
        if not _HYPHENATED.fullmatch(node.word) or node is tree:
            return [node]
        parts = re.split("(-)", node.word)
        return [Tree("HYPH" if part == "-" else node.label, word=part) for part in parts]

    return rewrite(tree, replace)[0]


def join_hyphens(tree: Tree) -> Tree:
    """Make one word of "well - known", as the older Penn style does, where no phrase crosses it."""
    words = leaves(tree)
    groups: list[list[int]] = []
    for i in range(1, len(words) - 1):
        around = (words[i - 1].word or "")[-1] + (words[i + 1].word or "")[0]
        if words[i].label == "HYPH" and words[i].word == "-" and around.isalnum():
            if groups and groups[-1][1] == i:
                groups[-1][1] = i + 2
            else:
                groups.append([i - 1, i + 2])
    for start, end in reversed(groups):
        tree = _join(tree, start, end)
    return tree


def _join(tree: Tree, start: int, end: int) -> Tree:
    phrases = [(node, a, b) for node, a, b in extents(tree) if node.children]
    if any(a < start < b < end or start < a < end < b for _, a, b in phrases):
        return tree
    parts = leaves(tree)[start:end]
    exact = [node for node, a, b in phrases if (a, b) == (start, end)]
    tag, label = parts[-1].label, exact[0].label if exact else None
    is_modifier = label in ("ADJP", "NML")
    if label == "ADVP":
        tag = "RB"
    elif is_modifier and tag != "NNP":
        tag = "JJ"
    elif tag in ("RP", "IN") or label == "PP":
        tag = parts[0].label if label is None and parts[0].label in NOUNS else "JJ"
    joined = Tree(tag, word="".join(part.word or "" for part in parts))
    dissolved = {id(n) for n, a, b in phrases if start <= a and b <= end and b - a < end - start}
    for parent, _, _ in phrases:
        # A one-word modifier inside a noun phrase gets no bracket of its own.
        if parent.label in ("NP", "NML") and len(parent.children) > 1:
            modifiers = [c for c in parent.children[:-1] if c.label in ("ADJP", "NML", "PP", "VP")]
            if any(c is e for c in modifiers for e in exact):
                dissolved.update(map(id, exact))

    def replace(node: Tree, children: list[Tree]) -> list[Tree]:
        if node.is_word:
            return [joined] if node is parts[0] else [] if any(node is p for p in parts) else [node]
        return children if id(node) in dissolved else [over(node, children)]

    return rewrite(tree, replace)[0]


# Each rewrite, the share of sentences that get it, and text without which it changes nothing.
_REWRITES: list[tuple[Callable[[Tree], Tree], float, re.Pattern[str]]] = [
    (split_hyphens, 0.4, re.compile(r"\w-\w")),
    (join_hyphens, 0.25, re.compile(r"\w ?- ?\w")),
    (straight_quotes, 0.4, re.compile("[“”’`]|''")),
    (curly_quotes, 0.15, re.compile("[\"'`]")),
    (drop_apostrophes, 0.04, re.compile("['’]")),
    (drop_final_stop, 0.08, re.compile(r"[.?!]\s*$")),
    (lower_case, 0.06, re.compile("")),
    (upper_case, 0.005, re.compile("")),
]
# Questions are rare in treebanks, so they are shown again, at times as people type them in a box.
_QUESTION_REWRITES = [(drop_final_stop, 0.4, re.compile("")), (lower_case, 0.4, re.compile(""))]
_EMOJI_SHARE = 0.008
_DERIVED_SHARE = 0.25  # of the plain statements


def augment_english(nlp: Language, example: Example, *, level: float) -> Iterator[Example]:
    text = example.reference.text
    plans: list[list[Any]] = [_REWRITES]
    if text.rstrip().endswith("?") and random.random() < level:
        plans.append(_QUESTION_REWRITES)
    for plan in plans:
        chosen = [
            f for f, share, cue in plan if random.random() < share * level and cue.search(text)
        ]
        if not chosen:
            # spacy-transformers cannot align a batch that holds one Doc twice.
            yield example if plan is _REWRITES else example.copy()
            continue
        trees, sizes = trees_of(example.reference), {len(example.reference)}
        for change in chosen:
            trees = [change(tree) for tree in trees]
            sizes.add(sum(len(tree.words) for tree in trees))
        changed = _in_place_of(nlp, example, trees)
        if TEACHER in example.reference.user_data and len(sizes) == 1:
            # The words are only respelt, so what the teacher made of them still holds.
            changed.reference.user_data[TEACHER] = example.reference.user_data[TEACHER]
            changed.reference.tensor = example.reference.tensor
        yield changed


def augment_and_derive(nlp: Language, example: Example, *, level: float) -> Iterator[Example]:
    """As `augment_english`, with emoji, and with other kinds of sentence made from statements."""
    variants = [example]
    if random.random() < _EMOJI_SHARE * level:
        variants = [_in_place_of(nlp, example, list(map(add_emoji, trees_of(example.reference))))]
    if random.random() < _DERIVED_SHARE * level:
        derived = filter(None, map(derive, trees_of(example.reference)))
        variants += [_in_place_of(nlp, example, [tree]) for tree in derived]
    parsers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, DelimiterParser)]
    known = {label for parser in parsers for label in (*parser.labels, *parser.tags)}
    changed = (each for variant in variants for each in augment_english(nlp, variant, level=level))
    # A small treebank may have no label for an emoji or a question.
    yield from [e for e in changed if not known or _labels(e) <= known] or [example]


def _labels(example: Example) -> set[str]:
    parses = read_parses(example.reference)
    return {*(t for p in parses for t in p.tags), *(b[0] for p in parses for b in p.brackets)}


def _in_place_of(nlp: Language, example: Example, trees: list[Tree]) -> Example:
    """The rewrites do not keep traces in step, so their trees say nothing of them."""
    words = [word for tree in trees for word in tree.words]
    reference = doc_from_parses(nlp.vocab, words, [Parse.of(t)._replace(traces=()) for t in trees])
    if (annotated := example.reference.user_data.get(ANNOTATED)) is not None:
        reference.user_data[ANNOTATED] = [tag for tag in annotated if tag != EMPTY]
    return example_with_gold_tokens(reference)


def _varied(file: Path) -> Iterator[Tree]:
    nlp = Language()
    rows = read_sentences(file, nlp.vocab)
    docs = (doc_from_parses(nlp.vocab, words, [p._replace(traces=())]) for words, p in rows)
    variants = (v for d in docs for v in augment_and_derive(nlp, Example(d, d), level=1.0))
    return (tree for variant in variants for tree in trees_of(variant.reference))


def write_copies(
    corpus: Path, output: Path, n_copies: int, substitute: bool, log: Callable[[str], None]
) -> None:
    """OUTPUT/COPY/NAME.spacy. From these, training needs no augmenter, and so no Docs."""
    for file in map(Path, corpus_files(corpus)):
        given = read_corpus_trees(file) if substitute else []
        inside = file.relative_to(corpus) if corpus.is_dir() else Path(file.name)
        # `teach` takes files of one name for one source.
        name = f"{inside.stem}-substituted" if substitute else inside.stem
        for copy in range(1, n_copies + 1):
            random.seed(f"{file.stem} {copy}")
            trees = substituted(given) if substitute else _varied(file)
            path = output / str(copy) / inside.with_name(f"{name}.spacy")
            log(f"{path}: {write_corpus(trees, path, SENTENCES_PER_DOC):,} trees")
