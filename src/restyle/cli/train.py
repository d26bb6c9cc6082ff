"""`restyle train` and `restyle distill`."""

import sys
import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from restyle.cli.options import (
    Encoding,
    MaxRequests,
    MaxTokens,
    Out,
    ParamsFile,
    PlainQuotes,
    Profile,
    Server,
    Sheet,
    Variant,
)
from restyle.core.errors import RestyleError


def train(
    data: Annotated[
        Path,
        Argument(metavar="DATA", help="A table of texts and styles or of pairs, or a folder of STYLE.txt files."),
    ],
    out: Out,
    variant: Variant = None,
    minutes: Annotated[float, Option(help="The time to keep within. More gives a better model.")] = 8,
    force: Annotated[bool, Option("--force", "--overwrite", help="Replace the model at --out.")] = False,
    text_column: Annotated[str | None, Option(metavar="NAME", help="The column of texts.")] = None,
    style_column: Annotated[str | None, Option(metavar="NAME", help="The column of styles.")] = None,
    tokenizer: Annotated[
        Literal["auto", "words", "characters"], Option(help="auto finds the words of a script without spaces.")
    ] = "auto",
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
    profile: Profile = "cpu",
    params: ParamsFile = None,
    seed: Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="For the dev split and the model.")] = 1,
    sheet: Sheet = None,
    pairs: Annotated[Path | None, Option(metavar="FILE", help="A table of pairs to learn from as well.")] = None,
) -> None:
    """Train a model on your own texts.

    Give it texts with a style each, or pairs in the columns source and target.
    A table can be CSV, TSV, JSON, Excel or Parquet. After an interruption, the same command resumes.

    \b
    Examples:
      restyle train reviews.csv --out my-model
      restyle train pairs.csv --out my-model --minutes 20
      restyle train mail.jsonl --text-column body --style-column tone --out tones --minutes 20
      restyle train folder-of-styles --out my-model --variant nar --minutes 40 --force
    """
    started = time.monotonic()
    from restyle.data.corpora.settings import FilesData
    from restyle.training.run import TrainOptions, train_model

    source = FilesData(
        source="files",
        path=str(data),
        sheet=sheet,
        text_column=text_column,
        style_column=style_column,
        tokenizer=tokenizer,
        encoding=encoding,
        plain_quotes=plain_quotes,
        seed=seed,
    )
    summary = train_model(source, TrainOptions(out, variant, minutes, force, profile, params), pairs, started)
    print("\n".join(summary), flush=True)


def distill(
    file: Annotated[Path, Argument(metavar="FILE", help="Your text: lines, or a table with --column.")],
    style: Annotated[list[str], Option(metavar="NAME=WORDS", help="A style to learn, in words. Repeatable.")],
    out: Out,
    llm: Annotated[str, Option(metavar="NAME", help="The large model, as its server names it.")],
    server: Server = None,
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="A few rewrites, in the columns source, target and perhaps to.")
    ] = None,
    sentences: Annotated[int, Option(min=10, metavar="N", help="The most to have rewritten in each style.")] = 3000,
    yes: Annotated[bool, Option("--yes", help="Go on after the preview without asking.")] = False,
    max_requests: MaxRequests = None,
    max_tokens: MaxTokens = None,
    source: Annotated[str, Option("--from", metavar="NAME", help="A name for your text's own style.")] = "original",
    column: Annotated[str | None, Option(metavar="NAME", help="The table's column of texts.")] = None,
    variant: Variant = None,
    minutes: Annotated[float, Option(help="For training the student. More gives a better model.")] = 20,
    force: Annotated[bool, Option("--force", help="Replace the model at --out.")] = False,
    profile: Profile = "cpu",
    params: ParamsFile = None,
    seed: Annotated[int, Option(min=0, max=2**31 - 1, metavar="N", help="For the sample and the model.")] = 1,
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
    sheet: Sheet = None,
) -> None:
    """Teach a small model a style that you describe.

    A large model rewrites your sentences once, and a small one learns from that. You see a few rewrites and an
    estimate of the tokens first. No reply is paid for twice. The server's key, if it needs one, is RESTYLE_LLM_KEY.

    \b
    Example:
      restyle distill mail.txt --style "formal=polite business English" --out my-model \\
        --server http://localhost:11434/v1 --llm llama3.1
    """
    from restyle.data.files.inputs import open_input
    from restyle.methods.llm.client import Client
    from restyle.methods.llm.connection import Connection
    from restyle.methods.llm.prompt import Prompt
    from restyle.text.styles import cell_style
    from restyle.training import distilling
    from restyle.training.distilling import read_examples, read_styles
    from restyle.training.run import TrainOptions
    from restyle.training.student import check_student

    if not (own := cell_style(source)):
        raise RestyleError(f"--from '{source}' is no name for a style. Give a word, such as casual.")
    styles, student = read_styles(style, own), TrainOptions(out, variant, minutes, force, profile, params)
    client = Client(Connection.from_environment(server=server, max_requests=max_requests, max_tokens=max_tokens))
    check_student(student, file, examples, client.cache.path)
    prompt = student.recipe().params.section(Prompt, "llm")
    shown = read_examples(examples, list(styles), encoding) if examples else prompt.examples
    prompt = prompt.model_copy(update={"model": llm, "styles": styles, "examples": shown})
    with open_input(None, file, column, encoding, plain_quotes, sheet) as given:
        drawn = distilling.draw_sentences((text for _, text in given.items), sentences, seed)
    print(
        "\n".join(distilling.distill(drawn, own, prompt, client, student, seed, lambda: yes or _agrees())), flush=True
    )


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise RestyleError("Stopped after the preview, since there is no terminal to ask on. Add --yes to go on.")
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
