"""restyle init."""

from pathlib import Path
from typing import Annotated

from typer import Argument


def init(folder: Annotated[Path, Argument(metavar="DIR", help="A new or empty folder.")]) -> None:
    """Lay out the whole experiment pipeline in a folder.

    \b
    Example:
      restyle init my-grid && cd my-grid && snakemake --cores 2
    """
    from restyle.core.terminal import tell
    from restyle.pipeline.template import lay_out

    lay_out(folder)
    tell(f"Laid out the pipeline in {folder}. There, run `make` or, with the extra `pipeline` installed, `dvc repro`.")
