"""The two elastic bodies, meshed for one load and pressed together."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from osseo.errors import InputError, SolveError
from osseo.hip.solver.assembly import RIM_MARGIN_DEG, Assembly
from osseo.hip.solver.body import Body
from osseo.hip.solver.cells import Array, Cells, estimate_patch, scaled, window
from osseo.hip.solver.contact import Bearing, Contact, solve_contact
from osseo.hip.solver.fourier import FourierCup, FourierStem
from osseo.hip.solver.measures import border_closure
from osseo.hip.solver.meridian import cup_azimuths, cup_meridian, stem_meridian

# The window's half-angle over the estimated patch's, and its growth if the patch overflows.
MARGIN, WIDENING = 1.2, 1.2
SMALLEST_PATCH_DEG = 0.02

# glibc keeps as much free memory as twice the largest block that it has released. Without this
# one it returns each solve's arrays to the system, and a fifth of the time goes on page faults.
np.empty(2**24, dtype=np.uint8)


@dataclass(frozen=True)
class Joint:
    """An assembly under a load at one angle, ready for forces up to that it was meshed for."""

    assembly: Assembly
    cells: Cells
    cup: Body
    stem: Body
    bearing: Bearing
    freedoms: Array
    """Directions (freedoms, xyz) in which the neck's end may move. The first is the load's."""

    def press(self, force: float, friction: float) -> Contact:
        """The contact under `force`, in N, of which the modelled half carries half."""
        load = np.zeros(len(self.freedoms))
        load[0] = force / 2
        inside = np.cos(estimate_patch(self.assembly, force))
        nearness = self.cells.frames[:, 0] @ self.freedoms[0]
        nearness /= np.linalg.norm(self.cells.frames[:, 0], axis=1)
        guess = nearness >= min(inside, np.quantile(nearness, 0.8))
        return solve_contact(self.bearing, load, friction, guess)

    def coarsened(self) -> "Joint":
        """The same bodies, with each block of 2 x 2 cells under one pressure."""
        fine, (rings, sectors) = self.cells, self.cells.grid
        cells = replace(fine, polar=fine.polar[::2], azimuth=fine.azimuth[::2])
        components = self.bearing.components
        ring, sector = np.divmod(np.arange(rings * sectors), sectors)
        block = ring // 2 * (sectors // 2) + sector // 2
        shares = (fine.area / cells.area[block]).repeat(components)
        rows = (components * block[:, None] + np.arange(components)).ravel()
        mean = csr_array((shares, (rows, np.arange(len(rows)))))
        compliance = mean @ (mean @ self.bearing.compliance).T
        stiffness = 2 * self.bearing.stiffness.reshape(rings, sectors)[::2, ::2].ravel()
        bearing = _bearing(self.assembly, cells, self.freedoms, compliance, stiffness)
        return replace(self, cells=cells, bearing=bearing)

    def pressure(self, contact: Contact) -> Array:
        """MPa, (cells,)."""
        return np.maximum(contact.forces[:, 0], 0) / self.cells.area

    def rim_closure(self, contact: Contact) -> float:
        """Positive if the edge of the bearing surface carries load, else minus its gap in mm."""
        short = self.assembly.shape.bearing_angle - self.cells.polar[-1]
        outer = border_closure(self.cells, contact.closure)[1]
        return outer if short < 1e-9 else min(outer, 0) - short * self.assembly.shape.clearance

    def overflows(self, contact: Contact) -> bool:
        """Whether the patch reaches a border of the window that is not one of the liner."""
        cells = self.cells
        room = (
            cells.polar[0],
            self.assembly.shape.bearing_angle - cells.polar[-1],
            np.pi - cells.azimuth[-1],
        )
        borders = border_closure(cells, contact.closure)
        return any(left > 1e-9 and closure > 0 for left, closure in zip(room, borders, strict=True))


def load_joint(
    assembly: Assembly,
    force: float,
    load_angle_deg: float,
    friction: float,
    *,
    support: str = "shell",
    method: str = "fourier",
    resolution: float = 1.0,
) -> tuple[Joint, Contact]:
    """Mesh the joint round the patch that `force` makes, and solve the contact."""
    edge = np.degrees(assembly.shape.bearing_angle)
    if not 0 <= load_angle_deg <= edge - RIM_MARGIN_DEG + 1e-9:
        raise SolveError(
            f"the load is {load_angle_deg:.1f} degrees from the cup's pole and the bearing surface "
            f"ends at {edge:.1f}: the head would leave the cup"
        )
    if not (0 < force < np.inf and 0 <= friction <= 1):
        raise SolveError("the force must be above zero, and the friction from 0 to 1")
    if support not in ("neck", "shell") or method not in ("fourier", "full"):
        raise InputError("the support is neck or shell, and the method fourier or full")
    reach = MARGIN * estimate_patch(assembly, force)
    if np.degrees(reach) < SMALLEST_PATCH_DEG:
        raise SolveError(
            f"the contact patch is too small to mesh (under {SMALLEST_PATCH_DEG} degrees)"
        )
    components = 3 if friction else 1
    # This ends, since a wide enough window has only the liner's own borders.
    while True:
        cells = window(assembly, np.radians(load_angle_deg), reach, resolution)
        joint = _build(assembly, cells, support, "fourier", resolution, components)
        contact = joint.press(force, friction)
        if not joint.overflows(contact):
            break
        reach *= WIDENING
    if method == "full":
        # On the same cells, the models can be compared even where the rim's pressure is singular.
        joint = _build(assembly, cells, support, method, resolution, components)
        contact = joint.press(force, friction)
    size = min(assembly.shape.liner_thickness, assembly.shape.head_radius)
    if (depth := (joint.bearing.rigid[:, 0] @ contact.travel).max()) > size / 3:
        raise SolveError(
            f"the head sinks {depth:.3g} mm into the liner, which is beyond small strain: "
            "check the force, its angle and the moduli"
        )
    return joint, contact


def _build(
    assembly: Assembly, cells: Cells, support: str, method: str, resolution: float, components: int
) -> Joint:
    shape, materials = assembly.shape, assembly.materials
    stem_resolution = resolution / 2 if assembly.stiff_head else resolution
    sectors = scaled(1 if assembly.stiff_head else 4, resolution)
    cup_mesh = cup_meridian(shape, cells, resolution)
    stem_mesh = stem_meridian(shape, cells.reach, stem_resolution)
    cup: Body
    stem: Body
    if method == "fourier":
        cup = FourierCup(cup_mesh, materials, cells, resolution)
        stem = FourierStem(stem_mesh, materials, cells, sectors)
    else:
        from osseo.hip.solver.solid import Solid  # The fast path never loads scikit-fem.

        cup = Solid(cup_mesh, materials, cells, np.eye(3), cup_azimuths(cells, resolution))
        stem = Solid(
            stem_mesh, materials, cells, cells.load_frame, np.linspace(0, np.pi, sectors + 4)
        )

    sideways, _, along = cells.load_frame
    freedoms = np.array({"neck": [along], "shell": [along, sideways]}[support])
    compliance = np.zeros((components * len(cells.area),) * 2)
    cup.add_compliance(compliance, components)
    stiffness = (1 - assembly.head_share) / compliance.diagonal()[::components]
    stem.add_compliance(compliance, components)
    bearing = _bearing(assembly, cells, freedoms, compliance, stiffness)
    return Joint(assembly, cells, cup, stem, bearing, freedoms)


def _bearing(
    assembly: Assembly, cells: Cells, freedoms: Array, compliance: Array, stiffness: Array
) -> Bearing:
    shape, rigid = assembly.shape, cells.frames @ freedoms.T
    offset = [shape.cup_radius, 0, 0] - shape.clearance * rigid[..., 0]
    return Bearing(compliance, rigid, stiffness, offset, shape.head_radius)
