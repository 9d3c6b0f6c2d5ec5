"""Maximum likelihood for Kriging, by Newton steps on the average information matrix.

The covariance is variance * C, with C = R(theta) + nugget I + diag(noise) / variance.
A point in parameter space is the logarithm of [theta_1, ..., theta_d, nugget, variance].
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, lapack

from osseo.surrogates.kernels import Array, Correlation

NUGGET, VARIANCE = -2, -1
LONGEST_STEP = 2.0
DAMPING = 0.3
MOST_STEPS = 40
MOST_RETRIES = 4


@dataclass(frozen=True)
class Observations:
    """Standardised inputs (n, d), outputs (n,), trend basis (n, p) and known noise (n,)."""

    z: Array
    y: Array
    basis: Array
    noise: Array
    kernel: str


class Likelihood:
    """The negative log-likelihood, with the trend at its generalised least-squares value.

    It stands at one point at a time and works in two matrices that it keeps, since allocating
    them afresh would take a third of the time.
    """

    def __init__(self, data: Observations) -> None:
        self.data, self.profiled = data, not data.noise.any()
        self.matrix = np.empty((len(data.y), len(data.y)))
        self.factor = np.empty_like(self.matrix, order="F")

    def move_to(self, point: Array) -> float:
        """The value at `point`, or infinity if rounding breaks the factorisation there.

        Without known noise the best variance has a closed form, and `self.point` holds that one.
        """
        data, self.point = self.data, point.copy()
        self.correlation = Correlation(data.kernel, data.z, np.exp(point[:NUGGET]))
        self.correlation(data.z, out=self.matrix)
        self.noise = data.noise if self.profiled else data.noise / np.exp(point[VARIANCE])
        np.fill_diagonal(self.matrix, 1 + np.exp(point[NUGGET]) + self.noise)
        self.factor[:] = self.matrix.T
        self.factor, failed = lapack.dpotrf(self.factor, lower=True, overwrite_a=True)
        if failed:
            return np.inf
        whitened = self._whiten(np.column_stack([data.basis, data.y]))
        self.span = np.linalg.qr(whitened[:, :-1])[0]
        self.residual = self._detrend(whitened[:, -1])
        misfit, rows = self.residual @ self.residual, len(data.y)
        if self.profiled:
            self.point[VARIANCE] = np.log(max(misfit / rows, 1e-30))
        spread = rows * self.point[VARIANCE] + misfit / np.exp(self.point[VARIANCE])
        return float(np.log(self.factor.diagonal()).sum() + spread / 2)

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient, and the average information in the Hessian's place. Once per `move_to`.

        With a = C^-1 (y - F beta), P the detrended inverse of C, and C_k a derivative of C:
        g_k = (tr(C^-1 C_k) - a' C_k a / variance) / 2 and H_kl = a' C_k P C_l a / (2 variance).
        """
        nugget, variance = np.exp(self.point[NUGGET:])
        weights = blas.dtrsv(self.factor, self.residual, lower=True, trans=1)
        products = [
            self.correlation.slopes(self.matrix, weights),
            nugget * weights,
            self.factor @ self.residual - self.noise * weights,
        ]
        scores = self._detrend(self._whiten(np.column_stack(products)))

        triangle = lapack.dpotri(self.factor, lower=True, overwrite_c=True)[0].T
        diagonal = triangle.diagonal().copy()
        np.fill_diagonal(triangle, 0.0)
        triangle *= self.matrix
        halves = self.correlation.slopes(triangle, np.ones(len(weights))).sum(axis=0)
        traces = np.r_[2 * halves, nugget * diagonal.sum(), len(weights) - diagonal @ self.noise]
        return (traces - self.residual @ scores / variance) / 2, scores.T @ scores / (2 * variance)

    def _whiten(self, columns: Array) -> Array:
        return blas.dtrsm(1.0, self.factor, columns, lower=True)

    def _detrend(self, whitened: Array) -> Array:
        return whitened - self.span @ (self.span.T @ whitened)


