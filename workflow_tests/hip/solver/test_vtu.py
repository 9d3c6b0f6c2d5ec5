import meshio
import numpy as np
import pytest

from osseo.hip.solver.assembly import PARTS
from osseo.hip.solver.meridian import outlines
from osseo.hip.solver.static import solve
from osseo.hip.solver.vtu import write_vtu

# The parametric coordinates of vtkTriQuadraticHexahedron's nodes, doubled.
VTK_NODES = (
    "000 200 220 020 002 202 222 022 100 210 120 010 102 212 122 012 001 201 221 021 "
    "011 211 101 121 110 112 111"
)


def volumes(points):
    """Of 27-node hexahedra (cells, 27, 3), signed, by 2 x 2 x 2 Gauss points."""
    x = np.array([-1, 1]) / np.sqrt(3)
    values, slopes = np.array(
        [[x * (x - 1) / 2, 1 - x**2, x * (x + 1) / 2], [x - 0.5, -2 * x, x + 0.5]]
    )
    i, j, k = np.array([list(node) for node in VTK_NODES.split()], dtype=int).T
    factors = [[slopes if axis == along else values for axis in range(3)] for along in range(3)]
    gradients = [
        np.einsum("na,nb,nc->abcn", a[i], b[j], c[k]).reshape(8, 27) for a, b, c in factors
    ]
    return np.linalg.det(np.einsum("dqn,enx->eqdx", gradients, points)).sum(axis=1)


@pytest.mark.parametrize("method", ["fourier", "full"])
def test_the_file_holds_all_four_parts_and_their_fields(hip, tmp_path, method):
    sample = hip(rim_chamfer_mm=1, neck_offset_mm=3.5, coverage_deg=170)
    solution = solve(sample, method=method, resolution=0.6)
    write_vtu(tmp_path / "hip.vtu", solution)
    mesh, record = meshio.read(tmp_path / "hip.vtu"), solution.record()
    cells, parts, data = mesh.cells_dict["hexahedron27"], mesh.cell_data["part"][0], mesh.point_data
    size = volumes(mesh.points[cells])
    assert size.min() > 0
    for index, part in enumerate(PARTS):
        r, z = outlines(sample)[part].T
        swept = np.pi / 3 * abs(np.diff(z) @ (r[1:] ** 2 + r[1:] * r[:-1] + r[:-1] ** 2))
        assert size[parts == index].sum() == pytest.approx(swept, rel=0.02)
    liner, head, neck = (np.unique(cells[parts == index]) for index in (1, 2, 3))
    load = solution.joint.cells.load_frame[2]
    assert data["contact_pressure_mpa"].max() == pytest.approx(record["peak_pressure_mpa"], 0.03)
    assert data["von_mises_mpa"][liner].max() == pytest.approx(record["liner_von_mises_mpa"], 0.05)
    assert np.median(data["displacement_mm"][head] @ load) == pytest.approx(
        record["approach_mm"], 0.02
    )
    shaft = neck[np.abs(mesh.points[neck] @ load + 25) < 5]
    assert data["von_mises_mpa"][shaft].mean() == pytest.approx(1500 / (np.pi * 6**2), 0.03)
