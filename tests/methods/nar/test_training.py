import copy
import math
import re

import pytest
import torch
from torch.nn import functional

from restyle.core.errors import RestyleError
from restyle.core.params import Params, overlay, read_yaml
from restyle.core.storage import write_lines
from restyle.core.vocabulary import END, PAD, Vocabulary
from restyle.methods.nar.losses import Guide
from restyle.methods.nar.model import NarModel
from restyle.methods.nar.settings import NarSettings
from restyle.methods.nar.training import NarTask, load_distilled, train_nar
from restyle.nn.classifier import train_classifier
from restyle.nn.devices import CPU
from restyle.nn.layers import sentence_losses
from restyle.nn.loop import Session, update
from support import DEMO, ROOT, classifier_settings, distill, nar_settings, three_style_corpus

VARIANTS = {
    name: {switch: True for switch, value in variant.items() if value is True}
    for name, variant in DEMO["variants"].items()
    if variant["method"] == "nar"
}
PAPER = read_yaml(ROOT / "profiles/paper.yaml")


def task_for(demo, classifier, device=CPU, **changes):
    torch.manual_seed(0)
    model = NarModel(demo.corpus.info, nar_settings(**changes), classifier.vocabulary)
    guide = copy.deepcopy(classifier)
    model.network.to(device)
    guide.network.to(device)
    return NarTask(model, demo.corpus, guide, classifier, 0, distill(demo.corpus, lambda texts, _: texts))


def train_on_demo(demo, classifier, settings, session):
    copies = distill(demo.corpus, lambda texts, _: texts)
    return train_nar(
        demo.corpus, settings, guide=classifier, selector=classifier, seed=1, session=session, distilled=copies
    )


def test_a_loss_is_a_mean_over_each_sentences_own_tokens():
    logits = torch.tensor([0.125, 0.125, 0.25, 0.5]).log().expand(2, 3, 4)
    losses = sentence_losses(logits, torch.tensor([[3, 3, END], [END, PAD, PAD]]))
    assert losses.tolist() == pytest.approx([4 / 3 * math.log(2), 2 * math.log(2)])


def test_on_one_hot_input_the_style_loss_is_the_classifiers_own(classifier):
    vocabulary = Vocabulary(["rude", "unseen", "was", "waiter"])  # In another order than the classifier's.
    tokens = torch.tensor([[*vocabulary.encode(["waiter", "was", "unseen", "rude"]), PAD]])
    loss = Guide(classifier, vocabulary).style_loss(functional.one_hot(tokens, 8).float(), tokens != PAD, 1)
    assert loss.item() == pytest.approx(-math.log(classifier.probabilities(["waiter was unseen rude"])[0][1]), rel=1e-4)


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_has_the_papers_terms_and_contrast_in_the_last_three_steps_of_ten(demo, classifier, variant):
    task = task_for(demo, classifier, train={"steps": 10}, **VARIANTS[variant])
    terms = {"kd", "style"} if "kd" in variant else {"self", "cycle", "style"}
    assert set(task.losses(1)) == {"self"}
    assert set(task.losses(2)) == set(task.losses(6)) == terms
    assert set(task.losses(7)) == terms | ({"contrast"} if "cl" in variant else set())


@pytest.mark.parametrize("variant", ["nar-cl", "nar-cl-id", "nar-kd-cl", "nar-kd-cl-id"])
def test_contrast_goes_with_distillation_or_else_with_the_cycle(demo, classifier, variant):
    task = task_for(demo, classifier, **VARIANTS[variant])  # Step 6 goes from style 0 to style 1.
    (gradient,) = torch.autograd.grad(task.losses(6)["contrast"], task.network.style_embedding.weight)
    assert gradient.any(1).tolist() == ([False, True] if "kd" in variant else [True, False])


@pytest.mark.parametrize("switch", ["contrastive", "iterative"])
def test_the_ar_decoder_refuses_the_nar_switches(switch):
    with pytest.raises(RestyleError, match=r"variants.ar: .*autoregressive must be false"):
        Params(overlay(DEMO, {"variants": {"ar": {switch: True}}})).variant(NarSettings, "ar")


@pytest.mark.parametrize("variant", [name for name in PAPER["grid"]["corpora"]["yelp"] if name in VARIANTS])
def test_the_paper_profile_has_the_papers_values_and_trains(demo, classifier, variant):
    paper = overlay(DEMO, PAPER)
    full, gyafc = (Params(paper).variant(NarSettings, variant, corpus) for corpus in ("yelp", "gyafc"))
    assert (full.train.steps, full.train.batch_size, gyafc.train.batch_size) == (100_000, 64, 32)
    assert (full.style_weight, full.contrast.margin, full.contrast_start) == (0.1, 1, 70_000)
    assert (full.decoding.iterations, full.decoding.length_radius, full.vocabulary.size) == (4, 2, None)
    assert (full.reconstruction_steps, full.noise.swap, full.decoding.length_cost) == (0, 0, 0)

    short = NarSettings(**overlay(full.model_dump(), {"train": {"steps": 3}, "selection": {"sentences": 4}}))
    model, curve = train_on_demo(demo, classifier, short, Session(CPU))
    assert model.network.width == 128
    assert ("contrast_loss" in curve[-1]) == ("cl" in variant)
    assert math.isfinite(curve[-1]["loss"])


