"""`restyle rank`: a user's outputs beside the published ones, the released systems and the yardsticks."""

from collections.abc import Mapping, Sequence

import pandas as pd

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.core.terminal import tell
from restyle.data.corpora.prepare import Prepared
from restyle.data.corpora.settings import Data
from restyle.metrics.metric import ScoredRun, Statistics, SystemOutputs, measure
from restyle.metrics.overlap import overlap_metrics
from restyle.metrics.quality.columns import corpus_scorer, quality_metrics
from restyle.metrics.settings import YardstickSettings
from restyle.metrics.significance import Bootstrap
from restyle.metrics.yardsticks import yardsticks
from restyle.report.published import BASELINES, PublishedCorpus
from restyle.report.sentences import statistics_by_system
from restyle.report.standings import of_statistics
from restyle.text.escaping import for_spreadsheet


def rank(
    params: Params,
    data: Data,
    prepared: Prepared,
    yours: Mapping[str, list[str]],
    released: Sequence[str],
    published: PublishedCorpus,
) -> pd.DataFrame:
    """Rank the outputs in `yours`. A published system is scored again only if its stored scores are by other judges."""
    (text, test, _), settings = prepared, params.section(YardstickSettings, "yardsticks")
    examples, normalize = test.examples, text.info.tokenizer.normalize
    if unknown := set(released) - set(test.released):
        raise RestyleError(f"'{min(unknown)}' is not among the released systems: {', '.join(test.released) or 'none'}.")
    if not (scorer := corpus_scorer(text.dev)):
        raise RestyleError("Without `overall` there is nothing to rank by.")
    groups = {
        "trained": {name: SystemOutputs(list(map(normalize, lines)), examples) for name, lines in yours.items()},
        "yardstick": yardsticks(text, examples, settings),
        "released": {name: SystemOutputs(test.released[name], examples) for name in released or test.released},
    }
    origins = {name: origin for origin, some in groups.items() for name in some}
    if len(origins) < sum(map(len, groups.values())):
        raise RestyleError("Two rows would have the same name. Rename a file.")
    systems = {name: [system] for some in groups.values() for name, system in some.items()}

    signatures, statistics = scorer.signatures([example.to for example in examples]), {}
    if published.has_outputs and published.record.data == data:
        if published.record.yardsticks == settings:
            statistics = {
                name: [own]
                for name, own in _stored(published, BASELINES, signatures).items()
                if name in origins.keys() - yours
            }
        for name, model in published.models.items():
            origins[label := model.variant + " (published)" * (model.variant in yours)] = "published"
            systems.setdefault(label, []).append(published.outputs(name, examples))
            statistics.setdefault(label, []).extend(_stored(published, name, signatures).values())
    elif published.folder.exists():
        tell(f"Our own models are left out, since {published.folder} has no outputs for this test set.")
    missing = [
        (name, each) for name, seeds in systems.items() if len(statistics.get(name, ())) < len(seeds) for each in seeds
    ]
    metrics = [*overlap_metrics(examples), *quality_metrics(scorer, [system for _, system in missing])]
    statistics |= statistics_by_system(
        [ScoredRun(name, each.outputs, measure(metrics, each)) for name, each in missing], examples
    )
    table = of_statistics(
        Bootstrap(statistics, [example.direction for example in examples]), origins, next(iter(yours), "")
    )
    return table.assign(system=table["system"].map(for_spreadsheet), signature=signatures["meaning"])


def _stored(published: PublishedCorpus, name: str, signatures: Mapping[str, str]) -> dict[str, Statistics]:
    scores = published.scores(name)
    return scores["statistics"] if scores["signatures"].items() >= signatures.items() else {}
