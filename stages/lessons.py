"""Have the search teacher write the tagger's lessons, on every core that the stage is given."""

from compute import device
from restyle.methods.edit.lessons import make_lessons, save_lessons
from restyle.methods.edit.settings import TEACHER, EditSettings
from restyle.nn.classifier import Classifier
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        settings = stage.params.variant(EditSettings, variant, corpus).lessons
        guide = Classifier.load(stage.folder / "guide", device(stage))
        lessons = make_lessons(Corpus.load(stage.text), stage.model(TEACHER, seed), guide, settings, seed)
        save_lessons(lessons, stage.folder / "lessons" / stage.model(variant, seed).name)


if __name__ == "__main__":
    launch(main)
