"""An implant with a right-handed helical thread, as one solid.

Fusing a swept rib to a core is slow and fails for some dimensions. Here the skin is laid
directly, in patches of a quarter turn, and sewn; only the bone's flat faces cut it later.
"""

import math
from itertools import count, pairwise

import gmsh

from osseo.dental.geometry import Outline, Shape

Rail = tuple[float, float, float]
"""An arc over one quadrant: its radius, its height at the start, and its rise."""

_GRAZE = 1e-3
_SQUARE = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]


def helical_implant(shape: Shape) -> int:
    """Add the solid to gmsh's model. The thread has whole quarter turns, and flat ends."""
    occ = gmsh.model.occ
    quarters, rise = math.floor(4 * shape.turns), shape.thread_pitch_mm / 4
    tooth = _clear_of_bone(shape, quarters)
    faces = []
    for quadrant in range(4):
        rails = [(shape.radius, shape.apex, 0.0)]
        for quarter in range(quadrant, quarters, 4):
            rails += [(r, z + quarter * rise, rise) for r, z in tooth]
        rails.append((shape.radius, shape.implant_top, 0.0))
        faces += [_strip(quadrant, lower, upper) for lower, upper in pairwise(rails)]
    for quarter in (0, quarters):
        x, y = _SQUARE[2 * quarter % 8]
        corners = [occ.addPoint(r * x, r * y, z + quarter * rise) for r, z in tooth]
        sides = [occ.addLine(a, b) for a, b in pairwise([*corners, corners[0]])]
        faces.append(occ.addPlaneSurface([occ.addCurveLoop(sides)]))
    for z in (shape.apex, shape.implant_top):
        arcs = [
            occ.addCircle(
                0, 0, z, shape.radius, angle1=k * math.pi / 2, angle2=(k + 1) * math.pi / 2
            )
            for k in range(4)
        ]
        faces.append(occ.addPlaneSurface([occ.addCurveLoop(arcs)]))
    return occ.addVolume([occ.addSurfaceLoop(faces, sewing=True)])


def _clear_of_bone(shape: Shape, quarters: int) -> Outline:
    """The lowest tooth, lowered by micrometres if a patch's corner would graze a bone surface.

    OpenCASCADE leaves the solids unjoined when it cuts within its tolerance of a corner.
    """
    tooth = shape.tooth()
    gaps = [
        z + quarter * shape.thread_pitch_mm / 4 - level
        for _, z in tooth
        for quarter in range(quarters + 1)
        for level in (0, -shape.crest_thickness_mm)
    ]
    drops = (2 * _GRAZE * step for step in count())
    drop = next(drop for drop in drops if all(abs(gap - drop) > _GRAZE for gap in gaps))
    return [(r, z - drop) for r, z in tooth]


def _strip(quadrant: int, lower: Rail, upper: Rail) -> int:
    """The ruled face between two rails, as a rational quadratic that is exactly round."""
    occ = gmsh.model.occ
    plan = [_SQUARE[(2 * quadrant + k) % 8] for k in range(3)]
    points = [
        occ.addPoint(r * x, r * y, z + k / 2 * rise)
        for r, z, rise in (lower, upper)
        for k, (x, y) in enumerate(plan)
    ]
    weights = [1, math.sqrt(0.5), 1] * 2
    face = occ.addBSplineSurface(points, 3, degreeU=2, degreeV=1, weights=weights)
    occ.remove([(0, point) for point in points])
    return face
