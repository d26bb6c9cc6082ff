"""Training, merging and running an adapter, on a tiny T5."""

import copy
import shutil
import sys
from functools import partial
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.bench.jobs import generators
from restyle.bench.systems import GENERATORS, conversion, open_system
from restyle.core.errors import RestyleError
from restyle.core.model_folder import create_model_folder
from restyle.data.corpus import CorpusInfo
from restyle.methods.adapter.decoder import Decoder, Graphs
from restyle.methods.adapter.engine import AdapterEngine
from restyle.methods.adapter.merging import MergedWeights, merge
from restyle.methods.adapter.model import KIND, Description
from restyle.methods.adapter.network import AdaptedLinear, AdaptedNetwork, Adapter
from restyle.methods.adapter.preparing import NETWORK, prepared
from restyle.methods.adapter.prompts import MOST_TOKENS, Grade, Need, Tokens, rewrite_prompt
from restyle.methods.adapter.training import AdapterTask, Lesson
from restyle.methods.adapter.weights import ADAPTER, read_adapter, write_adapter
from restyle.methods.decoding import Decoding
from restyle.nn import loop
from restyle.nn.devices import CPU
from restyle.nn.settings import PretrainedModel, TrainSettings
from restyle.text.edits import apply_changes
from restyle.text.model_input import ModelInput
from support import run
from toy import tiny_t5

THINGS = ["soup", "room", "film", "tea"]


@pytest.fixture(scope="module", autouse=True)
def cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RESTYLE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    return PretrainedModel(**tiny_t5(folder, [*THINGS, "positive", "The", "was", "bad", "good", "here"])), folder


def lessons(tokens):
    for thing in THINGS:
        bad, good, plain = (f"The {thing} was {word}." for word in ("bad", "good", "here"))
        yield Lesson.rewrite(tokens, bad, "positive", good)
        yield Lesson.label(tokens, good, "positive", Need.IN_STYLE)
        yield Lesson.label(tokens, plain, "positive", Need.NO_STYLE)
        yield Lesson.check(tokens, bad, "positive", good, Grade.KEEPABLE)
        yield Lesson.check(tokens, bad, "positive", plain, Grade.STYLE)


@pytest.fixture(scope="module")
def trained(base, tmp_path_factory):
    network, taught = AdaptedNetwork(base[1], 8, CPU), list(lessons(Tokens(base[1])))
    rates = {"learning_rate": 0.01, "warmup_steps": 10, "decay": "linear", "beta2": 0.98, "clip_norm": 1}
    settings = TrainSettings(steps=200, batch_size=20, evaluate_every=200, **rates)
    loop.train(task := AdapterTask(network, taught, taught, 20, 0), settings, 0, loop.Session(CPU))
    network.smooth(task.evaluate)
    corpus = CorpusInfo(styles=["positive"], tokenizer={}, training_text="invented")
    description = Description(corpus=corpus, base=base[0], decoding=Decoding(beam=2, min_confidence=0.5))
    with create_model_folder(folder := tmp_path_factory.mktemp("models") / "model", KIND, description) as draft:
        write_adapter(draft / ADAPTER, network.matrices())
    return network, folder


def test_it_learns_to_label_to_rewrite_and_to_check(base, trained):
    texts = [f"The tea was {word}." for word in ("bad", "good", "here")]
    results = restyle.load(trained[1]).rewrite(texts, "positive")
    assert [result.output for result in results] == [texts[1], *texts[1:]]
    assert [result.status for result in results] == ["changed", "already in style", "no change found"]
    right, wrong = AdapterEngine(trained[1], base[0]).checks([(texts[0], text) for text in texts[1:]], "positive")
    assert right > 0.9 > 0.1 > wrong


def to_levels(rows, levels):
    scale = levels / rows.abs().amax(-1, keepdim=True)
    return (rows * scale).round() / scale


@torch.no_grad()
def rounded_in_torch(network, base):
    """Return a copy that rounds its weights and inputs as the graphs do."""
    t5, weights = copy.deepcopy(network.t5), MergedWeights(base, network.matrices())
    for name, module in t5.named_modules():
        if isinstance(module, AdaptedLinear):
            module.weight, module.adapter = to_levels(torch.tensor(weights[name]), 64), None
            module.register_forward_pre_hook(lambda _, inputs: to_levels(*inputs, 127))
    t5.shared.weight.copy_(to_levels(t5.shared.weight, 127))
    return t5


def label_scores(t5, tokens, prompts):
    start, words = torch.zeros(1, 1, dtype=torch.long), [tokens.ids(need)[0] for need in Need]
    logits = torch.stack([t5(torch.tensor([prompt]), decoder_input_ids=start).logits[0, 0] for prompt in prompts])
    return logits.log_softmax(1)[:, words]


