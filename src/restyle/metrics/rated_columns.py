"""Every column's scores for a rated set's outputs."""

from collections.abc import Sequence
from dataclasses import replace

from restyle.corpora.rated import Rated
from restyle.metrics.judges import Judges
from restyle.metrics.quality_columns import measure_quality
from restyle.metrics.statistics import Statistics, mean_rows, overlap_statistics
from restyle.metrics.yardsticks import Trial
from restyle.quality.scorer import Scorer


def rated_statistics(rated: Sequence[Rated], judges: Judges, *, suited: bool, scorer: Scorer | None) -> Statistics:
    """Judges that are not `suited`, having learnt other styles from other text, lend only their pretrained ones.

    The older columns read the corpus's tokens, as in the pipeline. The four of quality read the text as it was rated.
    """
    normalize = judges.tokenizer.normalize
    outputs, examples = [each.output for each in rated], [each.example for each in rated]
    lines = list(map(normalize, outputs))
    tokens = [replace(e, source=normalize(e.source), references=list(map(normalize, e.references))) for e in examples]
    if suited:
        statistics = judges.measure(lines, tokens)[1]
    else:
        statistics = overlap_statistics(lines, tokens)
        new, old = (list(map(judges.tokenizer.detokenize, some)) for some in (lines, [e.source for e in tokens]))
        if judges.similarity:
            statistics["similarity"] = mean_rows(judges.similarity.similarities(new, old), 100)
        if judges.fluency:
            statistics["fluent"] = mean_rows(judges.fluency.fluent(new, old), 100)
    return statistics | (measure_quality(scorer, [Trial(outputs, examples)])[0][1] if scorer else {})
