"""Train Stanza's and SuPar's default parsers briefly, so that their speed can be measured.

The models are far from converged, and their accuracy means nothing.
"""

import argparse
import json
import os
import random
import subprocess
from pathlib import Path

from spacy_delim.corpora.stored import read_corpus_trees

# The published settings of SuPar's CRF parser, which its command takes from a file.
SUPAR_SETTINGS = """[Network]
n_char_embed = 50
n_feat_embed = 100
[Optimizer]
lr = 2e-3
mu = .9
nu = .9
eps = 1e-12
weight_decay = 0
clip = 5.0
decay = .75
decay_steps = 5000
update_steps = 1
[Run]
batch_size = 1000
epochs = 1
patience = 1
"""
# Stanza scores dev with CoreNLP, on Java. A single epoch needs no score.
STANZA_TRAINING = """
from unittest.mock import MagicMock
from stanza.models import constituency_parser
from stanza.models.constituency import parser_training
parser_training.EvaluateParser = MagicMock()
parser_training.run_dev_set = lambda *args: (0.0, None, None)
constituency_parser.main()
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/train/masc.spacy")
    parser.add_argument("--stanza", metavar="PYTHON", help="an interpreter that has Stanza")
    parser.add_argument("--supar", metavar="PYTHON", help="an interpreter that has SuPar")
    parser.add_argument("--output", type=Path, default=Path("training/peers"))
    parser.add_argument("--trees", type=int, default=150)
    args = parser.parse_args()
    random.seed(0)
    out = args.output.resolve()
    out.mkdir(parents=True, exist_ok=True)
    everything = [tree for tree in read_corpus_trees(args.corpus) if len(tree.words) > 2]
    trees = random.sample(everything, args.trees)
    for name, root, part in [("train", "ROOT", trees), ("dev", "ROOT", trees[:10])]:
        (out / f"{name}.mrg").write_text("".join(f"({root} {tree})\n" for tree in part))
    tags = {word: tag for tree in everything for word, tag in zip(tree.words, tree.tags)}
    (out / "tags.json").write_text(json.dumps(tags))
    words = sorted({word.lower() for tree in trees for word in tree.words if word.isalnum()})
    rows = [
        " ".join([word, *(f"{random.gauss(0, 0.3):.3f}" for _ in range(100))])
        for word in ["unk", *words]
    ]
    (out / "vectors.txt").write_text("\n".join(rows) + "\n")
    (out / "supar.ini").write_text(SUPAR_SETTINGS)
    if args.stanza:
        convert = ["stanza.utils.pretrain.convert_pretrain", "vectors.pt", "vectors.txt"]
        subprocess.run([args.stanza, "-m", *convert], cwd=out, check=True)
        options = (
            "--train_file train.mrg --eval_file dev.mrg --wordvec_pretrain_file vectors.pt "
            f"--shorthand en_masc --no_retag --no_multistage --epochs 1 --epoch_size {args.trees} "
            "--train_batch_size 10 --lang en --save_dir . --save_name stanza.pt --no_checkpoint"
        )
        subprocess.run([args.stanza, "-c", STANZA_TRAINING, *options.split()], cwd=out, check=True)
    if args.supar:
        command = (
            "supar.cmds.crf_con train -b -c supar.ini -p ./supar.pt -f char --threads 1 "
            "--train train.mrg --dev dev.mrg --test dev.mrg --embed vectors.txt --buckets 8 --mbr"
        )
        settings = os.environ | {"TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1"}
        subprocess.run([args.supar, "-m", *command.split()], cwd=out, env=settings, check=True)


if __name__ == "__main__":
    main()
