"""The steps that train a corpus's guide, selector and judges. Only those that need torch wait for it."""

from functools import partial

from restyle.methods.run import Run
from restyle.metrics.settings import FastTextSettings, GruSettings, NgramSettings, VectorSettings
from restyle.nn.settings import ClassifierSettings

_EPOCHS = 4


def train_section(run: Run, section: str) -> None:
    from restyle.nn.classifier import train_classifier

    settings, output = run.params.section(ClassifierSettings, section), run.folder.joinpath(*section.split("."))
    classifier, curve = train_classifier(run.tokens, settings, run.session(output.name, settings.train, _EPOCHS))
    classifier.save(output)
    run.save_curve(output.name, curve)


train_guide, train_selector = (partial(train_section, section=role) for role in ("guide", "selector"))


def textcnn(run: Run) -> None:

    train_section(run, "judges.textcnn")


def gru(run: Run) -> None:
    from restyle.metrics.gru import train_gru

    settings, output = run.params.section(GruSettings, "judges.gru"), run.folder / "judges/gru"
    model, curve = train_gru(run.tokens, settings, run.session(output.name, settings.train, 1))
    model.save(output)
    run.save_curve(output.name, curve)


def fasttext(run: Run) -> None:
    from restyle.metrics.word_models import train_fasttext

    train_fasttext(
        run.tokens, run.params.section(FastTextSettings, "judges.fasttext"), run.folder / "judges/fasttext.bin"
    )


def vectors(run: Run) -> None:
    from restyle.metrics.word_models import train_vectors

    train_vectors(run.tokens, run.params.section(VectorSettings, "judges.vectors")).save(run.folder / "judges/vectors")


def ngram(run: Run) -> None:
    from restyle.nn.ngram import write_arpa

    sentences = (line.split() for lines in run.tokens.train.values() for line in lines)
    write_arpa(sentences, run.params.section(NgramSettings, "judges.ngram").order, run.folder / "judges/ngram.arpa")
