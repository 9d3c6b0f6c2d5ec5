import numpy as np
import pytest

from osseo.hip.causes import causes
from osseo.hip.config import HipConfig

CONFIG = HipConfig(solver={"resolution": 0.6})


def three_rows(table, **columns):
    """Copies of one assembly with these columns. The first is the worst."""
    return table.iloc[[0, 0, 0]].reset_index().assign(peak_pressure_mpa=[3, 2, 1], **columns)


def test_dimensions_that_never_vary_apart_get_their_own_effects(power_law_table):
    table = three_rows(
        power_law_table(),
        head_diameter_mm=[28, 32, 36],
        radial_clearance_mm=[0.14, 0.16, 0.18],
        neck_offset_mm=[0, 3.5, 7],
    )
    change = causes(table, CONFIG).set_index("input")["change_percent"]
    assert change.index.tolist() == [
        "head_diameter_mm",
        "neck_offset_mm",
        "radial_clearance_mm",
        "all together",
    ]
    # A thin layer on a sphere has a peak of about D^-1.2 c^0.4.
    exponents = np.log1p(change / 100) / np.log(32 / 28)
    assert exponents.tolist() == pytest.approx([-1.2, 0, 0.4, -0.8], abs=0.15)


def test_an_input_that_barely_differs_gets_no_blame_for_the_tables_own_error(power_law_table):
    # The table's peak of 3 is not the solver's, as when it comes from the other method.
    table = three_rows(power_law_table(), liner_thickness_mm=[5, 5.0001, 5.0001])
    change = causes(table, CONFIG).set_index("input")["change_percent"]
    assert change.to_dict() == {"liner_thickness_mm": pytest.approx(0, abs=0.01)}


def test_a_change_that_cannot_be_built_has_no_number(power_law_table):
    table = three_rows(
        power_law_table(), head_diameter_mm=[22, 40, 40], neck_diameter_mm=[12, 20, 20]
    )
    change = causes(table, CONFIG).set_index("input")["change_percent"]
    assert change.isna().to_dict() == {
        "head_diameter_mm": False,
        "neck_diameter_mm": True,
        "all together": False,
    }


def test_one_assembly_has_nothing_to_differ_from(power_law_table):
    assert causes(power_law_table().head(1), CONFIG).empty
