"""The files of the made-up run."""

from dataclasses import replace

import pandas as pd
import pytest

from restyle.core.errors import RestyleError
from restyle.core.storage import read_json, write_json
from restyle.report.findings import Ratings, read_attachment
from restyle.report.layout import as_markdown
from restyle.report.paper_tables import fan_human, ma_li
from restyle.report.rendering import TABLES


def read(folder, name):
    table = pd.read_csv(folder / f"tables/{name}.csv")
    return table.set_index(table.columns[0])


def test_every_table_comes_in_three_formats_and_names_its_training(folder):
    for name in TABLES.keys() - {"fan-tests"}:  # The made-up run has no contrastive auto-encoder.
        for suffix in ("md", "tex", "csv"):
            assert "=made" in (folder / f"tables/{name}.{suffix}").read_text(), (name, suffix)
    assert "Steps: 600 for ar, nar, nar-id, nar-kd; 500 for edit." in (folder / "tables/ma-li.md").read_text()


def test_a_corpus_without_models_or_references_gets_what_it_can(reported):
    folder = reported / "reports/toy/corpora/paradetox"
    names = {file.stem for file in folder.glob("*/*.md")}
    assert names == {"headline", "results", "intervals", "corpus", "ma-li-verdicts", "fan-verdicts"}
    assert list(read(folder, "headline").filter(regex="^[a-z_]+$")) == ["origin", "acc", "self_bleu"]
    assert [file.name for file in folder.glob("figures/*")] == ["tradeoff.svg"]


def test_the_headline_has_the_latency_of_the_systems_that_were_timed(folder):
    assert read(folder, "headline")["ms"].dropna().to_dict() == {"ar": 12.0, "nar": 3.0, "edit": 0.5}


def test_ma_and_lis_table_agrees_with_results_csv(reported, folder):
    table = read(folder, "ma-li").query("origin != 'quoted'")
    results = pd.read_csv(reported / "reports/toy/results.csv").query("corpus == 'yelp-small'").set_index("system")
    names = {"BaseAR (ar)": "ar", "BaseNAR+ID (nar-id)": "nar-id", "DualRL": "DualRL", "human": "human"}
    ours = table.loc[list(names), ["ACC", "ACC sd", "BLEU", "PPL"]].to_numpy()
    theirs = results.loc[list(names.values()), ["acc", "acc_sd", "bleu", "ppl_gru"]].to_numpy()
    assert ours == pytest.approx(theirs, abs=0.056, nan_ok=True)
    assert table["DI"].dropna().tolist() == ["O(T)", "O(T)", "O(1)", "O(K)", "O(1)", "O(1)"]
    assert ((table["BLEU low"] <= table["BLEU"]) & (table["BLEU"] <= table["BLEU high"])).all()


def test_a_dagger_needs_a_gain_and_a_double_one_needs_the_raters_too(folder):
    table = read(folder, "ma-li").astype(object).fillna("")
    rows = ["BaseAR (ar)", "BaseNAR+ID (nar-id)", "edit"]
    assert (table.loc[rows, "ACC p"] < 0.1).all()
    assert table.loc[rows, "ACC mark"].tolist() == table.loc[rows, "PPL mark"].tolist() == ["†", "", "†"]
    assert table.loc[rows, "TA mark"].tolist() == ["‡", "", ""]


def test_a_dagger_needs_the_seeds_to_agree(findings):
    sure, unsure = (replace(findings, tests=findings.tests.assign(p=0.0, p_seeds=p)) for p in (0.01, 0.5))
    marks = [
        {getattr(cell, "mark", "") for cell in ma_li(replace(each, ratings=None)).rows[1].cells}
        for each in (sure, unsure)
    ]
    assert marks == [{"", "†"}, {""}]