@pytest.mark.parametrize("rounded", [False, True])
def test_the_merged_network_gives_the_probabilities_of_the_trained_one(base, trained, tmp_path, rounded):
    network, tokens = trained[0], Tokens(base[1])
    texts = list(map(" ".join, product(["tea", "The bad here", "Quite another film", "no", "was good."], repeat=3)))
    prompts = [tokens.ids(rewrite_prompt(text, "positive")) for text in texts]
    (tmp_path / NETWORK).mkdir()
    merge(base[1], network.matrices(), tmp_path / NETWORK, rounded=rounded)
    found = [label for batch in AdapterEngine(tmp_path, None).read(texts, "positive") for label in batch.labels]
    expected = label_scores(network.t5, tokens, prompts).softmax(1)[:, 1:]
    errors = (torch.tensor(found) - expected).abs().amax(1)
    if rounded:
        # The mean is that of a few texts between two labels, so it changes with the processor that trained the network.
        rough = label_scores(rounded_in_torch(network, base[1]), tokens, prompts).softmax(1)[:, 1:]
        assert errors.mean() < 2 * (rough - expected).abs().amax(1).mean()
    else:
        assert errors.mean() < 1e-4
    assert errors.median() < 0.004


def test_in_8_bits_the_graphs_differ_from_the_trained_network_by_their_rounding_alone(base, trained, tmp_path):
    # The prompts are short, since one value that lands on the other side of a rounding step moves all that follow it.
    tokens, prompts = Tokens(base[1]), list(product(range(3, 100, 12), repeat=2))
    merge(base[1], trained[0].matrices(), tmp_path)
    graphs, words = Graphs(tmp_path), [tokens.ids(need)[0] for need in Need]
    decoders = [Decoder(graphs, prompt, words) for prompt in prompts]
    for decoder in decoders:
        decoder.read([()])
    found = torch.tensor([decoder.predictions[()].word_scores for decoder in decoders])
    expected = label_scores(rounded_in_torch(trained[0], base[1]), tokens, prompts)
    assert (found - expected).abs().amax(1).median() < 1e-4


def test_the_benchmarks_generators_write_the_same_in_both_engines(trained, tmp_path):
    folders, texts = {name: str(tmp_path / name) for name in GENERATORS}, [f"The {each} was bad." for each in THINGS]
    agreement = generators(str(trained[1]), folders, texts, "positive")["agreement"]
    assert agreement == {"default-generator": 100, "default-ctranslate2": 100}
    for each in folders.items():
        assert open_system(conversion(*each), "positive")(texts) == [text.replace("bad", "good") for text in texts]


def test_training_goes_on_from_a_stored_adapter(base, trained):
    again, taught = AdaptedNetwork(base[1], 8, CPU), list(lessons(Tokens(base[1])))
    task = AdapterTask(again, taught, taught, 20, 0)
    assert task.evaluate()["score"] < -5
    again.start_from(read_adapter(trained[1] / ADAPTER))
    assert task.evaluate()["score"] > -0.2


def test_smoothing_changes_no_result_and_makes_8_bits_more_exact_where_a_feature_is_outsized(base):
    taught, prompt, logits = list(lessons(Tokens(base[1]))), torch.tensor([[5, 9, 1]]), {}
    for smooth, rounded in product((False, True), repeat=2):
        network = AdaptedNetwork(base[1], 8, CPU)
        network.t5.decoder.final_layer_norm.weight[0] *= 100
        network.t5.lm_head.weight[:, 0] /= 100
        if smooth:
            network.smooth(AdapterTask(network, taught, taught, 20, 0).evaluate)
        if rounded:
            network.round_to_8_bits()
        logits[smooth, rounded] = network.t5(prompt, decoder_input_ids=prompt).logits
    errors = {key: (own - logits[False, False]).norm() for key, own in logits.items()}
    assert errors[True, False] < 1e-3 < errors[True, True] < errors[False, True] / 2


def test_a_batch_has_the_loss_of_its_lessons_one_by_one(base):
    network, taught = AdaptedNetwork(base[1], 8, CPU), list(lessons(Tokens(base[1])))
    together, alone = (AdapterTask(network, taught, taught, size, 0).evaluate() for size in (20, 1))
    assert together == pytest.approx(alone, rel=1e-4)


def test_a_batch_in_parts_has_the_losses_and_gradients_of_the_whole(base, monkeypatch):
    network, taught, found = AdaptedNetwork(base[1], 8, CPU), list(lessons(Tokens(base[1]))), []
    for tokens in (10_000, 100):
        monkeypatch.setattr("restyle.methods.adapter.training._TOKENS_AT_ONCE", tokens)
        network.adapters.zero_grad()
        losses = AdapterTask(network, taught, taught, 20, 0).losses(0)
        sum(losses.values()).backward()
        found.append((losses, [weight.grad for weight in network.adapters.parameters()]))
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-4)


