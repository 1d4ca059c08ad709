"""From sentences to Parses, with calibrated confidence."""

import json
from collections.abc import Sequence

import numpy

from ..ml.network import Network
from ..ml.sentences import Sentence
from ..trees.parse import Parse
from ..trees.tree import Tree
from .tokenization import HABITS


def _plain(network: Network, sentence: Sentence) -> Sentence:
    if "".join(sentence.words).isascii():
        return sentence
    plain = HABITS.get(network.conventions.tokenizer, HABITS[None]).plain
    return sentence._replace(words=[w if w.isascii() else plain(w) for w in sentence.words])


def best_parses(network: Network, sentences: Sequence[Sentence], width: int) -> list[Parse]:
    worded = [i for i, sentence in enumerate(sentences) if sentence.words]
    parses: dict[int, Parse] = {}
    for found in network.decoder(width)([_plain(network, sentences[i]) for i in worded]):
        parses.update(zip(map(worded.__getitem__, found.sentences), found.parses))
    if rules := network.conventions.head_rules and json.dumps(network.conventions.head_rules):
        parses = {i: parse._replace(head_rules=rules) for i, parse in parses.items()}
    return [parses.get(i) or Parse(sentence.n_tokens) for i, sentence in enumerate(sentences)]


def with_given_tags(parse: Parse, sentence: Sentence) -> Parse:
    """A word that came with a tag keeps it, and that tag is taken to be sure."""
    given = [sentence.doc[i].tag_ for i in sentence.tokens]
    sure = parse.confidence
    if sure is not None:
        sure = sure._replace(tags=[1.0 if tag else p for tag, p in zip(given, sure.tags)])
    return parse._replace(tags=[a or b for a, b in zip(given, parse.tags)], confidence=sure)


def best_trees(
    network: Network, sentence: Sentence, k: int, width: int, use_tags: bool
) -> list[tuple[Tree, float]]:
    [found] = network.decoder(width, k)([_plain(network, sentence)])
    # Several derivations may give one tree: under the binary system, or around a bracket.
    trees: dict[Tree, float] = {}
    for parse, log_prob in zip(found.parses, found.log_probs):
        parse = parse._replace(confidence=None)
        tree = (with_given_tags(parse, sentence) if use_tags else parse).to_tree(sentence.words)
        trees[tree] = trees.get(tree, 0.0) + float(numpy.exp(log_prob))
    return sorted(trees.items(), key=lambda pair: -pair[1])
