"""restyle ratings."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from restyle.cli.options import Encoding, PlainQuotes
from restyle.core.errors import RestyleError
from restyle.core.terminal import tell

ratings = Typer(
    help="Have people rate the systems' outputs: write blind sheets, and score them.", rich_markup_mode=None
)


@ratings.command()
def export(
    corpus: Annotated[Path, Argument(help="A corpus of a built pipeline: data/PROFILE/CORPUS.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder, for the sheets and their key.")],
    system: Annotated[
        list[str] | None, Option(metavar="NAME", help="As in results.csv. Repeat it for each system. Default: all.")
    ] = None,
    sentences: Annotated[int, Option(min=1, help="In all, shared evenly between the directions.")] = 100,
    raters: Annotated[int, Option(min=1, help="Each rates every sentence.")] = 3,
    seed: Annotated[int, Option(min=0, help="Decides the sentences and their order.")] = 1,
    model_seed: Annotated[int | None, Option(help="Which of the grid's seeds to rate. Default: the lowest.")] = None,
) -> None:
    """Write a blind sheet for each rater, and a key to keep from them.

    \b
    Example:
      restyle ratings export data/cpu/yelp-small --out study --system nar --system edit --system human
    """
    from restyle.report.ratings.export import export
    from restyle.report.ratings.key import KEY, SHEETS

    key = export(
        corpus, out, systems=system or [], sentences=sentences, raters=raters, seed=seed, model_seed=model_seed
    )
    tell(f"Systems: {', '.join(key.systems)}.")
    tell(f"Each sheet in {out / SHEETS} has {len(key.rewrites):,} rewrites of {sentences:,} sentences.")
    tell(f"Give each rater a different one. Keep {out / KEY} from them: it names the systems, and scoring needs it.")


@ratings.command()
def score(
    study: Annotated[Path, Argument(metavar="DIR", help="The folder that export wrote.")],
    sheets: Annotated[
        list[Path] | None, Argument(help="Filled sheets (xlsx, CSV or TSV), or folders of them. Default: DIR/sheets.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="NAME", help="The system to test against. Default: nar, where it was rated.")
    ] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Default: reports/ratings/CORPUS.json.")] = None,
    encoding: Encoding = "utf-8",
    plain_quotes: PlainQuotes = False,
) -> None:
    """Print mean style, content and fluency, agreement and significance, and write them as JSON.

    \b
    Example:
      restyle ratings score study returned/anna.xlsx returned/ben.csv returned/chen.xlsx
    """
    from restyle.core.storage import write_json
    from restyle.report.ratings.collect import SheetFaults, collect
    from restyle.report.ratings.key import KEY, SHEETS, read_key
    from restyle.report.ratings.results import summarise, table

    key = read_key(study)
    out = out or Path("reports", "ratings", f"{key.corpus}.json")
    if out.suffix.lower() != ".json" or out.name.lower() == KEY or out.is_dir():
        raise RestyleError(f"The results cannot go to {out}. Give --out a .json file that is not a key.")
    try:
        given = collect(key, sheets or [study / SHEETS], encoding, plain_quotes)
    except SheetFaults as error:
        for fault in error.faults:
            tell(fault)
        raise
    if given.made_up and out.exists() and b'"made_up": false' in out.read_bytes():
        raise RestyleError(f"These ratings are made up, and {out} has real ones. Give --out another file.")
    result = summarise(key, given, baseline)
    for rater in range(1, key.raters + 1):
        if rater not in given.scores:
            tell(f"warning: rater {rater} of {key.raters} has no sheet here, and is left out.")
    write_json(out, result)
    print("\n".join(table(result)))
    tell(f"Wrote {out}.")
