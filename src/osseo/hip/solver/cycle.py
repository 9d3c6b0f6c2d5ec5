"""A cycle of load and motion, and the sliding that it causes."""

from dataclasses import dataclass, fields

import numpy as np

from osseo.errors import InputError
from osseo.hip.solver.cells import Array, midpoints

# Rows are joined by straight lines, and cut into steps no larger than these.
STEP_DEG, STEP_OF_PEAK_FORCE = 1.0, 0.02
LARGEST_ANGLE_DEG = 360.0
MAX_STEPS = 1_000_000


@dataclass(frozen=True)
class Cycle:
    """Rows in order of `phase`, whose unit is free. The last row leads back to the first.

    The angles are the head's, in the order flexion, abduction, internal rotation.
    """

    phase: Array
    force_n: Array
    flexion_deg: Array
    abduction_deg: Array
    rotation_deg: Array

    def __post_init__(self) -> None:
        for field in fields(self):
            column = np.asarray(getattr(self, field.name), dtype=float)
            object.__setattr__(self, field.name, column)
            if column.shape != (self.phase.size,) or column.size < 3:
                raise InputError(f"the cycle needs a {field.name} in each of 3 rows or more")
            if not np.isfinite(column).all():
                raise InputError(f"the cycle's {field.name} must be finite")
            if field.name.endswith("_deg") and np.abs(column).max() > LARGEST_ANGLE_DEG:
                raise InputError(f"the cycle's {field.name} must be within one turn of zero")
        if (np.diff(self.phase) <= 0).any():
            raise InputError("the cycle's phase must rise from each row to the next")
        if self.force_n.min() < 0 or self.force_n.max() == 0:
            raise InputError("the cycle's force_n must be above zero somewhere, and never below")

    def steps(self) -> tuple[Array, Array]:
        """The force (steps,) in each small step, and the head's turn (steps, xyz) in radians.

        The axes are those of a right hip: x lateral, y anterior and z along the load.
        """
        rows = np.array([self.force_n, self.flexion_deg, self.abduction_deg, self.rotation_deg]).T
        rows = np.vstack([rows, rows[0]])
        largest = [STEP_OF_PEAK_FORCE * self.force_n.max(), *[STEP_DEG] * 3]
        counts = np.ceil((np.abs(np.diff(rows, axis=0)) / largest).max(axis=1)).clip(1)
        if counts.sum() > MAX_STEPS:
            raise InputError(f"the cycle needs over {MAX_STEPS:,} steps: give one smooth cycle")
        ends = np.concatenate([[0], counts.cumsum()])
        path = np.array([np.interp(np.arange(ends[-1] + 1), ends, column) for column in rows.T]).T
        flexion, abduction, _ = np.radians(midpoints(path[:, 1:])).T
        flexing, abducting, turning = np.radians(np.diff(path[:, 1:], axis=0)).T
        upright = turning * np.cos(abduction)
        turn = [
            flexing - turning * np.sin(abduction),
            -abducting * np.cos(flexion) - upright * np.sin(flexion),
            -abducting * np.sin(flexion) + upright * np.cos(flexion),
        ]
        return midpoints(path[:, 0]), np.column_stack(turn)


def iso_cycle() -> Cycle:
    """An approximation of the walking cycle of ISO 14242-1, in 100 rows from heel strike.

    It has the standard's 3 kN double peak and ranges of motion. The valley, the swing load and
    the timing are typical of walking, and half cosines join the turning points.
    """
    phase = np.arange(100) / 100

    def through(turning_points: dict[float, float]) -> Array:
        phases, values = np.array(list(turning_points.items())).T
        passed = np.interp(phase, phases, np.arange(len(phases)))
        eased = np.floor(passed) + (1 - np.cos(np.pi * (passed % 1))) / 2
        return np.interp(eased, np.arange(len(values)), values)

    return Cycle(
        phase,
        force_n=through({0: 300, 0.12: 3000, 0.32: 1100, 0.5: 3000, 0.62: 300, 1: 300}),
        flexion_deg=through({0: 25, 0.5: -18, 1: 25}),
        abduction_deg=through({-0.38: -4, 0.21: 7, 0.62: -4, 1.21: 7}),
        rotation_deg=through({0: -10, 0.5: 2, 1: -10}),
    )
