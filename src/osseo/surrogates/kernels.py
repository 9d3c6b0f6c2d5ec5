"""Correlation functions and polynomial trends, on standardised inputs."""

from collections.abc import Iterator
from itertools import combinations_with_replacement, product

import numpy as np
from numpy.typing import NDArray

from osseo.errors import InputError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

KERNELS = ("gaussian", "exponential", "matern52")
TRENDS = ("constant", "linear", "quadratic")
# Smaller correlations are raised to exp(-150): their products would be subnormal, and slow.
LEAST_EXPONENT = -150.0
CACHED_VALUES = 2**16


def standardisation(x: Array) -> tuple[Array, Array]:
    """Mean and standard deviation (ddof 1) along the rows. A constant column gets scale 1."""
    varies = varying(x)
    centre = np.where(varies, x.mean(axis=0), x[0])
    size = np.where(varies, np.ptp(x, axis=0), 1.0)
    spread = np.sqrt((((x - centre) / size) ** 2).sum(axis=0) / max(len(x) - 1, 1))
    return centre, np.where(varies, spread * size, 1.0)


def varying(x: Array) -> Mask:
    """Which columns differ along the rows by more than rounding."""
    return np.ptp(x, axis=0) > 1e-14 * np.abs(x).max(axis=0)


def trend_terms(trend: str, inputs: int) -> Indices:
    """The monomials of a trend, as (terms, 2) pairs of indices into [1, x_1, ..., x_d]."""
    counts = {"zero": 0, "constant": 1, "linear": inputs + 1, "quadratic": None}
    if trend not in counts:
        raise InputError(f"unknown trend {trend!r}; choose from {', '.join(TRENDS)}")
    pairs = list(combinations_with_replacement(range(inputs + 1), 2))
    return np.array(pairs[: counts[trend]], dtype=np.intp).reshape(-1, 2)


def trend_basis(z: Array, terms: Indices) -> Array:
    """The monomials at each row, (rows, terms)."""
    padded = np.column_stack([np.ones(len(z)), z])
    return padded[:, terms[:, 0]] * padded[:, terms[:, 1]]


def independent_terms(trend: str, z: Array) -> Indices:
    """The trend's monomials, less those that the rows of `z` make sums of earlier ones."""
    terms = trend_terms(trend, z.shape[1])
    terms = terms[np.r_[True, z.any(axis=0)][terms].all(axis=1)]
    if len(z) <= len(terms) > 1:
        raise InputError(
            f"a {trend} trend has {len(terms)} terms here, and {len(z)} distinct training rows "
            "are too few for them"
        )
    # Gram-Schmidt in order, since pivoting could drop the constant in favour of a square.
    span = np.empty((len(z), len(terms)), order="F")
    kept: list[int] = []
    for index, column in enumerate(trend_basis(z, terms).T):
        known, rest = span[:, : len(kept)], column
        for _ in range(2):
            rest = rest - known @ (known.T @ rest)
        if np.linalg.norm(rest) > 1e-7 * np.sqrt(len(z)):
            span[:, len(kept)] = rest / np.linalg.norm(rest)
            kept.append(index)
    return terms[kept]


def blocks(rows: int, size: int) -> Iterator[slice]:
    """Consecutive slices of at most `size` rows."""
    return (slice(start, start + size) for start in range(0, rows, size))


class Correlation:
    """Correlations with fixed sites, where d is the difference in one input:

    - gaussian: exp(-sum theta d^2)
    - exponential: exp(-sum theta |d|)
    - matern52: product of (1 + s + s^2 / 3) exp(-s), with s = sqrt(5) theta |d|
    """

    def __init__(self, kernel: str, sites: Array, theta: Array) -> None:
        if kernel not in KERNELS:
            raise InputError(f"unknown kernel {kernel!r}; choose from {', '.join(KERNELS)}")
        self.kernel, self.sites, self.theta = kernel, sites, theta
        self.rates = theta * (np.sqrt(5.0) if kernel == "matern52" else 1.0)
        # -|a - b|^2 = [a, |a|^2, 1] . [2 b, -1, -|b|^2] makes the exponents one matrix product.
        self._right = np.vstack([(2 * theta * sites).T, -np.ones(len(sites)), -(sites**2) @ theta])

    def __call__(self, z: Array, out: Array | None = None) -> Array:
        """Correlations of the rows of `z` with the sites, (rows, sites)."""
        out = np.empty((len(z), len(self.sites))) if out is None else out
        squares = z**2 @ self.theta
        left = np.column_stack([z, squares, np.ones(len(z))])
        farthest = 2 * (squares.max(initial=0) - self._right[-1].min())
        for part in self._cached_blocks(len(z)):
            exponent = out[part]
            if self.kernel == "gaussian":
                np.matmul(left[part], self._right, out=exponent)
            else:
                exponent[:] = self._separable_exponent(z[part])
            if farthest > -LEAST_EXPONENT or self.kernel != "gaussian":
                np.maximum(exponent, LEAST_EXPONENT, out=exponent)
            np.exp(exponent, out=exponent)
        return out

    def dot(self, z: Array, weights: Array) -> Array:
        """`self(z) @ weights`, without holding the matrix."""
        result, values = np.empty(len(z)), None
        for part in self._cached_blocks(len(z)):
            values = self(z[part], out=None if values is None else values[: len(z[part])])
            result[part] = values @ weights
        return result

    def _cached_blocks(self, rows: int) -> Iterator[slice]:
        """So few rows at a time that every pass over them stays in the processor's cache."""
        return blocks(rows, max(CACHED_VALUES // len(self.sites), 1))

    def _separable_exponent(self, z: Array) -> Array:
        exponent = np.zeros((len(z), len(self.sites)))
        for column in range(z.shape[1]):
            s = self._distances(z, column)
            exponent -= s
            if self.kernel == "matern52":
                exponent += np.log(1 + s * (1 + s / 3))
        return exponent

    def _distances(self, z: Array, column: int) -> Array:
        return self.rates[column] * np.abs(z[:, column, None] - self.sites[:, column])

    def slopes(self, matrix: Array, vector: Array) -> Array:
        """(matrix * d log(R) / d log(theta_k)) @ vector for each input k, (sites, inputs)."""
        z = self.sites
        if self.kernel == "gaussian":
            # Expanding (z_i - z_j)^2 turns a matrix of differences per input into a thin product.
            moments = matrix @ (np.column_stack([np.ones(len(z)), z, z**2]) * vector[:, None])
            zeroth, first, second = np.hsplit(moments, [1, 1 + z.shape[1]])
            return -self.theta * (z**2 * zeroth - 2 * z * first + second)
        products = np.empty(z.shape)
        for part, column in product(self._cached_blocks(len(z)), range(z.shape[1])):
            s = self._distances(z[part], column)
            if self.kernel == "matern52":
                s *= s * (1 + s) / (3 + s * (3 + s))
            products[part, column] = -(matrix[part] * s) @ vector
        return products
