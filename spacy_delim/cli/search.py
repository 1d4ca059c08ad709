import argparse
from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

from ..collection import study
from ..collection.tables import TABLE_FORMATS
from ..collection.tallies import Frequencies, Totals
from ..errors import DelimError
from ..files import STDIN, Source, atomic_write
from ..lines import checked_lines, read_lines
from ..query.named import Named, read_named
from ..query.pattern import Pattern, hint_for
from .console import add_functions, add_table_output, add_word_count, tell
from .formats import format_of
from .inputs import Inputs, add_input_arguments, add_selection_options


def add_pattern_options(parser: argparse.ArgumentParser) -> None:
    add_functions(parser)
    parser.add_argument("--raw", action="store_true", help="keep function tags, indices and traces")
    parser.add_argument(
        "--head-rules",
        metavar="NAME_OR_FILE",
        help="collins, content, or a JSON file; default: the model's own, or collins",
    )


def add_patterns_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--patterns", metavar="FILE", help="lines such as: of_phrases = PP < (IN < of)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pattern", nargs="?", metavar="PATTERN", help="such as 'NP < (PP <# (IN < of))'"
    )
    add_input_arguments(parser)
    add_selection_options(parser)
    add_patterns_file(parser)
    add_pattern_options(parser)
    parser.add_argument("--format", choices=["lines", "csv"], help="csv: a row for each match")
    parser.add_argument(
        "--words", action="store_true", help="print each match's words, not brackets"
    )
    other = parser.add_mutually_exclusive_group()
    other.add_argument(
        "--count", action="store_true", help="print only the number of nodes matched"
    )
    other.add_argument(
        "--per-essay", action="store_true", help="a table of each essay's counts and rates"
    )
    other.add_argument(
        "--frequencies", action="store_true", help="a table of how often each wording matches"
    )
    add_word_count(parser)
    add_table_output(parser)


def _hint(text: str, args: argparse.Namespace) -> None:
    if hint := hint_for(text, functions=args.functions, raw=args.raw):
        tell(f"hint: {hint}")


def make_pattern(text: str, inputs: Inputs, args: argparse.Namespace) -> Pattern:
    pattern = Pattern(text, head_rules=inputs.head_rules(), functions=args.functions or args.raw)
    _hint(text, args)
    return pattern


def read_patterns(inputs: Inputs, args: argparse.Namespace, built_in: Iterable[str] = ()) -> Named:
    lines = checked_lines(read_lines(Source.of(args.patterns)), args.patterns, None)
    options: dict[str, Any] = {
        "head_rules": inputs.head_rules(),
        "functions": args.functions or args.raw,
    }
    named = read_named(lines, args.patterns, built_in, **options)
    for pattern in named.patterns.values():
        _hint(pattern.text, args)
    return named


def _print(
    inputs: Inputs, patterns: dict[str, Pattern], args: argparse.Namespace, *, placed: bool
) -> None:
    """Without their places, the matches are a file of trees."""
    matches = (
        (name, place, node)
        for place, tree, _ in inputs.trees()
        for name, pattern in patterns.items()
        for node in pattern.findall(tree)
    )
    with atomic_write(args.output) as stream:
        if args.count:
            counts = Counter(name for name, _, _ in matches)
            stream.writelines(f"{name}\t" * bool(name) + f"{counts[name]}\n" for name in patterns)
        for name, place, node in matches:
            words = " ".join(" ".join(node.words).split()) if args.words else None
            shown = words or node.to_string(functions=args.functions or args.raw)
            stream.write("\t".join(filter(None, [place, name] * placed + [shown])) + "\n")


def run(args: argparse.Namespace) -> int:
    if args.patterns and args.pattern is not None:
        args.files.insert(0, args.pattern)
    elif not args.patterns and args.pattern is None:
        raise DelimError("give a pattern and then the files, or --patterns FILE")
    inputs = Inputs(args)
    if args.patterns:
        patterns = read_patterns(inputs, args, study.BUILT_IN_COUNTS).patterns
    else:
        patterns = {"": make_pattern(args.pattern, inputs, args)}
    if args.frequencies:
        return inputs.tally(Frequencies(patterns))
    if args.per_essay:
        columns = study.RATE_COLUMNS["" in patterns :]
        return inputs.tabulate(columns, lambda e: study.rate_rows(e, patterns, args.word_count))
    format = args.format or format_of(args.output, ("brackets", *TABLE_FORMATS), "lines")
    if args.count and format in TABLE_FORMATS and args.output != STDIN:
        return inputs.tally(Totals(patterns))
    if not args.count and format in TABLE_FORMATS:
        rows = partial(study.match_rows, patterns=patterns, functions=args.functions)
        return inputs.tabulate(study.match_columns(patterns), rows)
    _print(inputs, patterns, args, placed=format == "lines")
    return 0
