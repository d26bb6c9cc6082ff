import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from restyle.core.storage import cache_folder
from restyle.metrics.quality.encoding import LAYERS
from restyle.metrics.quality.models import JUDGES, READER
from restyle.metrics.quality.network import OnnxEncoder
from restyle.nn.hub import locate

TEXTS = [
    "We amazing at table 12.",
    "The soup was cold at Joe's.",
    ("The café was naïve.", "You idiot, it wasn't!"),
    # Beyond 128 tokens, DeBERTa's distances share buckets.
    " ".join(f"Course {number} came late and was sent back." for number in range(20)),
]


@pytest.mark.parametrize("model", JUDGES, ids=str)
def test_a_judge_gives_what_transformers_gives(model):
    layers = LAYERS if model == READER else (12,)
    ours, where = OnnxEncoder(model, cache_folder(), layers), locate(model)
    tokenizer = AutoTokenizer.from_pretrained(where)
    theirs = AutoModelForSequenceClassification.from_pretrained(where)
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
    reader = OnnxEncoder(READER, cache_folder(), LAYERS)
    encodings = reader.encode(["The soup was cold.", "The staff were rude.", "The wine was fine."])
    (alone,) = reader.states(encodings[1:2])
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert np.array_equal(reader.states(encodings)[1], alone)
