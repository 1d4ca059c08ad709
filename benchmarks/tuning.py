"""What tuning on a few trees gains on their own kind, and what it costs on MASC dev."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from spacy_delim import Rewrite, load, read_trees
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.corpora.texts import read_genre
from spacy_delim.corpora.treebanks import craft
from spacy_delim.evaluation.brackets import Counts, judge
from spacy_delim.evaluation.params import COLLINS
from spacy_delim.evaluation.tables import markdown_table
from spacy_delim.training.evaluate import parse_gold_tokens
from spacy_delim.trees.parse import Parse

FINETUNE = Path(__file__).parent.parent / "configs" / "finetune.cfg"
KINDS = {  # the label that NEW takes the place of, and where
    "of": ("PP", "PP=n <, (IN < of)"),
    "subject": ("NP", "NP=n > S $+ VP"),
    "relative": ("SBAR", "SBAR=n > NP"),
}


def parsed(model, trees):
    return parse_gold_tokens(load(model, dependencies=False), [(t.words, None) for t in trees])


def f1(gold, found, aside="NEW"):
    total = Counts()
    for tree, parse in zip(gold, found):
        brackets = [(aside if label == "NEW" else label, *at) for label, *at in parse.brackets]
        total.add(judge(Parse.of(tree), brackets, COLLINS).counts)
    return 100 * total.f1


def new_brackets(each):
    return {(i, b) for i, brackets in enumerate(each) for b in brackets if b[0] == "NEW"}


def tuned(trees, folder, args):
    (path := folder / "trees.mrg").write_text(
        "".join(f"{tree.to_string(traces=True)}\n" for tree in trees), "utf-8"
    )
    command, model = ["tune", path, "--model", args.model], folder / "tuned"
    if args.finetune:
        command = ["train", FINETUNE, "--paths.train", path, "--paths.dev", path]
        command += ["--components.delimiter_parser.model.name", args.model, *args.overrides]
    started = time.perf_counter()
    run = [sys.executable, "-m", "spacy_delim", *command, "-o", model]
    subprocess.run(run, check=True, stdout=sys.stderr)
    return model / "model-last" if args.finetune else model, time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="holds masc.spacy and craft.spacy")
    parser.add_argument("craft", type=Path, help="the treebank's folder")
    parser.add_argument("text", type=Path, help="the folder of the open texts")
    parser.add_argument("--model", default="en_fast")
    parser.add_argument("--finetune", action="store_true", help="with that config, not `tune`")
    parser.add_argument("--cases", nargs="+", default=["own", *KINDS, "craft"])
    parser.add_argument("--seed", type=int, default=0)
    args, overrides = parser.parse_known_args()
    args.overrides, chance, rows = overrides, random.Random(args.seed), {}
    masc = read_corpus_trees(args.dev / "masc.spacy")
    on_masc = parsed(args.model, masc)
    blocks = [block.text for document in read_genre(args.text, "guides") for block in document]
    docs = load(args.model, dependencies=False).pipe(chance.sample(blocks, 600))
    own = [tree for doc in docs for tree in doc._.trees if tree]
    chance.shuffle(own)
    for case in args.cases:
        chance.seed(args.seed)
        trees, others, old = own[:50], own[50:], "NEW"
        if case in KINDS:
            old, pattern = KINDS[case]
            rule = Rewrite(pattern, "relabel n NEW")
            trees = [tree for tree in map(rule.apply, own) if "(NEW " in str(tree)][:50]
        elif case == "craft":
            files = craft(args.craft)["train"]
            published = [tree for file in files for tree in read_trees(file, functions=True)]
            trees = chance.sample(published, 500)
            others = read_corpus_trees(args.dev / "craft.spacy")
        with tempfile.TemporaryDirectory() as folder:
            model, seconds = tuned(trees, Path(folder), args)
            found = parsed(model, masc)
            row = {
                "seconds": seconds,
                "MASC before": f1(masc, on_masc),
                "after": f1(masc, found, old),
            }
            if case in KINDS:
                # Of the phrases of that kind that the model finds on MASC dev, under any label.
                plain = (
                    p._replace(brackets=[(old if x == "NEW" else x, *at) for x, *at in p.brackets])
                    for p in found
                )
                wanted = (rule.apply(p.to_tree(tree.words)) for p, tree in zip(plain, masc))
                given = new_brackets(parse.brackets for parse in found)
                for name, each in (("own", wanted), ("gold", map(rule.apply, masc))):
                    right = new_brackets(tree.brackets() for tree in each)
                    row[f"recall, {name}"] = 100 * len(right & given) / len(right)
                    row[f"precision, {name}"] = 100 * len(right & given) / max(len(given), 1)
            else:
                for name, used in (("own kind before", args.model), ("own kind after", model)):
                    row[name] = f1(others, parsed(used, others))
        rows[case] = row
    print(markdown_table("trees", rows))


if __name__ == "__main__":
    main()
