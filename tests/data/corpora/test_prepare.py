from dataclasses import replace

import pytest

from restyle.core.errors import RestyleError
from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.prepare import prepare, thinned, with_less_training
from restyle.data.corpora.settings import DemoData, ReviewData
from restyle.data.corpus import Benchmark, Corpus, CorpusInfo, Example, Pair, RawCorpus, normalize_held_out
from restyle.text.tokens import Tokenizer, fingerprint

RAW = RawCorpus(
    CorpusInfo(styles=["a", "b"], tokenizer=Tokenizer(), training_text="toy"),
    train={"a": ["It  WASN'T bad.", "Kept one", ""], "b": ["dev b", "The rewrite", "kept two"]},
    dev=[Example("dev a", "a", "b"), Example("dev b", "b", "a"), Example("it wasn't bad.", "a", "b")],
    test=[Example("it was n't bad .", "a", "b", ["the rewrite"])],
)


def test_held_out_text_is_dropped_whatever_its_case_and_spacing():
    corpus, _, counts = prepare(RAW)
    assert corpus.train == {"a": ["kept one"], "b": ["kept two"]}
    assert corpus.dev == {"a": ["dev a"], "b": ["dev b"]}
    assert (counts["dropped_as_dev_or_test"], counts["dropped_as_reference"], counts["dev_dropped_as_test"]) == (
        2,
        1,
        1,
    )


def test_the_text_is_also_kept_as_typed_with_the_pairs_that_hold_no_held_out_text(tmp_path):
    pairs = [Pair("Kept one", "KEPT two", "a", "b"), Pair("Kept one", "The Rewrite", "a", "b")]
    raw = replace(RAW, dev=[Example("Dev  A!", "a", "b"), Example("Dev b", "b", "a")], pairs=pairs)
    corpus, benchmark, _ = prepare(
        normalize_held_out(replace(raw, test=[Example("It wasn't\nbad.", "a", "b", ["The rewrite"])]))
    )
    corpus.save(tmp_path / "text")
    benchmark.save(tmp_path / "test")
    typed, test = Corpus.load(tmp_path / "text").as_typed(), Benchmark.load(tmp_path / "test")
    assert (typed.train["a"], typed.dev["a"], typed.pairs) == (["Kept one"], ["Dev A!"], pairs[:1])
    assert (corpus.train["a"], corpus.dev["a"]) == (["kept one"], ["dev a !"])
    assert (test.typed[0].source, test.examples[0].source) == ("It wasn't bad.", "it was n't bad .")


@pytest.mark.parametrize("lines", [[], ["", "  "], ["DEV B"]])
def test_an_empty_style_is_named(lines):
    with pytest.raises(RestyleError, match="style 'b' has no training text"):
        prepare(replace(RAW, train={**RAW.train, "b": lines}))


def test_a_prepared_corpus_survives_the_disk(tmp_path, demo):
    demo.corpus.save(tmp_path / "text")
    demo.benchmark.save(tmp_path / "test")
    assert (Corpus.load(tmp_path / "text"), Benchmark.load(tmp_path / "test")) == demo[:2]


def test_the_demo_grammar_is_seeded_varied_and_needs_changes_of_length():
    first, again, other = (
        generate_demo(DemoData(source="demo", sentences=500, held_out=100, seed=n)) for n in (0, 0, 1)
    )
    assert first == again != other
    assert len(set(first.train["positive"])) > 475
    assert all(example.source not in example.references for example in first.test)
    changes = {len(example.references[0].split()) - len(example.source.split()) for example in first.test}
    assert changes >= {-2, -1, 0, 1, 2}


@pytest.mark.parametrize(
    ("name", "lines", "references"),
    [("yelp-small", 181_000, {4}), ("amazon-small", 74_000, {1}), ("paradetox", 9_900, {1, 2, 3})],
)
def test_public_corpora_are_whole_and_free_of_leaks(real, name, lines, references):
    corpus, benchmark, _ = real(name)
    train = [line for style in corpus.train.values() for line in style]
    held_out = {fingerprint(example.source) for example in benchmark.examples + corpus.dev_examples}
    assert len(train) == pytest.approx(lines, rel=0.01)
    assert not held_out & set(map(fingerprint, train))
    assert {len(example.references) for example in benchmark.examples} == references
    assert {len(outputs) for outputs in [benchmark.examples, *benchmark.released.values()]} == {1000}


def test_paradetox_styles_do_not_differ_in_case_or_spacing(real):
    for lines in real("paradetox").corpus.train.values():
        assert not any("n ' t " in line for line in lines)
        assert not any(
            line != line.lower() or line.endswith(("a.", "e.", "s!")) for line in lines if "." not in line[:-1]
        )


def test_less_training_text_is_named_and_leaves_dev_and_test_whole():
    assert with_less_training(RAW, 1) == RAW
    half = with_less_training(RAW, 2)
    assert half.train == {"a": ["It  WASN'T bad.", ""], "b": ["dev b", "kept two"]}
    assert (half.dev, half.test, half.info.training_text) == (RAW.dev, RAW.test, "one sentence in 2 of toy")


def test_a_thinner_test_set_keeps_each_output_with_its_source():
    examples = [Example(str(number), "a", "b") for number in range(5)]
    whole = Benchmark(examples, {"one": list("01234"), "two": list("abcde")})
    assert thinned(whole, ReviewData(source="yelp")) == whole
    half = thinned(whole, ReviewData(source="yelp", test_step=2, released=["one"]))
    assert half.released == {"one": [example.source for example in half.examples]} == {"one": list("024")}
    with pytest.raises(RestyleError, match=r"names 'three'\. Choose from: one, two"):
        thinned(whole, ReviewData(source="yelp", released=["three"]))
