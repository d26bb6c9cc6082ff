"""Train a latent variant's classifier on the auto-encoder of the variant `owner`, and tune its editing on dev."""

from compute import session
from restyle.methods.latent.autoencoder import Autoencoder
from restyle.methods.latent.settings import LatentSettings
from restyle.methods.latent.training import finish_latent
from restyle.nn.classifier import Classifier
from restyle.nn.loop import write_curve
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int, owner: str) -> None:
    with running(corpus) as stage:
        settings, output = stage.params.variant(LatentSettings, variant, corpus), stage.model(variant, seed)
        autoencoder, selector = stage.folder / "autoencoders" / stage.model(owner, seed).name, stage.folder / "selector"
        run = session(stage, output, [stage.text, autoencoder, selector])
        model, curve, points = finish_latent(
            Corpus.load(stage.text),
            settings,
            Autoencoder.load(autoencoder, run.device),
            selector=Classifier.load(selector, run.device),
            seed=seed,
            session=run,
        )
        model.save(output)
        write_curve(stage.curve(output), curve)
        write_curve(stage.folder / "tuning" / f"{output.name}.csv", [point.model_dump() for point in points])
        print(f"{output.name}, on dev: {model.tuning.point()}")


if __name__ == "__main__":
    launch(main)
