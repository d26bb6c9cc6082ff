"""A folder in GYAFC's layout, through the real stages to its table."""

import pandas as pd
import pytest

from support import make_brief, run, write_gyafc

pytestmark = pytest.mark.grid


def test_a_gyafc_folder_reaches_the_table(project, tmp_path):
    make_brief(project, {"gyafc": ["nar-cl-id"]}, corpora={"gyafc": {"data": {"folder": str(write_gyafc(tmp_path))}}})
    run("dvc", "repro", cwd=project)

    table = pd.read_csv(project / "reports/demo/results.csv").set_index("system")
    assert list(table.index) == ["nar-cl-id", "copy", "append", "delete", "human", "SR"]
    assert table.loc["nar-cl-id", ["acc", "bleu", "ppl_gru", "omitted", "repeated", "passes"]].notna().all()
    assert table.loc["human", "bleu"] == 100  # The four references are alike.
    assert table["acc_outside"].isna().all()
