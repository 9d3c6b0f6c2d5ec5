"""Elasticity of a body of revolution, one Fourier harmonic at a time.

Harmonic m moves the meridian by (u_r cos m phi, u_phi sin m phi, u_z cos m phi). Its strain is
(B0 + m B1) u, so its stiffness per radian of cos^2 is K0 + m K1 + m^2 K2: one band matrix.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import blas, cholesky_banded, lapack
from scipy.sparse import csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee

from osseo.hip.solver.assembly import HEAD, Material
from osseo.hip.solver.cells import Array, Indices
from osseo.hip.solver.meridian import Meridian


class Harmonics:
    """The factorised stiffness of some harmonics. Loads act on the surface nodes (r, phi, z)."""

    def __init__(self, meridian: Meridian, materials: Sequence[Material], orders: Indices) -> None:
        self.orders = orders
        self.meridian = meridian
        shear, lame = np.array([(m.shear, m.lame) for m in materials])[meridian.parts].T
        # The change of volume is integrated at 2 x 2 points, so that polyethylene does not lock.
        strain, volume = _strain_operator(meridian, 3)
        strain *= np.sqrt(2 * shear[:, None] * volume)[..., None, None]
        self.strain, volume = _strain_operator(meridian, 2)
        dilation = self.strain[..., :3, :].sum(axis=3) * np.sqrt(lame[:, None] * volume)[..., None]
        b0, b1 = np.concatenate([strain.reshape(2, len(shear), -1, 27), dilation], axis=2)
        mixed = b0.mT @ b1

        self.dofs = _number(meridian)
        self.size = int(self.dofs.max()) + 1
        dofs = self.dofs[meridian.elements].reshape(-1, 27)
        lower = np.flatnonzero((dofs[:, :, None] >= dofs[:, None]) & (dofs[:, None] >= 0))
        column = np.tile(dofs, 27).take(lower)
        offset = dofs.repeat(27).take(lower) - column
        width = offset.max() + 1
        places = column * width + offset
        k0, k1, k2 = (k.take(lower) for k in (b0.mT @ b0, mixed + mixed.mT, b1.mT @ b1))
        bands = (np.bincount(places, k0 + m * (k1 + m * k2), self.size * width) for m in orders)
        self.factors = [
            cholesky_banded(band.reshape(-1, width).T, True, lower=True, check_finite=False)
            for band in bands
        ]

    def compliances(self, loads: Array) -> Array:
        """B^T K^-1 B of each harmonic, for loads B of shape (3 surface nodes, cases)."""
        full = self._spread(loads)
        # Forward substitution leaves zeros above a case's first load, so it starts there.
        starts = (full != 0).argmax(axis=0)
        compliances = []
        for factor in self.factors:
            half = np.zeros_like(full)
            for case, start in enumerate(starts):
                band, load = factor[:, start:], full[start:, case]
                half[start:, case] = blas.dtbsv(len(band) - 1, band, load, lower=True)
            compliances.append(half.T @ half)
        return np.array(compliances)

    def displacement(self, index: int, loads: Array) -> Array:
        """Amplitudes (nodes, 3, cases) of harmonic `orders[index]` under each load case."""
        free = lapack.dpbtrs(self.factors[index], self._spread(loads), lower=True)[0]
        return np.vstack([free, np.zeros(free.shape[1])])[self.dofs]

    def _spread(self, loads: Array) -> Array:
        full = np.zeros((self.size, loads.shape[1]), order="F")
        full[self.dofs[self.meridian.surface].ravel()] = loads
        return full


def _strain_operator(meridian: Meridian, order: int) -> tuple[Array, Array]:
    """B0 and B1, (2, elements, points, 6, 27), and the volume per radian at Gauss points.

    Components are rr, phi phi, zz, rz (cosines), then r phi, phi z (sines). Shears carry a factor
    of sqrt 2, so that the vector's norm is the tensor's.
    """
    shapes, gradients, radius, volume = meridian.geometry(order)
    dr, dz, over_r = gradients[:, :, 0], gradients[:, :, 1], shapes / radius[..., None]
    operator = np.zeros((2, *radius.shape, 6, 9, 3))
    b0, b1 = operator.transpose(0, 3, 5, 1, 2, 4)
    r, phi, z = range(3)
    b0[0, r], b0[1, r], b1[1, phi], b0[2, z] = dr, over_r, over_r, dz
    b0[3, r], b0[3, z] = dz, dr
    b0[4, phi], b1[4, r] = dr - over_r, -over_r
    b0[5, phi], b1[5, z] = dz, -over_r
    operator[..., 3:, :, :] /= np.sqrt(2)
    return operator.reshape(2, *radius.shape, 6, 27), volume


def _number(meridian: Meridian) -> Indices:
    """Equation numbers (nodes, 3) that keep the band narrow; -1 where a node is held.

    The axis needs no condition: the strain's terms in 1 / r already hold it in place.
    """
    elements, count = meridian.elements, len(meridian.points)
    order = np.arange(count)
    # The cup is one grid, and is numbered across its thickness already.
    if HEAD in meridian.parts:
        pairs = np.repeat(elements, 9, axis=1).ravel(), np.tile(elements, 9).ravel()
        graph = csr_array((np.ones(pairs[0].size), pairs), (count, count))
        order = reverse_cuthill_mckee(graph, symmetric_mode=True)
    free = order[~np.isin(order, meridian.held)]
    dofs = np.full((count, 3), -1)
    dofs[free] = np.arange(3 * len(free)).reshape(-1, 3)
    return dofs
