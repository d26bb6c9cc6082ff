import json
import zipfile

from restyle.data.corpora.counterfactuals import changed_sentences, read_cebab, read_kaushik


def test_only_sentences_that_were_changed_a_little_and_hold_no_contrast_are_pairs():
    negative = "We came at noon. The soup was cold. We sat down. Nice view but slow staff. We paid. I will not be back."
    positive = "We came at noon. The soup was hot. We sat down. Nice view but quick staff. We paid. Five stars from me."
    assert list(changed_sentences(negative, positive)) == [
        ("The soup was cold.", "The soup was hot.", "negative", "positive")
    ]


def test_two_versions_of_a_review_pair_only_where_one_aspect_turned(tmp_path):
    def row(review, text, edited, food, service):
        labels = {"food": food, "service": service, "ambiance": "", "noise": "unknown"}
        own = {"id": review + text, "original_id": review, "description": text, "edit_type": edited}
        return own | {f"{aspect}_aspect_majority": label for aspect, label in labels.items()}

    rows = [
        row("1", "original", None, "Positive", "Positive"),
        row("2", "another", None, "Negative", "Negative"),
        row("1", "bad food", "food", "Negative", "Positive"),
        row("1", "no food", "food", "unknown", "Positive"),
        row("1", "bad service", "service", "Positive", "Negative"),
    ]
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("CEBaB-v1.1/train_inclusive.json", json.dumps(rows))
    assert list(read_cebab(tmp_path / "set.zip")) == [("bad food", "original"), ("bad service", "original")]


def test_a_film_review_comes_negative_first_whichever_was_written_first(tmp_path):
    (tmp_path / "set.tsv").write_text("Sentiment\tText\tbatch_id\nPositive\tFun.<br />Go.\t4\nNegative\tDull.\t4\n")
    assert list(read_kaushik(tmp_path / "set.tsv")) == [("Dull.", "Fun.\nGo.")]
