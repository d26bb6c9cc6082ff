"""Training the TextCNN of one section of params.yaml."""

from functools import partial

from restyle.nn.classifier import train_classifier
from restyle.nn.settings import ClassifierSettings
from restyle.steps.run import Run

_EPOCHS = 4


def train_section(run: Run, section: str) -> None:
    settings, output = run.params.section(ClassifierSettings, section), run.folder.joinpath(*section.split("."))
    classifier, curve = train_classifier(run.tokens, settings, run.session(output, settings.train, _EPOCHS))
    classifier.save(output)
    run.save_curve(output.name, curve)


train_guide, train_selector = (partial(train_section, section=role) for role in ("guide", "selector"))
