"""One assembly under one static load."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from osseo.hip.solver.assembly import LINER, load_angle_deg, read_assembly
from osseo.hip.solver.cells import Array, midpoints
from osseo.hip.solver.contact import Contact
from osseo.hip.solver.joint import Joint, load_joint
from osseo.hip.solver.measures import contact_area, mirrored, peak, surface_map
from osseo.hip.solver.stress import liner_peak


@dataclass(frozen=True)
class Solution:
    """A solved contact, with the relative error estimated for its peak pressure."""

    joint: Joint
    contact: Contact
    peak_pressure: float
    error_estimate: float

    @property
    def unknowns(self) -> int:
        """Displacement unknowns of both bodies, over all factorised harmonics if Fourier."""
        return self.joint.cup.unknowns + self.joint.stem.unknowns

    def record(self) -> dict[str, float | bool]:
        """The results of one row of the table."""
        return {
            "peak_pressure_mpa": self.peak_pressure,
            "contact_area_mm2": contact_area(self.joint.cells, self.contact.closure),
            "approach_mm": self._approach(),
            "liner_von_mises_mpa": self._liner_stress(),
            "edge_loaded": bool(self.joint.rim_closure(self.contact) > 0),
            "error_estimate": self.error_estimate,
        }

    def surface(self) -> dict[str, Array]:
        """The pressure on the whole bearing surface."""
        cells, edge = self.joint.cells, self.joint.assembly.shape.bearing_angle
        pressure = mirrored(cells, self.joint.pressure(self.contact))
        return surface_map(cells, edge, "pressure_mpa", pressure)

    def _approach(self) -> float:
        """How far the head's centroid has moved along the load since first touch."""
        stem = self.joint.stem
        moved, _ = stem.deform(-self.contact.forces, midpoints(np.linspace(0, np.pi, 4)))
        return float(
            self.contact.travel[0] + moved[..., 2].mean(axis=0) @ stem.meridian.head_weights()
        )

    def _liner_stress(self) -> float:
        """The peak von Mises stress in the plane of the load and the cup's axis."""
        cup, liner = self.joint.cup, self.joint.assembly.materials[LINER]
        _, strain = cup.deform(self.contact.forces, np.array([0, np.pi]))
        return liner_peak(cup.meridian, strain, liner.shear)


def solve(
    sample: Mapping[str, float],
    *,
    support: str = "neck",
    method: str = "fourier",
    resolution: float = 1.0,
) -> Solution:
    """Solve one sample: dimensions, materials, `friction`, `force_n` and the cup's two angles.

    `support` is "neck" or "shell", `method` is "fourier" or "full", and `resolution` multiplies
    the number of elements in each direction.
    """
    force, friction = sample["force_n"], sample["friction"]
    angle = load_angle_deg(sample["abduction_deg"], sample["flexion_deg"])
    joint, contact = load_joint(
        read_assembly(sample),
        force,
        angle,
        friction,
        support=support,
        method=method,
        resolution=resolution,
    )
    value = _peak_pressure(joint, contact)
    return Solution(joint, contact, value, _error_estimate(joint, force, friction, value))


def _peak_pressure(joint: Joint, contact: Contact) -> float:
    return peak(joint.cells, mirrored(joint.cells, joint.pressure(contact)))


def _error_estimate(joint: Joint, force: float, friction: float, value: float) -> float:
    """Roache's grid convergence index: for a second-order method, the change from cells twice
    as large is three times the error to be expected."""
    coarse = joint.coarsened()
    return abs(_peak_pressure(coarse, coarse.press(force, friction)) / value - 1)
