"""Markup and placeholders come back as they were typed, whatever the model does."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import restyle
from restyle.api.model import BUNDLED, Model
from restyle.data.corpus import CorpusInfo
from restyle.methods.rewriter import Outcome, Rewriter
from restyle.text.documents.passages import Passage
from restyle.text.edits import Change
from restyle.text.masking import mask_markup
from restyle.text.tokens import Tokenizer

WORDS = st.sampled_from(["great", "awful", "rude", "problem", "good"])
THINGS = [
    *("{%s}", "{{ %s }}", "${%s}", "{%% if %s %%}", "%%(%s)s", "<%s>", "[[%s]]", "$%s", ":%s:", "&%s;"),
    *("@%s", "#%s", "`%s work`", "```\n%s work\n```", "<code>%s work</code>", "<!-- %s -->", '<img alt="%s > work"/>'),
    *("https://example.org/%s?a=1", "%s@example.org", "/var/%s/work", "C:\\%s\\work", "%s/work.py", "%s.csv"),
    *("example.com/%s/a?key=1", "zoom.us/j/%s", "localhost:80/%s", "10.0.0.1/%s", "example.de?q=%s"),
    *('[quote:1a="a [b]"]%s work[/quote:1a]', "[PHP]%s work[/PHP]"),
    *("is_%s", "__%s__", "[%s]", "[Your %s]", "src/%s/work", "\\emph{%s}", "%s()", "--%s"),
]
WRAPPERS = [
    *(("<strong>", "</strong>"), ('<a href="/good" title="rude">', "</a>"), ("<Note>", "</Note>"), ("<li>", "</li>")),
    *(
        ("**", "**"),
        ("~~", "~~"),
        ("_", "_"),
        ("{% if good %}", "{% endif %}"),
        ("[b]", "[/b]"),
        ("[", "](https://example.org/bad)"),
    ),
]
PARTS = st.one_of(
    WORDS.map(lambda word: (word, [])),
    st.builds(lambda form, word: (form % word, [form % word]), st.sampled_from(THINGS), WORDS),
    st.builds(lambda ends, word: (word.join(ends), list(ends)), st.sampled_from(WRAPPERS), WORDS),
)


def model_that(edit):
    corpus = CorpusInfo(styles=["a", "b"], tokenizer=Tokenizer(), training_text="none")
    return Model(
        Rewriter(corpus, lambda sentences, *_: [Outcome(edit(text)) for text in sentences], spaced=True), guarded=False
    )


@given(st.lists(PARTS, min_size=1, max_size=6), st.sampled_from([r"\w+", r"\S+", r".", r"\S+ \S+", r".+", r"\b"]))
def test_no_model_can_edit_markup(parts, reach):
    model = model_that(lambda text: [Change(*found.span(), "Z") for found in regex.finditer(reach, text)])
    output = model.transfer(" ".join(text for text, _ in parts), "b")
    assert regex.search(".*".join(regex.escape(mark) for _, marks in parts for mark in marks), output, regex.DOTALL)


@pytest.mark.parametrize(("opening", "closing"), WRAPPERS)
def test_the_words_between_marks_change_as_they_would_without_them(opening, closing):
    model = restyle.load(BUNDLED)
    plain = model.transfer("The waiter was rude.", "positive")
    assert plain != "The waiter was rude."
    assert model.transfer(f"{opening}The waiter was rude.{closing}", "positive") == opening + plain + closing


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("very good", "quite bad", "It is quite <b>bad</b> soup."),
        ("good", "bad", "It is very <b>bad</b> soup."),
        ("is very good", "was fine", "It was <b>fine</b> soup."),
    ],
)
def test_a_change_goes_round_a_tag(old, new, expected):
    model = model_that(lambda text: [Change(text.index(old), text.index(old) + len(old), new)])
    assert model.transfer("It is very <b>good</b> soup.", "b") == expected


@pytest.mark.parametrize(
    "text", ["It is **so** bad.", "It is _so_ bad.", "It is [so](http://a.org) bad.", "It is\tso bad."]
)
def test_a_rewrite_that_would_empty_two_marks_or_drop_a_tab_is_not_made_in_part(text):
    def edit(read):
        return [Change(*regex.search(r"\sso", read).span(), ""), Change(*regex.search("bad", read).span(), "fine")]

    [result] = model_that(edit).rewrite(text, "b")
    assert (result.output, result.status) == (text, "not transferred")


@pytest.mark.parametrize("form", ["- %s", "  * [x] %s", "## %s", "| %s |"])
def test_bullets_and_tables_are_hidden(form):
    assert model_that(lambda text: [Change(0, len(text), "Z")]).transfer(form % "a word", "b") == form % "Z"


def test_offsets_are_those_of_the_source():
    [result] = restyle.load(BUNDLED).rewrite("<p>Hi {name}.</p><p>The waiter was <i>rude</i>.</p>", "positive")
    assert [result.source[start:end] for start, end, *_ in result.sentences] == [
        "Hi {name}.",
        "The waiter was <i>rude</i>.",
    ]
    assert [result.source[edit.start : edit.end] for edit in result.edits] == ["rude"]


@pytest.mark.parametrize(
    "text",
    [
        "What the f*** is this s**t?",
        "It cost $5 and/or 10% more.",
        "I <3 it -- a lot.",
        "We're #1: 3 < 4 > 2, (ok).",
        "_num_ or num_num, w/o 24/7/365",
    ],
)
def test_ordinary_marks_are_no_markup(text):
    assert mask_markup(Passage(text)) is None
