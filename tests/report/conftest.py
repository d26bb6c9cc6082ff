"""A made-up run of two corpora, put through the report's own stages. No model is trained, and no judge asked."""

import contextlib
import importlib
from itertools import product

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from restyle.core.model_folder import folder_digest
from restyle.core.params import Params, overlay
from restyle.core.storage import write_json, write_lines
from restyle.data.corpus import Benchmark, Corpus, CorpusInfo, Example
from restyle.metrics.agreement import Agreement
from restyle.metrics.metric import QUALITY, ScoredRun, mean_rows, write_runs
from restyle.pipeline.profiles import sync
from restyle.report.findings import Findings
from restyle.report.ratings.key import text_digest
from restyle.text.tokens import Tokenizer
from support import DEMO, commit, overlap_statistics, run

HOSTILE = "=1+1 </script><img src=x onerror=document.title='run'> a|b \\input{x} 50% & $x_1$ *[l](http://x.invalid)*"
ACCURACY = {"ar": 0.9, "nar": 0.4, "nar-id": 0.1, "latent": 0.6, "latent-s": 0.7, "edit": 0.9, "edit-search": 0.99}
ACCURACY["nar-kd"] = 0.5
SEEDS = [1, 2]
SIGNATURES = {"acc": "x", "style": "v1|heads:0|a-reader@0", "meaning": "v1|heads:0|a-reader@0+a-matcher@1|to:x"}


def examples(references):
    """The first sentence has no reference, so `human` skips it."""
    return [
        Example(
            f"{HOSTILE} dish {number} was {old} today .",
            style,
            to,
            [f"{HOSTILE} dish {number} was {new} today .", f"dish {number} was {new} ."] * bool(references and number),
        )
        for style, to, old, new in (("negative", "positive", "bad", "good"), ("positive", "negative", "good", "bad"))
        for number in range(60)
    ]


def scored(system, test, accuracy, seed=0):
    generator = np.random.default_rng([seed, round(100 * accuracy)])
    hits = generator.random(len(test)) < accuracy
    swap = {"bad": "good", "good": "bad"}
    outputs = [
        " ".join(swap.get(word, word) if hit else word for word in example.source.split())
        for example, hit in zip(test, hits, strict=True)
    ]
    statistics = overlap_statistics(outputs, test)
    statistics |= dict.fromkeys(["acc", "acc_fasttext"], mean_rows(hits, 100))
    statistics |= dict.fromkeys(["ppl_gru", "ppl_ngram"], mean_rows(generator.normal(4 - accuracy, 0.3, len(test))))
    if any(example.references for example in test):
        style, meaning, fluency = hits * 0.9, *generator.uniform(0.7, 1, (2, len(test)))
        parts = (style, meaning, fluency, style * meaning * fluency)
        statistics |= {column: mean_rows(values, 100) for column, values in zip(QUALITY, parts, strict=True)}
    return ScoredRun(system, outputs, statistics)


def write_corpus(data, name, variants, released):
    test, folder, scores = examples(references=bool(released)), data / name, data / "_scores" / name
    info = CorpusInfo(styles=["negative", "positive"], tokenizer=Tokenizer(), training_text="=made_up <b>text</b>")
    lines = {"negative": ["bad"] * 3, "positive": ["good"] * 5}
    Corpus(info, lines, lines, test[:7]).save(folder / "text")
    Benchmark(test, {system: [] for system in released}).save(folder / "test")
    for variant, seed in product(variants, SEEDS):
        write_runs(scores / f"{variant}-s{seed}.jsonl", [scored(variant, test, ACCURACY[variant], seed)])
        write_json(folder / f"outputs/{variant}-s{seed}.json", {"passes": None})
    runs = [scored("copy", test, 0), scored("append", test, 0.5)]
    if referenced := [example for example in test if example.references]:
        runs.append(scored("human", referenced, 1))
    write_runs(scores / "baselines.jsonl", [*runs, *(scored(name, test, own) for name, own in released.items())])
    write_json(scores / "judges.json", {"source_accuracy": {"textcnn": 97.0}, "signatures": SIGNATURES})


def write_plot_data(folder):
    models = [f"{variant}-s{seed}" for variant, seed in product([*ACCURACY, "autoencoder-latent"], SEEDS)]
    points = pd.DataFrame({"strength": [0, 1], "acc": [0, 90], "bleu": 80, "self_bleu": [100, 50], "human_bleu": 20})
    attacks = pd.DataFrame({"steps": [1, 2], "suc": [90, None], "label_change": [10, 80], "text_change": [20, 100]})
    curve = pd.DataFrame({"step": [1, 2], "loss": [2, 1], "dev_score": 1, "dev_acc": [10, 90], "dev_self_bleu": 60})
    files = {f"curves/{model}": curve for model in models}
    files |= {f"sweeps/edit-s{seed}": points for seed in SEEDS}
    for file, rows in (("self-bleu", points.assign(acc_fasttext=[0, 90])), ("robustness", attacks)):
        files[f"figures/{file}"] = pd.concat(rows.assign(model=model) for model in models if model.startswith("latent"))
    for file, rows in files.items():
        (folder / file).parent.mkdir(exist_ok=True)
        rows.to_csv(folder / f"{file}.csv", index=False)


