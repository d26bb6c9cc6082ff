"""Have the teacher rewrite the training text."""

from compute import device
from models import open_model
from restyle.methods.nar.distillation import distill, save_distilled
from restyle.methods.nar.settings import DistillSettings
from restyle.nn.devices import reseed
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, seed: int) -> None:
    with running(corpus) as stage:
        settings, text, where = stage.params.section(DistillSettings, "distill"), Corpus.load(stage.text), device(stage)
        teacher = open_model(
            stage.model(settings.teacher, seed), text.info, where, sample=settings.targets == "sampled"
        )
        reseed(where, seed)
        save_distilled(distill(text, teacher.transfer), stage.distilled(seed))


if __name__ == "__main__":
    launch(main)
