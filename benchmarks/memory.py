"""Peak memory while a model streams a million words, and how time and memory grow with size."""

import argparse
import resource
import time
import timeit
import tracemalloc
from itertools import cycle, islice

from spacy.tokens import Doc

from spacy_delim import Pattern, Tree, measure, roles
from spacy_delim.corpora.stored import read_corpus_trees
from spacy_delim.doc.gold import one_sentence
from spacy_delim.pipeline.loading import load


def cost(job, size):
    # timeit turns the garbage collector off, whose passes over the corpus would swamp a short job.
    seconds = min(timeit.repeat(lambda: job(size), timer=time.process_time, number=1, repeat=2))
    tracemalloc.start()
    job(size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", help="such as corpus/en/test/masc.spacy")
    parser.add_argument("--model", default="en_fast")
    parser.add_argument("--words", type=int, default=1_000_000, help="how many to stream")
    args = parser.parse_args()
    sentences = [" ".join(tree.words) for tree in read_corpus_trees(args.corpus)]
    nlp, n_words = load(args.model, dependencies=False), 0
    for doc in nlp.pipe(cycle(sentences)):
        n_words += sum(len(tree.words) for tree in doc._.trees if tree)
        if n_words >= args.words:
            break
    print(
        f"{n_words:,} words: peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"
    )

    def nested(n):
        return Tree.from_string("(VP (VB go) " * n + "(NN home)" + ")" * n)

    def one_long_sentence(n):
        words = list(islice(cycle(" ".join(sentences).split()), n))
        return nlp(one_sentence(Doc(nlp.vocab, words)))._.trees

    def by_number(n):
        doc = nlp("The dog ran home. " * n)
        return [doc._.trees[i] for i in range(n)]

    def alternatives(n):
        doc = nlp.make_doc("The dog ran home. " * n)
        sentences = [doc[i : i + 5] for i in range(0, len(doc), 5)]
        doc.spans["given"] = [sentence[:2] for sentence in sentences]
        return [constrained.k_best(sentence, 1) for sentence in sentences]

    def verbs(n):
        return roles(
            Tree.from_string(f"(S (NP (PRP We)) (VP {'(VB go) (, ,) ' * n}(CC or) (VB sit)))")
        )

    def every_node(n):
        return [(t.parent_of(node), node.head_word()) for t in [nested(n)] for node in t.subtrees()]

    constrained = nlp.create_pipe("delimiter_parser", config={"constraints": "given"})
    jobs = {
        "doc._.trees[i] in a loop, sentences": (by_number, 500),
        "k_best with constraints, sentences": (alternatives, 510),
        "roles, coordinated verbs": (verbs, 500),
        "parent_of and head_word, levels": (every_node, 900),
        "parsing one sentence, words": (one_long_sentence, 10_000),
        "reading, writing and drawing, levels": (lambda n: (str(t := nested(n)), t.to_svg()), 900),
        "searching and measuring, levels": (
            lambda n: (Pattern("VP << (VB .. NN)").findall(t := nested(n)), measure(t)),
            900,
        ),
        "compiling a pattern, relations": (lambda n: Pattern("NP" + " < NN" * n), 390),
    }
    for name, (job, size) in jobs.items():
        (seconds, peak), (more_seconds, higher_peak) = cost(job, size), cost(job, 10 * size)
        print(
            f"{name} {size:,} to {10 * size:,}: "
            f"time x{more_seconds / seconds:.1f}, memory x{higher_peak / peak:.1f}"
        )


if __name__ == "__main__":
    main()
