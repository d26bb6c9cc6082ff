"""Score the edit model at every strength, for the trade-off plot. Nothing is chosen by it."""

from functools import partial

from restyle.methods.edit.editor import STRENGTHS
from restyle.methods.edit.model import load_editor
from restyle.metrics.columns import overlap_scores, percent
from restyle.nn.classifier import Classifier
from restyle.nn.loop import write_curve
from restyle.store.corpus import Benchmark, rewrite_examples
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        model, examples = stage.model(variant, seed), Benchmark.load(stage.test).examples
        editor, judge = load_editor(model), Classifier.load(stage.judges / "textcnn")
        rows = []
        for strength in STRENGTHS:
            typed = rewrite_examples(examples, partial(editor.transfer, strength=strength))
            outputs = [editor.corpus.tokenizer.normalize(output) for output in typed]
            overlap = {name: value for name, value in overlap_scores(outputs, examples).items() if value is not None}
            accuracy = percent(judge.hits(outputs, [example.to for example in examples]))
            rows.append({"strength": strength, "acc": accuracy, **overlap})
        write_curve(stage.folder / "sweeps" / f"{model.name}.csv", rows)


if __name__ == "__main__":
    launch(main)
