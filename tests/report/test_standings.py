import pandas as pd

from restyle.report.standings import main_rows


def test_the_short_table_has_our_systems_the_papers_own_the_best_released_one_and_even_a_poor_large_model():
    rows = [
        ("default-supervised", "trained", 70),
        ("DIRR", "released", 60),
        ("NAST", "released", 50),
        ("human", "yardstick", 45),
        ("edit", "trained", 40),
        ("ChatGPT", "released", 30),
        ("Fan et al.", "released", 20),
        ("append", "yardstick", 10),
        ("copy", "yardstick", 3),
    ]
    table = pd.DataFrame(rows, columns=["system", "origin", "overall"])
    assert list(main_rows(table).system) == ["DIRR", "human", "edit", "ChatGPT", "Fan et al.", "copy"]
