"""The implant, crown, peg and bone as gmsh solids that share their faces."""

import math
from itertools import pairwise

import gmsh

from osseo.dental.geometry import Outline, Shape
from osseo.dental.helix import helical_implant


def build_solids(shape: Shape, helical: bool) -> dict[str, list[int]]:
    """The volume tags of each part: the whole body if helical, else its x, y >= 0 quarter."""
    occ = gmsh.model.occ
    sweep = 2 * math.pi if helical else math.pi / 2

    def cylinder(diameter: float, bottom: float, top: float) -> int:
        return occ.addCylinder(0, 0, bottom, 0, 0, top - bottom, diameter / 2, angle=sweep)

    def block(wall: float, crest: float) -> int:
        x, y = shape.block_width_mm / 2 - wall, shape.block_depth_mm / 2 - wall
        x0, y0 = (-x, -y) if helical else (0, 0)
        z0 = wall - shape.block_height_mm
        return occ.addBox(x0, y0, z0, x - x0, y - y0, -crest - z0)

    # Where solids overlap, the space belongs to the earlier one.
    solids = {"implant": helical_implant(shape) if helical else _revolve(shape.outline())}
    if shape.peg_length_mm:
        solids["peg"] = cylinder(shape.peg_diameter_mm, shape.implant_top, shape.top)
    if shape.crown_diameter_mm:
        crown_top = shape.implant_top + shape.crown_height_mm
        solids["crown"] = cylinder(shape.crown_diameter_mm, shape.shoulder, crown_top)
    solids["cancellous"] = block(shape.cortical_thickness_mm, shape.crest_thickness_mm)
    solids["cortical"] = block(0, 0)
    _, pieces = occ.fragment([(3, tag) for tag in solids.values()], [])
    occ.synchronize()
    parts: dict[str, list[int]] = {}
    for name, volumes in zip(solids, pieces, strict=True):
        taken = {tag for tags in parts.values() for tag in tags}
        parts[name] = [tag for _, tag in volumes if tag not in taken]
    order = ("implant", "crown", "cortical", "cancellous", "peg")
    return {name: parts[name] for name in order if name in parts}


def _revolve(side: Outline) -> int:
    occ = gmsh.model.occ
    corners = [occ.addPoint(r, 0, z) for r, z in [(0, side[0][1]), *side, (0, side[-1][1])]]
    lines = [occ.addLine(a, b) for a, b in pairwise([*corners, corners[0]])]
    section = occ.addPlaneSurface([occ.addCurveLoop(lines)])
    swept = occ.revolve([(2, section)], 0, 0, 0, 0, 0, 1, math.pi / 2)
    return next(tag for dimension, tag in swept if dimension == 3)
