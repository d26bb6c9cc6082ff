"""restyle transfer."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, BadParameter, Option

from restyle.api.workers import collect_less
from restyle.cli.options import Encoding, PlainQuotes, Sheet
from restyle.cli.server_options import MaxRequests, MaxTokens, Server
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def transfer(
    to: Annotated[str | None, Option(metavar="STYLE", help="The style to write. `restyle styles` lists them.")] = None,
    texts: Annotated[list[str] | None, Argument(metavar="[TEXT]...", help="Texts to rewrite.")] = None,
    model: Annotated[
        Path | None, Option(metavar="DIR", help="A model folder, or fast, instead of the default.")
    ] = None,
    file: Annotated[Path | None, Option("--input", metavar="FILE", help="A file to rewrite.")] = None,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write here, in the format that the name says.")] = None,
    column: Annotated[
        str | None, Option(metavar="NAME", help="Rewrite this column of CSV, TSV, JSON, Excel or Parquet.")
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
    sheet: Sheet = None,
    to_column: Annotated[
        str | None, Option(metavar="NAME", help="The column that has each row's style to write, instead of --to.")
    ] = None,
    fallback: Annotated[
        float | None,
        Option(metavar="CONFIDENCE", help="Send the model's teacher each sentence with less confidence than this."),
    ] = None,
    teacher: Annotated[
        Path | None, Option(metavar="DIR", help="A model folder to fall back on, instead of the model's own teacher.")
    ] = None,
    server: Server = None,
    max_requests: MaxRequests = None,
    max_tokens: MaxTokens = None,
    min_confidence: Annotated[
        float | None, Option(metavar="X", help="Leave a sentence whose rewrite has less confidence, from 0 to 1.")
    ] = None,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Processes for a large input. By default one a core, up to 8.")
    ] = None,
) -> None:
    """Rewrite text in another style.

    It reads its arguments, a file or standard input, and writes one line for each line.

    \b
    Examples:
      restyle transfer "The waiter was rude." --to positive
      restyle transfer --to negative --diff --keep "happy hour" < reviews.txt
      restyle transfer --to formal --min-confidence 0.8 --input mail.csv --column body --output formal.csv
      restyle transfer --input reviews.xlsx --column text --to-column wanted --output rewritten.xlsx
      restyle transfer --to formal --model my-model --fallback 0.7 --server http://localhost:8000/v1 < mail.txt
    """
    collect_less()
    from restyle.api.fallback import load_fallback
    from restyle.api.model import Model, load
    from restyle.api.results import STUDENT, TEACHER
    from restyle.api.streaming import Tally, Targets, rewrite_stream
    from restyle.chat.connection import overriding
    from restyle.cli.inputs import open_input
    from restyle.cli.outputs import open_output

    if diff and form == "jsonl":
        raise RestyleError("--diff and --format jsonl are two ways to show the edits. Choose one.")
    if (to is None) == (to_column is None):
        raise BadParameter("give just one of them.", param_hint="'--to' or '--to-column'")
    if teacher and fallback is None:
        raise RestyleError("--teacher needs --fallback: the confidence under which a sentence goes to it.")
    with overriding(server=server, max_requests=max_requests, max_tokens=max_tokens):
        loaded = load(model) if fallback is None else load_fallback(model, fallback, teacher)
    tally, authors = Tally(), Counter[str]()
    rewrite = partial(
        loaded.rewrite, to=[] if to is None else to, strength=strength, keep=keep or (), min_confidence=min_confidence
    )
    rewrite([])  # A wrong option is refused before any input is waited for.
    with (
        open_input(texts, file, column, encoding, plain_quotes, sheet, to_column) as given,
        open_output(output, given, "diff" if diff else form) as write,
    ):
        targets = None
        if to is None and given.source and given.table:
            targets = Targets(given.source, given.table.columns[1], loaded.styles)
        workers = workers if isinstance(loaded, Model) and not loaded.is_remote else 1
        for batch in rewrite_stream(given.items, rewrite, given.is_waiting, targets, workers):
            write(batch)
            tally.add(result for _, result in batch)
            authors.update(author for _, result in batch for author in result.answered_by or ())
    if targets and targets.missing:
        tell(f"warning: rows with a text and no target are left as they were: {targets.missing}.")
    tell(str(tally))
    if fallback is not None:
        tell(f"The student answered {authors[STUDENT]}, and the teacher {authors[TEACHER]}.")
