import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..collection.writing import Options, write_essays
from ..errors import DelimError
from ..files import STDIN, Source, refuse_overwriting
from ..inputs.essays import Essay, Sentence
from ..lines import checked_lines, read_lines
from ..query.pattern import names_functions, names_traces
from ..query.rewriting import Rewrite, apply_all, read_script
from .console import add_functions, add_traces, tell
from .formats import format_of
from .inputs import Inputs, add_input_arguments
from .search import add_head_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("script", metavar="SCRIPT", help="a file of Tsurgeon's rules")
    add_input_arguments(parser)
    parser.add_argument(
        "--then", action="append", default=[], metavar="SCRIPT", help="another, to run after it"
    )
    parser.add_argument("-o", "--output", default=STDIN, metavar="FILE", help="of brackets")
    parser.add_argument("--format", choices=["brackets", "pretty"], help="default: one tree a line")
    parser.add_argument("--root", metavar="LABEL", help="put each tree under a node such as ROOT")
    add_functions(parser)
    add_traces(parser)
    add_head_rules(parser)
    parser.set_defaults(raw=True)  # a treebank is rewritten as it stands


def _rewritten(essay: Essay, rules: Sequence[Rewrite], counts: Counter[str]) -> Iterator[Sentence]:
    for sentence in essay.sentences:
        try:
            tree = sentence.tree and apply_all(rules, sentence.tree)
        except DelimError as error:
            raise essay.fault(f"tree {sentence.number}: {error}") from None
        counts.update(read=bool(sentence.tree), deleted=bool(sentence.tree and not tree))
        if tree or not sentence.tree:
            yield sentence._replace(tree=tree)


def run(args: argparse.Namespace) -> None:
    format_of(args.output, ["brackets"], "brackets")
    refuse_overwriting(args.output, paths := [args.script, *args.then])
    inputs, counts = Inputs(args), Counter[str]()
    scripts = {path: list(checked_lines(read_lines(Source.of(path)), path, None)) for path in paths}
    text = "\n".join(line for lines in scripts.values() for line in lines if line[:1] != "%")
    traces = args.traces or bool(names_traces(text))
    functions = args.functions or bool(names_functions(text))
    options = {"head_rules": inputs.head_rules(), "functions": functions, "traces": traces}
    rules = [rule for path in paths for rule in read_script(scripts[path], path, **options)]
    essays = (replace(e, sentences=_rewritten(e, rules, counts)) for e in inputs.essays())
    shown = Options(functions, args.root, traces=traces)
    write_essays(essays, args.output, args.format or "brackets", shown)
    if counts["deleted"]:
        tell(f"The rules deleted {counts['deleted']:,} of {counts['read']:,} trees")
