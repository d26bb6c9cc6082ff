from dataclasses import replace

from restyle.metrics.metric import QUALITY
from restyle.report.layout import as_latex
from restyle.report.score_tables import against_nar, best, headline


def test_overall_leads_where_a_run_has_it(findings):
    older = replace(findings, scores=findings.scores.drop(columns=list(QUALITY)))
    assert (headline(older).header[1], best(older, "trained")) == ("acc", "edit-search")
    judged = replace(findings, scores=findings.scores.assign(**dict.fromkeys(QUALITY, 100 - findings.scores["acc"])))
    assert headline(judged).header[1:6] == ["overall", "style", "meaning", "fluency", "acc"]
    assert best(judged, "trained") == "nar-id"
    assert "human" in [row.label for row in headline(judged).rows]


def test_the_headline_has_the_best_system_whichever_it_is(findings):
    for system in findings.systems("trained", "released"):
        scores = findings.scores.assign(overall=100.0 * (findings.scores["system"] == system))
        assert system in [row.label for row in headline(replace(findings, scores=scores)).rows]
    assert "nar-id" not in [row.label for row in headline(findings).rows]


def test_a_worse_result_is_marked_as_well_as_a_better_one(findings):
    table = against_nar(findings)
    for heading in ("acc ↑", "ppl_gru ↓"):
        marks = {row.label: row.cells[table.header.index(heading) - 1].mark for row in table.rows}
        assert (marks["edit"], marks["nar-id"]) == ("†", "▽")
    assert as_latex(table).isascii()
