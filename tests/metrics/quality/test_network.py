import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from restyle.metrics.quality.models import JUDGES, READER
from restyle.metrics.quality.network import OnnxEncoder
from restyle.metrics.quality.reading import LAYERS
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
    ours, where = OnnxEncoder(model, LAYERS if model == READER else 12), locate(model)
    tokenizer = AutoTokenizer.from_pretrained(where)
    theirs = AutoModelForSequenceClassification.from_pretrained(where)
    encodings = ours.encode(TEXTS)
    for number, states in enumerate(ours.states(encodings)):
        text = TEXTS[number]
        tokens = tokenizer(*([text] if isinstance(text, str) else text), return_tensors="pt")
        with torch.inference_mode():
            expected = theirs(**tokens, output_hidden_states=True)
        assert encodings[number].ids == tokens["input_ids"][0].tolist()
        assert states == pytest.approx(expected.hidden_states[ours.layers][0].numpy(), abs=2e-3)
        if model != READER:
            assert ours.logits([text])[0] == pytest.approx(expected.logits[0].numpy(), abs=2e-3)


def test_an_answer_does_not_depend_on_the_other_texts_or_the_threads():
    one, two = (OnnxEncoder(READER, 2, threads) for threads in (1, 2))
    encodings = one.encode(["The soup was cold.", "The staff were rude.", "The wine was fine."])
    assert np.array_equal(two.states(encodings)[1], one.states(encodings[1:2])[0])
