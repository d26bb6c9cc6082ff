"""`restyle transfer` and `restyle styles`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Exit, Option

from restyle.api import MOST_ALTERNATIVES
from restyle.api.workers import collect_less
from restyle.cli.options import Encoding, MaxRequests, MaxTokens, ModelFolder, PlainQuotes, Server, Sheet
from restyle.core.errors import RestyleError
from restyle.core.terminal import printable, tell


def transfer(
    to: Annotated[
        str | None, Option(metavar="STYLE", help="One that `restyle styles` lists, or with --llm any, in words.")
    ] = None,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Texts to rewrite.")] = None,
    model: ModelFolder = None,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help="A file to rewrite.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, in the format that the name says.")] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="Rewrite this column of CSV, TSV, JSON, Excel or Parquet.")
    ] = None,
    strength: Annotated[float | None, Option(min=0, max=1, help="From 0, which changes nothing, to 1.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="WORDS", help="Words or a regular expression to leave alone. Repeatable.")
    ] = None,
    form: Annotated[
        Literal["text", "jsonl"], Option("--format", help="jsonl adds each text's status, confidence and edits.")
    ] = "text",
    diff: Annotated[bool, Option("--diff", help="Mark the edits, in colour on a terminal.")] = False,
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
    sheet: Sheet = None,
    to_column: Annotated[
        str | None, Option(metavar="NAME", help="The column that has each row's style to write, instead of --to.")
    ] = None,
    llm: Annotated[
        str | None, Option(metavar="NAME", help="Have this large model write the style, as its server names it.")
    ] = None,
    declined: Annotated[
        bool, Option("--declined", help="Send the large model only the sentences that the small one does not transfer.")
    ] = False,
    fallback: Annotated[
        float | None,
        Option(metavar="X", min=0, max=1, help="Send the model's teacher each sentence with less confidence than X."),
    ] = None,
    teacher: Annotated[
        Path | None, Option(metavar="DIR", help="A model folder to fall back on, instead of the model's own teacher.")
    ] = None,
    server: Server = None,
    max_requests: MaxRequests = None,
    max_tokens: MaxTokens = None,
    reply_tokens: Annotated[
        int | None, Option(metavar="N", min=1, help="The longest reply of --llm, with its reasoning; by default 256.")
    ] = None,
    min_confidence: Annotated[
        float | None, Option(metavar="X", min=0, max=1, help="Leave a sentence whose rewrite has less confidence.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(metavar="N", min=1, help="Processes for a large input. Unless the model is large, one a core."),
    ] = None,
    layout: Annotated[
        Literal["auto", "lines", "document"],
        Option(help="Whether each line is a text, or all are one Markdown, HTML or wrapped document."),
    ] = "auto",
    strict: Annotated[
        bool, Option("--strict", help="Exit with 3 if a sentence is not transferred, or 4 if one has no change found.")
    ] = False,
    alternatives: Annotated[
        int,
        Option(metavar="N", min=0, max=MOST_ALTERNATIVES, help="With --format jsonl, add up to N ranked rewrites."),
    ] = 0,
) -> None:
    """Rewrite text in another style.

    It reads its arguments, a file or standard input, and writes one line for each line. Of a document, only the prose
    changes. After an interruption, the same command resumes a file.

    \b
    Examples:
      restyle transfer "The waiter was rude." --to positive
      restyle transfer --to negative --diff --keep "happy hour" < reviews.txt
      restyle transfer --to formal --input guide.md --output formal.md --strict
      restyle transfer --to formal --min-confidence 0.8 --input mail.csv --column body --output formal.csv
      restyle transfer --to neutral --alternatives 3 --format jsonl < comments.txt
      restyle transfer --input reviews.xlsx --column text --to-column wanted --output rewritten.xlsx
      restyle transfer --to "friendly, and shorter" --server http://localhost:8000/v1 --llm NAME < mail.txt
      restyle transfer --to formal --model my-model --fallback 0.7 --server http://localhost:8000/v1 < mail.txt
    """
    collect_less()
    from restyle.api.texts import Options
    from restyle.cli.transferring import Request, carry_out, choose_model
    from restyle.data.files.inputs import open_input

    if diff and form == "jsonl":
        raise RestyleError("--diff and --format jsonl are two ways to show the edits. Choose one.")
    if alternatives and form != "jsonl":
        raise RestyleError("--alternatives adds a field to the report. Add --format jsonl.")
    if (to is None) == (to_column is None):
        raise BadParameter("give just one of them.", param_hint="'--to' or '--to-column'")
    loaded = choose_model(model, llm, reply_tokens, teacher, fallback, declined=declined)
    if server and not loaded.is_remote:
        raise RestyleError("--server needs --llm: the name of the model that it is to run.")
    loaded.connect(server=server, max_requests=max_requests, max_tokens=max_tokens)
    options = Options(strength, keep or [], min_confidence, layout, alternatives)
    loaded.rewrite([], [] if to is None else to, *options)  # A wrong option is refused before any input is waited for.
    with open_input(texts, file, column, encoding, plain_quotes, sheet, to_column, layout) as given:
        tally = carry_out(Request(loaded, to, options, workers), given, output, "diff" if diff else form)
    for reason in tally.reasons if strict or (texts and form != "jsonl") else ():
        tell(reason)
    tell(str(tally))
    if declined or fallback is not None:
        tell(tally.authors)
    if strict and tally.strict_status:
        raise Exit(tally.strict_status)


_SOURCES = {
    "negative": "The room was spotless and the staff were friendly.",
    "positive": "The battery is awful, and I would not buy it again.",
    "formal": "im gonna be late for the meeting",
    "informal": "I am afraid that we will not be able to attend.",
    "neutral": "Who wrote this damn code?",
}


def styles(model: ModelFolder = None) -> None:
    """List the styles that a model writes, with an example of each bundled one."""
    from restyle.api.model import NAMED, load, model_folder

    loaded, bundled = load(model), model_folder(model) in NAMED.values()
    for style in loaded.styles:
        print(printable(style))
        if bundled:
            [best] = loaded.rewrite(_SOURCES[style], style)
            remark = f"not made by default: {best.reason}" if best.refused else f"confidence {best.confidence or 0:.2f}"
            print(f"    {best.source}\n  → {best.refused or best.output}  ({remark})")


def download() -> None:
    """Fetch and prepare the default model, so that it runs without a network, and print where it is kept."""
    from restyle.core.model_folder import DEFAULT_MODEL, read_description
    from restyle.methods.adapter.model import KIND, Description
    from restyle.methods.adapter.preparing import prepared

    base = read_description(DEFAULT_MODEL, KIND, Description).base
    assert base
    print(prepared(DEFAULT_MODEL, base))
