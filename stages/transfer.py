"""Rewriting the test sources, with no guard of facts and no threshold, which would hide faults from the scores."""

from statistics import fmean

from restyle.api.model import Model, method_of, open_rewriter
from restyle.core.storage import write_json, write_lines
from restyle.data.corpus import Benchmark, rewrite_examples
from restyle.methods.rewriter import Rewriter
from stage import Stage


def rewrite_test(rewriter: Rewriter, test: Benchmark) -> list[str]:
    model, examples = Model(rewriter, guarded=False), test.typed or test.examples
    if rewriter.spaced and not test.typed:  # Such a model has learnt from text that is spaced as people write it.
        examples = [example.tokenized(rewriter.corpus.tokenizer.detokenize) for example in examples]
    least = 0 if model.has_confidence else None
    return rewrite_examples(examples, lambda texts, to: model.transfer(texts, to, min_confidence=least))


def transfer(stage: Stage) -> None:
    rewriter = open_rewriter(stage.model, str(stage.device) if method_of(stage.model).on_gpu else "cpu")
    if rewriter.configure:
        rewriter.configure(stage.params.value("inference"))
    typed = rewrite_test(rewriter, Benchmark.load(stage.folder / "test"))
    outputs = list(map(rewriter.corpus.tokenizer.normalize, typed))
    write_lines(stage.path("{dir}/outputs/typed/{name}.txt"), typed)
    write_lines(stage.path("{dir}/outputs/{name}.txt"), outputs)
    passes = fmean(map(rewriter.passes, outputs)) if rewriter.passes else None
    write_json(stage.path("{dir}/outputs/{name}.json"), {"passes": passes})