def write_attachments(reports, corpus):
    rest = ["other"] * (len(Benchmark.load(corpus / "test").examples) - 2)
    write_lines(corpus / f"outputs/nar-s{SEEDS[0]}.txt", ["rated once .", "rated twice .", *rest])
    write_lines(corpus / f"models/nar-s{SEEDS[0]}/weights", ["timed"])
    ratings = {"nar": (3.0, None), "ar": (4.0, 0.01), "nar-id": (3.5, 0.02), "edit": (3.1, 0.6)}
    aspects = ("style", "content", "fluency")
    study = {"raters": 3, "sentences": 10, "scale": [1, 5], "made_up": True, "baseline": "nar"}
    study["kappa"] = {"style": 0.5, "content": 0.25, "fluency": None}
    study["systems"] = {name: {aspect: {"mean": m, "p": p} for aspect in aspects} for name, (m, p) in ratings.items()}
    study |= {"model_seed": SEEDS[0], "lines": [1, 2], "rated": {"nar": text_digest(["rated once", "rated twice"])}}
    write_json(reports / "ratings/yelp-small.json", {"format": 1, "corpus": "yelp-small", **study})
    timings = [
        {"system": system, "device": "cpu", "threads": 1, "latency_ms": {"median": ms, "p95": 2 * ms}}
        | {"throughput": {"batch": 64, "sentences_per_second": 9000 / ms}, "other": "ignored"}
        for system, ms in {"ar": 12.0, "nar": 3.0, "edit": 0.5, "not in the table": 1.0}.items()
    ]
    speed = {"hardware": {"cpu": "An abacus", "cores": 2, "gpu": None}, "systems": timings}
    speed["models"] = {"nar": folder_digest(corpus / f"models/nar-s{SEEDS[0]}")}
    write_json(reports / "bench/yelp-small.json", {"format": 1, "corpus": "yelp-small", **speed})


def write_agreement(folder):
    """`overall` agrees at 0.5 by sentence in one set, and at 0.6 in the other, which has too few systems to rank."""
    folder.mkdir(parents=True)
    for name, systems, base in (("mir", 12, 0.5), ("dale", 3, 0.6)):
        rows = [
            Agreement(aspect, level, column, size, base - loss, base - loss - 0.1, base - loss + 0.1)
            for aspect, (level, size) in product(("style", "overall"), [("sentence", 300), ("system", systems)])
            for column, loss in {"acc": 0.2, "overall": 0, "overall - joint": -0.3}.items()
        ]
        pd.DataFrame(rows).to_csv(folder / f"{name}.csv", index=False)


@pytest.fixture(scope="session")
def hostile():
    """Every made-up sentence starts with this."""
    return HOSTILE


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    """The project. `yelp-small` has everything, and `paradetox` no model, reference or released system."""
    root = tmp_path_factory.mktemp("reported")
    values = overlay(DEMO, {"profile": "toy"})
    values["grid"] = {"seeds": SEEDS, "corpora": {"yelp-small": list(ACCURACY), "paradetox": []}}
    YAML().dump(values, root / "params.yaml")
    sync(root)
    write_corpus(root / "data/toy", "yelp-small", list(ACCURACY), {"DualRL": 0.8, "CrossAlign": 0.3, "ChatGPT": 0.65})
    write_corpus(root / "data/toy", "paradetox", [], {})
    write_plot_data(root / "data/toy/yelp-small")
    write_attachments(root / "reports", root / "data/toy/yelp-small")
    write_agreement(root / "reports/toy/agreement")
    (root / "dvc.yaml").write_text("stages: {}")
    run("git", "init", cwd=root)
    commit(root)
    with contextlib.chdir(root):
        reporting, stage = importlib.import_module("reporting"), importlib.import_module("stage").Stage
        params = Params.load()
        for job in params.value("jobs.corpora").values():
            reporting.corpus_report(stage(params, job))
        for function in (reporting.page, reporting.tabulate):
            function(stage(params, params.value("jobs.tabulate.toy")))
    return root


@pytest.fixture(scope="session")
def folder(reported):
    return reported / "reports/toy/corpora/yelp-small"


@pytest.fixture
def findings(folder):
    return Findings.load(folder / "data")
