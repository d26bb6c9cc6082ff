import json

import pandas as pd

from restyle.metrics.columns import COLUMNS
from restyle.report.table import CorpusResults, write_report


def scores(**values):
    return {**dict.fromkeys(COLUMNS), **values}


def test_rows_say_where_they_come_from_and_seeds_are_averaged(tmp_path):
    trained = {"nar": [scores(acc=80.0), scores(acc=91.0)]}
    corpus = CorpusResults(
        "mine", "amazon-small", "a part", trained, {"copy": scores(acc=2.0)}, {"X": scores()}, {}, {}
    )
    write_report([corpus], tmp_path)
    table = pd.read_csv(tmp_path / "results.csv").set_index("system")
    origins = {"nar": "trained", "copy": "yardstick", "X": "released", "ContiSpace": "quoted", "GBT": "quoted"}
    assert table["origin"].to_dict() == origins
    assert table.loc["nar", ["acc", "seeds", "training_text"]].tolist() == [85.5, 2, "a part"]
    assert json.loads((tmp_path / "metrics.json").read_text()) == {"mine": {"nar": {"acc": 85.5}}}
    page = (tmp_path / "results.md").read_text()
    assert "Training text: a part." in page
    assert "nan" not in page
