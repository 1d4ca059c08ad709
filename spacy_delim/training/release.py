"""Turning a trained pipeline into a bundle: compact weights, and confidence calibrated on dev."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language

from ..errors import DelimError
from ..evaluation.brackets import judge
from ..evaluation.params import COLLINS, Params
from ..files import atomic_path
from ..ml import calibration
from ..ml.bundled import DESCRIPTION_FILE, TRACES_FILE, WEIGHTS_FILE
from ..ml.companions import COMPANIONS
from ..ml.network import LEARNT, Conventions, Network
from ..ml.rounding import INT8
from ..ml.sentences import bare_sentences, is_listener
from ..pipeline.loading import parser_of
from ..trees.heads import get_head_rules
from ..trees.parse import Parse
from .evaluate import Gold


def write_bundle(
    nlp: Language,
    dev: Gold,
    params: Params,
    folder: Path,
    *,
    lang: str | None,
    head_rules: str | None,
    int8: bool,
    segmenters: dict[str, bytes],
) -> None:
    parser = parser_of(nlp)
    network = parser._network.load()
    if is_listener(network.core):
        raise DelimError("a parser that listens to another component cannot be bundled alone")
    require_room_for_bundle(folder)
    if network.architecture is None:
        network.architecture = nlp.config.interpolate()["components"][parser.name]["model"]
    network.beam_width = parser.beam_width
    own = network.conventions
    network.conventions = (own if lang in (None, own.lang) else Conventions.of(lang))._replace(
        head_rules=get_head_rules(head_rules).data if head_rules else own.head_rules,
        punctuation=punctuation_tags(network.inventory.tags, params),
    )
    if segmenters:
        network.files |= segmenters
        network.conventions = network.conventions._replace(tokenizer=LEARNT, sentences=LEARNT)
    for layer in network.core.walk():
        if int8 and "dense_matrices" in layer.attrs:
            layer.attrs[INT8] = True
    with atomic_path(folder) as draft:
        network.write_bundle(draft)
        # Calibrate the weights as they will be loaded, after rounding.
        rounded = Network.named(draft).load()
        rounded.calibration = calibrate(rounded, dev, params)
        (draft / DESCRIPTION_FILE).write_bytes(rounded.description())


def require_room_for_bundle(folder: Path) -> None:
    files = {DESCRIPTION_FILE, TRACES_FILE, WEIGHTS_FILE, *COMPANIONS}
    if folder.exists() and {path.name for path in folder.iterdir()} - files:
        raise DelimError(f"{folder} holds other files; give a new folder, or a bundle to replace")


def punctuation_tags(tags: Iterable[str], params: Params) -> list[str] | None:
    return None if params.deleted == COLLINS.deleted else sorted(params.deleted.intersection(tags))


def calibrate(
    network: Network, dev: Gold, params: Params, prior: Sequence[Sequence[str]] = ()
) -> calibration.Calibration:
    """On the `prior` sentences, the present calibration holds. That steadies a small dev."""
    sentences = bare_sentences([*(words for words, _ in dev), *prior])
    features: dict[str, list[Any]] = defaultdict(list)
    right: dict[str, list[Any]] = defaultdict(list)
    for found in network.decoder(network.beam_width)(sentences):
        for kind, rows in found.features.items():
            features[kind].append(rows)
        for number, candidate in zip(found.sentences, found.parses):
            if number >= len(dev) and (sure := candidate.confidence):
                outcomes: Any = sure.tags, sure.phrases, [sure.sentence]
            else:
                outcomes = _outcomes(dev[number][1], candidate, params)
            for kind, own in zip(("tag", "phrase", "sentence"), outcomes):
                right[kind] += own
    fitted = {}
    for kind, parts in features.items():
        outcomes = numpy.array(right[kind], float)
        scored = ~numpy.isnan(outcomes)
        fitted[kind] = calibration.fit(numpy.vstack(parts)[scored], outcomes[scored])
    return fitted


def _outcomes(gold: Parse, found: Parse, params: Params) -> tuple[list[Any], ...]:
    verdict = judge(gold, found.brackets, params)
    tags = [a == b for a, b in zip(gold.tags, found.tags)]
    return tags, verdict.right(len(found.brackets)), [verdict.counts.is_exact]
