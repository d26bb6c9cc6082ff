"""Of a document, only the prose changes. The checks parse with other libraries than the product does."""

import json
import os
import re
import select
import subprocess
import sys
import textwrap
from email import message_from_string
from email.message import EmailMessage
from functools import partial
from pathlib import Path

import lxml.html
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import restyle
from restyle import RestyleError
from restyle.data.files.inputs import open_input
from restyle.text.documents.passages import is_document, split_passages
from support import model_writing

SWAP = model_writing(lambda text: text.replace("dull", "fine"))
ROUGH = {
    "swaps": lambda text: text.replace("dull", "really fine"),
    "drops": lambda text: re.sub(r" dull|dull ", "", text),
    "rewords": lambda text: " ".join("fine" if word.isalpha() else word for word in reversed(text.split())),
    "adds marks": lambda text: text.replace("dull", "<b>*a* & [b](c) | `d`\n\n# e"),
    "makes a list": lambda text: text.replace("dull", "- 1."),
}
PLAIN = st.lists(st.sampled_from(["dull", "soup", "the", "very", "café", "was"]), min_size=1, max_size=4).map(" ".join)
KEPT = st.just("dull kept")


def filled(forms, texts):
    return st.builds(str.__mod__, st.sampled_from(forms), texts)


def sentence(inline):
    parts = st.lists(st.tuples(inline, st.sampled_from([" ", " ", "\n"])), min_size=1, max_size=4)
    return parts.map(lambda parts: f"It {''.join(part + gap for part, gap in parts)}ended.")


MARKDOWN_SENTENCE = sentence(
    PLAIN
    | filled(["**%s**", "*%s*", "[%s](/dull 'dull kept')", "<em>%s</em>", "[%s][dull]"], PLAIN)
    | filled(["`%s`", "![%s](dull.png)", "so <code>%s</code>", "``a ` %s``", "so <!-- %s -->"], KEPT)
)
MARKDOWN_BLOCK = st.one_of(
    MARKDOWN_SENTENCE,
    MARKDOWN_SENTENCE.map(lambda text: "- " + text.replace("\n", "\n  ")),
    filled(["# %s", "1. %s", "%s\n===", "| a | b |\n|---|---|\n| %s | c |", "<div>\n%s\n</div>"], PLAIN),
    filled(["```\n%s\n\n# dull kept\n```", "~~~ dull\n%s\n~~~", "***\n\n    %s", "> %s\n> dull kept"], KEPT),
    filled(["<pre>\n%s\n\ndull kept\n</pre>", "<script>\n// %s\n</script>", "- a\n\n  ```\n  %s\n  ```"], KEPT),
)
MARKDOWN = st.builds(
    lambda front, blocks, ending: (front + "\n\n".join([*blocks, "[dull]: /dull 'dull kept'\n"])).replace("\n", ending),
    st.sampled_from(["", "---\ntitle: dull kept\n---\n\n"]),
    st.lists(MARKDOWN_BLOCK, min_size=1, max_size=5),
    st.sampled_from(["\n", "\r\n"]),
)
HTML_SENTENCE = sentence(
    PLAIN
    | filled(["<b>%s</b>", '<a href="/dull"\n title="dull kept > 1">%s</a>', "%s &amp; tea", "%s&nbsp;tea"], PLAIN)
    | filled(["<code>%s</code>", "<img alt='%s'>", "<!-- %s\n<b> -->", "<q>%s</q>"], KEPT)
)
HTML = st.recursive(
    filled(["<p>%s</p>", "<h2 id=dull>%s</h2>", "<ul><li>%s</li></ul>"], HTML_SENTENCE)
    | filled(["<script>\nif (a<b) x('</p> %s');\n</script>", "<style>/* %s */</style>"], KEPT)
    | filled(["<pre><b>%s</b>\n\ndull kept</pre>", "<blockquote><p>%s</p></blockquote>"], KEPT),
    lambda inner: st.lists(inner, min_size=1, max_size=3).map(
        lambda parts: "<div>\n    {}\n</div>".format("\n\n    ".join(parts))
    ),
    max_leaves=5,
).map("<!DOCTYPE html>\n<html><body>{}</body></html>\n".format)


