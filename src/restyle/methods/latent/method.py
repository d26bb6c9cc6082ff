"""Fan et al.'s method. Variants with the same `autoencoder` switches share one auto-encoder."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

from restyle.core.errors import RestyleError
from restyle.core.params import Params
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.method import SELECTOR, Job, Method, ModelRequest, Plot, Step
from restyle.methods.rewriter import Outcome, Rewriter, aligned

_HERE = "restyle.methods.latent"
EMBED = Step(
    "embed",
    f"{_HERE}.steps:embed",
    writes=["{dir}/embeddings"],
    settings=(),
    params=["latent.retrieval.embedding"],
    needs={"gpu": "shared"},
    group="retrieval",
    share=0.2,
)
RETRIEVE = Step(
    "retrieve",
    f"{_HERE}.steps:retrieve",
    reads=["{dir}/text", "{dir}/embeddings"],
    writes=["{dir}/pairs"],
    settings=(),
    params=["latent.retrieval.pairs"],
    notes=["{dir}/retrieval.json"],
    group="retrieval",
)
AUTOENCODER = Step(
    "autoencoder",
    f"{_HERE}.steps:fit_autoencoder",
    writes=["{dir}/autoencoders/{name}"],
    settings=("autoencoder",),
    plots=[Plot("{dir}/curves/autoencoder-{name}.csv", part="autoencoder")],
    needs={"gpu": "whole"},
    loop="{variant} auto-encoder",
    share=0.85,
)
CONTRASTIVE = replace(AUTOENCODER, name="autoencoder_cl", reads=["{dir}/text", "{dir}/pairs"])
TRAIN = Step(
    "train_latent",
    f"{_HERE}.steps:train",
    reads=["{dir}/text", "{dir}/selector", "{dir}/autoencoders/{owner}-s{seed}"],
    # A stage's list of inputs cannot vary in length, so the sweep reads a folder of these models' checksums.
    writes=["{model}", "{dir}/latent-sums/{name}"],
    settings=("classifier", "editing", "selection", "robustness"),
    plots=[Plot(), Plot("{dir}/tuning/{name}.csv", None)],
    needs={"gpu": "whole"},
    group="latent",
    loop="{variant} classifier",
)
SWEEP = Step(
    "sweep_latent",
    f"{_HERE}.analyses:sweep",
    reads=["{dir}/test", "{dir}/judges/fasttext.bin", "{dir}/judges/textcnn", "{dir}/latent-sums"],
    writes=[],
    settings=(),
    params=["grid.seeds"],
    plots=[
        Plot("{dir}/figures/self-bleu.csv", "sweeps"),
        Plot("{dir}/figures/robustness.csv", "robustness"),
    ],
    needs={"gpu": "shared"},
)


def plan(request: ModelRequest) -> Iterator[Job]:
    params, ours = request.params, request.params.variants_of("latent")
    switches = {name: params.switches(name, request.corpus).get("autoencoder", {}) for name in ours}
    owner = next(name for name in ours if switches[name] == switches[request.variant])
    yield Job(SELECTOR, {})
    if contrastive := request.settings.autoencoder.contrastive:
        yield from (Job(EMBED, {}), Job(RETRIEVE, {}))
    yield request.job(CONTRASTIVE if contrastive else AUTOENCODER, variant=owner)
    yield request.job(TRAIN, owner=owner)
    if request.variant in (listed := params.value("grid.corpora").get(request.corpus, [])):
        yield Job(SWEEP, {"variants": " ".join(name for name in listed if name in ours)})


def check(params: Params) -> None:
    """Refuse values that the shared stages would never see."""
    layers = {f"corpora.{name}.latent": entry.get("latent") or {} for name, entry in params.value("corpora").items()}
    for key, values in layers.items():
        if "contrastive" in values.get("autoencoder", {}) or "kind" in values.get("classifier", {}):
            raise RestyleError(f"{params.where}: {key} sets contrastive or kind, a variant's switches. Remove it.")
    for name, corpus in product(params.variants_of("latent"), params.value("corpora")):
        layers.setdefault(f"variants.{name}", {}).update(params.switches(name, corpus))
    for key, values in layers.items():
        if "retrieval" in values:
            raise RestyleError(f"{params.where}: {key}.retrieval cannot be set there. Set latent.retrieval.")


def describe(settings: LatentSettings) -> tuple[list[int], str]:
    return [settings.autoencoder.train.steps, settings.classifier.loop.steps], "O(T)"


def unread(settings: LatentSettings) -> list[str]:
    keys = ["classifier.mlp" if settings.classifier.kind == "siamese" else "classifier.siamese"]
    keys += [] if settings.autoencoder.contrastive else ["autoencoder.contrast"]
    return keys + ([] if settings.editing.optimizer == "fgim" else ["editing.fgim"])


def load(path: Path, device: str) -> Rewriter:
    import torch

    from restyle.methods.latent.model import LatentModel

    model = LatentModel.load(path, torch.device(device))

    def rewrite(texts: list[str], to: str, strength: float | None) -> list[Outcome]:
        # At 0 the model would still reconstruct, and might get that wrong.
        return aligned(texts, [""] * len(texts) if strength == 0 else model.transfer(texts, to, strength), model.corpus)

    return Rewriter(model.corpus, rewrite, True, model.transfer, lambda output: len(output.split()) + 1)


_STEPS = [EMBED, RETRIEVE, AUTOENCODER, CONTRASTIVE, TRAIN, SWEEP]
LATENT = Method(LatentSettings, _STEPS, load, plan, check, describe=describe, on_gpu=True, unread=unread)
