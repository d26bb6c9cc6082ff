from dataclasses import replace

from restyle.metrics.columns import QUALITY
from restyle.report.score_tables import best, headline


def test_overall_leads_where_a_run_has_it(findings):
    assert (headline(findings).header[1], best(findings, "trained")) == ("acc", "edit")
    judged = replace(findings, scores=findings.scores.assign(**dict.fromkeys(QUALITY, 100 - findings.scores["acc"])))
    assert headline(judged).header[1:6] == ["overall", "style", "meaning", "fluency", "acc"]
    assert best(judged, "trained") == "nar-id"
    assert "human" in [row.label for row in headline(judged).rows]
