import zipfile
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from restyle.core.errors import RestyleError
from restyle.core.storage import write_lines
from restyle.data.corpus import Benchmark, Example
from restyle.report.ratings.export import draw, export
from restyle.report.ratings.outputs import as_rated
from restyle.text.tokens import Tokenizer

YELP, AMAZON = Tokenizer(number="_num_"), Tokenizer(number="num_num", apostrophes=False)


@given(st.lists(st.sampled_from("abc"), min_size=1, max_size=30), st.integers(1, 30), st.integers(0, 99))
def test_a_direction_falls_behind_only_when_it_has_run_out(targets, count, seed):
    examples, count = {line: Example("", "x", to) for line, to in enumerate(targets)}, min(count, len(targets))
    lines = draw(examples, count, seed)
    drawn = Counter(targets[line] for line in lines)
    assert len(set(lines)) == count
    assert all(drawn[to] >= min(held, max(drawn.values()) - 1) for to, held in Counter(targets).items())


def test_the_seed_decides_the_study(make_study):
    first, again, other = make_study("a"), make_study("b"), make_study("c", seed=2)
    assert (first.key, first.blank(1)) == (again.key, again.blank(1))
    assert [sentence.line for sentence in first.key.sentences] != [sentence.line for sentence in other.key.sentences]


def test_the_key_gives_each_system_its_own_output_and_equal_outputs_one_row(make_study):
    key = make_study(sentences=8).key
    assert (key.corpus, key.profile, key.model_seed) == ("meals", "tiny", 1)
    assert {rewrite.text: rewrite.systems for rewrite in key.sentences[1].rewrites} == {
        "the tea wasn't so": ["edit", "Other et al."],
        "the tea, tea": ["nar"],
        "truly positive tea": ["human"],
    }
    assert make_study("b", systems=["nar"], model_seed=2).key.rewrites[0].text.endswith("again")


def test_a_sheet_is_the_same_whoever_wrote_each_rewrite(corpus, make_study):
    before = make_study("before")
    (corpus / "outputs" / "nar-s1.txt").rename(corpus / "outputs" / "a-s1.txt")
    after = make_study("after")
    assert after.key.systems[:2] == ["a", "edit"]
    assert before.blank(1) == after.blank(1)


def test_rewrites_stand_together_in_an_order_that_varies_by_sentence_and_rater(make_study):
    key = make_study(sentences=8).key
    rows = [[[int(r.ids[rater].split("-")[2]) for r in s.rewrites] for s in key.sentences] for rater in (0, 1)]
    assert all(max(numbers) - min(numbers) == 2 for sheet in rows for numbers in sheet)
    places = [[numbers[0] - min(numbers) for numbers in sheet] for sheet in rows]
    assert places[0] != places[1]
    assert {*places[0], *places[1]} == {0, 1, 2}


def test_no_part_of_a_workbook_names_a_system(study):
    with zipfile.ZipFile(study.folder / "sheets" / "rater-1.xlsx") as book:
        text = " ".join(book.read(name).decode() for name in book.namelist() if "theme" not in name)
    assert "How to rate" in text
    assert not [system for system in study.key.systems if system in text]


@pytest.mark.parametrize(
    ("tokenizer", "expected", "spellings"),
    [
        (YELP, "i can't go", ["i ca n't go .", "I can’t go", "I can ' t go!!", "i  can't go . . ."]),
        (
            YELP,
            "a “big” (_num_) tip",
            ["a `` big '' -LRB- _num_ -RRB- tip", 'A "big" (20) tip.', "a “ big ” ( 5 ) tip"],
        ),
        (YELP, "so - so, y ' all?", ["so-so, y'all?", "so -- so , y ' all ?", "So—so,y’all?"]),
        (YELP, "_unk_ food", ["<UNK> food", "< unk > food ."]),
        (AMAZON, "it's fine, isn't it", ["it s fine , isn t it .", "It's fine, is n't it"]),
        (YELP, "(no text)", ["", " . "]),
    ],
)
def test_habits_of_spelling_do_not_show(tokenizer, expected, spellings):
    assert {as_rated(text, tokenizer) for text in spellings} == {expected}


@given(st.lists(st.sampled_from(["Tea", "was n't", "it 's", ",", "!", "?", "(", ")", "-", '"', "&", "$", "7"])))
def test_typed_and_tokenised_text_look_alike(words):
    text = " ".join(words)
    assert as_rated(YELP.detokenize(text), YELP) == as_rated(text.upper(), YELP)


def test_corpus_text_stays_text(corpus, make_study):
    lines = ["=1+1", "'tis", "007", "2024-01-02", "@sum(a1)", '"a', "+1e5", "a\x07b\uffff"]
    write_lines(corpus / "outputs" / "nar-s1.txt", lines)
    study = make_study(systems=["nar"], sentences=8)
    cells = load_workbook(study.folder / "sheets" / "rater-1.xlsx").active["D"][1:]
    assert {cell.value for cell in cells} == {as_rated(line, Tokenizer()) for line in lines} >= {"= 1 + 1", "007"}
    assert {(cell.data_type, cell.number_format, cell.quotePrefix) for cell in cells} == {("s", "@", True)}


def test_only_sentences_with_a_reference_are_drawn_where_it_is_rated(corpus, make_study):
    test = Benchmark.load(corpus / "test")
    examples = [replace(example, references=[]) for example in test.examples[:4]] + test.examples[4:]
    Benchmark(examples, test.released).save(corpus / "test")
    assert [sentence.line for sentence in make_study().key.sentences] == [5, 6, 7, 8]


def test_filled_sheets_are_never_overwritten(corpus, study):
    saved = study.save("rater-1.xlsx", study.filled(1))
    before = saved.read_bytes()
    for out in (study.folder, saved.parent, saved):
        with pytest.raises(RestyleError, match="may hold ratings"):
            export(corpus, out, sentences=4)
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["ar"]}, "no system 'ar'. Choose among: edit, nar, Other et al., human"),
        ({"sentences": 9}, "Only 8 test sentences"),
        ({"model_seed": 3}, "no outputs of seed 3. It has: 1, 2"),
    ],
)
def test_a_study_that_cannot_be_made_writes_nothing(make_study, tmp_path, options, message):
    with pytest.raises(RestyleError, match=message):
        make_study(**options)
    assert not (tmp_path / "study").exists()


def test_outputs_of_another_test_set_are_refused(corpus, make_study):
    write_lines(corpus / "outputs" / "nar-s1.txt", ["one"])
    with pytest.raises(RestyleError, match=r"nar-s1\.txt has 1 lines"):
        make_study()
