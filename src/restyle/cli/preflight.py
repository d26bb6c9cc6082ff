"""restyle preflight, on the project in the current folder."""

from enum import StrEnum
from functools import partial
from typing import Annotated

from typer import Argument, Option

from restyle.core.errors import RestyleError
from restyle.core.terminal import printable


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
