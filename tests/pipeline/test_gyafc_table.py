"""A folder in GYAFC's layout, through the real stages to its table."""

import pandas as pd
import pytest
from ruamel.yaml import YAML

from restyle.core.schema import overlay, read_yaml
from restyle.pipeline.profiles import sync
from support import run, write_gyafc

pytestmark = pytest.mark.grid


def test_a_gyafc_folder_reaches_the_table(project, tmp_path):
    brief = {"train": {"steps": 4}}
    changes = {
        "corpora": {"gyafc": {"data": {"folder": str(write_gyafc(tmp_path))}}},
        "nar": {"reconstruction_steps": 1, **brief},
        "guide": brief,
        "selector": brief,
        "judges": {"textcnn": brief, "gru": brief},
        "pretrained": {"similarity": None, "fluency": None},
    }
    values = overlay(read_yaml(project / "params.yaml"), changes)
    values["grid"]["corpora"] = {"gyafc": ["nar-cl-id"]}
    YAML().dump(values, project / "params.yaml")
    sync(project)
    run("dvc", "repro", cwd=project)

    table = pd.read_csv(project / "reports/demo/results.csv").set_index("system")
    assert list(table.index) == ["nar-cl-id", "copy", "append", "delete", "human", "SR"]
    assert table.loc["nar-cl-id", ["acc", "bleu", "ppl_gru", "omitted", "repeated", "passes"]].notna().all()
    assert table.loc["human", "bleu"] == 100  # The four references are alike.
    assert table["acc_outside"].isna().all()