def markdown_skeleton(text):
    blocks = MarkdownIt().enable("table").parse(text)
    tokens = [token for block in blocks for token in block.children or [block]]
    prose = ("text", "html_block", "inline")
    return [
        (
            token.type,
            token.attrs,
            token.info,
            re.findall("<[^>]*>", token.content) if token.type in prose else token.content,
        )
        for token in tokens
        if token.type != "text"
    ]


def html_skeleton(text):
    return [(str(element.tag), dict(element.attrib)) for element in lxml.html.fromstring(text).iter()]


@pytest.mark.parametrize(
    ("documents", "skeleton"), [(MARKDOWN, markdown_skeleton), (HTML, html_skeleton)], ids=["md", "html"]
)
@settings(max_examples=200)
@given(data=st.data(), how=st.sampled_from(list(ROUGH)))
def test_no_model_changes_anything_of_a_generated_document_but_its_prose(documents, skeleton, data, how):
    text = data.draw(documents)
    output = model_writing(ROUGH[how], guarded=False).transfer(text, "formal")
    assert skeleton(output) == skeleton(text)
    assert [output.count(part) for part in ("dull kept", "\n", "\r")] == [
        text.count(part) for part in ("dull kept", "\n", "\r")
    ]


@given(MARKDOWN | HTML)
@example("<div>\r\ndull\r\n</div>\r\n\r\nIt ended.")
def test_all_the_prose_of_a_generated_document_is_reached(text):
    assert SWAP.transfer(text, "formal") == re.sub(r"(?<![/=])(?<!\]\[|~ )dull(?! kept|\.png|\]:)", "fine", text)


@given(st.text("ab .\n\r-`<>*\"'[]()!|#&;\\\ud83dé\t") | st.text(), st.sampled_from(["auto", "lines", "document"]))
@example("<![a]>\n<![b", "auto")
def test_the_passages_of_any_text_make_it_up_and_its_lines_keep_their_number(text, layout):
    assert "".join(passage.text for passage in split_passages(text, layout)) == text
    (result,) = model_writing(lambda text: text.replace("a", "b a"), guarded=False).rewrite(
        text, "formal", layout=layout
    )
    lines = [line.output for line in result.by_line()]
    assert lines == re.split(r"\r\n?|\n", result.output)[: len(lines)]


def read_by_the_model(text, **options):
    seen = []
    model_writing(seen.append).transfer(text, "formal", **options)
    return seen


