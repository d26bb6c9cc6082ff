import pandas as pd
import pytest

from restyle.core.storage import write_lines
from restyle.data.corpora.demo import generate_demo
from restyle.data.corpora.settings import DemoData
from support import edit, run


def test_a_file_is_ranked_among_the_yardsticks(project):
    edit(project / "params.yaml", "held_out: 50", "held_out: 5")
    test = generate_demo(DemoData(source="demo", sentences=3000, held_out=5, seed=0)).test
    write_lines(project / "mine.txt", [example.references[0].capitalize() for example in test])
    printed = run("restyle", "rank", "demo", "mine.txt", "--output", "table.csv", cwd=project).stdout
    table = pd.read_csv(project / "table.csv", index_col="system")
    assert set(table.index[:2]) == {"mine", "human"}
    assert table.loc["mine", ["overall", "p"]].tolist() == pytest.approx([table.loc["human", "overall"], 1])
    assert table.loc["copy", "p"] < 0.01
    assert f"{table.loc['mine', 'overall']:.1f}" in printed
    write_lines(project / "short.txt", ["one line"])
    assert "short.txt has 1 lines" in run("restyle", "rank", "demo", "short.txt", cwd=project, status=1).stderr
