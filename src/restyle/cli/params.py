"""The commands that work on params.yaml in the current folder."""

from pathlib import Path
from typing import Annotated, Any

import typer

from restyle.core.terminal import tell


def profile(name: Annotated[str | None, typer.Argument(help="A file's name in profiles/, less .yaml.")] = None) -> None:
    """Write a profile's values into params.yaml, or print the active profile's name.

    Example: restyle profile cpu
    """
    if name is None:
        from restyle.core.params import Params

        print(Params.load().value("profile"))
    else:
        _sync(name)


def sync(
    corpus: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Make these the grid's corpora.")] = None,
    variant: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Give each corpus these variants.")] = None,
    seed: Annotated[list[int] | None, typer.Option(metavar="N", help="Make these the grid's seeds.")] = None,
) -> None:
    """Bring params.yaml's jobs and dvc.yaml up to date with the grid and the code. The options change the grid.

    Example: restyle sync --variant nar --variant nar-kd --seed 1 --seed 2
    """
    _sync(None, corpora=corpus or (), variants=variant or (), seeds=seed or ())


def check() -> None:
    """Validate params.yaml and dvc.yaml. Prints nothing where all is well."""
    from restyle.pipeline.graph import check_project

    _caution(check_project())


def _caution(settings: Any) -> None:
    from restyle.pipeline.cautions import cautions

    for caution in cautions(settings):
        tell(f"warning: {caution}")


def _sync(name: str | None, **grid: Any) -> None:
    from restyle.pipeline import profiles

    settings = profiles.sync(Path(), name, **grid)
    _caution(settings)
    print(f"Profile {settings.profile}:")
    for corpus, variants in settings.grid.corpora.items():
        if corpus in settings.active_corpora():
            print(f"  {corpus}: {', '.join(variants) or 'yardsticks and released systems only'}")
        else:
            print(f"  {corpus}: left out, because corpora.{corpus}.data.folder is null")
