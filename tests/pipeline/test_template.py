import pytest
from markdown_it import MarkdownIt

from restyle.core.errors import RestyleError
from restyle.core.params import read_yaml
from restyle.pipeline.fingerprints import fingerprints
from restyle.pipeline.profiles import sync
from restyle.pipeline.template import lay_out
from support import ROOT, edit


def test_the_layout_has_all_the_code_that_a_stage_depends_on(tmp_path):
    (tmp_path / ".git").mkdir()
    lay_out(folder := tmp_path / "grid")
    ours = sync(folder)
    assert fingerprints(folder, ours) == fingerprints(ROOT, ours)
    stages = read_yaml(folder / "dvc.yaml")["stages"].values()
    needed = {path for stage in stages for path in stage.get("do", stage)["deps"]}
    assert [path for path in needed if "$" not in path and not (folder / path).exists() and path[:5] != "data/"] == []
    assert not (folder / ".dvc/config.local").exists()


def test_every_link_in_the_layout_leads_to_a_file(tmp_path):
    lay_out(tmp_path)
    links = [
        page.parent / address.partition("#")[0]
        for page in tmp_path.rglob("*.md")
        for block in MarkdownIt().enable("table").parse(page.read_text())
        for token in block.children or ()
        if (address := token.attrGet("href") or token.attrGet("src")) and ":" not in address
    ]
    assert tmp_path / "docs/usage.md" in links
    assert [link for link in links if not link.exists()] == []


def test_no_file_is_ever_replaced(tmp_path):
    (tmp_path / "params.yaml").write_text("mine")
    with pytest.raises(RestyleError, match=r"already has params\.yaml"):
        lay_out(tmp_path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("params.yaml", "mine")]


def test_a_corpus_whose_files_are_missing_is_refused_by_sync(project):
    edit(project / "params.yaml", "\ncorpora:\n", "\ncorpora:\n  mine:\n    data: {source: files, path: mine.csv}\n")
    edit(project / "params.yaml", "    demo: [", "    mine: [")
    with pytest.raises(RestyleError, match=r"corpora\.mine\.data\.path is mine\.csv, which does not exist"):
        sync(project)
    (project / "mine.csv").touch()
    assert list(sync(project).active_corpora()) == ["mine"]
