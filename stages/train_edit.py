"""Train the edit model's tagger, and save it as ONNX."""

from compute import session
from restyle.methods.edit.lessons import load_lessons
from restyle.methods.edit.settings import TEACHER, EditSettings
from restyle.methods.edit.training import train_edit
from restyle.nn.classifier import Classifier
from restyle.nn.loop import write_curve
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        settings, output = stage.params.variant(EditSettings, variant, corpus), stage.model(variant, seed)
        lessons, selector = stage.folder / "lessons" / output.name, stage.folder / "selector"
        teacher = stage.model(TEACHER, seed)
        run = session(stage, output, [stage.text, lessons, selector, teacher])
        text, classifier = Corpus.load(stage.text), Classifier.load(selector, run.device)
        curve = train_edit(
            text,
            load_lessons(lessons),
            settings,
            selector=classifier,
            seed=seed,
            session=run,
            path=output,
            teacher=teacher,
        )
        write_curve(stage.curve(output), curve)


if __name__ == "__main__":
    launch(main)
