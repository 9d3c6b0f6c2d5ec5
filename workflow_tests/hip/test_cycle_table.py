import pytest

from osseo.errors import InputError
from osseo.hip.config import Gait
from osseo.hip.cycle_table import gait_cycle

HEADER = "time_s,force_n,flexion_deg"


@pytest.fixture
def read(tmp_path):
    def read(header, rows):
        path = tmp_path / "cycle.csv"
        path.write_text("\n".join([header, *rows.split()]), encoding="utf-8")
        return gait_cycle(Gait(cycle=path))

    return read


def test_columns_match_by_name_and_absent_angles_are_zero(read):
    header = "Rotation (deg);Flexion (deg);Force (N);Cycle percent"
    cycle = read(header, "2;25;300;0 -1,5;0;3000;30 -10;-18;0;60")
    assert cycle.phase.tolist() == [0, 30, 60]
    assert cycle.force_n.tolist() == [300, 3000, 0]
    assert cycle.flexion_deg.tolist() == [25, 0, -18]
    assert cycle.abduction_deg.tolist() == [0, 0, 0]
    assert cycle.rotation_deg.tolist() == [2, -1.5, -10]


def test_the_default_is_the_bundled_cycle():
    assert gait_cycle(Gait()).force_n.max() == pytest.approx(3000, rel=0.01)


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (HEADER, "0,300,25 1,3000,0", "3 to 5,000 rows, not 2"),
        (HEADER, "0,300,25 1,3000,0 1,300,-18", "row 4, column time_s: 1 does not come after 1"),
        (HEADER, "0,300,25 1,-3000,0 2,300,-18", "row 3, column force_n: .* magnitude"),
        (HEADER, "0,0.3,25 1,3,0 2,0.3,-18", "row 3, column force_n: .* not kN"),
        (HEADER, "0,300,0.44 1,3000,0 2,300,-0.31", "not radians"),
        ("t,force_n,flexion_deg", "0,300,25 1,3000,0 2,300,-18", "needs one of the columns"),
        (f"{HEADER},rotation_deg", "0,300,25,1 1,3000,0, 2,300,-18,1", "row 3, .* is empty"),
        (f"{HEADER},internal_rotation", "0,300,25,1 1,3000,0,1 2,300,-18,1", "'rotation_deg'"),
    ],
)
def test_a_faulty_cycle_is_refused_with_its_cause(read, header, rows, message):
    with pytest.raises(InputError, match=message):
        read(header, rows)
