import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from osseo.hip.solver.assembly import geometry_fault, load_angle_deg, read_shape
from osseo.hip.solver.meridian import stem_meridian


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("radial_clearance_mm", 0),
        ("radial_clearance_mm", 100),
        ("liner_thickness_mm", -1),
        ("shell_thickness_mm", float("nan")),
        ("coverage_deg", 3.14),
        ("rim_chamfer_mm", 6),
        ("neck_diameter_mm", 28),
        ("neck_length_mm", 10),
    ],
)
def test_an_impossible_dimension_is_named(hip, column, value):
    assert geometry_fault(hip()) is None
    assert geometry_fault(hip(**{column: value}))[0] == column


def test_the_papers_posture_is_near_twenty_degrees_from_the_pole():
    assert load_angle_deg(-15, -13) == pytest.approx(19.75, abs=0.01)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    neck=st.floats(2.81, 22.3),
    offset=st.floats(-15, 20),
    reach=st.floats(0.001, 2.5),
    resolution=st.floats(0.25, 3),
)
def test_no_element_of_head_or_neck_folds_over(hip, neck, offset, reach, resolution):
    sample = hip(neck_diameter_mm=neck, neck_offset_mm=offset)
    assume(geometry_fault(sample) is None)
    mesh = stem_meridian(read_shape(sample), reach, resolution)
    nodes = mesh.points[mesh.elements].reshape(-1, 3, 3, 2)
    along, across = np.diff(nodes, axis=1)[:, :, :-1], np.diff(nodes, axis=2)[:, :-1]
    assert (np.linalg.det(np.stack([along, across], axis=-1)) < 0).all()
