import pandas as pd
import pyarrow as pa
import pytest

import restyle
from restyle import RestyleError
from support import ROOT

MODEL = restyle.load(ROOT / "tests/store/formats/v1/edit")
CALM, LOUD, FAST = (f"The cat ran {how}." for how in ("quietly", "loudly", "quickly"))


@pytest.mark.parametrize("dtype", [object, "str", "string", "string[pyarrow]", "category"])
def test_a_series_keeps_its_index_name_type_and_missing_values(dtype):
    def series(text):
        return pd.Series([text, None, float("nan"), pd.NA, ""], index=[9, 3, 3, 0, 1], name="body", dtype=dtype)

    pd.testing.assert_series_equal(MODEL.transfer(series(CALM), "loud"), series(LOUD))


def test_missing_values_pass_through_a_list_and_apply():
    nan = float("nan")
    assert MODEL.transfer([None, CALM, nan], "loud") == [None, LOUD, nan]
    assert pd.Series([nan, CALM]).apply(MODEL.transfer, to="loud").isna().tolist() == [True, False]
    assert [result.status for result in MODEL.rewrite([None, CALM], "loud")] == ["empty", "changed"]


def test_each_text_can_have_its_own_target():
    assert MODEL.transfer([CALM] * 4, ["loud", " Fast", None, "loud"]) == [LOUD, FAST, CALM, LOUD]
    frame = pd.DataFrame({"text": CALM, "to": ["loud", None, "fast"]}, index=list("abc"))
    assert MODEL.transfer(frame["text"][::-1], frame["to"]).to_dict() == {"c": FAST, "b": CALM, "a": LOUD}
    with pytest.raises(RestyleError, match="different indexes"):
        MODEL.transfer(frame["text"], frame["to"].reset_index(drop=True))


@pytest.mark.parametrize("table", [pd.DataFrame, dict, pa.table])
def test_a_whole_table_is_refused(table):
    for method in (MODEL.transfer, MODEL.rewrite):
        with pytest.raises(RestyleError, match="Pass one column"):
            method(table({"text": [CALM]}), "loud")
