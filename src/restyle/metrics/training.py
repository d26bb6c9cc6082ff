"""The steps that train a corpus's own judges. Each imports only what it needs, since torch takes seconds."""

from restyle.metrics.settings import FastTextSettings, GruSettings, NgramSettings, VectorSettings
from restyle.steps.run import Run


def textcnn(run: Run) -> None:
    from restyle.steps.classifiers import train_section

    train_section(run, "judges.textcnn")


def gru(run: Run) -> None:
    from restyle.metrics.gru import train_gru

    settings, output = run.params.section(GruSettings, "judges.gru"), run.folder / "judges/gru"
    model, curve = train_gru(run.tokens, settings, run.session(output, settings.train, 1))
    model.save(output)
    run.save_curve(output.name, curve)


def fasttext(run: Run) -> None:
    from restyle.metrics.fasttext_models import train_fasttext

    train_fasttext(
        run.tokens, run.params.section(FastTextSettings, "judges.fasttext"), run.folder / "judges/fasttext.bin"
    )


def vectors(run: Run) -> None:
    from restyle.metrics.fasttext_models import train_vectors

    train_vectors(run.tokens, run.params.section(VectorSettings, "judges.vectors")).save(run.folder / "judges/vectors")


def ngram(run: Run) -> None:
    from restyle.ngram.kneser_ney import write_arpa

    sentences = (line.split() for lines in run.tokens.train.values() for line in lines)
    write_arpa(sentences, run.params.section(NgramSettings, "judges.ngram").order, run.folder / "judges/ngram.arpa")
