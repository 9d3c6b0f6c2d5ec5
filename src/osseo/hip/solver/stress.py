"""Von Mises stress from the strain at Gauss points, where it is most accurate."""

import numpy as np

from osseo.hip.solver.assembly import LINER
from osseo.hip.solver.cells import GAUSS_2, Array, cubic_weights
from osseo.hip.solver.meridian import Meridian, quadratic

# Extrapolates a linear field from the two Gauss points to the three nodes of an edge.
GAUSS_TO_NODES = 0.5 + np.outer([-1, 0, 1], 1.5 * GAUSS_2)
DEPTHS_PER_GAUSS_POINT = 8


def von_mises(strain: Array, shear_modulus: float) -> Array:
    """sqrt(6) G |deviatoric strain|, for strains (..., 6) whose norm is the tensor's."""
    deviator = strain.copy()
    deviator[..., :3] -= strain[..., :3].mean(axis=-1, keepdims=True)
    return np.sqrt(6) * shear_modulus * np.linalg.norm(deviator, axis=-1)


def nodal_von_mises(meridian: Meridian, strain: Array, part: int, shear_modulus: float) -> Array:
    """The stress (azimuths, nodes) in one part, and zero at the nodes of the others."""
    own = meridian.parts == part
    nodes = meridian.elements[own].ravel()
    spread = np.kron(GAUSS_TO_NODES, GAUSS_TO_NODES) @ strain[:, own]
    total = np.zeros((len(meridian.points), len(strain), 6))
    np.add.at(total, nodes, spread.reshape(len(strain), -1, 6).swapaxes(0, 1))
    count = np.bincount(nodes, minlength=len(total))
    return von_mises(total, shear_modulus).T / np.maximum(count, 1)


def liner_peak(meridian: Meridian, strain: Array, shear_modulus: float) -> float:
    """The largest stress in the liner. It lies below the surface, between the few layers of
    elements, so the strain is interpolated along each ray of Gauss points."""
    own = meridian.parts == LINER
    layers = meridian.elements[own & (meridian.columns == 0), :3]
    heights = meridian.points[layers, 1]
    sampled = (heights @ quadratic(GAUSS_2).T).ravel()
    knots = np.concatenate([heights[0, :1], sampled, heights[-1, -1:]])
    depths = np.linspace(knots[:-1], knots[1:], DEPTHS_PER_GAUSS_POINT + 1).ravel()
    rays = strain[:, own].reshape(-1, len(layers), 2, 2, 6).swapaxes(1, 2)
    rays = cubic_weights(sampled, depths) @ rays.reshape(-1, len(sampled), 6)
    return float(von_mises(rays, shear_modulus).max())