def test_a_start_shared_with_other_variants_gives_the_weights_of_a_run_alone(demo, classifier, tmp_path, capsys):
    paths = {}

    def run(variant, share):
        settings = nar_settings(**VARIANTS[variant])
        forks = settings.forks().items() if share else []
        shared = {
            step: paths.setdefault((step, common.model_dump_json()), tmp_path / f"{len(paths)}.pt")
            for step, common in forks
        }
        model, curve = train_on_demo(demo, classifier, settings, Session(CPU, shared=shared))
        return torch.nn.utils.parameters_to_vector(model.network.parameters()).tolist(), curve

    run("nar-id", share=True)
    for variant, step in (("nar-cl-id", 6), ("nar-kd-id", 2), ("nar", None)):
        capsys.readouterr()
        assert run(variant, share=True) == run(variant, share=False)
        assert re.findall(r"resuming after step (\d+)", capsys.readouterr().err) == ([str(step)] if step else [])


@pytest.mark.parametrize("variant", ["ar", "nar", "nar-id"])
def test_only_the_style_loss_reaches_the_target_style_and_none_reaches_the_guide(demo, classifier, variant):
    task = task_for(demo, classifier, **VARIANTS[variant])
    losses, table = task.losses(2), task.network.style_embedding.weight  # Step 2 goes from style 0 to style 1.
    reached = {
        name: torch.autograd.grad(loss, table, retain_graph=True)[0].any(1).tolist() for name, loss in losses.items()
    }
    assert reached == {"self": [True, False], "cycle": [True, False], "style": [False, True]}
    assert not any(weight.requires_grad for weight in task.guide.network.parameters())


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_step_reads_nothing_back_from_the_device(demo, classifier, variant):
    # Meta tensors have no values, so anything that would wait for a GPU raises.
    task = task_for(demo, classifier, torch.device("meta"), **VARIANTS[variant])
    logged = update(task, torch.optim.SGD(task.network.parameters()), task.settings.train, 7)
    assert {value.device.type for value in logged.values()} == {"meta"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("variant", VARIANTS)
def test_a_cuda_step_does_not_synchronise(demo, classifier, variant):
    task = task_for(demo, classifier, torch.device("cuda"), **VARIANTS[variant])
    optimizer = torch.optim.Adam(task.network.parameters(), fused=True)
    update(task, optimizer, task.settings.train, 6)
    torch.cuda.set_sync_debug_mode("error")
    try:
        logged = update(task, optimizer, task.settings.train, 7)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert all(value.isfinite() for value in logged.values())


@pytest.mark.parametrize("variant", ["nar-kd", "nar-kd-cl-id"])
def test_three_styles_from_teacher_to_saved_student(tmp_path, variant):
    corpus, session = three_style_corpus(), Session(CPU)
    guide, _ = train_classifier(corpus, classifier_settings(train={"steps": 60, "learning_rate": 0.02}), session)
    shared = {"guide": guide, "selector": guide, "seed": 1, "session": session}
    marks = {"calm": "quietly", "loud": "loudly", "fast": "quickly"}

    def teacher(texts, to):
        return [" ".join([*text.split()[:-2], marks[to], "."]) for text in texts]

    for (style, to), lines in distill(corpus, teacher).items():
        write_lines(tmp_path / "distilled" / style / f"{to}.txt", lines)
    settings = nar_settings(
        **VARIANTS[variant],
        decoding={"length_radius": 0},
        network={"width": 32, "hidden": 32},
        train={"steps": 500, "batch_size": 9, "learning_rate": 0.005, "evaluate_every": 500},
    )
    student, _ = train_nar(corpus, settings, distilled=load_distilled(tmp_path / "distilled", list(marks)), **shared)
    student.save(tmp_path / "model")
    student = NarModel.load(tmp_path / "model")
    for to in ("loud", "fast"):
        assert student.transfer(["The dog sang quietly.", " "], to) == [f"the dog sang {marks[to]} .", ""]


def test_sampled_targets_vary_and_greedy_ones_do_not(demo, classifier):
    model, texts = task_for(demo, classifier, autoregressive=True).model, ["the soup was bland ."] * 8
    assert len(set(model.transfer(texts, "positive"))) == 1 < len(set(model.transfer(texts, "positive", sample=True)))
