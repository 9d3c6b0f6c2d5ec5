"""Pressure, edge loading and wear over a cycle, as in a hip simulator.

The shell is fixed and the load keeps its direction, while the head turns and centres itself.
Sliding is gross, so friction pulls one way over the whole patch and leaves the peak pressure
unchanged to first order: the contact is taken as frictionless. Pressure then depends on the force
alone, and is interpolated between a few forces. Archard's law gives the depth worn in a cycle,

    h(x) = k * sum over steps of p(x, F) |turn x x|,

on a surface whose shape does not change with wear.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import brentq

from osseo.hip.solver.assembly import RIM_MARGIN_DEG, read_assembly
from osseo.hip.solver.cells import Array, Cells, cubic_weights
from osseo.hip.solver.contact import Contact
from osseo.hip.solver.cycle import Cycle
from osseo.hip.solver.joint import Joint, load_joint
from osseo.hip.solver.measures import contact_area, mirrored, peak, surface_map

CYCLES = 1e6
M_PER_MM = 1e-3
# The solved forces, as shares of the largest. Lighter ones wear little, and keep the last patch.
FORCE_LEVELS = np.linspace(1 / 3, 1, 6) ** 3
# The onset is bracketed this closely, and then interpolated.
ONSET_BRACKET_DEG = 1.0
STEPS_AT_ONCE = 2048


@dataclass(frozen=True)
class Run:
    """The cycle at one inclination: the peak pressure at each of its rows, and the depth in mm
    (2, cells) that a million cycles wear from each half of the liner."""

    inclination_deg: float
    edge_loaded: bool
    pressure_mpa: Array
    wear: Array
    cells: Cells
    bearing_angle: float

    def record(self) -> dict[str, float | bool]:
        return {
            "inclination_deg": self.inclination_deg,
            "peak_pressure_mpa": float(self.pressure_mpa.max()),
            "edge_loaded": self.edge_loaded,
            "wear_depth_mm": peak(self.cells, self.wear),
            "wear_volume_mm3": float((self.wear @ self.cells.area).sum()),
        }

    def wear_map(self) -> dict[str, Array]:
        """The depth worn on the whole bearing surface. Azimuth 0 is lateral and 90 anterior."""
        return surface_map(self.cells, self.bearing_angle, "wear_depth_mm", self.wear)


@dataclass(frozen=True)
class Gait:
    """One run for each inclination, and the inclination at which the rim starts to carry load."""

    runs: tuple[Run, ...]
    edge_onset_deg: float

    def record(self) -> dict[str, Any]:
        return {
            "edge_onset_deg": self.edge_onset_deg,
            "inclinations": [run.record() for run in self.runs],
        }


def solve_gait(
    sample: Mapping[str, float],
    cycle: Cycle,
    inclinations_deg: Sequence[float],
    wear_factor_mm3_per_nm: float,
    *,
    resolution: float = 1.0,
) -> Gait:
    """Run `cycle` with the cup's axis at each of `inclinations_deg` to the load."""
    assembly, largest = read_assembly(sample), float(cycle.force_n.max())
    edge = float(np.degrees(assembly.shape.bearing_angle))
    closures: dict[float, float] = {}
    patches = []

    def press(angle: float) -> tuple[Joint, Contact]:
        joint, contact = load_joint(assembly, largest, angle, 0.0, resolution=resolution)
        closures[angle] = joint.rim_closure(contact)
        cap = contact_area(joint.cells, contact.closure) / (2 * np.pi * joint.cells.radius**2)
        patches.append(np.degrees(np.arccos(1 - cap)))
        return joint, contact

    def rim_closure(angle: float) -> float:
        if angle not in closures:
            press(angle)
        return closures[angle]

    steps, factor = cycle.steps(), wear_factor_mm3_per_nm * M_PER_MM * CYCLES
    runs = tuple(
        _run(float(angle), *press(angle), cycle.force_n, steps, factor)
        for angle in inclinations_deg
    )
    onset = _onset(rim_closure, closures, edge - RIM_MARGIN_DEG)
    # A patch narrower than the margin reaches the rim only beyond the angles that can be solved.
    return Gait(runs, edge - float(patches[-1]) if onset is None else onset)


def _run(
    inclination: float,
    joint: Joint,
    heaviest: Contact,
    forces: Array,
    steps: tuple[Array, Array],
    factor: float,
) -> Run:
    cells, levels = joint.cells, forces.max() * FORCE_LEVELS
    contacts = [*(joint.press(force, 0.0) for force in levels[:-1]), heaviest]
    pressures = np.array([joint.pressure(contact) for contact in contacts])

    def weights(at: Array) -> Array:
        return cubic_weights(np.log(levels), np.log(np.maximum(at, levels[0])))

    peaks = np.log([peak(cells, mirrored(cells, pressure)) for pressure in pressures])
    exponent = (peaks[1] - peaks[0]) / np.log(levels[1] / levels[0])
    curve = np.exp(weights(forces) @ peaks) * np.minimum(forces / levels[0], 1) ** exponent

    normals = cells.frames[:, 0] @ cells.load_frame.T
    normals = np.array([normals, normals * [1, -1, 1]]) / np.linalg.norm(normals, axis=1)[:, None]
    wear = np.zeros(normals.shape[:2])
    for start in range(0, len(steps[0]), STEPS_AT_ONCE):
        force, turn = (part[start : start + STEPS_AT_ONCE] for part in steps)
        sliding = np.sqrt(np.maximum((turn**2).sum(axis=1) - (normals @ turn.T) ** 2, 0))
        # Pressure per newton is what is interpolated, so every step balances its force.
        pressure = (pressures.T / levels) @ (weights(force).T * force)
        wear += (sliding * pressure).sum(axis=2)
    wear = factor * joint.assembly.shape.head_radius * np.maximum(wear, 0)
    edge_loaded = bool(joint.rim_closure(heaviest) > 0)
    return Run(inclination, edge_loaded, curve, wear, cells, joint.assembly.shape.bearing_angle)


def _onset(
    closure: Callable[[float], float], solved: Mapping[float, float], steepest: float
) -> float | None:
    """Where `closure` turns positive. Each call of it adds its angle and value to `solved`."""

    def bracket() -> tuple[float, float]:
        high = min((angle for angle in solved if solved[angle] > 0), default=steepest)
        return max((angle for angle in solved if angle < high), default=0.0), high

    low, high = bracket()
    if closure(low) > 0:
        return 0.0
    if closure(high) <= 0:
        return None
    brentq(closure, low, high, xtol=ONSET_BRACKET_DEG)
    return float(np.interp(0, [solved[angle] for angle in bracket()], bracket()))