def maximise(data: Observations, starts: list[Array], low: Array, high: Array) -> Array:
    """Climb from the best of `starts`, within bounds, until a step promises next to nothing.

    The information costs O(n^2 d) beside the gradient's O(n^3), and with it a climb takes
    about half of a quasi-Newton method's factorisations.
    """
    likelihood, tolerance = Likelihood(data), max(0.02, len(data.y) / 1000)
    if len(starts) > 1:
        starts = [min(starts, key=lambda start: likelihood.move_to(np.clip(start, low, high)))]
    start, low, high = np.clip(starts[0], low, high), low.copy(), high.copy()
    while np.isinf(value := likelihood.move_to(start)):
        low[NUGGET] = start[NUGGET] = start[NUGGET] + np.log(10)
        high[NUGGET] = max(high[NUGGET], low[NUGGET])
    if likelihood.profiled:
        low[VARIANCE], high[VARIANCE] = -np.inf, np.inf

    point, reach, last = likelihood.point, LONGEST_STEP, None
    for _ in range(MOST_STEPS):
        gradient, information = likelihood.derivatives()
        if last is not None:
            information = _softened(information, point - last[0], gradient - last[1])
        last = point, gradient
        for _ in range(MOST_RETRIES):
            move, promised, length = _propose(
                gradient, information, low - point, high - point, reach
            )
            if promised < tolerance:
                return point
            trial = likelihood.move_to(np.clip(point + move, low, high))
            if value - trial < 0.25 * promised:
                reach = 0.4 * min(reach, length + 1e-3)
            elif value - trial > 0.6 * promised:
                reach = min(2 * reach, LONGEST_STEP)
            if trial < value:
                point, value = likelihood.point, trial
                break
        else:
            break  # Rounding in the likelihood now outweighs what is left to gain.
    return point


def _propose(
    gradient: Array, information: Array, below: Array, above: Array, reach: float
) -> tuple[Array, float, float]:
    """A move within `reach`, the gain that it promises, and how much of a reach it takes."""
    # C is nearly linear in a parameter too small to matter yet, where the slope against its
    # logarithm vanishes. Such a one may grow by a standard error, so that it is never stuck.
    rise = np.clip((information.diagonal() + 1e-30) ** -0.5, 1, 1e9)
    rise[gradient >= 0] = 1.0
    fall = np.ones(len(gradient))
    fall[NUGGET] = 2.0  # For noiseless data it has ten decades to fall.
    if np.isinf(below[VARIANCE]):
        rise[VARIANCE] = fall[VARIANCE] = 1e9
    stride = np.where(gradient < 0, rise, fall)
    bounds = np.maximum(below, -reach * fall), np.minimum(np.expm1(above), reach * rise)
    step = _bounded_step(gradient, information, *bounds, DAMPING / (reach * stride) ** 2)
    growth = np.log1p(np.abs(step) * (1 - 1 / rise)) + step / rise
    promised = -step @ (gradient + 0.5 * information @ step)
    return np.where(step > 0, growth, step), promised, np.abs(step / stride).max()


def _softened(information: Array, move: Array, change: Array) -> Array:
    """Match the curvature along the last `move` to the `change` in the gradient over it.

    A smooth simulator is no sample of the process, and the information then overstates the
    curvature along one ridge, which plain steps would creep along.
    """
    push = information @ move
    expected = move @ push
    if expected <= 0:
        return information
    share = np.clip(move @ change / expected, 0.25, 1.0)
    return information - (1 - share) * np.outer(push, push) / expected


def _bounded_step(
    gradient: Array, information: Array, below: Array, above: Array, damping: Array
) -> Array:
    """A damped Newton step, in which each parameter that meets its bound is held there."""
    hessian = information + np.diag(damping + 1e-12 * information.diagonal())
    step = np.zeros(len(gradient))
    free = np.where(gradient > 0, below < 0, above > 0) | ((below < 0) & (above > 0))
    while free.any():
        target = step.copy()
        pull = gradient + hessian @ np.where(free, 0.0, step)
        target[free] = -np.linalg.solve(hessian[free][:, free], pull[free])
        allowed = np.clip(target, below, above)
        blocked = np.flatnonzero(allowed != target)
        if not len(blocked):
            return target
        shares = (allowed - step)[blocked] / (target - step)[blocked]
        step = np.clip(step + shares.min() * (target - step), below, above)
        free[blocked[shares.argmin()]] = False
    return step
