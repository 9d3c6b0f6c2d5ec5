import numpy as np
import pandas as pd
import pytest

from osseo.hip.config import HipConfig
from osseo.hip.screening import judge, screen

FEATURES = ["head_diameter_mm", "liner_thickness_mm", "neck_offset_mm"]
CONFIG = HipConfig(screening={"trials": 2})


def test_a_wrong_pick_is_a_miss_with_its_cost():
    table = pd.DataFrame({"assembly": list("abcd"), "peak_pressure_mpa": [8.0, 10.0, 9.0, 7.0]})
    solved, is_worst = np.array([[1, 0, 0, 0], [0, 1, 0, 0]], dtype=bool)
    assert judge(table, solved, np.array([9.0, 11.0, 7.0]), is_worst) == {
        "solved": 1,
        "worst_was_solved": False,
        "picked": "c",
        "found": False,
        "shortfall_percent": pytest.approx(10),
        "further_solves": 2,
        "rmse_mpa": pytest.approx((5 / 3) ** 0.5),
    }


def test_a_worst_case_that_follows_the_trend_is_found_unseen(power_law_table):
    trials = screen(power_law_table(), FEATURES, "cup_size_mm", CONFIG)
    blind = trials[trials["part"] == "withheld"]
    assert (len(trials), set(trials["solved"])) == (8, {24})
    assert not blind["worst_was_solved"].any()
    assert blind.loc[blind["model"] == "kriging", "found"].all()


def test_a_worst_case_that_nothing_foretells_is_missed(power_law_table):
    table = power_law_table()
    table.loc[table["cup_size_mm"] == 60, "peak_pressure_mpa"] = 30.0
    blind = screen(table, FEATURES, "cup_size_mm", CONFIG).query("part == 'withheld'")
    assert blind["found"].tolist() == [False] * 4
    assert (blind["shortfall_percent"] > 50).all()


@pytest.mark.parametrize("rows", [1, 2, 8])
def test_a_part_too_small_to_fit_gives_no_trials(power_law_table, rows):
    assert screen(power_law_table().iloc[::4].head(rows), FEATURES, None, CONFIG).empty
