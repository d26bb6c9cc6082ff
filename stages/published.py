"""The stages of the DVC project in reports/published. None of them trains."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from restyle.core.errors import RestyleError
from restyle.core.storage import write_json
from restyle.core.terminal import tell
from restyle.data.corpora.catalogue import load_corpus
from restyle.data.corpus import Example
from restyle.metrics.metric import Metric, ScoredRun, signatures_of
from restyle.pipeline.reachable import Code
from restyle.report.published import BASELINES, JUDGED, PUBLISHED, PublishedCorpus
from restyle.report.published_graph import FINGERPRINTS
from restyle.report.sentences import draw_examples, sentences, sizes, statistics_by_system
from stage import Stage


def fingerprint(_stage: Stage) -> None:
    code = Code(Path())
    for name in ("score", "score_baselines", "judge"):
        write_json(PUBLISHED / FINGERPRINTS / f"{name}.json", code.reachable([f"published:{name}"]))


def _content(metrics: list[Metric], runs: list[ScoredRun], examples: list[Example]) -> Mapping[str, Any]:
    statistics = {name: seeds[0] for name, seeds in statistics_by_system(runs, examples).items()}
    return {"signatures": signatures_of(metrics), "statistics": statistics}


def score(stage: Stage) -> None:
    """Score one model's stored outputs, in every column that needs no trained judge."""
    from restyle.metrics.corpus_scores import corpus_metrics, score_runs
    from restyle.metrics.judges import PretrainedJudges

    corpus, name = PublishedCorpus(PUBLISHED / stage.corpus), stage.values["model"]
    text, test, _ = load_corpus(corpus.record.data)
    systems = {name: corpus.outputs(name, test.examples)}
    metrics = corpus_metrics(PretrainedJudges(corpus.record.pretrained, text.info.tokenizer), text, systems)
    corpus.save_scores(name, [name], _content(metrics, score_runs(metrics, systems), test.examples))


def score_baselines(stage: Stage) -> None:
    """Do the same for the yardsticks and the released systems, whose outputs are fetched and never stored."""
    from restyle.metrics.corpus_scores import baseline_systems, corpus_metrics, score_runs
    from restyle.metrics.judges import PretrainedJudges

    corpus = PublishedCorpus(PUBLISHED / stage.corpus)
    text, test, _ = load_corpus(corpus.record.data)
    systems = baseline_systems(text, test, corpus.record.yardsticks)
    metrics = corpus_metrics(PretrainedJudges(corpus.record.pretrained, text.info.tokenizer), text, systems)
    corpus.save_scores(BASELINES, [], _content(metrics, score_runs(metrics, systems), test.examples))


def judge(stage: Stage) -> None:
    """Fill the other columns for all the systems at once, so that one table never has two machines' judges."""
    from restyle.metrics.corpus_scores import baseline_systems, score_runs
    from restyle.metrics.judges import Judges

    corpus = PublishedCorpus(PUBLISHED / stage.corpus)
    profile = corpus.record.profile
    if not (folder := Path("data", profile, corpus.name, "judges")).exists():
        command = f"restyle profile {profile} && dvc repro --glob 'judge_*@{profile}-{corpus.name}' 'fetch_models@*'"
        raise RestyleError(f"This needs the judges that the grid trains in {folder}. Run `{command}`.")
    judges, (text, test, _) = Judges(folder), load_corpus(corpus.record.data)
    systems = {name: corpus.outputs(name, test.examples) for name in corpus.models}
    runs = score_runs(
        metrics := judges.trained_metrics(), systems | baseline_systems(text, test, corpus.record.yardsticks)
    )
    variants = {name: model.variant for name, model in corpus.models.items()}
    found = sentences([run._replace(system=variants.get(run.system, run.system)) for run in runs], test.examples)
    about = {
        "training_text": text.info.training_text,
        "sizes": sizes(text, test.examples),
        "source_accuracy": judges.source_accuracy(test.examples),
        "released": list(test.released),
        "directions": [example.direction for example in test.examples],
        "examples": [example.model_dump() for example in draw_examples(found)],
    }
    corpus.save_scores(JUDGED, list(corpus.models), {**about, **_content(metrics, runs, test.examples)})


def tables(_stage: Stage) -> None:
    from restyle.report.published_tables import regenerate

    changed = regenerate(Path())
    tell(f"Files that changed: {len(changed)}.")
