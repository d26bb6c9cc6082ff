"""Choosing the rate, the number of steps and the confidence on dev."""

from collections.abc import Sequence
from itertools import product

from restyle.methods.latent.model import LatentEditor, Point, Tuning
from restyle.methods.latent.remembering import remembering
from restyle.nn.selection import DevSelection, selection_score


def measure_points(editor: LatentEditor, selection: DevSelection) -> list[Point]:
    """No edit, and then every rate with every limit on the steps, at every confidence."""
    editor, editing, points = remembering(editor), editor.settings.editing, list[Point]()
    for confidence in [editing.confidence, *(editing.other_confidences if editing.stop != "never" else [])]:
        ways = [*([] if points else [(0.0, 0)]), *product(editing.rates, editing.steps)]
        for (rate, steps), outputs in editor.with_confidence(confidence).rewrite_at(selection.examples, ways).items():
            measured = _measure(selection, outputs)
            figures = {name: measured[name] for name in ("acc", "self_bleu")}
            points.append(Point(rate=rate, steps=steps, confidence=confidence, **figures))
    return points


def _measure(selection: DevSelection, outputs: list[str]) -> dict[str, float]:
    targets = [example.to for example in selection.examples]
    return selection.measure(lambda _, to: [line for line, its in zip(outputs, targets, strict=True) if its == to])


def choose(points: Sequence[Point], wanted_accuracy: float) -> Tuning:
    """The first point, which is no edit, and those that no other beats on both measures. The best is the default."""
    unedited, *edited = points
    front: list[Point] = []
    for point in sorted(edited, key=lambda point: (-point.acc, -point.self_bleu, point.steps)):
        if point.acc > unedited.acc and (not front or point.self_bleu > front[-1].self_bleu):
            front.append(point)
    curve = [unedited, *reversed(front)]
    scores = [selection_score(point.acc, point.self_bleu, wanted_accuracy) for point in curve]
    return Tuning(curve=curve, strength=scores.index(max(scores)) / max(1, len(front)))
