import pytest

from restyle.metrics.typed_reviews import Case, pass_rates, passes, typed_cases


def judge(texts, styles):
    return ["good" in text for text in texts]


@pytest.mark.parametrize(
    ("kind", "text", "parts", "right", "wrong"),
    [
        ("facts", "Bad at 9.", ["at 9"], "Good at 9.", "Bad at great."),
        ("contractions", "I won't go.", [], "I will go.", "I n't go."),
        ("contractions", "I can't go.", [], "I'd go.", "I ca go."),
        ("clauses", "bad tea and bad pie", ["bad tea", "bad pie"], "good tea and good pie", "good tea and poor pie"),
        ("noun", "Bad waiter.", ["tasty"], "Good waiter.", "Tasty waiter."),
        ("placeholders", "Mom's pie.", [], "Mom's pie.", "_num_'s pie."),
        ("neutral", "We sat.", [], "We sat.", "We loved."),
    ],
)
def test_each_check_can_pass_and_fail(kind, text, parts, right, wrong):
    case = Case(kind, "positive", text, parts)
    assert pass_rates([case, case], [right, wrong], judge)[kind]["passed"] == 50
    assert passes(case, right, judge)


def test_what_must_stay_or_turn_is_in_its_sentence():
    cases = [case for case in typed_cases() if case.kind in ("facts", "clauses")]
    assert len(cases) > 50
    assert all(part in case.text for case in cases for part in case.parts)
