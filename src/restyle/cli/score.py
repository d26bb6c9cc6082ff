"""`restyle score` and `restyle rank`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.cli.options import Encoding, PlainQuotes, Sheet, TextColumn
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
    column: TextColumn = None,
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
    from restyle.data.files.texts import ReadOptions
    from restyle.metrics.score_files import read_files
    from restyle.metrics.scoring import compare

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


def rank(
    corpus: Annotated[str, Argument(help="A corpus of params.yaml, such as yelp-small.")],
    outputs: Annotated[
        list[Path] | None, Argument(help="Files with a line for each test sentence. Each is a row, by its name.")
    ] = None,
    released: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this released system. Repeat it for each.")
    ] = None,
    output: Annotated[Path | None, Option(help="Write the table to this CSV file too.")] = None,
    encoding: Encoding = "utf-8",
    column: TextColumn = None,
) -> None:
    """Rank outputs by `overall` among a corpus's published and released systems, with paired tests. Nothing is trained.

    Example: restyle rank yelp-quick mine.txt
    """
    from restyle.core.params import Params
    from restyle.data.corpora.catalogue import load_corpus
    from restyle.data.corpora.settings import DataSettings
    from restyle.data.files.texts import ReadOptions, read_texts, require_same_length
    from restyle.report import ranking
    from restyle.report.published import PUBLISHED, PublishedCorpus
    from restyle.report.results import csv_text, write_text
    from restyle.report.standings import as_markdown

    params, lines = Params.load(), {path: read_texts(path, ReadOptions(encoding, column)) for path in outputs or []}
    if corpus not in params.value("corpora"):
        raise RestyleError(f"Unknown corpus '{corpus}'. Choose one of: {', '.join(params.value('corpora'))}.")
    if len(yours := {path.stem: some for path, some in lines.items()}) < len(lines):
        raise RestyleError("Two rows would have the same name. Rename a file.")
    prepared = load_corpus(data := params.section(DataSettings, f"corpora.{corpus}.data").root)
    require_same_length({Path("the test set"): prepared.benchmark.examples, **lines}, encoding)
    table = ranking.rank(params, data, prepared, yours, released or [], PublishedCorpus(PUBLISHED / corpus))
    if output:
        write_text(output, csv_text(table))
    print(as_markdown(table, yours=next(iter(yours), "")), end="")
