import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from restyle.quality.models import JUDGES, READER
from restyle.quality.network import Network, fetch
from restyle.quality.reading import LAYERS
from restyle.quality.scorer import cache_folder

TEXTS = [
    "We amazing at table 12.",
    "The soup was cold at Joe's.",
    ("The café was naïve.", "You idiot, it wasn't!"),
    # Beyond 128 tokens, DeBERTa's distances share buckets.
    " ".join(f"Course {number} came late and was sent back." for number in range(20)),
]


@pytest.mark.parametrize("model", JUDGES, ids=str)
def test_a_judge_gives_what_transformers_gives(model):
    fetch(model)
    layers = LAYERS if model == READER else (12,)
    ours, where = Network(model, cache_folder(), layers), {"revision": model.revision}
    tokenizer = AutoTokenizer.from_pretrained(model.name, **where)
    theirs = AutoModelForSequenceClassification.from_pretrained(model.name, **where)
    encodings = ours.encode(TEXTS)
    for number, states in enumerate(ours.states(encodings)):
        text = TEXTS[number]
        tokens = tokenizer(*([text] if isinstance(text, str) else text), return_tensors="pt")
        with torch.inference_mode():
            expected = theirs(**tokens, output_hidden_states=True)
        assert encodings[number].ids == tokens["input_ids"][0].tolist()
        wanted = np.stack([expected.hidden_states[layer][0] for layer in layers])
        assert np.linalg.norm(states - wanted) < 0.1 * np.linalg.norm(wanted)
        if model != READER:
            assert ours.logits([text]) == pytest.approx(expected.logits.numpy(), abs=0.25)


def test_an_answer_does_not_depend_on_the_other_texts_or_the_threads(monkeypatch):
    reader = Network(READER, cache_folder(), LAYERS)
    encodings = reader.encode(["The soup was cold.", "The staff were rude.", "The wine was fine."])
    (alone,) = reader.states(encodings[1:2])
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert np.array_equal(reader.states(encodings)[1], alone)
