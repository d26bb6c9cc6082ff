"""restyle score."""

import json
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.cli.options import Encoding


def score(
    output: Annotated[Path, Argument(help="A system's outputs, one line for each source line.")],
    source: Annotated[Path, Option(help="The sentences that the system was given.")],
    reference: Annotated[list[Path] | None, Option(help="Human rewrites. Repeat it for each file.")] = None,
    raw_reference: Annotated[
        Path | None, Option(help="For the human_ columns, instead of the first reference.")
    ] = None,
    judges: Annotated[Path | None, Option(help="A corpus's judges: data/PROFILE/CORPUS/judges.")] = None,
    to: Annotated[str | None, Option(help="The style that the outputs should have.")] = None,
    tokenize: Annotated[bool, Option("--tokenize", help="Lower-case and tokenise the files before BLEU.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON, with null for a blank column.")] = False,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a file of outputs with the columns of results.csv.

    Example: restyle score out.txt --source in.txt --reference ref0.txt --reference ref1.txt
    """
    from restyle.metrics.score_file import score_file

    result = score_file(
        output,
        source,
        reference or [],
        raw_reference=raw_reference,
        judges=judges,
        to=to,
        tokenize=tokenize,
        encoding=encoding,
    )
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    if as_json:
        print(json.dumps({**result.scores, "sentences": result.sentences, "signatures": result.signatures}, indent=2))
        return
    for column, value in result.scores.items():
        if value is not None:
            print(f"{column:<13}{value:>9.{3 if column.endswith('wmd') else 2}f}  {result.signatures[column]}")
