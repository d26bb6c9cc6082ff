"""From a teacher's pairs to a model folder."""

import math

from restyle.core.errors import RestyleError
from restyle.methods.compact.export import export
from restyle.methods.compact.model import KIND, Description
from restyle.methods.compact.settings import CompactSettings
from restyle.methods.compact.training import encode, examples_of, prepare, train
from restyle.steps.run import Run
from restyle.store.model_folder import create_model_folder
from restyle.store.pairs import load_pairs, with_opposites


def train_compact(run: Run) -> None:
    settings, info = run.settings(CompactSettings), run.text.info
    pairs = [pair for pair in dict.fromkeys(load_pairs(run.path("{pairs}"))) if pair.source != pair.target]
    if not (examples := list(examples_of(with_opposites(pairs)))):
        raise RestyleError("The teacher changed no sentence, so there is nothing to learn. Give it pairs.")
    network, tokenizer = prepare(examples, len(info.styles), settings, run.seed, run.device)
    session = run.session(run.model, settings.train, math.inf, 0.9)  # `train` limits the epochs.
    run.save_curve(run.name, train(network, encode(examples, info.styles, tokenizer), settings, run.seed, session))
    description = Description(corpus=info, labels=info.styles, decoding=settings.decoding)
    with create_model_folder(run.model, KIND, description) as draft:
        export(network, tokenizer, settings.size.levels, draft)
