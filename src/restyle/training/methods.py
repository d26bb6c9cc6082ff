"""Training any variant, and first its teacher where it has one."""

from functools import partial
from pathlib import Path

from restyle.api.model import load
from restyle.core.terminal import tell
from restyle.methods.nar.distillation import Distilled, distill, load_distilled, save_distilled
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import NarSettings
from restyle.methods.nar.training import train_nar
from restyle.nn.devices import reseed
from restyle.training.budget import Budget
from restyle.training.edit import train_search, train_tagger
from restyle.training.job import Job
from restyle.training.latent import train_latent

_NAR_EPOCHS = 30


def train_variant(job: Job, variant: str, budget: Budget) -> Path:
    """The variant's model folder, inside the job's."""
    if (job.folder / variant).exists():
        return job.folder / variant
    return _TRAINERS[job.recipe.method(variant)](job, variant, budget)


def _train_nar(job: Job, variant: str, budget: Budget) -> Path:
    settings = job.recipe.settings(NarSettings, variant)
    guide, selector = job.classifier("guide", budget), job.classifier("selector", budget)
    distilled = _distilled(job, budget.share(0.45)) if settings.distillation else None
    session = job.session(variant, budget, settings.train, _NAR_EPOCHS)
    model, _ = train_nar(
        job.corpus, settings, guide=guide, selector=selector, seed=job.seed, session=session, distilled=distilled
    )
    model.save(job.folder / variant)
    return job.folder / variant


def _distilled(job: Job, budget: Budget) -> Distilled:
    settings, folder = job.recipe.sections.distill, job.folder / "distilled"
    if not folder.exists():
        path = train_variant(job, settings.teacher, budget)
        tell(f"The teacher, {settings.teacher}, rewrites the training text.")
        reseed(job.device, job.seed)
        if job.recipe.method(settings.teacher) == "nar":
            sample = settings.targets == "sampled"
            distilled = distill(job.corpus, partial(NarModel.load(path, job.device).transfer, sample=sample))
        else:
            teacher, normalize = load(path), job.corpus.info.tokenizer.normalize
            distilled = distill(job.corpus, lambda texts, to: list(map(normalize, teacher.transfer(texts, to))))
        save_distilled(distilled, folder)
    return load_distilled(folder, job.corpus.info.styles)


_TRAINERS = {"edit": train_tagger, "search": train_search, "nar": _train_nar, "latent": train_latent}