@given(st.integers(0, 1000), st.floats(-6, 3))
def test_products_in_8_bits_give_nearly_the_outputs_and_gradients_of_floats(seed, size):
    torch.manual_seed(seed)
    weight, inputs, back = torch.randn(48, 32) * torch.rand(48, 1), torch.randn(2, 5, 32), torch.randn(2, 5, 48)
    inputs[0, 0] = back[0, 1] = 0
    found = []
    for eight_bits in (False, True):
        own = (inputs * 10**size).requires_grad_()
        linear = AdaptedLinear(weight, Adapter(32, 48, 2))
        if eight_bits:
            linear.round_to_8_bits()
        outputs = linear(own)
        outputs.backward(back * 10**size)
        found.append((outputs, own.grad))
    for exact, rounded in zip(*found, strict=True):
        assert (exact - rounded).norm() < 0.02 * exact.norm()


@given(st.text(st.sampled_from([*"ab é/s>", "ñ", "<", "…", "\u0303", "好", "\ud83d", "\0", "▁"]), max_size=12))
def test_the_network_can_write_back_all_that_it_reads(base, text):
    tokens = Tokens(base[1])
    read = ModelInput.of(text, tokens.spelling, calm=False)
    assert tokens.text(tokens.ids(read.text, ended=False)) == " ".join(read.text.split())


@given(st.lists(st.sampled_from(["was", "好", "好好,", "^", "₹", "₹5", "(好)", "~.", "😀"]), min_size=1, max_size=5))
def test_what_it_cannot_spell_keeps_its_spaces(base, words):
    read = ModelInput.of(text := f"The {' '.join(words)} was bad", Tokens(base[1]).spelling, calm=False)
    rewrite = " ".join(read.text.split()).replace("bad", "good")
    assert apply_changes(text, read.changes(rewrite)) == text.replace("bad", "good")


def test_a_word_that_it_cannot_spell_is_read_as_a_thing_and_cannot_be_dropped(base):
    read = ModelInput.of("go to 北京 now", Tokens(base[1]).spelling, calm=False)
    assert read.text == "go to X1 now"
    assert read.changes("attend now") == []


def test_a_letter_that_it_cannot_spell_is_read_as_the_nearest_and_is_never_rewritten(base):
    read = ModelInput.of("The piña was bad", Tokens(base[1]).spelling, calm=False)
    assert read.text == "The pina was bad"
    assert read.changes("The pina was good") == [(13, 16, "good")]
    assert read.changes("The Pina was good") == []


@given(st.lists(st.lists(st.sampled_from([*THINGS, "The", "was", "bad"]), min_size=1).map(" ".join), max_size=4))
def test_a_sentence_gets_the_same_result_whatever_stands_beside_it(trained, texts):
    rewrite = partial(restyle.load(trained[1]).rewrite, to="positive", min_confidence=0)
    assert rewrite(texts) == [result for text in texts for result in rewrite(text)]


def test_a_sentence_over_the_limit_is_left_whole(trained):
    [result] = restyle.load(trained[1]).rewrite(text := f"The {'q' * MOST_TOKENS} was bad.", "positive")
    assert (result.output, result.status) == (text, "not transferred")


def test_it_is_prepared_once_without_torch_and_then_needs_no_base(base, trained, tmp_path):
    folder, own = shutil.copytree(trained[1], tmp_path / "model"), shutil.copytree(base[1], tmp_path / "base")
    (folder / "model.json").write_text((folder / "model.json").read_text().replace(str(base[1]), str(own)))
    program = "import sys; sys.modules.update(torch=None); from restyle.cli.main import main; main()"
    command = [sys.executable, "-c", program, "transfer", "The tea was bad.", "--model", folder, "--to"]
    assert "Preparing" not in run(*command, "pirate", status=1).stderr
    assert "Preparing" in run(*command, "positive").stderr
    shutil.rmtree(own)
    again = run(*command, "positive")
    assert (again.stdout, "Preparing" in again.stderr) == ("The tea was good.\n", False)


def test_another_adapter_is_not_run_from_the_first_ones_network(base, trained, tmp_path):
    matrices = read_adapter(trained[1] / ADAPTER)
    write_adapter(tmp_path / ADAPTER, {name: 2 * matrix for name, matrix in matrices.items()})
    assert prepared(tmp_path, base[0]) != prepared(trained[1], base[0])


def test_damage_to_the_adapter_or_to_the_prepared_network_is_reported(base, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("RESTYLE_CACHE", str(tmp_path / "cache"))
    folder = shutil.copytree(trained[1], tmp_path / "model")
    for file, message in ((prepared(folder, base[0]) / "weights.bin", "Delete that"), (folder / ADAPTER, "is damaged")):
        for damage in (lambda file: file.write_bytes(file.read_bytes()[:999]), type(file).unlink):
            damage(file)
            with pytest.raises(RestyleError, match=message):
                restyle.load(folder).transfer("The tea was bad.", "positive")
