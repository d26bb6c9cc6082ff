"""One corpus's intervals, tests, tables and figures."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd

from restyle.metrics.runs import read_runs
from restyle.report.attachments import Ratings, Speed, read_attachment
from restyle.report.findings import About, Findings
from restyle.report.rendering import write_corpus
from restyle.report.resampling import RESAMPLES, intervals, paired_tests, resample
from restyle.report.sentences import draw_examples, sentences, sizes, statistics_by_system
from restyle.report.table import exact_table, read_results
from restyle.store.corpus import Benchmark, Corpus
from stage import Stage, launch, running

RATINGS, BENCH = Path("reports", "ratings"), Path("reports", "bench")


def plot_data(stage: Stage, corpus: str, variant: str, method: str, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """What the other stages left of one model, by its name in the findings."""
    model = stage.model(variant, seed)
    if method != "search":
        yield "curves", pd.read_csv(stage.curve(model)).assign(part=method)
    if method == "edit":
        yield "sweeps", pd.read_csv(stage.folder / "sweeps" / f"{model.name}.csv")
    if method == "latent":
        for name, file in (("sweeps", "self-bleu"), ("robustness", "robustness")):
            rows = pd.read_csv(stage.folder / "figures" / f"{file}.csv")
            yield name, rows[rows["model"] == model.name].drop(columns="model")
        owner = stage.params.value(f"jobs.latent.{stage.profile}-{corpus}-{model.name}.owner")
        curve = stage.curve(Path(f"autoencoder-{stage.model(owner, seed).name}"))
        yield "curves", pd.read_csv(curve).assign(part="autoencoder", system=owner)


def main(corpus: str) -> None:
    with running(corpus) as stage:
        results, seeds = (
            read_results(stage.params, corpus, partial(stage.scores, corpus)),
            stage.params.value("grid.seeds"),
        )
        groups = ["trained", "baselines"] if results.trained else ["baselines"]
        runs = [run for group in groups for run in read_runs(stage.scores(corpus, group).with_suffix(".jsonl"))]
        examples = Benchmark.load(stage.test).examples
        samples = resample(statistics_by_system(runs, examples), [f"{each.style} {each.to}" for each in examples])

        keys = {"sweeps": [], "robustness": [], "curves": ["part", "step"]}
        frames = {name: [pd.DataFrame(columns=["system", "seed", *more])] for name, more in keys.items()}
        for (variant, described), seed in product(results.variants.items(), seeds):
            for name, rows in plot_data(stage, corpus, variant, described.method, seed):
                frames[name].append(rows.assign(system=rows.get("system", variant), seed=seed))

        found = sentences(runs, examples)
        findings = Findings(
            about=About(
                corpus=corpus,
                profile=stage.profile,
                source=results.source,
                training_text=results.training_text,
                variants=results.variants,
                seeds=seeds,
                sizes=sizes(Corpus.load(stage.text), examples),
                resamples=RESAMPLES,
                source_accuracy=results.source_accuracy,
                signatures=results.signatures,
            ),
            scores=exact_table([results]),
            intervals=intervals(samples),
            tests=paired_tests(samples, list(results.trained), list(results.released)),
            examples=draw_examples(found),
            ratings=read_attachment(Ratings, RATINGS / f"{corpus}.json", corpus, stage.profile),
            speed=read_attachment(Speed, BENCH / f"{corpus}.json", corpus, stage.profile),
            # Variants that share an auto-encoder each bring its curve.
            **{name: pd.concat(parts).drop_duplicates() for name, parts in frames.items()},
        )
        write_corpus(findings, found, Path("reports", stage.profile, "corpora", corpus))


if __name__ == "__main__":
    launch(main)
