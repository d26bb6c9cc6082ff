"""Train the GRU language model that judges fluency."""

from compute import session
from restyle.metrics.gru import train_gru
from restyle.metrics.settings import GruSettings
from restyle.nn.loop import write_curve
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str) -> None:
    with running(corpus) as stage:
        settings, output = stage.params.section(GruSettings, "judges.gru"), stage.judges / "gru"
        model, curve = train_gru(Corpus.load(stage.text), settings, session(stage, output, [stage.text]))
        model.save(output)
        write_curve(stage.curve(output), curve)


if __name__ == "__main__":
    launch(main)
