"""The `spacy-delim` command. Each subcommand is a file with `add_arguments` and `run`."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import DelimError
from ..garbage import collect_less_often
from .console import tell

_COMMANDS = {
    "parse": "parse text, and print one tree for each sentence",
    "search": "find the nodes that match a Tregex pattern",
    "measure": "measure syntactic complexity, as CSV",
    "rules": "count grammar rules, as CSV",
    "rewrite": "change trees by the rules of a Tsurgeon script",
    "draw": "draw trees as SVG, PDF, PNG, HTML or LaTeX",
    "serve": "do all this on a local page, in a browser",
    "trace": "show a derivation, action by action",
    "corpus": "parse a whole collection, resumably",
    "convert": "turn a treebank into a .spacy corpus, or into clean brackets",
    "score": "compare predicted with gold trees, as EVALB does",
    "analyze": "compare predicted with gold trees by arity and delimiter errors",
    "tune": "adapt a model to a few trees of your own",
    "prepare": "split and convert a known treebank",
    "trim": "cut a multilingual encoder's vocabulary down to one language",
    "train": "train from a spaCy config, resuming from a checkpoint",
    "boundaries": "train the model of sentence boundaries",
    "augment": "write copies of a corpus, each varied anew",
    "sample": "have a language model write text, for a teacher to read",
    "teach": "store what large models make of treebanks and text, for small ones to learn",
    "bundle": "make a compact, calibrated model from a trained pipeline",
    "package": "make a bundle into a distribution, which pip installs",
    "traces": "teach a bundle the empty elements of a corpus",
    "evaluate": "report a model's accuracy and calibration",
    "compare": "train several transition systems alike, and write a report",
}
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


def unquoted(argv: Sequence[str]) -> list[str]:
    """On Windows, `spacy project run` leaves the quotes around a path, which can hold none."""
    is_path = not {"search", "draw"}.intersection(argv[:1])  # a pattern may hold quotes
    return [re.sub('^"(.*)"$', r"\1", word) if is_path else word for word in argv]


def _read_arguments(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="spacy-delim", description="Constituency parsing for spaCy."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, job in _COMMANDS.items():
        command = commands.add_parser(
            name, help=job, description=f"{job[0].upper()}{job[1:]}.", allow_abbrev=False
        )
        if name in argv[:1]:  # only the chosen command pays for its imports
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
            if command.get_default("overrides") is None:  # options may stand among the files
                return command.parse_intermixed_args(argv[1:])
    args, rest = parser.parse_known_args(argv)
    args.overrides = rest
    return args


class _ClosedOutput(io.StringIO):
    def write(self, text: str) -> int:
        raise DelimError("standard output is closed")


def main(argv: Sequence[str] | None = None) -> int:
    collect_less_often()
    if sys.stdout is None:
        sys.stdout = _ClosedOutput()
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Line ends stay as in a file. Windows would turn CSV's into CR CR LF.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    try:
        argv = sys.argv[1:] if argv is None else argv
        args = _read_arguments(unquoted(argv) if os.name == "nt" else argv)
        status = args.run(args)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _INTERRUPTED
    except DelimError as error:
        tell(f"error: {error}")
    except MemoryError:
        tell("error: out of memory. A very long sentence is the usual cause.")
    except OSError as error:
        tell(f"error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    return 1


def _discard_output() -> None:
    """Python would otherwise fail again as it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
