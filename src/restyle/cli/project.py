"""The commands that lay out, check and publish the project in the current folder."""

import subprocess
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Exit, Option

from restyle.core.errors import RestyleError
from restyle.core.terminal import printable, tell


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
    """Bring params.yaml's jobs and dvc.yaml up to date with the grid and the methods. The options change the grid.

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


class Check(StrEnum):
    DEVICE = "device"
    DISK = "disk"
    DATA = "data"
    MODELS = "models"


def preflight(
    checks: Annotated[list[Check] | None, Argument(help="Only these checks.")] = None,
    gigabytes: Annotated[
        float | None, Option(min=0, help="The free disk to ask for, in place of the estimate.")
    ] = None,
) -> None:
    """Check this machine's device, disk, data and models for the grid. It downloads nothing.

    Example: restyle profile paper && restyle preflight
    """
    from restyle.pipeline.graph import check_project
    from restyle.pipeline.preflight import CHECKS, check_disk

    settings, failed = check_project(), []
    functions = CHECKS | {"disk": partial(check_disk, gigabytes=gigabytes)}
    for name in dict.fromkeys(checks or Check):
        try:
            verdict, found = "ok", functions[name](settings)
        except RestyleError as error:
            verdict, found = "FAILED", str(error)
            failed.append(name)
        print(f"{name:<7} {verdict:<7} {printable(found)}", flush=True)
    if failed:
        raise RestyleError(f"This machine is not ready for the profile {settings.profile}: {', '.join(failed)}.")


def experiments(
    variants: Annotated[list[str] | None, Argument(help="Show these variants' scores, and no others.")] = None,
    column: Annotated[list[str] | None, Option(metavar="NAME", help="Only this one of overall, acc and bleu.")] = None,
    all_commits: Annotated[bool, Option("--all-commits", help="Not only the experiments on HEAD.")] = False,
    md: Annotated[bool, Option("--md", help="Write a Markdown table.")] = False,
) -> None:
    """Run `dvc exp show` with only the parameters and the main scores that differ.

    Example: restyle experiments nar
    """
    from restyle.core.params import Params
    from restyle.pipeline.experiments import show_options
    from restyle.report.dvc_views import METRICS

    if unknown := set(column or ()) - set(METRICS):
        raise RestyleError(f"DVC has no column '{min(unknown)}'. Choose from: {', '.join(METRICS)}.")
    options = show_options(Params.load(), variants or (), column or METRICS)
    options += ["--all-commits"] * all_commits + ["--md"] * md
    raise Exit(subprocess.run([sys.executable, "-m", "dvc", "exp", "show", *options]).returncode)


def publish(
    corpus: Annotated[str, Argument(help="A corpus of the active profile, whose stages are all up to date.")],
    examples: Annotated[bool, Option(help="Whether to publish any text: the outputs and four examples.")] = True,
    force: Annotated[
        bool, Option("--force", help="Drop whatever is published of the corpus and not in this run.")
    ] = False,
) -> None:
    """Add one corpus's test outputs to reports/published, and write the tables from all that is there.

    Example: restyle publish yelp-small
    """
    import torch

    from restyle.bench.processes import describe_hardware
    from restyle.core.params import Params
    from restyle.nn.devices import choose_device
    from restyle.nn.settings import RuntimeSettings
    from restyle.report import publishing
    from restyle.report.findings import Hardware
    from restyle.report.published_graph import reproduce

    device = choose_device(Params.load().section(RuntimeSettings, "runtime"))
    hardware = Hardware(**describe_hardware(torch.cuda.get_device_name() if device.type == "cuda" else None))
    for part in publishing.publish(Path(), corpus, hardware, examples=examples, force=force):
        tell(f"Left out {part}.")
    reproduce(Path())


def render(
    check: Annotated[bool, Option("--check", help="Write nothing, and fail if a file differs.")] = False,
) -> None:
    """Write the published tables and figures from their data.

    It also fills the marked blocks of README.md, docs/results.md and docs/metrics.md.
    """
    from restyle.report.published import PUBLISHED, published_corpora
    from restyle.report.published_tables import differences, regenerate

    if not published_corpora(Path()):
        raise RestyleError(f"{PUBLISHED} has no corpus. In the project's folder, run `restyle publish` first.")
    if not check:
        changed = regenerate(Path())
        tell(f"Files brought up to date with {PUBLISHED}: {len(changed)}.")
    elif files := list(differences(Path())):
        raise RestyleError(f"Not what the published data gives: {', '.join(map(str, files))}. Run `restyle render`.")
