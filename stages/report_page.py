"""Put the reports of the grid's corpora on one page."""

from pathlib import Path

from restyle.report.page import write_page
from stage import launch, running


def main(corpora: list[str]) -> None:
    with running() as stage:
        folder = Path("reports", stage.profile)
        write_page([folder / "corpora" / corpus for corpus in corpora], folder / "report.html")


if __name__ == "__main__":
    launch(main)
