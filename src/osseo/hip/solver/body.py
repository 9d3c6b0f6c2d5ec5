"""What the contact problem needs of an elastic body, whichever model supplies it."""

from typing import Protocol

import numpy as np

from osseo.hip.solver.cells import GAUSS_2, Array, Cells, spherical_frames
from osseo.hip.solver.meridian import Meridian

# Extrapolates a linear field from the two Gauss points to the three nodes of an edge.
GAUSS_TO_NODES = 0.5 + np.outer([-1, 0, 1], 1.5 * GAUSS_2)


class Body(Protocol):
    """A held body under forces (cells, 3) in N on the contact cells and their mirror images."""

    meridian: Meridian
    unknowns: int
    compliance: Array
    """Mean displacement of each cell per unit force on each, (3 cells, 3 cells), in mm/N."""

    def deform(self, forces: Array, azimuths: Array) -> tuple[Array, Array]:
        """The displacement (azimuths, nodes, xyz) in the body's own frame, and the strain
        (azimuths, elements, 9 nodes, 6) as three direct parts and three shears times sqrt 2."""


def cell_loads(cells: Cells, frame: Array) -> tuple[Array, Array, Array]:
    """Where a unit force on each cell lands on a body whose axes are the rows of `frame`.

    Gives the polar angle and azimuth (cells, 4) of four points in each cell, and the share of
    the force at each, (cells, 4, component, xyz), all in the body's frame.
    """
    frames, weights = cells.quadrature
    turned = frames @ frame.T
    x, y, z = np.moveaxis(turned[:, :, 0], -1, 0)
    return np.arctan2(np.hypot(x, y), z), np.arctan2(y, x), turned * weights[..., None, None]


def cylindrical_frames(azimuth: Array) -> Array:
    """The unit vectors of r, phi and z, (..., component, xyz)."""
    normal, polar, around = np.moveaxis(spherical_frames(np.zeros_like(azimuth), azimuth), -2, 0)
    return np.stack([polar, around, normal], axis=-2)


def nodal_von_mises(meridian: Meridian, strain: Array, part: int, shear_modulus: float) -> Array:
    """Von Mises stress (azimuths, nodes) in one part, and NaN at the nodes of the others."""
    own = meridian.parts == part
    nodes = meridian.elements[own].ravel()
    total = np.zeros((len(meridian.points), len(strain), 6))
    np.add.at(total, nodes, strain[:, own].reshape(len(strain), -1, 6).swapaxes(0, 1))
    total[..., :3] -= total[..., :3].mean(axis=-1, keepdims=True)
    count = np.bincount(nodes, minlength=len(total))
    norm = np.linalg.norm(total, axis=-1).T / np.where(count, count, np.nan)
    return np.sqrt(6) * shear_modulus * norm
