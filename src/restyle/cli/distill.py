"""restyle distill."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.cli.options import Encoding, PlainQuotes, Sheet
from restyle.cli.server_options import MaxRequests, MaxTokens, Server
from restyle.core.errors import RestyleError


def distill(
    file: Annotated[Path, Argument(metavar="FILE", help="Your text: lines, or a table with --column.")],
    style: Annotated[list[str], Option(metavar="NAME=WORDS", help="A style to learn, in words. Repeatable.")],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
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
    variant: Annotated[
        str | None, Option(metavar="NAME", help="The student's variant. By default it picks edit or pretrained.")
    ] = None,
    minutes: Annotated[float, Option(help="For training the student. More gives a better model.")] = 20,
    force: Annotated[bool, Option("--force", help="Replace the model at --out.")] = False,
    profile: Annotated[str, Option(metavar="NAME", help="The sizes and steps: demo, cpu or paper.")] = "cpu",
    params: Annotated[Path | None, Option(metavar="FILE", help="YAML to lay over the profile's parameters.")] = None,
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
    from restyle.chat.brief import Brief
    from restyle.chat.client import Client
    from restyle.chat.connection import Connection, overriding
    from restyle.cli.inputs import open_input
    from restyle.distilling import run
    from restyle.distilling.student import Student
    from restyle.distilling.styles import read_examples, read_styles
    from restyle.text.styles import cell_style

    if not (own := cell_style(source)):
        raise RestyleError(f"--from '{source}' is no name for a style. Give a word, such as casual.")
    styles, student = read_styles(style, own), Student(out, variant, minutes, force, profile, params, seed)
    with overriding(server=server, max_requests=max_requests, max_tokens=max_tokens):
        client = Client(Connection.from_environment())
    student.check([path for path in (file, examples, params, client.cache.path) if path])
    brief = student.recipe().params.section(Brief, "llm")
    shown = read_examples(examples, list(styles), encoding) if examples else brief.examples
    brief = brief.model_copy(update={"model": llm, "styles": styles, "examples": shown})
    with open_input(None, file, column, encoding, plain_quotes, sheet) as given:
        drawn = run.draw_sentences((text for _, text in given.items), sentences, seed)
    print("\n".join(run.distill(drawn, own, brief, client, student, lambda: yes or _agrees())), flush=True)


def _agrees() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise RestyleError("Stopped after the preview, since there is no terminal to ask on. Add --yes to go on.")
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
