"""Measuring a finished edit model. Nothing is chosen by these."""

from functools import partial
from typing import Any

from restyle.core.storage import write_json
from restyle.data.corpus import Benchmark, rewrite_examples
from restyle.methods.edit.model import STRENGTHS, load_editor
from restyle.methods.run import Run
from restyle.metrics.judges import Judges
from restyle.metrics.metric import percent
from restyle.metrics.overlap import overlap_scores
from restyle.metrics.typed_reviews import STYLES, pass_rates, typed_cases
from restyle.nn.classifier import Classifier
from restyle.nn.loop import write_curve


def sweep(run: Run) -> None:
    """Score the model at every strength, for the trade-off plot."""
    examples, editor, rows = Benchmark.load(run.folder / "test").examples, load_editor(run.model), []
    judge = Classifier.load(run.folder / "judges/textcnn")
    for strength in STRENGTHS:
        typed = rewrite_examples(examples, partial(editor.transfer, strength=strength))
        outputs = [editor.corpus.tokenizer.normalize(output) for output in typed]
        overlap = {name: value for name, value in overlap_scores(outputs, examples).items() if value is not None}
        accuracy = percent(judge.hits(outputs, [example.to for example in examples]))
        rows.append({"strength": strength, "acc": accuracy, **overlap})
    write_curve(run.path("{dir}/sweeps/{name}.csv"), rows)


def probe(run: Run) -> None:
    """Measure how the model treats text that it should leave alone, and reviews as people type them."""
    editor, text = load_editor(run.model), run.tokens
    kept = [not result.changes for style, lines in text.dev.items() for result in editor.rewrite(lines, style)]
    report: dict[str, Any] = {"strength": editor.description.strength, "own_style_unchanged": round(percent(kept), 1)}
    if text.info.styles == STYLES:
        judges, cases = Judges(run.folder / "judges"), typed_cases()
        outputs = [editor.transfer([case.text], case.to)[0] for case in cases]
        report["typed"] = pass_rates(cases, outputs, (judges.outside or judges.textcnn).hits)
    write_json(run.path("{dir}/probes/{name}.json"), report)
