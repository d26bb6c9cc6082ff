"""restyle bench-training."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def bench_training(
    text: Annotated[Path, Argument(help="A prepared corpus: data/PROFILE/CORPUS/text.")],
    profile: Annotated[str | None, Option(metavar="NAME", help="Whose sizes and grid; by default the active.")] = None,
    steps: Annotated[int, Option(min=1, help="Steps in each timed round.")] = 20,
    rounds: Annotated[int, Option(min=1, help="Rounds to take the median of.")] = 3,
    output: Annotated[Path, Option(metavar="FILE", help="For the JSON.")] = Path("reports/bench/training/speed.json"),
) -> None:
    """Measure training steps a second, and project a grid's hours.

    Example: restyle bench-training data/cpu/yelp-small/text --profile paper
    """
    from restyle.bench.hardware import describe_hardware
    from restyle.bench.loops import Loops
    from restyle.bench.training import format_training, measure_training
    from restyle.store.atomic import write_json

    if output.is_dir():
        raise RestyleError(f"--output {output} is a folder. Name a file for the JSON.")
    loops = Loops.open(text, profile)
    report = {"format": 1, "hardware": describe_hardware(loops.gpu), **measure_training(loops, steps, rounds)}
    print(format_training(report))
    write_json(output, report)
    tell(f"Wrote {output}.")
