"""From sentences to Parses, with calibrated confidence."""

import json
from collections.abc import Sequence
from itertools import islice

import numpy

from ..doc.parse import Confidence, Parse, as_stored
from ..ml.calibration import probabilities
from ..ml.decoding import decode
from ..ml.network import Network
from ..ml.sentences import Sentence
from ..trees.tree import Tree


def best_parses(network: Network, sentences: Sequence[Sentence], width: int) -> list[Parse]:
    parses = [Parse(sentence.n_tokens) for sentence in sentences]
    worded = [i for i, sentence in enumerate(sentences) if sentence.words]
    rules = json.dumps(network.conventions.head_rules) if network.conventions.head_rules else ""
    inputs = [sentences[i] for i in worded]
    for found in decode(network.core, network.inventory, inputs, width=width):
        sure = {
            kind: iter(as_stored(probabilities(features, network.calibration[kind])))
            for kind, features in found.features.items()
        }
        for number, tags, brackets, functions, _ in found.candidates:
            confidence = Confidence(
                sentence=next(sure["sentence"]),
                tags=list(islice(sure["tag"], len(tags))),
                phrases=list(islice(sure["phrase"], len(brackets))),
            )
            n_tokens = inputs[number].n_tokens
            parses[worded[number]] = Parse(n_tokens, tags, brackets, confidence, functions, rules)
    return parses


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
    [found] = decode(network.core, network.inventory, [sentence], width=width, k=k)
    # Several derivations may give one tree: under the binary system, or around a bracket.
    trees: dict[Tree, float] = {}
    for _, tags, brackets, functions, log_prob in found.candidates:
        parse = Parse(len(tags), tags, brackets, None, functions)
        tree = (with_given_tags(parse, sentence) if use_tags else parse).to_tree(sentence.words)
        trees[tree] = trees.get(tree, 0.0) + float(numpy.exp(log_prob))
    return sorted(trees.items(), key=lambda pair: -pair[1])
