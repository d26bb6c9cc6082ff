"""The commands that build and measure the default model."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import typer

from restyle.api.model import load
from restyle.core.errors import RestyleError, exit_on_error
from restyle.core.model_folder import create_model_folder
from restyle.core.params import parse, read_yaml
from restyle.data.corpora.download import download, sources
from restyle.data.corpora.paradetox import FILE, LLAMA_FILE, read_paradetox
from restyle.data.corpora.settings import ParadetoxData
from restyle.data.corpus import CorpusInfo
from restyle.methods.compact import training
from restyle.methods.compact.bundling import DATA, samples
from restyle.methods.compact.bundling.examples import LABELS, STYLES, bundled_examples
from restyle.methods.compact.bundling.grades import calibrate, read_grades, tables
from restyle.methods.compact.model import KIND, CompactModel, Description, RewriteFeatures
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.compact.steps import export
from restyle.methods.rewriter import Status
from restyle.nn.devices import choose_device
from restyle.nn.loop import Session
from restyle.nn.settings import RuntimeSettings
from restyle.text.edits import apply_changes
from restyle.text.tokens import Tokenizer

HERE, _SEED = Path(__file__).parent, 1
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def require_checkout() -> None:
    if not DATA.is_dir():
        raise RestyleError("The default model's training text and grades are not installed. Run this in a checkout.")


def recipe() -> CompactSettings:
    return parse(CompactSettings, read_yaml(HERE / "recipe.yaml"), "recipe.yaml")


def description() -> Description:
    """Describe the model, with its confidence fitted to the grades of dev."""
    decoding = recipe().decoding.model_copy(update={"calibration": calibrate(read_grades("dev"))})
    corpus = CorpusInfo(styles=STYLES, tokenizer=Tokenizer(), training_text="model-written pairs, and ParaDetox")
    return Description(corpus=corpus, labels=LABELS, decoding=decoding)


@app.command()
def build(out: Path) -> None:
    """Train the model, and write its folder at OUT. After an interruption, the same command resumes."""
    with TemporaryDirectory() as scratch:
        download([sources()[name] for name in (FILE, LLAMA_FILE)], Path(scratch))
        pairs = read_paradetox(Path(scratch), ParadetoxData(source="paradetox", held_out=1000, seed=0)).pairs
    settings, (first, second) = recipe(), bundled_examples(pairs, _SEED)
    device = choose_device(RuntimeSettings(device="auto", deterministic=False, checkpoint_seconds=0))
    network, tokenizer = training.prepare(first, len(LABELS), settings, _SEED, device)
    steady = settings.model_copy(update={"train": settings.train.model_copy(update={"decay": "none"})})
    checkpoints = [out.with_name(f".{out.name}.round-{number}.pt") for number in (1, 2)]
    for examples, own, checkpoint in zip((first, second), (steady, settings), checkpoints, strict=True):
        rows = training.encode(examples, LABELS, tokenizer)
        training.train(network, rows, own, _SEED, Session(device, checkpoint, checkpoint_seconds=240))
    with create_model_folder(out, KIND, description()) as draft:
        export(network, tokenizer, settings.size.levels, draft)
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


@app.command()
def sheet(folder: Path, split: Literal["dev", "test"]) -> None:
    """Print the rewrites of each real sentence by the model in FOLDER, as JSON Lines to grade.

    For dev they are all that the network offers. For test they are what a user gets at no threshold.
    """
    with TemporaryDirectory() as scratch:
        download([sources()[name] for name in samples.FILES], Path(scratch))
        drawn = list(enumerate(samples.draw(Path(scratch), split)))
    if split == "test":
        loaded = load(folder)
        own = [(number, sample) for number, sample in drawn if sample.to in loaded.styles]
        results = loaded.rewrite([each.source for _, each in own], [each.to for _, each in own], min_confidence=0)
        for (number, sample), result in zip(own, results, strict=True):
            made = min((each.confidence or 0 for each in result.sentences if each.status == Status.CHANGED), default="")
            print(json.dumps({"number": number, **sample._asdict(), "output": result.output, "confidence": made}))
        return
    model = CompactModel.load(folder)
    for to in STYLES:
        own = [(number, sample) for number, sample in drawn if sample.to == to]
        offers = model.offers([each.source for _, each in own], to, enough=1)
        for (number, sample), (rewrites, *_) in zip(own, offers, strict=True):
            rows = [(apply_changes(sample.source, changes), evidence._asdict()) for changes, evidence, _ in rewrites]
            for output, terms in rows or [(sample.source, dict.fromkeys(RewriteFeatures._fields, ""))]:
                print(json.dumps({"number": number, **sample._asdict(), "output": output, **terms}))


@app.command()
def scores() -> None:
    """Print the tables of the card from the stored grades."""
    print(*tables(read_grades("test"), recipe().decoding.min_confidence), sep="\n\n")


if __name__ == "__main__":
    with exit_on_error():
        app()