def test_ratings_say_that_they_are_made_up_and_leave_no_trace_when_absent(folder, findings):
    for name in ("ma-li.md", "ma-li.tex", "ma-li.csv", "fan-human.md", "fan-human.tex", "fan-human.csv"):
        assert "MADE UP" in (folder / "tables" / name).read_text(), name
    unrated = replace(findings, ratings=None)
    assert ma_li(unrated).header == ["Model", "DI", "ACC ↑", "BLEU ↑", "PPL ↓"]
    assert {row.origin for row in fan_human(unrated).rows} == {"quoted"}
    assert "No people have rated" in as_markdown(fan_human(unrated))


def test_quoted_rows_stand_apart_and_are_never_bold(folder):
    lines = (folder / "tables/fan-automatic.md").read_text().splitlines()
    quoted = [line for line in lines if "*quoted*" in line]
    assert [line.split()[1] for line in quoted] == ["*ContiSpace*", "*GBT*", "*C+S*"]
    assert not any("**" in line for line in lines if "quoted" in line or "yardstick" in line)
    assert next(line for line in lines if line.startswith("| edit")).split("|")[3].strip().startswith("**")
    assert list(read(folder, "fan-ablation").query("origin == 'trained'").index) == ["−C (latent-s)", "−C−S (latent)"]


def test_sizes_examples_and_a_shared_autoencoder(folder, findings):
    assert read(folder, "corpus")[["Train", "Dev", "Test"]].to_numpy().tolist() == [[3, 7, 60], [5, 0, 60]]
    assert [example.to for example in findings.examples] == ["positive", "negative"] * 2
    assert findings.curves.query("part == 'autoencoder'")["system"].tolist() == ["latent"] * 4
    for sentence in read_json(folder / "sentences.json"):
        assert ("human" in sentence["outputs"]) != ("dish 0 " in sentence["source"])
        assert ("nar" in sentence["missed"]) == (sentence["outputs"]["nar"] == sentence["source"])


def test_a_file_of_ratings_must_be_whole_and_about_this_run(reported, tmp_path):
    path, ratings = tmp_path / "x.json", read_json(reported / "reports/ratings/yelp-small.json")
    write_json(path, ratings | {"profile": "paper"})
    assert read_attachment(Ratings, path, "yelp-small", "toy") is None
    for change, message in (({"corpus": "other"}, "about the corpus other"), ({"format": 2}, "format is 2")):
        write_json(path, ratings | change)
        with pytest.raises(RestyleError, match=message):
            read_attachment(Ratings, path, "yelp-small", "toy")
    path.write_text("{")
    with pytest.raises(RestyleError, match="not valid JSON"):
        read_attachment(Ratings, path, "yelp-small", "toy")


def test_each_table_names_its_judges_and_those_of_its_quoted_rows(folder):
    fan, ma = ((folder / f"tables/{name}.md").read_text() for name in ("fan-automatic", "ma-li"))
    assert "Acc (acc_fasttext) by a fastText classifier trained on this corpus; PPL (ppl_ngram) by a 5-gram" in fan
    assert "quoted rows were judged by Fan et al.'s own fastText" in fan
    assert "ACC (acc) by a TextCNN trained on this corpus; PPL (ppl_gru) by a GRU" in ma
    assert "fluency by a-reader and a-matcher" in (folder / "tables/headline.tex").read_text()
    judges = read(folder, "fan-ablation").groupby("origin")["judged by"].first()
    assert judges.str.startswith("Fan et al.'s own").to_dict() == {"quoted": True, "trained": False}


@pytest.mark.parametrize(("each_way", "warns"), [(500, False), (1175, True)])
def test_quoted_rows_are_never_set_beside_another_test_set_without_a_word(findings, each_way, warns):
    sizes = {style: {"train": 1, "dev": 1, "test": each_way} for style in ("informal", "formal")}
    table = ma_li(replace(findings, about=findings.about.model_copy(update={"source": "gyafc", "sizes": sizes})))
    assert ("the others are of 2,350, so they cannot be compared" in table.notes()) == warns
    assert ("cannot be compared" in table.notes()) == warns