LETTER = """\
Hi Ann,

Sorry for the wait, the depot was shut for most of the week and nobody
told us. We're gonna send the parcel on to your office, care of Dr.
Lee, first thing.

On 3 May, Ann wrote:
> where's my parcel? it's not
> here.

Cheers,
Kim Roe
Help desk | Example Ltd
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The room was not\nnoisy.", ["The room was not noisy."]),
        ("the room was not  \r\n   noisy", ["the room was not noisy"]),
        ("The soup smelt\nodd. We sent it to\nSam.", ["The soup smelt odd.", "We sent it to Sam."]),
        ("1\n00:01 --> 00:03\nI don't think we're gonna\nmake it.", ["I don't think we're gonna make it."]),
        ("    The room was not\n    noisy.\n", ["The room was not noisy."]),
        ("great food\nbad service\nnever again!", ["great food", "bad service", "never again!"]),
        ("the food was bad .\nthe staff was rude .", ["the food was bad .", "the staff was rude ."]),
        ("Great food\nBad service\n> a quote\nThe end", ["Great food", "Bad service", "The end"]),
        ("Worst bus ever\nwhy is it late?\n" * 20, ["Worst bus ever", "why is it late?"]),
        (
            LETTER,
            [
                "Sorry for the wait, the depot was shut for most of the week and nobody told us.",
                "We're gonna send the parcel on to your office, care of Dr. Lee, first thing.",
            ],
        ),
        ("yes i am\ndont tell anyone", ["yes i am", "dont tell anyone"]),
        (
            "a fine place to go to\nmy dog barks\nnice view\nslow bus",
            ["a fine place to go to", "my dog barks", "nice view", "slow bus"],
        ),
        (
            "hey sam,\ni sent the file to the wrong\naddress and i dont know how\nto get it back\nthx\nkim",
            ["i sent the file to the wrong address and i dont know how to get it back"],
        ),
        (
            "Hi Priya\n\nIt's done.\n\nThanks again for all of your help,\nMaria Roe\n--\nMaria | we fix it",
            ["It's done."],
        ),
        ("its slow\nThanks!\nGreat product\nit broke", ["its slow", "Thanks!", "Great product", "it broke"]),
        ("Hi Al,\n\n> what's the plan?\ni'm on it.\n\nCheers,\nKim", ["i'm on it."]),
        ("draft: false\nthanks=thx a lot\nTitle: it's mine", ["thx a lot", "it's mine"]),
        (":::note\nu can't.\n:::\n\n\\[\nu = r\n\\]\n\n{% highlight py %}\nif u:\n{% endhighlight %}", ["u can't."]),
        ("{% extends \"a.html\" %}\n  <script>\n// don't\n</script>\n<p>It's on.</p>\n{% endblock %}", ["It's on."]),
        ("<p><span>don't click</span><span>it's broken</span></p>", ["don't click", "it's broken"]),
        ("can't save it.\\nit's locked", ["can't save it.", "it's locked"]),
        ("She wrote, \"I can't. Sorry.\" So it's “off”", ["She wrote, X1.", "So it's X1"]),
        ('She wrote: "It is bad.\nIt is cold."\nSo we left.', ["She wrote: X1.", "So we left."]),
        ("It said “off\nfor now” at noon", ["It said X1 at noon"]),
        ("its late\nthanks\nbob\n\nSent from my iPhone", ["its late"]),
        ("its late\nthanks\nbob\n\nOn 3 May, Ann wrote:\n> is it?", ["its late"]),
        ("Received: from a\n\tby b; it is late\nFrom: al\nSubject: it is\n late\n\nits on", ["its on"]),
        ("its on\n\n-----Original Message-----\nFrom: al\n\nis it on?\n\nits late", ["its on"]),
        ("its on\nthx\nbo\n\n________________\nFrom: al\nTo: bo\n\nis it on?", ["its on"]),
        ("its on\n\nFrom: al\nSent: today\nTo: bo\n\nis it on?", ["its on"]),
        ("its on\n\n---------- Forwarded message ---------\nFrom: al\n\nis it on?", ["its on"]),
        ("From: al\nSent: today\n\nis it on?\n\n________________\n\nits late", ["is it on?", "its late"]),
        ("its on\n\n-- \nAl Roe\n\nWe are the best.", ["its on"]),
        ("see example.com/a/b?key=1, or zoom.us/j/1.", ["see X1, or X1."]),
        ("it fails at ```py\nif u:\n\n  go on\n```\nits late", ["it fails at", "its late"]),
        ('he said "no\nits late\nthe 12" pie', ['he said "no', "its late", 'the 12" pie']),
        ("\nFrom: al\nSent: today\nTo: bo\n\nis it on?", ["is it on?"]),
        ("use `[code]` first\n\nits late\n\nand `[/code]` last", ["use X1 first", "its late", "and X1 last"]),
        ("Importance: its late\nReferences: its on", ["its late", "its on"]),
        ("[quote=al]its bad[/quote]its not [CODE]u = 1[/CODE]", ["its not"]),
        ("[quote]\n[quote=al]a\n\nb[/quote]\nits bad\n[/quote]\nits [b]not[/b]", ["its not"]),
        ("I don`t see why it doesn´t run `make`s job", ["I don't see why it doesn't run X1s job"]),
        ("I don`t see why it doesn`t", ["I don't see why it doesn't"]),
        ("<p>We don&rsquo;t<br>know &lt; this</p>", ["We don’t", "know X1 this"]),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_the_sentences_that_a_model_reads(text, expected, ending):
    assert read_by_the_model(re.sub(r"\r?\n", ending, text)) == expected


def saved_mail(encoding, attachment=None):
    message = EmailMessage()
    message["From"], message["Subject"] = "al@example.com", "It is dull, " * 12
    message.set_content("It is dull. " * 12, cte=encoding)
    if attachment:
        message.add_attachment(attachment, filename="a.csv", cte="7bit")
    return message


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (saved_mail("quoted-printable"), "quoted-printable"),
        (saved_mail("base64"), "base64"),
        (saved_mail("7bit", "1,It is dull."), "multipart/mixed"),
    ],
)
def test_a_mail_that_is_encoded_or_has_parts_is_refused_with_the_cause(message, cause, ending):
    text = message.as_string().replace("\n", ending)
    for mail in (text, f"From al@example.com Mon May  3 2021{ending}{text}"):
        with pytest.raises(RestyleError, match=cause):
            SWAP.transfer(mail, "formal")
    assert SWAP.transfer(page := f"It is dull.\n\n```\n{text}```", "formal") == page.replace("dull", "fine", 1)


def test_a_plain_saved_mail_keeps_its_headers():
    message = saved_mail("7bit")
    output = message_from_string(SWAP.transfer(message.as_string(), "formal"))
    assert output.items() == message_from_string(message.as_string()).items()
    assert output.get_payload() == message.get_content().replace("dull", "fine")


def test_the_layout_settles_it():
    assert read_by_the_model("The room was not\nnoisy.", layout="lines") == ["The room was not", "noisy."]
    assert read_by_the_model("great food\nbad service", layout="document") == ["great food bad service"]
    with pytest.raises(RestyleError, match="layout is 'html'"):
        read_by_the_model("a", layout="html")


@given(st.integers(12, 80), st.sampled_from(list(ROUGH)[:3]))
def test_a_wrapped_paragraph_gives_the_words_of_one_line_on_as_many_lines(width, how):
    text = "The soup was dull and it came to the table in a dull bowl. We left the dull place early, and found a cafe."
    transfer = partial(model_writing(ROUGH[how], guarded=False).transfer, to="formal")
    output = transfer(wrapped := textwrap.fill(text, width), layout="document" if width < 30 else "auto")
    assert (output.split(), output.count("\n")) == (transfer(text).split(), wrapped.count("\n"))


def test_the_default_model_reads_a_wrapped_sentence_as_on_one_line():
    model = restyle.load()
    outputs = model.transfer(
        ["The room was not\nnoisy.", "The room was not noisy.", "The room was\nnoisy."], "positive"
    )
    assert outputs[0].split() == outputs[1].split()
    assert outputs[2] == model.transfer("The room was noisy.", "positive").replace("was ", "was\n")


def test_kept_words_are_found_across_a_wrap():
    assert SWAP.transfer("It was the\ndull one.", "formal", keep=["the dull"]) == "It was the\ndull one."


PAGES = {
    "guide.md": "---\ntitle: awful\n---\n\nThe food was\nawful.\n\n```\nThe food was awful.\n```\n\n> It was awful.",
    "note.html": "<div>\r\n<p>The food was\r\nawful.</p>\r\n<script>\r\n// The food was awful.\r\n</script></div>\r\n",
    "mail.txt": LETTER.replace("Sorry for the wait", "The food was awful"),
}


@pytest.mark.parametrize("name", PAGES)
def test_the_command_gives_what_the_library_gives_from_a_file_or_a_pipe(tmp_path, name):
    text, expected = PAGES[name], restyle.load("fast").transfer(PAGES[name], "positive")
    assert is_document(text)
    assert expected.count("awful") == text.count("awful") - 1
    (tmp_path / name).write_bytes(text.encode())
    command = [sys.executable, "-m", "restyle", "transfer", "--model", "fast", "--to", "positive"]
    subprocess.run([*command, "--input", name, "--output", "out"], cwd=tmp_path, check=True)
    assert (tmp_path / "out").read_bytes().decode() == expected
    report = subprocess.run([*command, "--format", "jsonl"], input=text.encode(), capture_output=True).stdout
    rows = [(row["line"], row["output"]) for row in map(json.loads, report.splitlines())]
    assert rows == list(enumerate(expected.splitlines(), 1))


def test_a_document_from_a_pipe_that_pauses_is_still_one(monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"---\ntitle: a\n")
    waits = []

    def nothing_yet(*_):
        waits.append(os.write(writing, b"---\nIt ended.\n"))
        os.close(writing)
        return [], [], []

    monkeypatch.setattr(select, "select", nothing_yet)
    with open_input(None, Path(f"/dev/fd/{reading}"), None, "utf-8", False) as piped:
        assert (piped.is_document, len(waits)) == (True, 1)
    os.close(reading)


def test_a_document_past_the_limit_is_refused_and_lines_have_none(monkeypatch):
    monkeypatch.setattr("restyle.text.documents.passages.MAX_DOCUMENT", 100)
    monkeypatch.setattr("restyle.text.documents.passages.HEAD", 50)
    with pytest.raises(RestyleError, match="A document may have 100 characters"):
        SWAP.transfer("```\na\n```\n" * 20, "formal")
    assert SWAP.transfer("It is dull.\n" * 20, "formal") == "It is fine.\n" * 20
