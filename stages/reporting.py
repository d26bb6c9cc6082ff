"""The table of results, each corpus's intervals, tests, tables and figures, and the page."""

from collections.abc import Iterator
from itertools import chain, product
from pathlib import Path

import pandas as pd

from restyle.core.storage import read_json
from restyle.data.corpora.rated import RATED_SETS
from restyle.data.corpus import Benchmark
from restyle.methods.method import expand_template
from restyle.metrics.metric import read_runs
from restyle.metrics.significance import RESAMPLES
from restyle.pipeline.planning import plan, values_of
from restyle.report import agreement
from restyle.report.comparisons import compare_all
from restyle.report.dvc_views import write_metrics, write_plots
from restyle.report.findings import About, Findings, Ratings, Speed, read_attachment
from restyle.report.freshness import current_ratings, current_speed
from restyle.report.measured import Measured
from restyle.report.page import write_page
from restyle.report.provenance import run_record
from restyle.report.published import PUBLISHED
from restyle.report.rendering import write_corpus, write_results
from restyle.report.results import describe_variants, write_text
from restyle.report.sentences import draw_examples, sentence_scores, sentences, sizes, statistics_by_system
from stage import Stage

RATINGS, BENCH = Path("reports", "ratings"), Path("reports", "bench")


def tabulate(stage: Stage) -> None:
    folder = Path("reports", stage.params.value("profile"))
    write_results(
        [Findings.load(folder / "corpora" / name / "data") for name in stage.values["corpora"].split()], folder
    )
    # Every grid then has this folder, so the page can depend on it.
    write_text(folder / "agreement" / "README.md", agreement.index(_rated_sets(stage)))


def _rated_sets(stage: Stage) -> list[str]:
    return [job["rated"] for job in stage.params.section_or_empty("jobs.agreement").values()]


def page(stage: Stage) -> None:
    folder = Path("reports", stage.params.value("profile"))
    corpora = [folder / "corpora" / corpus for corpus in stage.values["corpora"].split()]
    own = agreement.read_sets({name: folder / "agreement" / f"{name}.csv" for name in _rated_sets(stage)})
    rated = own or agreement.read_sets({name: PUBLISHED / f"agreement-{name}.csv" for name in RATED_SETS})
    write_page(corpora, folder / "report.html", run_record(Path()), rated, borrowed=not own)


def _plots(stage: Stage, variant: str, method: str, seed: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield what a model's own steps plotted, by its name in the findings. Its teacher's plots are not its own."""
    for job in reversed(plan(stage.params, variant, seed, stage.corpus)):
        values = values_of(job, {"dir": stage.folder})
        for plot in job.step.plots:
            if plot.topic and (plot.part or values.get("variant", variant) == variant):
                rows = pd.read_csv(expand_template(plot.path).format(**values))
                rows = rows[rows.pop("model") == f"{variant}-s{seed}"] if "model" in rows else rows
                part = {"part": plot.part or method} if plot.topic == "curves" else {}
                yield plot.topic, rows.assign(**part, system=values.get("variant", variant), seed=seed)


def corpus_report(stage: Stage) -> None:
    corpus, profile, seeds = stage.corpus, stage.params.value("profile"), stage.params.value("grid.seeds")
    variants, test = describe_variants(stage.params, corpus), Benchmark.load(stage.folder / "test")
    models = {variant: [f"{variant}-s{seed}" for seed in seeds] for variant in variants}
    runs = [run for name in chain(*models.values(), ["baselines"]) for run in read_runs(stage.scores(f"{name}.jsonl"))]
    about = About(
        corpus=corpus,
        profile=profile,
        source=stage.params.value(f"corpora.{corpus}.data.source"),
        training_text=stage.tokens.info.training_text,
        variants=variants,
        seeds=seeds,
        sizes=sizes(stage.tokens, test.examples),
        resamples=RESAMPLES,
        **read_json(stage.scores("judges.json")),
    )
    passes = {
        variant: [read_json(stage.folder / "outputs" / f"{name}.json")["passes"] for name in names]
        for variant, names in models.items()
    }
    directions = [example.direction for example in test.examples]
    measured = Measured(about, statistics_by_system(runs, test.examples), passes, list(test.released), directions)

    keys = {"sweeps": [], "robustness": [], "curves": ["part", "step"]}
    frames = {name: [pd.DataFrame(columns=["system", "seed", *more])] for name, more in keys.items()}
    for (variant, described), seed in product(variants.items(), seeds):
        for name, rows in _plots(stage, variant, described.method, seed):
            frames[name].append(rows)

    # GYAFC's terms forbid passing it on, and a report is made to be passed on.
    found = [] if about.source == "gyafc" else sentences(runs, test.examples)
    folders = {variant: [stage.folder / "models" / name for name in names] for variant, names in models.items()}
    findings = Findings(
        about=about,
        examples=draw_examples(found),
        ratings=current_ratings(read_attachment(Ratings, RATINGS / f"{corpus}.json", corpus, profile), stage.folder),
        speed=current_speed(read_attachment(Speed, BENCH / f"{corpus}.json", corpus, profile), folders),
        **measured.frames(),
        # Variants that share a network each bring its curve.
        **{name: pd.concat(parts).drop_duplicates() for name, parts in frames.items()},
    )
    folder = Path("reports", profile, "corpora", corpus)
    write_corpus(findings, found, folder, compare_all(measured.bootstrap), sentence_scores(runs, test.examples))
    write_metrics(saved := Findings.load(folder / "data"), Path("metrics", corpus))
    write_plots(saved, Path("reports", profile, "plots", corpus))
