"""What is done for a GPU, as far as it shows without one."""

import pytest
import torch

from restyle.core.errors import RestyleError
from restyle.nn.devices import CPU, choose_device, half_precision, training_arithmetic
from restyle.nn.settings import RuntimeSettings
from support import DEMO


def test_a_card_that_torch_has_no_kernels_for_gives_way_to_the_cpu(monkeypatch, capsys):
    def no_kernel(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    runtime = RuntimeSettings(**DEMO["runtime"])
    assert choose_device(runtime) == CPU
    assert "no kernel image" in capsys.readouterr().err
    with pytest.raises(RestyleError, match="no kernel image"):
        choose_device(runtime, needs_gpu=True)


@pytest.mark.parametrize(
    ("cuda", "visible", "smi", "cause"),
    [
        (None, "0", "echo 580.65.06", "built without CUDA"),
        ("13.0", "", "echo 580.65.06", "hides every GPU"),
        ("13.0", "0", None, "no NVIDIA driver"),
        ("13.0", "0", "echo No devices were found; exit 6", "finds none either: No devices were found"),
        (
            "13.0",
            "0",
            "echo 550.54.15; echo 550.54.15",
            "needs NVIDIA driver 580 or later, and this machine has 550.54.15",
        ),
        ("12.8", "7", "echo 550.54.15", r"check CUDA_VISIBLE_DEVICES \(7\)"),
    ],
)
def test_a_missing_gpu_has_its_cause_named(monkeypatch, tmp_path, cuda, visible, smi, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setenv("PATH", str(tmp_path))
    if smi:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{smi}\n")
        (tmp_path / "nvidia-smi").chmod(0o755)
    runtime = RuntimeSettings(**DEMO["runtime"])
    assert choose_device(runtime) == CPU
    with pytest.raises(RestyleError, match=cause):
        choose_device(runtime, needs_gpu=True)


@pytest.mark.filterwarnings("ignore:.*CUDA is not available")
def test_bf16_attention_does_not_go_to_cudnn(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda *_, **__: True)
    torch.backends.cuda.enable_cudnn_sdp(True)
    with half_precision(torch.device("cuda")):
        assert not torch.backends.cuda.cudnn_sdp_enabled()
        assert torch.backends.cuda.mem_efficient_sdp_enabled()


def test_training_leaves_the_precision_of_a_gpu_as_it_found_it():
    with training_arithmetic():
        assert torch.backends.cuda.matmul.allow_tf32
    assert not torch.backends.cuda.matmul.allow_tf32
