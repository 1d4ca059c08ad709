"""What can be found wrong with a training run before its first step."""

import tempfile
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from spacy.language import DEFAULT_CONFIG, Language
from thinc.api import Config

from ..corpora.stored import corpus_files
from ..errors import DelimError, InputError
from ..transitions import get_system


def check_config(config: Config, output: Path, log: Callable[[str], None]) -> None:
    """Raise for what would fail later, and log what the run will take no notice of."""
    given = config.interpolate()
    training = {**DEFAULT_CONFIG["training"], **given.get("training", {})}
    if training["max_steps"] <= 0 or training["max_epochs"] > 0:
        raise DelimError("set training.max_steps, and leave training.max_epochs at -1 or 0")
    if training["eval_frequency"] <= 0:
        raise DelimError("training.eval_frequency must be at least 1")
    try:
        output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output).close()
    except OSError as error:
        raise InputError(str(output), None, f"cannot write there: {error.strerror}") from None
    for remark in (*_check_readers(given), *_unused_settings(given, training)):
        log(f"warning: {remark}")


def _check_readers(given: Config) -> Iterator[str]:
    for name, reader in given.get("corpora", {}).items():
        if reader.get("@readers") != "spacy-delim.Corpus.v1":
            continue
        if reader.get("path") is None:
            raise DelimError(f"corpora.{name} has no path; pass --paths.train and --paths.dev")
        stems = {Path(file).stem for file in corpus_files(reader["path"])}
        for key in ("shares", "unannotated"):
            for stem in sorted(set(reader.get(key) or ()) - stems):
                yield f"corpora.{name}.{key} names {stem}, but the corpus has no {stem}.spacy"


def _unused_settings(given: Config, training: dict[str, Any]) -> Iterator[str]:
    if training["patience"]:
        yield "training.patience has no effect: the run takes all of max_steps"
    if not training["logger"]["@loggers"].startswith("spacy.ConsoleLogger"):
        yield "training.logger has no effect: `spacy train` uses it"
    total = training["optimizer"].get("total_steps")
    if isinstance(total, int) and total < training["max_steps"]:
        yield f"the learning rate is all but zero after step {total}, the optimizer's total_steps"
    for name, component in given.get("components", {}).items():
        if component.get("factory") == "delimiter_parser" and component.get("explore"):
            system = component.get("system", "delimiter")
            if get_system(system).machine.optimal is None:
                yield f"components.{name}.explore has no effect: {system} has no dynamic oracle"


def check_corpora(nlp: Language, dev_corpus: Callable, settings: dict[str, Any]) -> None:
    """Try an evaluation now, since the first real one may be hours away."""
    sample = list(islice(dev_corpus(nlp), 2))
    if not sample:
        raise DelimError(f"the dev corpus, {settings['dev_corpus']}, holds no examples")
    nlp.evaluate(sample)
