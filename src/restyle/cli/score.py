"""restyle score."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.cli.options import Encoding, PlainQuotes, Sheet
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def score(
    output: Annotated[
        list[Path],
        Argument(help="A system's outputs: lines, a table, or a report of transfer. Name several to compare them."),
    ],
    source: Annotated[
        list[Path] | None,
        Option(help="The sentences that the system was given, unless a report has them. Repeat it for each direction."),
    ] = None,
    to: Annotated[
        list[str] | None,
        Option(
            help="The style wanted: positive, negative, formal, informal, neutral (not toxic), or one in --examples."
        ),
    ] = None,
    targets: Annotated[Path | None, Option(help="Instead of --to, a file with the style wanted of each line.")] = None,
    examples: Annotated[
        Path | None, Option(help="A table or folder of texts and their styles, for another style.")
    ] = None,
    sentences: Annotated[Path | None, Option(help="Write each sentence's scores to this CSV file.")] = None,
    reference: Annotated[list[Path] | None, Option(help="Human rewrites. Repeat it for each file.")] = None,
    raw_reference: Annotated[
        list[Path] | None, Option(help="For the human_ columns, instead of the first reference.")
    ] = None,
    judges: Annotated[Path | None, Option(help="A corpus's judges: data/PROFILE/CORPUS/judges.")] = None,
    tokenize: Annotated[bool, Option("--tokenize", help="Lower-case and tokenise the files before BLEU.")] = False,
    tokenizer: Annotated[
        str | None, Option(metavar="NAME", help="One of sacrebleu's tokenisers for BLEU, such as 13a, zh or char.")
    ] = None,
    quality: Annotated[bool, Option(help="Whether to judge style, meaning, fluency and overall.")] = True,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with null for a blank column.")] = False,
    encoding: Encoding = "utf-8",
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column of texts, in each file that is a table.")
    ] = None,
    sheet: Sheet = None,
    plain_quotes: PlainQuotes = False,
) -> None:
    """Score outputs for style, meaning and fluency, and with BLEU.

    \b
    Examples:
      restyle score out.txt --source in.txt --to positive --sentences scores.csv
      restyle score out.csv --source in.csv --column text --to formal
      restyle score report.jsonl --to formal
    """
    from restyle.cli.score_output import print_json, print_tables, write_sentences
    from restyle.files.texts import ReadOptions
    from restyle.scoring.files import read_files
    from restyle.scoring.systems import compare

    if sentences:
        inputs = [*output, *(source or []), *(reference or []), *(raw_reference or []), targets, examples]
        if sentences.exists() and any(path and path.exists() and sentences.samefile(path) for path in inputs):
            raise RestyleError(f"--sentences would overwrite {sentences}, which is an input. Name another file.")
        if sentences.is_dir() or not quality:
            raise RestyleError("--sentences needs the name of a file to write, and cannot go with --no-quality.")
    files = read_files(
        output,
        source or [],
        reference or [],
        raw_reference or [],
        to or [],
        targets,
        ReadOptions(encoding, column, sheet, plain_quotes),
    )
    # A call that only BLEU or a corpus's judges could answer still works where the judges of quality cannot run.
    asked = bool(sentences or examples or ((to or targets) and not judges))
    results = compare(
        files.systems,
        files.sources,
        files.targets,
        references=files.references,
        raw_references=files.raw_references,
        examples=examples,
        judges=judges,
        tokenize=tokenize,
        tokenizer=tokenizer,
        quality=quality and (True if asked else "if possible"),
        directions=files.directions,
        names=files.names,
        encoding=encoding,
    )
    for warning in (*files.warnings, *next(iter(results.values())).warnings):
        tell(f"warning: {warning}")
    if sentences:
        write_sentences(results, sentences)
    (print_json if as_json else print_tables)(results)
