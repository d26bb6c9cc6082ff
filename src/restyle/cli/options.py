"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Encoding = Annotated[str, Option(metavar="NAME", help="The input's encoding, such as cp1252 or utf-16.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook, where several would do.")]
PlainQuotes = Annotated[
    bool, Option("--plain-quotes", help="Read quote marks in a CSV or TSV file as text, and not as enclosing a cell.")
]


Server = Annotated[
    str | None,
    Option(metavar="URL", help="A large model's server, such as http://localhost:8000/v1. Or set RESTYLE_LLM_SERVER."),
]
MaxRequests = Annotated[
    int | None, Option(min=0, metavar="N", help="Stop after this many requests to the server; by default 10,000.")
]
MaxTokens = Annotated[int | None, Option(min=0, metavar="N", help="Stop before the server has used this many tokens.")]


Out = Annotated[Path, Option(metavar="DIR", help="The model folder to write.")]
Variant = Annotated[
    str | None, Option(metavar="NAME", help="Any variant of params.yaml. By default it picks edit or pretrained.")
]
Profile = Annotated[str, Option(metavar="NAME", help="The sizes and steps: demo, cpu, long or paper.")]
ParamsFile = Annotated[Path | None, Option(metavar="FILE", help="YAML to lay over the profile's parameters.")]
ModelFolder = Annotated[Path | None, Option(metavar="DIR", help="A model folder, or fast, instead of the default.")]
TextColumn = Annotated[str | None, Option(metavar="NAME", help="The column of texts, in each file that is a table.")]
