"""Training one of Ma and Li's variants."""

from dataclasses import replace
from pathlib import Path

import torch

from restyle.methods.nar.distillation import from_pairs, load_distilled
from restyle.methods.nar.method import DISTILL
from restyle.methods.nar.settings import NarSettings
from restyle.methods.nar.training import train_nar
from restyle.steps.run import Run
from restyle.store.pairs import load_pairs

_EPOCHS = 30


def train(run: Run) -> None:
    settings, corpus, sources, distilled = run.settings(NarSettings), run.tokens, None, None
    taught = run.pairs(DISTILL.writes[0])
    if settings.distillation and taught.is_file():
        sources, distilled = from_pairs(load_pairs(taught), corpus.info.tokenizer)
    elif settings.distillation:
        distilled = load_distilled(taught, corpus.info.styles)

    def inputs(common: NarSettings) -> list[Path]:
        return [*(run.folder / name for name in ("text", "guide", "selector")), *[taught] * common.distillation]

    session = run.session(run.model, settings.train, _EPOCHS)
    arithmetic = [run.device.type, torch.__version__, torch.are_deterministic_algorithms_enabled(), session.cuda_graphs]
    shared = {
        step: path
        for step, common in settings.forks().items()
        if (path := run.shared_checkpoint([step, run.seed, common.model_dump(), arithmetic], inputs(common)))
    }
    classifiers = {role: run.classifier(role) for role in ("guide", "selector")}
    session = replace(session, shared=shared)
    model, curve = train_nar(
        corpus, settings, **classifiers, seed=run.seed, session=session, distilled=distilled, sources=sources
    )
    model.save(run.model)
    run.save_curve(run.name, curve)
