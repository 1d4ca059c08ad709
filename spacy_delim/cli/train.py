import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spacy.cli._util import import_code, parse_config_overrides
from spacy.util import load_config
from thinc.api import Config, ConfigValidationError

from ..errors import InputError
from ..extras import require
from ..training.gpu import use_gpu
from ..training.loop import MODEL_FOLDER, is_trained, train
from .console import add_gpu_id, tell


def add_config_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config",
        type=Path,
        metavar="CONFIG",
        help="a spaCy config; override its keys as in --paths.train FILE",
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    parser.add_argument(
        "--code", type=Path, metavar="FILE", help="Python to import first, as for spacy train"
    )
    parser.set_defaults(overrides=[])


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    add_gpu_id(parser)


def read_config(args: argparse.Namespace, extra: dict[str, Any]) -> Config:
    return load_config(args.config, overrides=parse_config_overrides(list(args.overrides)) | extra)


@contextmanager
def config_errors(path: Path) -> Iterator[None]:
    from catalogue import RegistryError

    try:
        yield
    except (ConfigValidationError, RegistryError, ImportError) as error:
        raise InputError(str(path), None, str(error).strip()) from None


def run(args: argparse.Namespace) -> None:
    require("torch", "train", "training")
    use_gpu(args.gpu_id)
    import_code(args.code)
    with config_errors(args.config):
        config = read_config(args, {})
        if is_trained(config, args.output):
            tell(f"{args.output / MODEL_FOLDER} is from just this run; remove it to train anew")
            return
        train(config, args.output, tell, args.gpu_id)
    tell(f"Saved {args.output / MODEL_FOLDER}")
