"""The paper's experiment: train several transition systems alike, and compare them."""

import json
from collections.abc import Callable, Mapping
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy
from spacy.vocab import Vocab
from thinc.api import Config

from ..corpora.stored import read_corpus_trees, read_sentences
from ..evaluation.analyses import compare_trees, describe_system, prose_rule_losses
from ..evaluation.brackets import judge
from ..evaluation.params import Params
from ..evaluation.statistics import f1_of, paired_bootstrap
from ..evaluation.tables import markdown_table
from ..files import atomic_write
from ..pipeline.loading import load
from ..transitions import get_system
from .corpus import read_labels
from .evaluate import Gold, parse_and_time
from .loop import MODEL_FOLDER, is_trained, train


def compare_systems(
    make_config: Callable[[dict[str, Any]], Config],
    seeds: Mapping[str, int],
    test_path: str,
    params: Params,
    output: Path,
    log: Callable[[str], None],
) -> None:
    """`seeds` gives each system's number of runs. The first system is the baseline."""
    test = list(read_sentences(test_path, Vocab()))
    train_trees = read_corpus_trees(make_config({})["paths"]["train"])
    inventories = {name: describe_system(get_system(name), train_trees) for name in seeds}
    phrases = read_labels(make_config({})["paths"]["train"])["phrases"]
    for name, inventory in inventories.items():
        inventory["classes"] = len(set(get_system(name).moves(phrases)))
    models: dict[str, list[Path]] = {name: [] for name in seeds}
    for name, count in seeds.items():
        for seed in range(count):
            config = make_config({"system.seed": seed, "components.delimiter_parser.system": name})
            folder = output / f"{name}-{seed}"
            if not is_trained(config, folder):
                log(f"Training {name}, seed {seed}")
                train(config, folder, log)
            models[name].append(folder / MODEL_FOLDER)
    results = {name: _test(paths, test, params) for name, paths in models.items()}
    baseline = next(iter(results.values()))["counts"]
    for result in results.values():
        counts = result.pop("counts")
        result["f1"] = f1_of(counts.sum(axis=1)).tolist()
        result["difference"] = paired_bootstrap(counts, baseline)
    report = {
        "systems": results,
        "inventories": inventories,
        "prose_rule": prose_rule_losses(train_trees),
    }
    for name, text in (
        ("report.json", json.dumps(report, indent=1)),
        ("report.md", _markdown(report)),
    ):
        with atomic_write(output / name) as stream:
            stream.write(text + "\n")
    _plot(report, output / "report.svg")


def _test(models: list[Path], test: Gold, params: Params) -> dict[str, Any]:
    counts, speeds, pairs, dev = [], [], [], []
    for path in models:
        nlp = load(str(path), dependencies=False)
        dev.append(100 * nlp.meta["performance"]["const_f"])
        parses, speed = parse_and_time(nlp, test)
        speeds.append(speed)
        counts.append(
            [astuple(judge(g, p.brackets, params).counts) for (_, g), p in zip(test, parses)]
        )
        pairs += [(g.to_tree(words), p.to_tree(words)) for (words, g), p in zip(test, parses)]
    found = {"counts": numpy.array(counts, float), "speed": round(numpy.median(speeds)), "dev": dev}
    return found | compare_trees(pairs, params)


def _markdown(report: dict[str, Any]) -> str:
    systems = report["systems"]
    first = next(iter(systems))
    overview = {
        name: {
            "F1": float(numpy.mean(r["f1"])),
            "each seed": ", ".join(f"{f1:.2f}" for f1 in r["f1"]),
            f"less {first} (95% interval)": ""
            if name == first
            else "{:+.2f} ({:+.2f} to {:+.2f})".format(*r["difference"]),
            "dev F1": float(numpy.mean(r["dev"])),
            "words per CPU second": r["speed"],
        }
        for name, r in systems.items()
    }

    def per_run(name: str, counts: dict[str, int]) -> dict[str, int]:
        return {key: round(count / len(systems[name]["f1"])) for key, count in counts.items()}

    def by_arity(key: str) -> dict[str, dict[str, Any]]:
        return {
            name: {a: row[key] for a, row in r["by_arity"].items()} for name, r in systems.items()
        }

    phrases = {"gold": per_run(first, by_arity("gold")[first])}
    phrases |= {name: per_run(name, row) for name, row in by_arity("predicted").items()}
    confusion = {a: per_run(first, row) for a, row in systems[first]["arity_confusion"].items()}
    tables = {
        "Accuracy and speed": markdown_table("system", overview),
        "Actions on the training trees": markdown_table("system", report["inventories"]),
        "Phrases by arity": markdown_table("trees", phrases),
        f"Gold against predicted arity of matched phrases ({first})": markdown_table(
            "gold", confusion
        ),
        **{
            f"{k.capitalize()} by arity": markdown_table("system", by_arity(k))
            for k in ("precision", "recall", "f1")
        },
        "Delimiter errors": markdown_table(
            "system", {n: per_run(n, r["delimiter_errors"]) for n, r in systems.items()}
        ),
        "The prose rule for d-Shift": markdown_table("trees", {"training": report["prose_rule"]}),
    }
    parts = [
        "# Transition systems compared",
        "Figures are means over seeds.",
        "![F1, overall and by arity](report.svg)",
    ]
    return "\n\n".join(parts + [f"## {title}\n\n{table}" for title, table in tables.items()])


def _plot(report: dict[str, Any], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    overall, by_arity = figure.subplots(1, 2)
    for name, result in report["systems"].items():
        overall.plot([name] * len(result["f1"]), result["f1"], "o")
        scores = {arity: row["f1"] for arity, row in result["by_arity"].items()}
        by_arity.plot(list(scores), list(scores.values()), "o-", label=name)
    overall.tick_params("x", labelrotation=20)
    overall.set(ylabel="labelled F1", title="Each run")
    by_arity.set(xlabel="children", title="By arity")
    by_arity.legend()
    with rc_context({"svg.fonttype": "none"}), atomic_write(path) as stream:
        figure.savefig(stream, format="svg", metadata=dict.fromkeys(["Date", "Creator"]))
