import csv
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from restyle.text.escaping import for_latex, for_markdown
from support import run

TEXT = st.lists(st.sampled_from([*"ab1 _*`[]()<>|&;\\~!#$:/\n", "&amp;", "<b>", "é"]), max_size=12).map("".join)


@given(TEXT)
def test_a_markdown_cell_reads_back_as_its_text(text):
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(f"| h |\n|---|\n| {for_markdown(text)} |")
    _, cell = (token.children for token in tokens if token.type == "inline")
    assert {part.type for part in cell} <= {"text"}
    assert "".join(part.content for part in cell) == " ".join(text.split())


def test_latex_spells_out_what_it_would_obey():
    assert for_latex("\\input{x} 5% ^^5c\n\n[a]") == (
        r"\textbackslash{}input\{x\} 5\% \textasciicircum{}\textasciicircum{}5c {[}a{]}"
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex on the PATH")
def test_every_latex_table_compiles(folder, tmp_path):
    tables = "\\clearpage\n".join(file.read_text() for file in sorted(folder.glob("tables/*.tex")))
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{start}\n{tables}\\end{{document}}")
    run("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-draftmode", "all.tex", cwd=tmp_path)


def test_no_spreadsheet_cell_starts_a_formula(reported, folder, hostile):
    files = [*reported.glob("reports/toy/**/*.csv")]
    cells = {cell for file in files for row in csv.reader(file.read_text().splitlines()) for cell in row}
    assert any(cell.startswith(f"'{hostile}") for cell in cells)
    for cell in cells:
        if cell.startswith(("=", "+", "-", "@")):
            float(cell)
