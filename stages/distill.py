"""Have the teacher rewrite the training text."""

from functools import partial

from compute import device
from restyle.methods.nar.distillation import distill, save_distilled
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import DistillSettings
from restyle.nn.devices import device_of, reseed
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, seed: int) -> None:
    with running(corpus) as stage:
        settings = stage.params.section(DistillSettings, "distill")
        teacher = NarModel.load(stage.model(settings.teacher, seed), device(stage))
        reseed(device_of(teacher.network), seed)
        transfer = partial(teacher.transfer, sample=settings.targets == "sampled")
        save_distilled(distill(Corpus.load(stage.text), transfer), stage.distilled(seed))


if __name__ == "__main__":
    launch(main)
