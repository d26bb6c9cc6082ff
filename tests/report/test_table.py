import json

import pandas as pd

from restyle.core.params import Params
from restyle.metrics.metric import COLUMNS
from restyle.report.results import CorpusResults, describe_variants, training_note, write_report
from support import DEMO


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
    assert json.loads((tmp_path / "metrics.json").read_text()) == {"mine": {"nar": {"acc": 85.5, "acc_sd": 7.78}}}
    page = (tmp_path / "results.md").read_text()
    assert "Training text: a part." in page
    assert "nan" not in page
    assert table["acc_sd"].dropna().to_dict() == {"nar": 7.78}
    assert "85.5 ± 7.8" in page
    assert "85.5 ± 7.8" in (tmp_path / "summary.md").read_text()


def test_one_seed_has_no_spread_and_no_figure_is_rounded_twice(tmp_path):
    write_report([CorpusResults("mine", "files", "a", {"nar": [scores(acc=45.948)]}, {}, {}, {}, {})], tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text()) == {"mine": {"nar": {"acc": 45.95}}}
    page = (tmp_path / "results.md").read_text()
    assert " 45.9 |" in page
    assert "±" not in page


def test_steps_follow_the_variant_and_then_the_corpus():
    values = {**DEMO, "grid": {"corpora": {"paradetox": ["ar", "nar-id", "latent-s", "edit-search", "edit"]}}}
    values["corpora"] = {"paradetox": {**DEMO["corpora"]["demo"], "nar": {"train": {"steps": 2000}}}}
    variants = describe_variants(Params(values), "paradetox")
    assert [variant.iterations for variant in variants.values()] == ["O(T)", "O(K)", "O(T)", "", "O(1)"]
    latent = DEMO["latent"]["autoencoder"]["train"]["steps"], DEMO["latent"]["classifier"]["siamese"]["train"]["steps"]
    note = training_note("a part", variants)
    assert "2,000 for ar, nar-id; {:,} + {:,} for latent-s; none for edit-search".format(*latent) in note
