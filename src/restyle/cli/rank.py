"""restyle rank, on the project in the current folder."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from restyle.cli.options import Encoding
from restyle.core.errors import RestyleError


def rank(
    corpus: Annotated[str, Argument(help="A corpus of params.yaml, such as yelp-small.")],
    outputs: Annotated[
        list[Path] | None, Argument(help="Files with a line for each test sentence. Each is a row, by its name.")
    ] = None,
    released: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this released system. Repeat it for each.")
    ] = None,
    output: Annotated[Path | None, Option(help="Write the table to this CSV file too.")] = None,
    encoding: Encoding = "utf-8",
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column of texts, in each file that is a table.")
    ] = None,
) -> None:
    """Rank outputs by `overall` among a corpus's yardsticks and released systems. Nothing is trained.

    Example: restyle rank yelp-small mine.txt
    """
    from restyle.core.params import Params
    from restyle.corpora.catalogue import fetch_corpus, read_corpus
    from restyle.corpora.prepare import prepare
    from restyle.corpora.settings import DataSettings
    from restyle.files.lines import require_same_length
    from restyle.files.texts import ReadOptions, read_texts
    from restyle.metrics.quality_columns import corpus_scorer
    from restyle.metrics.settings import YardstickSettings
    from restyle.metrics.yardsticks import Trial, yardsticks
    from restyle.report.standings import as_markdown, standings
    from restyle.report.table import csv_text, write_text

    params, lines = Params.load(), {path: read_texts(path, ReadOptions(encoding, column)) for path in outputs or []}
    if corpus not in params.value("corpora"):
        raise RestyleError(f"Unknown corpus '{corpus}'. Choose one of: {', '.join(params.value('corpora'))}.")
    data = params.section(DataSettings, f"corpora.{corpus}.data").root
    with TemporaryDirectory() as scratch:
        fetch_corpus(data, Path(scratch, "raw"))
        text, test, _ = prepare(read_corpus(data, Path(scratch, "raw")))
    require_same_length({Path("the test set"): test.examples, **lines}, encoding)
    if unknown := set(released or []) - set(test.released):
        raise RestyleError(f"'{min(unknown)}' is not among the released systems: {', '.join(test.released) or 'none'}.")
    normalize = text.info.tokenizer.normalize
    groups = {
        "trained": {path.stem: Trial(list(map(normalize, some)), test.examples) for path, some in lines.items()},
        "yardstick": yardsticks(text, test.examples, params.section(YardstickSettings, "yardsticks")),
        "released": {name: Trial(test.released[name], test.examples) for name in released or test.released},
    }
    if len({name for some in groups.values() for name in some}) < len(lines) + sum(map(len, [*groups.values()][1:])):
        raise RestyleError("Two rows would have the same name. Rename a file.")
    if not (scorer := corpus_scorer(text.dev)):
        raise RestyleError("Without `overall` there is nothing to rank by.")
    table = standings(scorer, groups, test.examples)
    if output:
        write_text(output, csv_text(table))
    print(as_markdown(table), end="")
