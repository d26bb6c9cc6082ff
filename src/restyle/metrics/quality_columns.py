"""The columns `style`, `meaning`, `fluency` and `overall`, for the systems of a corpus."""

from collections.abc import Mapping, Sequence

from restyle.core.terminal import tell
from restyle.metrics.columns import QUALITY, Scores
from restyle.metrics.settings import PretrainedSettings
from restyle.metrics.statistics import Statistics, mean_rows, scores_of
from restyle.metrics.yardsticks import Trial
from restyle.quality.evidence import Rewrite
from restyle.quality.models import JUDGES, TOXICITY, Model
from restyle.quality.scorer import Quality, Scorer
from restyle.quality.styles import NEUTRAL, REGISTERS, SENTIMENTS, STYLES
from restyle.text.language import FOREIGN, foreign_share


def quality_judges(pins: PretrainedSettings, source: str) -> list[Model]:
    """Those that scoring a corpus from that source can ask for."""
    may_be_toxic = source in ("paradetox", "files")
    return [judge for judge in JUDGES if pins.uses_hub and (judge != TOXICITY or may_be_toxic)]


def quality_statistics(qualities: Sequence[Quality]) -> Statistics:
    """For the columns that are not blank."""
    columns = {column: [getattr(quality, column) for quality in qualities] for column in QUALITY}
    return {column: mean_rows(values) for column, values in columns.items() if any(v is not None for v in values)}


def corpus_scorer(texts: Mapping[str, Sequence[str]]) -> Scorer | None:
    """For a corpus with these texts by style, from which any style that is not built in is learnt.

    `neutral` between `negative` and `positive` is not the built-in style, so the styles must match as a whole.
    """
    if foreign_share([text for some in texts.values() for text in some]) > FOREIGN:
        tell(f"The corpus is not in English, so {', '.join(QUALITY)} are left blank.")
        return None
    usual = set(texts) in (set(SENTIMENTS), set(REGISTERS), {"toxic", NEUTRAL})
    return Scorer(texts, built_in=STYLES if usual else ())


def measure_quality(scorer: Scorer, trials: Sequence[Trial]) -> list[tuple[Scores, Statistics]]:
    """All the trials go to the judges together, so that each source is read once."""
    rewrites = [
        Rewrite(example.source, output, example.to)
        for trial in trials
        for output, example in zip(trial.outputs, trial.examples, strict=True)
    ]
    qualities = iter(scorer.score(rewrites))
    statistics = [quality_statistics([next(qualities) for _ in trial.outputs]) for trial in trials]
    return [(scores_of(rows), rows) for rows in statistics]
