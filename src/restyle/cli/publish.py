"""restyle publish and restyle render, on the project in the current folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def publish(
    corpus: Annotated[str, Argument(help="A corpus of the active profile, whose stages are all up to date.")],
    examples: Annotated[bool, Option(help="Whether to publish the four example sentences.")] = True,
    save: Annotated[
        Path | None, Option(metavar="FILE.json.gz", help="Publish nothing, and save this run's seeds for --with.")
    ] = None,
    others: Annotated[
        list[Path] | None, Option("--with", metavar="FILE", help="Add the seeds that another run saved.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Publish even where that drops a published seed.")] = False,
) -> None:
    """Copy one corpus's results to reports/published.

    Example: restyle publish yelp-small
    """
    if save and others:
        raise RestyleError("--save writes only this run's seeds. Give --with where you publish.")
    import torch

    from restyle.bench.hardware import describe_hardware
    from restyle.core.params import Params
    from restyle.nn.devices import choose_device
    from restyle.nn.settings import RuntimeSettings
    from restyle.report import publishing
    from restyle.report.attachments import Hardware

    device = choose_device(Params.load().section(RuntimeSettings, "runtime"))
    hardware = Hardware(**describe_hardware(torch.cuda.get_device_name() if device.type == "cuda" else None))
    if save:
        publishing.save_seeds(Path(), corpus, hardware, save)
        tell(f"Saved {save}. In the run that publishes, add --with and that file.")
        return
    for part in publishing.publish(Path(), corpus, hardware, examples=examples, others=others or (), force=force):
        tell(f"Left out {part}.")
    render()


def render(
    check: Annotated[bool, Option("--check", help="Write nothing, and fail if a file differs.")] = False,
) -> None:
    """Write the published tables and figures from their data.

    It also fills the marked blocks of README.md, docs/results.md and docs/metrics.md.
    """
    from restyle.report import publishing

    if not publishing.published_corpora(Path()):
        raise RestyleError(
            f"{publishing.PUBLISHED} has no corpus. In the project's folder, run `restyle publish` first."
        )
    if not check:
        tell(f"Files brought up to date with {publishing.PUBLISHED}: {len(publishing.regenerate(Path()))}.")
    elif files := list(publishing.differences(Path())):
        raise RestyleError(f"Not what the published data gives: {', '.join(map(str, files))}. Run `restyle render`.")
