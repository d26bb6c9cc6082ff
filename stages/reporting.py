"""The table of results, each corpus's intervals, tests, tables and figures, and the page."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from restyle.metrics.runs import read_runs
from restyle.pipeline.planning import plan, values_of
from restyle.report.attachments import Ratings, Speed, read_attachment
from restyle.report.findings import About, Findings
from restyle.report.page import write_page
from restyle.report.rendering import write_corpus
from restyle.report.resampling import RESAMPLES, intervals, paired_tests, resample
from restyle.report.sentences import draw_examples, sentences, sizes, statistics_by_system
from restyle.report.table import exact_table, read_results, write_report
from restyle.steps.method import spell
from restyle.store.corpus import Benchmark
from stage import Stage

RATINGS, BENCH = Path("reports", "ratings"), Path("reports", "bench")


def tabulate(stage: Stage) -> None:
    results = [
        read_results(stage.params, name, partial(stage.scores, name)) for name in stage.values["corpora"].split()
    ]
    write_report(results, Path("reports", stage.params.value("profile")))


def page(stage: Stage) -> None:
    folder = Path("reports", stage.params.value("profile"))
    write_page([folder / "corpora" / corpus for corpus in stage.values["corpora"].split()], folder / "report.html")


def _plots(stage: Stage, variant: str, method: str, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """What a model's own steps plotted, by its name in the findings. Its teacher's plots are not its own."""
    for job in reversed(plan(stage.params, variant, seed, stage.corpus)):
        values = values_of(job, {"dir": stage.folder})
        for plot in job.step.plots:
            if plot.topic and (plot.part or values.get("variant", variant) == variant):
                rows = pd.read_csv(spell(plot.path).format(**values))
                rows = rows[rows.pop("model") == f"{variant}-s{seed}"] if "model" in rows else rows
                part = {"part": plot.part or method} if plot.topic == "curves" else {}
                yield plot.topic, rows.assign(**part, system=values.get("variant", variant), seed=seed)


def corpus_report(stage: Stage) -> None:
    corpus, profile, seeds = stage.corpus, stage.params.value("profile"), stage.params.value("grid.seeds")
    results = read_results(stage.params, corpus, partial(stage.scores, corpus))
    groups = ["trained", "baselines"] if results.trained else ["baselines"]
    runs = [run for group in groups for run in read_runs(stage.scores(corpus, group).with_suffix(".jsonl"))]
    examples = Benchmark.load(stage.folder / "test").examples
    samples = resample(statistics_by_system(runs, examples), [f"{each.style} {each.to}" for each in examples])

    keys = {"sweeps": [], "robustness": [], "curves": ["part", "step"]}
    frames = {name: [pd.DataFrame(columns=["system", "seed", *more])] for name, more in keys.items()}
    for (variant, described), seed in product(results.variants.items(), seeds):
        for name, rows in _plots(stage, variant, described.method, seed):
            frames[name].append(rows)

    found = sentences(runs, examples)
    findings = Findings(
        about=About(
            corpus=corpus,
            profile=profile,
            source=results.source,
            training_text=results.training_text,
            variants=results.variants,
            seeds=seeds,
            sizes=sizes(stage.tokens, examples),
            resamples=RESAMPLES,
            source_accuracy=results.source_accuracy,
            signatures=results.signatures,
        ),
        scores=exact_table([results]),
        intervals=intervals(samples),
        tests=paired_tests(samples, list(results.trained), list(results.released)),
        examples=draw_examples(found),
        ratings=read_attachment(Ratings, RATINGS / f"{corpus}.json", corpus, profile),
        speed=read_attachment(Speed, BENCH / f"{corpus}.json", corpus, profile),
        # Variants that share a network each bring its curve.
        **{name: pd.concat(parts).drop_duplicates() for name, parts in frames.items()},
    )
    write_corpus(findings, found, Path("reports", profile, "corpora", corpus))
