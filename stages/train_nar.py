"""Train one of Ma and Li's variants."""

from dataclasses import replace
from pathlib import Path

import torch

from compute import session
from restyle.methods.nar.distillation import load_distilled
from restyle.methods.nar.settings import NarSettings
from restyle.methods.nar.training import train_nar
from restyle.nn.classifier import Classifier
from restyle.nn.loop import write_curve
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        settings, output = stage.params.variant(NarSettings, variant, corpus), stage.model(variant, seed)
        text, guide, selector = Corpus.load(stage.text), stage.folder / "guide", stage.folder / "selector"

        def inputs(settings: NarSettings) -> list[Path]:
            return [stage.text, guide, selector, *([stage.distilled(seed)] if settings.distillation else [])]

        run = session(stage, output, inputs(settings))
        arithmetic = [run.device.type, torch.__version__, torch.are_deterministic_algorithms_enabled()]
        shared = {
            step: stage.shared_checkpoint([step, seed, common.model_dump(), arithmetic], inputs(common))
            for step, common in settings.forks().items()
        }
        model, curve = train_nar(
            text,
            settings,
            guide=Classifier.load(guide, run.device),
            selector=Classifier.load(selector, run.device),
            seed=seed,
            session=replace(run, shared=shared),
            distilled=load_distilled(stage.distilled(seed), text.info.styles) if settings.distillation else None,
        )
        model.save(output)
        write_curve(stage.curve(output), curve)


if __name__ == "__main__":
    launch(main)
