import ast
import sys
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from restyle.bench.training import Loops
from restyle.methods import METHODS
from restyle.methods.run import Run
from restyle.pipeline.fingerprints import GIVEN
from restyle.pipeline.reachable import Code
from support import DEMO, ROOT, three_style_corpus

FILES = {
    "__init__": "",
    "steps": '''
        """A step."""
        from restyle import shapes
        from restyle.core.terminal import tell
        from .again import scale

        def step(run: int) -> None:
            """It works."""
            from restyle.late import Net, weights
            tell("Starting.")
            if not run:
                raise ValueError(f"No run: {run}.")
            return shapes.Box().area() * scale(Net()) + weights(), "{0.label}".format(shapes.Box())

        def other():
            return "unused function"
    ''',
    "again": "from restyle.numbers import double as scale",
    "numbers": """
        from math import floor as rounded
        FACTOR, SPARE = 2, 3
        TABLE = {}
        TABLE["key"] = "set on import"
        UNUSED = "unused constant"
        def double(value):
            return rounded(FACTOR * value)
    """,
    "shapes": """
        import restyle.effects
        class Shape:
            def side(self):
                return "inherited"
        class Box(Shape):
            def __init__(self):
                self.size = "initial"
            def area(self):
                return self.side()
            @property
            def label(self):
                return "formatted"
            def volume(self):
                return "unused method"
    """,
    "effects": "import random\nrandom.seed('effect')",
    "late": """
        from pathlib import Path
        from torch import nn
        class Net(nn.Module):
            def forward(self):
                return "called by a library"
        def weights():
            return Path(__file__).with_name("weights.txt").read_text()
    """,
}


def digests(folder, change=lambda text: text):
    (package := folder / "src/restyle").mkdir(parents=True, exist_ok=True)
    for name, text in FILES.items():
        (package / f"{name}.py").write_text(change(dedent(text)))
    (package / "weights.txt").write_text(change("# stored numbers"))
    return Code(folder).reachable(["restyle.steps:step"])


@pytest.mark.parametrize(
    "text",
    ["2, 3", "floor", "set on import", "inherited", "initial", "formatted", "'effect", "called by", "stored numbers"],
)
def test_a_change_that_the_step_can_meet_counts(tmp_path, text):
    def change(source):
        return source.replace(text, "4, 3" if text == "2, 3" else f"{text}x")

    assert digests(tmp_path) != digests(tmp_path, change)


@pytest.mark.parametrize(
    "text",
    ["A step", "It works", "Starting", "No run", "run: int", "unused function", "unused constant", "unused method"],
)
def test_wording_and_code_out_of_reach_do_not_count(tmp_path, text):
    assert any(text in source for source in FILES.values())
    assert digests(tmp_path) == digests(tmp_path, lambda source: source.replace(text, f"{text}x"))


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["", "# A comment.", "    # x = 1"]))), st.booleans())
def test_comments_and_layout_do_not_count(tmp_path_factory, additions, reformatted):
    def change(source):
        if source.startswith("# stored"):
            return source
        lines = (ast.unparse(ast.parse(source)) if reformatted else source).split("\n")
        for place, line in additions:
            lines.insert(place, line)
        return "\n".join(lines)

    folder = tmp_path_factory.mktemp("layout")
    assert digests(folder) == digests(folder, change)


def test_every_function_that_a_methods_steps_really_run_is_in_their_fingerprints(monkeypatch):
    code, perform, missed, checked = Code(ROOT), Run.perform, set(), set()

    def watched(run, step):
        called = set()
        sys.setprofile(
            lambda frame, event, _: event == "call" and called.add((frame.f_code, frame.f_globals.get("__name__", "")))
        )
        try:
            perform(run, step)
        finally:
            sys.setprofile(None)
        # A time limit and the benchmark are the caller's own.
        known = code.reachable([step.run, *GIVEN, "restyle.methods.time_limit:Budget"]) | {
            "restyle.methods.run.Run.perform": ""
        }
        for function, module in called:
            top, inner, *_ = [*function.co_qualname.split("."), ""]
            is_ours = module.startswith("restyle.") and not module.startswith(
                ("restyle.bench", "restyle.core.terminal")
            )
            if (
                is_ours and function.co_flags & 1 and not top.startswith(("<", "__"))
            ):  # That flag leaves out a class's body.
                is_method = top[0].isupper() and not inner.startswith("__") and f"{module}.{top}.{inner}" in everything
                if f"{module}.{top}{f'.{inner}' * is_method}" not in known:
                    missed.add((step.name, module, function.co_qualname))
        checked.add(step.name)

    folders = {place.partition(":")[0].rpartition(".")[0] for place in METHODS.values()}
    modules = [
        f"{folder}.{file.stem}" for folder in folders for file in (ROOT / "src" / folder.replace(".", "/")).glob("*.py")
    ]
    everything = code.reachable([*modules, *GIVEN], every_method=True)
    monkeypatch.setattr(Run, "perform", watched)
    loops = Loops(DEMO, three_style_corpus())
    for variant in ("nar-kd-cl-id", "latent-c-s", "pretrained"):
        loops.finish(variant)
    assert checked >= {"train", "train_kd", "distill", "autoencoder_cl", "train_latent", "train_edit", "train_seq2seq"}
    # A method's `load` has a fingerprint of its own, on which the stage `distill` also depends.
    assert {each for each in missed if each[0] != "distill"} == set()
