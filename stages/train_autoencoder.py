"""Train the auto-encoder of a latent variant, and of those that share it."""

from compute import session
from restyle.methods.latent.autoencoder_training import train_autoencoder
from restyle.methods.latent.pairs import load_pairs
from restyle.methods.latent.settings import LatentSettings
from restyle.nn.loop import write_curve
from restyle.store.corpus import Corpus
from stage import launch, running


def main(corpus: str, variant: str, seed: int) -> None:
    with running(corpus) as stage:
        settings, folder = stage.params.variant(LatentSettings, variant, corpus).autoencoder, stage.folder / "pairs"
        output = stage.folder / "autoencoders" / stage.model(variant, seed).name
        run = session(stage, output, [stage.text, folder] if settings.contrastive else [stage.text])
        pairs = load_pairs(folder / "pairs.tsv") if settings.contrastive else []
        autoencoder, curve = train_autoencoder(Corpus.load(stage.text), settings, seed=seed, session=run, pairs=pairs)
        autoencoder.save(output)
        write_curve(stage.curve(output.with_name(f"autoencoder-{output.name}")), curve)


if __name__ == "__main__":
    launch(main)
