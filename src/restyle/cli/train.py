"""restyle train."""

import time
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from restyle.cli.options import Encoding, PlainQuotes, Sheet


def train(
    data: Annotated[
        Path,
        Argument(metavar="DATA", help="A table of texts and styles or of pairs, or a folder of STYLE.txt files."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    variant: Annotated[
        str | None, Option(metavar="NAME", help="Any variant of params.yaml. By default it picks edit or pretrained.")
    ] = None,
    minutes: Annotated[float, Option(help="The time to keep within. More gives a better model.")] = 8,
    force: Annotated[bool, Option("--force", "--overwrite", help="Replace the model at --out.")] = False,
    text_column: Annotated[str | None, Option(metavar="NAME", help="The column of texts.")] = None,
    style_column: Annotated[str | None, Option(metavar="NAME", help="The column of styles.")] = None,
    tokenizer: Annotated[
        Literal["auto", "words", "characters"], Option(help="auto finds the words of a script without spaces.")
    ] = "auto",
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
    profile: Annotated[str, Option(metavar="NAME", help="The sizes and steps: demo, cpu or paper.")] = "cpu",
    params: Annotated[Path | None, Option(metavar="FILE", help="YAML to lay over the profile's parameters.")] = None,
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
    from restyle.corpora.settings import FilesData
    from restyle.training.run import train_model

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
    summary = train_model(
        source,
        out,
        variant=variant,
        minutes=minutes,
        force=force,
        profile=profile,
        params=params,
        started=started,
        pairs=pairs,
    )
    print("\n".join(summary), flush=True)
