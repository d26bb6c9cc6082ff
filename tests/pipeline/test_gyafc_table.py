"""A folder in GYAFC's layout, through the real stages to its table."""

import json
import re

import pandas as pd
import pytest

from support import edit, make_brief, run, write_gyafc

pytestmark = [pytest.mark.grid, pytest.mark.usefixtures("preloaded")]


def test_a_gyafc_folder_reaches_the_table_is_never_passed_on_and_is_watched(project, tmp_path):
    folder = write_gyafc(tmp_path)
    (folder / "Family_Relationships/train/formal").chmod(0o600)
    make_brief(project, {"gyafc": ["nar-cl-id"]}, corpora={"gyafc": {"data": {"folder": str(folder)}}})
    run("dvc", "repro", cwd=project)
    run("dvc", "remote", "add", "--default", "shared", tmp_path / "remote", cwd=project)
    run("dvc", "push", cwd=project)
    passed_on = [
        file for top in (tmp_path / "remote", project / "reports") for file in top.rglob("*") if file.is_file()
    ]
    assert any(b"format_version" in file.read_bytes() for file in passed_on)
    assert not [file for file in passed_on if re.search(rb"(?i)(so|very) (kind|late|tall)", file.read_bytes())]
    assert [(project / name).stat().st_mode & 0o077 for name in ("data", ".dvc/cache")] == [0, 0]
    edit(folder / "Family_Relationships/train/formal", "kind", "nice")
    assert list(json.loads(run("dvc", "status", "--json", cwd=project).stdout)) == ["fetch@demo-gyafc"]

    table = pd.read_csv(project / "reports/demo/results.csv").set_index("system")
    assert list(table.index) == ["nar-cl-id", "copy", "append", "delete", "human", "SR"]
    assert table.loc["nar-cl-id", ["acc", "bleu", "ppl_gru", "omitted", "repeated", "passes"]].notna().all()
    assert table.loc["human", "bleu"] == 100  # The four references are alike.
    assert table["acc_outside"].isna().all()
