"""The entry point. Each command imports what it needs when it runs, so that --help is quick."""

import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from restyle.cli.bench import bench, bench_training
from restyle.cli.project import check, experiments, init, preflight, profile, publish, render, sync
from restyle.cli.ratings import ratings
from restyle.cli.score import rank, score
from restyle.cli.train import distill, train
from restyle.cli.transfer import download, styles, transfer
from restyle.core.errors import RestyleError, exit_on_error, naming_network_failures, needing
from restyle.core.processes import exit_on_termination
from restyle.core.terminal import tell

_HELP = """Unsupervised text style transfer.

\b
Examples:
  restyle transfer "The waiter was rude." --to positive
  restyle train reviews.csv --out my-model
  restyle transfer --help
"""

app = typer.Typer(help=_HELP, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    transfer,
    styles,
    download,
    train,
    score,
    rank,
    bench,
    bench_training,
    init,
    profile,
    sync,
    check,
    publish,
    render,
):
    app.command()(command)
for command in (preflight, experiments):
    app.command()(command)
app.command()(distill)
app.add_typer(ratings, name="ratings")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"restyle {version('restyle')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """The options that come before a command."""


class _ClosedOutput(io.TextIOBase):
    """A stand-in for standard output where the shell closed it, so that a command that prints nothing still runs."""

    def write(self, _text: str = "") -> NoReturn:
        raise RestyleError("Standard output is closed. Leave it open, or send it to a file.")

    fileno = write


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    elif sys.stdout is None:
        sys.stdout = _ClosedOutput()
    exit_on_termination()
    with exit_on_error(), needing("pipeline"), naming_network_failures():
        try:
            sys.exit(app(sys.argv[1:] or ["--help"], prog_name="restyle", standalone_mode=False))
        except typer.TyperException as error:
            tell(f"error: {' '.join(error.format_message().split())} Add --help for the options.")
            sys.exit(error.exit_code)
        finally:
            _flush()


def _flush() -> None:
    """Flush the output now. Left until Python exits, a failure would be reported in Python's own words."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        raise RestyleError(f"Cannot write to standard output: {error.strerror}.") from None
