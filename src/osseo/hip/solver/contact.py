"""Coulomb contact with no penalty, against any compliance.

With forces f on the liner's cells and a rigid travel d of the head, the liner moves relative to
the head by w = C f - R d from first touch. Semi-smooth Newton solves the exact conditions in the
form of Alart and Curnier, whose solution does not depend on the scale rho:

    f_n = max(0, f_n - rho gap(w))
    f_t = the projection of f_t - rho w_t on the disc of radius mu f_n
    R^T f = load
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from osseo.errors import SolveError
from osseo.hip.solver.cells import Array

Mask = NDArray[np.bool_]

TOLERANCE = 1e-7
CELLS_AT_ONCE = 24
MAX_STEPS = 40
SMALLEST_STRIDE = 1e-3
UNBALANCED = "the liner cannot balance the load: the head would leave the cup"


@dataclass(frozen=True)
class Bearing:
    """A ball in a socket, in mm and N.

    `compliance` is C, (3 cells, 3 cells); `rigid` is R, (cells, 3, freedoms); `stiffness` is rho,
    (cells,), about the inverse of a cell's own compliance. `offset` (cells, 3) leads from the
    head's centre at first touch to each cell.
    """

    compliance: Array
    rigid: Array
    stiffness: Array
    offset: Array
    head_radius: float

    @property
    def components(self) -> int:
        """3, or 1 if the compliance is the normal one alone, which is enough with no friction."""
        return len(self.compliance) // len(self.rigid)


@dataclass(frozen=True)
class Contact:
    """`forces` (cells, 3) on the liner, the head's `travel`, `gap` (cells,), `slip` (cells, 2).

    `closure`, in mm, is positive in contact, minus the gap outside, and continuous between.
    """

    forces: Array
    travel: Array
    gap: Array
    slip: Array
    closure: Array


def solve_contact(bearing: Bearing, load: Array, friction: float, guess: Mask) -> Contact:
    """Balance `load` (freedoms,) in one step from first touch, starting from the `guess` cells."""
    state = _state(bearing, np.zeros((len(guess), 3)), np.zeros(len(load)))
    state = _newton(bearing, load, 0.0, _step(bearing, load, 0.0, state, guess))
    # Newton nearly always takes all the friction at once. Where it cannot, it is raised in stages.
    reached, stride = 0.0, friction
    while reached < friction:
        target = min(reached + stride, friction)
        try:
            state, reached = _newton(bearing, load, target, state), target
            stride *= 2
        except SolveError:
            stride /= 4
            if stride < SMALLEST_STRIDE * friction:
                raise
    return state


def _state(bearing: Bearing, forces: Array, travel: Array) -> Contact:
    moved, known = -bearing.rigid @ travel, bearing.components
    moved[:, :known] += (bearing.compliance @ forces[:, :known].ravel()).reshape(-1, known)
    position = bearing.offset + moved
    gap = np.linalg.norm(position, axis=1) - bearing.head_radius
    return Contact(forces, travel, gap, moved[:, 1:], forces[:, 0] / bearing.stiffness - gap)


def _newton(bearing: Bearing, load: Array, friction: float, state: Contact) -> Contact:
    for _ in range(MAX_STEPS):
        if _misfit(bearing, friction, state) <= TOLERANCE * state.forces[:, 0].max():
            return state
        state = _step(bearing, load, friction, state, state.closure > 0)
    raise SolveError(f"the contact did not converge in {MAX_STEPS} steps")


def _trial(bearing: Bearing, friction: float, state: Contact) -> tuple[Array, Array, Array]:
    """The normal force asked for, the friction if the cell stuck, and the share that can be."""
    normal = bearing.stiffness * np.maximum(state.closure, 0)
    stuck = state.forces[:, 1:] - bearing.stiffness[:, None] * state.slip
    size = np.maximum(np.linalg.norm(stuck, axis=1), np.finfo(float).tiny)
    return normal, stuck, np.minimum(friction * normal, size) / size


def _misfit(bearing: Bearing, friction: float, state: Contact) -> float:
    normal, stuck, share = _trial(bearing, friction, state)
    return np.abs(state.forces - np.column_stack([normal, share[:, None] * stuck])).max()


def _step(bearing: Bearing, load: Array, friction: float, state: Contact, closed: Mask) -> Contact:
    """One Newton step, in which the `closed` cells touch and the others carry nothing."""
    cells = np.flatnonzero(closed)
    if len(cells) < len(load):
        raise SolveError(UNBALANCED)
    width = 3 if friction else 1
    on_force, on_motion, target = (
        part[cells, :width] for part in _linearise(bearing, friction, state)
    )
    size, rigid = len(cells) * width, bearing.rigid[cells]
    known = bearing.components
    dofs = known * cells[:, None] + np.arange(known)
    unknowns = dofs[:, :width].ravel()
    matrix = np.zeros((size + len(load),) * 2)
    # A few rows at a time stay in the processor's cache.
    for start in range(0, len(cells), CELLS_AT_ONCE):
        some = slice(start, start + CELLS_AT_ONCE)
        rows = bearing.compliance[dofs[some]].take(unknowns, axis=2)
        matrix[:size, :size][start * width : some.stop * width] = (
            on_motion[some, :, :known] @ rows
        ).reshape(-1, size)
    own = np.arange(size).reshape(-1, width)
    matrix[own[:, :, None], own[:, None]] += on_force[..., :width]
    matrix[:size, size:] = -(on_motion @ rigid).reshape(size, -1)
    matrix[size:, :size] = rigid[:, :width].reshape(size, -1).T
    # The transpose is LAPACK's own layout, which saves a copy.
    factor, pivots, singular = lapack.dgetrf(matrix.T, overwrite_a=True)
    if singular:
        raise SolveError(UNBALANCED)
    solution = lapack.dgetrs(factor, pivots, np.concatenate([target.ravel(), load]), trans=1)[0]
    forces = np.zeros_like(state.forces)
    forces[cells, :width] = solution[:size].reshape(-1, width)
    return _state(bearing, forces, solution[size:])


def _linearise(bearing: Bearing, friction: float, state: Contact) -> tuple[Array, Array, Array]:
    """A, B and t of the conditions A f + B w = t on a closed cell, linear about `state`."""
    count = len(state.gap)
    on_force, on_motion, target = (
        np.zeros((count, 3, 3)),
        np.zeros((count, 3, 3)),
        np.zeros((count, 3)),
    )
    across = bearing.offset[:, 1:] + state.slip
    distance = bearing.head_radius + state.gap
    outward = np.column_stack([np.sqrt(np.abs(distance**2 - (across**2).sum(axis=1))), across])
    on_motion[:, 0] = outward / distance[:, None]
    target[:, 0] = bearing.head_radius - (on_motion[:, 0] * bearing.offset).sum(axis=1)
    if friction:
        _, stuck, share = _trial(bearing, friction, state)
        # A cell whose friction would reverse has passed through sticking: let it try that first.
        sliding = (share < 1) & ((stuck * state.forces[:, 1:]).sum(axis=1) >= 0)
        along = stuck[sliding] / np.linalg.norm(stuck[sliding], axis=1, keepdims=True)
        turning = share[sliding, None, None] * (np.eye(2) - along[:, :, None] * along[:, None])
        on_motion[:, 1:, 1:] = np.eye(2)
        on_motion[sliding, 1:, 1:] = turning
        on_force[sliding, 1:, 1:] = np.eye(2) - turning
        on_force[sliding, 1:, 0] = -friction * along
    return (
        on_force,
        on_motion * bearing.stiffness[:, None, None],
        target * bearing.stiffness[:, None],
    )
