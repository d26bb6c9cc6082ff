"""`restyle bench` and `restyle bench-training`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from restyle.cli.options import Encoding
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell


def bench(
    models: Annotated[
        list[Path] | None, Argument(metavar="[DIR]...", help="Model folders to measure, or default.")
    ] = None,
    corpus: Annotated[
        str | None, Option(metavar="NAME", help="A corpus of the active profile. With folders, it names the report.")
    ] = None,
    system: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this one, such as edit or ar-ctranslate2. Repeatable.")
    ] = None,
    file: Annotated[
        Path | None, Option("--input", metavar="FILE", help="Text to time, instead of the corpus's own.")
    ] = None,
    to: Annotated[str | None, Option(metavar="STYLE", help="The style to write; by default the model's last.")] = None,
    seconds: Annotated[
        int | None, Option(min=1, help="The time to aim for in all; by default 20 for each system, from 30 to 300.")
    ] = None,
    threads: Annotated[list[int] | None, Option(min=1, help="CPU threads; by default 1 and 2. Repeatable.")] = None,
    device: Annotated[
        Literal["auto", "cpu", "cuda"], Option(help="auto is the CPU, and also CUDA where there is one.")
    ] = "auto",
    output: Annotated[
        Path | None, Option(metavar="FILE", help="For the JSON; by default reports/bench/CORPUS.json.")
    ] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Measure speed, memory and size.

    Without folders, it takes the active profile's built models, or else the bundled model.

    \b
    Examples:
      restyle bench
      restyle bench --corpus yelp-small --system edit --system ar-ctranslate2
      restyle bench my-model --input reviews.txt --to positive --output speed.json
    """
    from restyle.bench.plan import make_plan
    from restyle.bench.run import run_benchmark
    from restyle.bench.tables import format_report
    from restyle.core.storage import write_json

    plan = make_plan(models or (), corpus, system or (), file, encoding, to)
    output = output or Path("reports/bench", f"{plan.corpus}.json")
    if output.is_dir() or (file and output.exists() and output.samefile(file)):
        raise RestyleError(f"--output {output} is a folder or the input. Name a file for the JSON.")
    seconds = seconds or min(300, max(30, 20 * (len(plan.systems) + len(plan.derived))))
    report = run_benchmark(plan, seconds, threads or (1, 2), device)
    print(format_report(report))
    write_json(output, report)
    tell(f"Wrote {output}, after {report['seconds']:.0f} seconds.")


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
    from restyle.bench.processes import describe_hardware
    from restyle.bench.training import Loops, format_training, measure_training
    from restyle.core.storage import write_json

    if output.is_dir():
        raise RestyleError(f"--output {output} is a folder. Name a file for the JSON.")
    loops = Loops.open(text, profile)
    report = {"format": 1, "hardware": describe_hardware(loops.gpu), **measure_training(loops, steps, rounds)}
    print(format_training(report))
    write_json(output, report)
    tell(f"Wrote {output}.")
