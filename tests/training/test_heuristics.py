from itertools import product

import pytest

from restyle.api.results import Replacement, Result
from restyle.data.corpus import Corpus, CorpusInfo, Example
from restyle.nn.selection import DevSelection
from restyle.nn.settings import SelectionSettings
from restyle.text.tokens import Tokenizer
from restyle.training.heuristics import HeuristicChecks, RewriteHeuristics
from restyle.training.verdict import DevScores, judge

THINGS = ["".join(letters) for letters in product("bcdfghjklm", "aeiou", "xyz")]


def heuristics(bad_things, good_things):
    train = {
        style: [f"the {thing} was very {word} today ." for thing in things for word in words] * 6
        for style, things, words in (("bad", bad_things, ("cold", "rude")), ("good", good_things, ("warm", "kind")))
    }
    return RewriteHeuristics(
        Corpus(CorpusInfo(styles=list(train), tokenizer=Tokenizer(), training_text=""), train, {}, [])
    )


@pytest.mark.parametrize(
    ("output", "signs"),
    [
        ("The muz was very warm today.", HeuristicChecks(True, True, True)),
        ("The muz was very rude today.", HeuristicChecks(False, True, True)),
        ("The mux was very warm today.", HeuristicChecks(True, False, True)),
        ("The muz warm was very today.", HeuristicChecks(True, True, False)),
    ],
)
def test_each_fault_has_its_sign(output, signs):
    assert heuristics(THINGS, THINGS).check(Example("The muz was very cold today.", "bad", "good"), output) == signs


def test_styles_about_different_things_get_a_warning():
    assert not heuristics(THINGS, THINGS).topic_warnings()
    assert "'bad' and 'good' seem to differ by topic" in heuristics(THINGS[::2], THINGS[1::2]).topic_warnings()[0]


@pytest.mark.parametrize(("broken", "unfit"), [(2, False), (15, True)])
def test_a_model_in_style_is_unfit_if_its_rewrites_are_broken(broken, unfit):
    results, dev = [Result("Er singt.", [Replacement(3, 8, "singt", "brüllt")], [])] * 20, [Example("", "a", "b")] * 20
    signs = [HeuristicChecks(True, True, row >= broken) for row in range(20)]
    remarks, faults = judge(results, dev, DevScores(93, 80, None), DevScores(5, 100, None), signs)
    assert f"{5 * broken}% read far worse" in remarks[0]
    assert bool(faults) == unfit


def test_the_joint_score_prefers_fewer_sound_rewrites_to_many_destructive_ones():
    class Selector:
        is_acceptable = None

        def __init__(self):
            self.hits = lambda texts, _: ["warm" in text for text in texts]

    examples = [Example(f"the {thing} was very cold today .", "bad", "good") for thing in THINGS[-10:]]
    ways = {
        "copy": lambda lines, _: lines,
        "gentle": lambda lines, _: [line.replace("cold", "warm") for line in lines[:6]] + lines[6:],
        "destructive": lambda lines, _: ["the bax was very warm today ."] * len(lines),
    }

    def best(selector):
        selection = DevSelection(selector, examples, SelectionSettings(accuracy=92, sentences=10))
        return max(ways, key=lambda name: selection.measure(ways[name])["score"])

    assert best(Selector()) == "destructive"
    Selector.is_acceptable = heuristics(THINGS, THINGS).passes
    assert best(Selector()) == "gentle"
