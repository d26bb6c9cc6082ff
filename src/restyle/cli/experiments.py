"""restyle experiments, on the project in the current folder."""

import subprocess
import sys
from typing import Annotated

from typer import Argument, Exit, Option

from restyle.core.errors import RestyleError


def experiments(
    variants: Annotated[list[str] | None, Argument(help="Show these variants' scores, and no others.")] = None,
    column: Annotated[list[str] | None, Option(metavar="NAME", help="In place of overall, acc and bleu.")] = None,
    all_commits: Annotated[bool, Option("--all-commits", help="Not only the experiments on HEAD.")] = False,
    md: Annotated[bool, Option("--md", help="Write a Markdown table.")] = False,
) -> None:
    """Run `dvc exp show` with only the parameters and the main scores that differ.

    Example: restyle experiments nar
    """
    from restyle.core.params import Params
    from restyle.pipeline.experiments import show_options
    from restyle.report.table import HEADLINE, SPREADS

    if unknown := set(column or ()) - {*HEADLINE, *map(SPREADS.get, HEADLINE)}:
        raise RestyleError(f"DVC has no column '{min(unknown)}'. Choose from: {', '.join(HEADLINE)}.")
    options = show_options(Params.load(), variants or (), column or ("overall", "acc", "bleu"))
    options += ["--all-commits"] * all_commits + ["--md"] * md
    raise Exit(subprocess.run([sys.executable, "-m", "dvc", "exp", "show", *options]).returncode)
