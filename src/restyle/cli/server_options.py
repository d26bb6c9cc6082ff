"""The options of every command that can ask a large model."""

from typing import Annotated

from typer import Option

Server = Annotated[
    str | None,
    Option(metavar="URL", help="A large model's server, such as http://localhost:8000/v1. Or set RESTYLE_LLM_SERVER."),
]
MaxRequests = Annotated[
    int | None, Option(min=0, metavar="N", help="Stop after this many requests to the server; by default 10,000.")
]
MaxTokens = Annotated[int | None, Option(min=0, metavar="N", help="Stop before the server has used this many tokens.")]
