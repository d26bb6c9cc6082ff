"""The entry point. Each command imports what it needs when it runs, so that --help is quick."""

import io
import os
import sys
from typing import Annotated, NoReturn

import typer

from restyle.cli.bench import bench
from restyle.cli.bench_training import bench_training
from restyle.cli.distill import distill
from restyle.cli.experiments import experiments
from restyle.cli.init import init
from restyle.cli.params import check, profile, sync
from restyle.cli.preflight import preflight
from restyle.cli.publish import publish, render
from restyle.cli.rank import rank
from restyle.cli.ratings import ratings
from restyle.cli.score import score
from restyle.cli.styles import styles
from restyle.cli.train import train
from restyle.cli.transfer import transfer
from restyle.core.errors import RestyleError, exit_on_error
from restyle.core.extras import needing_pipeline
from restyle.core.network import naming_network_failures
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
    """Standard output where the shell closed it. A command that prints nothing can still run."""

    def write(self, _text: str = "") -> NoReturn:
        raise RestyleError("Standard output is closed. Leave it open, or send it to a file.")

    fileno = write


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    elif sys.stdout is None:
        sys.stdout = _ClosedOutput()
    exit_on_termination()
    with exit_on_error(), needing_pipeline(), naming_network_failures():
        try:
            sys.exit(app(sys.argv[1:] or ["--help"], prog_name="restyle", standalone_mode=False))
        except typer.TyperException as error:
            tell(f"error: {' '.join(error.format_message().split())} Add --help for the options.")
            sys.exit(error.exit_code)
        finally:
            _flush()


def _flush() -> None:
    """Left until Python exits, a failure would be reported in Python's own words."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        raise RestyleError(f"Cannot write to standard output: {error.strerror}.") from None
