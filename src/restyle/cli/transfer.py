"""restyle transfer."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from restyle.cli.options import Encoding, PlainQuotes
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def transfer(
    to: Annotated[
        str, Option(metavar="STYLE", help="The style to write. The bundled model has negative and positive.")
    ],
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Texts to rewrite.")] = None,
    model: Annotated[Path | None, Option(metavar="DIR", help="A model folder, instead of the bundled model.")] = None,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help="A file to rewrite.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, once all is done.")] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="Rewrite this column of CSV, TSV or JSON Lines, and keep the rest.")
    ] = None,
    strength: Annotated[float | None, Option(help="From 0, which changes nothing, to 1.")] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="WORDS", help="Words or a regular expression to leave alone. Repeatable.")
    ] = None,
    form: Annotated[
        Literal["text", "jsonl"], Option("--format", help="jsonl adds each text's status, confidence and edits.")
    ] = "text",
    diff: Annotated[bool, Option("--diff", help="Mark the edits, in colour on a terminal.")] = False,
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
) -> None:
    """Rewrite text in another style.

    It reads its arguments, a file or standard input, and writes one line for each line.

    \b
    Examples:
      restyle transfer "The waiter was rude." --to positive
      restyle transfer --to negative --diff --keep "happy hour" < reviews.txt
      restyle transfer --to formal --model my-model --input mail.csv --column body --output formal.csv
    """
    from restyle.api.model import load
    from restyle.api.streaming import Tally, rewrite_stream
    from restyle.cli.inputs import open_input
    from restyle.cli.outputs import open_output

    if diff and form == "jsonl":
        raise RestyleError("--diff and --format jsonl are two ways to show the edits. Choose one.")
    rewrite, tally = partial(load(model).rewrite, to=to, strength=strength, keep=keep or ()), Tally()
    rewrite([])  # A wrong option is refused before any input is waited for.
    with (
        open_input(texts, file, column, encoding, plain_quotes) as given,
        open_output(output, given, "diff" if diff else form) as write,
    ):
        for batch in rewrite_stream(given.items, rewrite, given.is_waiting):
            write(batch)
            tally.add(result for _, result in batch)
    tell(str(tally))
