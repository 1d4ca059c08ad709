import argparse
from collections import Counter
from collections.abc import Iterable
from functools import partial

from ..collection import study
from ..collection.patterns import StudyPattern
from ..collection.tables import TABLE_FORMATS
from ..collection.tallies import Frequencies, Totals
from ..errors import DelimError
from ..files import STDIN, Source, atomic_write
from ..lines import checked_lines, read_lines
from ..query.named import Named, read_named
from ..query.pattern import names_functions, names_traces
from .console import add_functions, add_table_output, add_traces, add_word_count
from .formats import format_of
from .inputs import Inputs, add_input_arguments, add_selection_options


def add_pattern_options(parser: argparse.ArgumentParser) -> None:
    add_functions(parser)
    add_traces(parser)
    parser.add_argument("--raw", action="store_true", help="read a treebank as it is written")
    add_head_rules(parser)


def add_head_rules(parser: argparse.ArgumentParser) -> None:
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


def searching(args: argparse.Namespace, texts: Iterable[str | None]) -> Inputs:
    """The inputs, ready for these patterns and for those of --patterns."""
    is_asked = args.functions or args.traces or getattr(args, "patterns", None)
    is_named = any(names_functions(text) or names_traces(text) for text in filter(None, texts))
    return Inputs(args, keep_written=bool(is_asked or is_named))


def make_pattern(text: str, inputs: Inputs, args: argparse.Namespace) -> StudyPattern:
    shown = {"functions": args.functions or args.raw, "traces": args.traces}
    return StudyPattern(text, head_rules=inputs.head_rules(), **shown)


def read_patterns(inputs: Inputs, args: argparse.Namespace, built_in: Iterable[str] = ()) -> Named:
    lines = checked_lines(read_lines(Source.of(args.patterns)), args.patterns, None)
    return read_named(
        lines, args.patterns, built_in, partial(make_pattern, inputs=inputs, args=args)
    )


def _print(
    inputs: Inputs, patterns: dict[str, StudyPattern], args: argparse.Namespace, *, placed: bool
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
            words = " ".join(w.word or "" for w in study.words_of(node)) if args.words else ""
            own = {"functions": patterns[name].functions, "traces": patterns[name].traces}
            shown = " ".join(words.split()) or node.to_string(**own)
            stream.write("\t".join(filter(None, [place, name] * placed + [shown])) + "\n")


def run(args: argparse.Namespace) -> int:
    if args.patterns and args.pattern is not None:
        args.files.insert(0, args.pattern)
    elif not args.patterns and args.pattern is None:
        raise DelimError("give a pattern and then the files, or --patterns FILE")
    inputs = searching(args, [None if args.patterns else args.pattern])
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
        rows = partial(study.match_rows, patterns=patterns)
        return inputs.tabulate(study.match_columns(patterns), rows)
    _print(inputs, patterns, args, placed=format == "lines")
    return 0
