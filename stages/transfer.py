"""Rewriting the test sources, without the guard of facts, which would hide faults that the scores should count."""

from statistics import fmean

from restyle.api.model import Model, method_of, open_rewriter
from restyle.core.storage import write_json, write_lines
from restyle.data.corpus import Benchmark, rewrite_examples
from stage import Stage


def transfer(stage: Stage) -> None:
    rewriter = open_rewriter(stage.model, str(stage.device) if method_of(stage.model).on_gpu else "cpu")
    if rewriter.configure:
        rewriter.configure(stage.params.value("inference"))
    test = Benchmark.load(stage.folder / "test")
    typed = rewrite_examples(test.typed or test.examples, Model(rewriter, guarded=False).transfer)
    outputs = list(map(rewriter.corpus.tokenizer.normalize, typed))
    write_lines(stage.path("{dir}/outputs/typed/{name}.txt"), typed)
    write_lines(stage.path("{dir}/outputs/{name}.txt"), outputs)
    passes = fmean(map(rewriter.passes, outputs)) if rewriter.passes else None
    write_json(stage.path("{dir}/outputs/{name}.json"), {"passes": passes})
