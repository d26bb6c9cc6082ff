import pandas as pd

from restyle.core.params import Params
from restyle.metrics.metric import mean_rows
from restyle.report.findings import PLOTTED, About, Findings
from restyle.report.measured import Measured
from restyle.report.rendering import write_results
from restyle.report.results import VariantSummary, describe_variants, training_note
from support import DEMO


def write(folder, source, **accuracies):
    ours, seeds = [name for name in accuracies if name.startswith("nar")], accuracies["nar"]
    variants = dict.fromkeys(ours, VariantSummary(method="nar", steps="1", iterations=""))
    blank = {"profile": "", "sizes": {}, "resamples": 0, "source_accuracy": {}, "signatures": {}}
    about = About(
        corpus="mine", source=source, training_text="a part", variants=variants, seeds=[1, 2][: len(seeds)], **blank
    )
    statistics = {name: [{"acc": mean_rows([each])} for each in own] for name, own in accuracies.items()}
    frames = Measured(about, statistics, dict.fromkeys(ours, [None] * len(seeds)), ["X"], ["one way"]).frames()
    write_results([Findings(about, examples=[], **frames, **dict.fromkeys(PLOTTED))], folder)
    return pd.read_csv(folder / "results.csv").set_index("system"), (folder / "results.md").read_text()


def test_rows_say_where_they_come_from_and_seeds_are_averaged(tmp_path):
    table, page = write(tmp_path, "amazon-small", nar=[80, 91], copy=[2], X=[50])
    origins = {"nar": "trained", "copy": "yardstick", "X": "released", "ContiSpace": "quoted", "GBT": "quoted"}
    assert table["origin"].to_dict() == origins
    assert table.loc["nar", ["acc", "seeds", "training_text"]].tolist() == [85.5, 2, "a part"]
    assert "Training text: a part." in page
    assert "nan" not in page
    assert table["acc_sd"].dropna().to_dict() == {"nar": 7.78}
    assert "85.5 ± 7.8" in page
    assert "85.5 ± 7.8" in (tmp_path / "summary.md").read_text()


def test_a_supervised_row_does_not_claim_the_unpaired_text(tmp_path):
    table, _ = write(tmp_path, "files", nar=[80], X=[50], **{"nar-supervised": [90]})
    assert table["training_text"].tolist() == ["a part", "its authors' own", "given pairs"]


def test_one_seed_has_no_spread_and_no_figure_is_rounded_twice(tmp_path):
    table, page = write(tmp_path, "files", nar=[45.948], X=[50])
    assert table.loc["nar", "acc"] == 45.95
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


def test_a_model_that_is_taken_as_it_is_has_no_steps_and_is_called_supervised():
    values = {**DEMO, "grid": {"corpora": {"demo": ["pretrained", "default-supervised"]}}}
    note = training_note("a part", describe_variants(Params(values), "demo"))
    assert "supervised row learnt from given pairs" in note
    assert f"{DEMO['seq2seq']['train']['steps']} for pretrained; none for default-supervised" in note
