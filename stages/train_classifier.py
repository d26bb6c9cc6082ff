"""Train the TextCNN of one section of params.yaml: guide, selector or judges.textcnn."""

from compute import session
from restyle.nn.classifier import train_classifier
from restyle.nn.loop import write_curve
from restyle.nn.settings import ClassifierSettings
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, section: str) -> None:
    with running(corpus) as stage:
        settings, output = stage.params.section(ClassifierSettings, section), stage.folder.joinpath(*section.split("."))
        classifier, curve = train_classifier(Corpus.load(stage.text), settings, session(stage, output, [stage.text]))
        classifier.save(output)
        write_curve(stage.curve(output), curve)


if __name__ == "__main__":
    launch(main)
