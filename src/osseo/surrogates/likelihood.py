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


@dataclass(frozen=True)
class Observations:
    """Standardised inputs (n, d), outputs (n,), trend basis (n, p) and known noise (n,)."""

    z: Array
    y: Array
    basis: Array
    noise: Array
    kernel: str


class Likelihood:
    """The negative log-likelihood at one point, with the trend at its least-squares value.

    Without known noise the best variance has a closed form, which replaces the one in `point`.
    """

    def __init__(self, data: Observations, point: Array) -> None:
        self.data, self.point, self.value = data, point.copy(), np.inf
        rows = len(data.y)
        self.correlation = Correlation(data.kernel, data.z, np.exp(point[:NUGGET]))
        self.matrix = self.correlation(data.z)
        self.noise = data.noise / np.exp(point[VARIANCE])
        np.fill_diagonal(self.matrix, 1 + np.exp(point[NUGGET]) + self.noise)
        self.factor, failed = lapack.dpotrf(self.matrix.T, lower=True)
        if failed:
            return
        whitened = self._whiten(np.column_stack([data.basis, data.y]))
        self.span = np.linalg.qr(whitened[:, :-1])[0]
        self.residual = self._detrend(whitened[:, -1])
        misfit = self.residual @ self.residual
        if not data.noise.any():
            self.point[VARIANCE] = np.log(max(misfit / rows, 1e-30))
        self.variance = np.exp(self.point[VARIANCE])
        self.value = np.log(self.factor.diagonal()).sum() + 0.5 * (
            rows * self.point[VARIANCE] + misfit / self.variance
        )

    def _whiten(self, columns: Array) -> Array:
        return blas.dtrsm(1.0, self.factor, columns, lower=True)

    def _detrend(self, whitened: Array) -> Array:
        return whitened - self.span @ (self.span.T @ whitened)

    def derivatives(self) -> tuple[Array, Array]:
        """The gradient and the average information, which stands in for the Hessian.

        With a = C^-1 (y - F beta), P the detrended inverse of C, and C_k a derivative of C:
        g_k = (tr(C^-1 C_k) - a' C_k a / variance) / 2 and H_kl = a' C_k P C_l a / (2 variance).
        """
        weights = blas.dtrsv(self.factor, self.residual, lower=True, trans=1)
        inverse = lapack.dpotri(self.factor, lower=True)[0].T
        nugget, diagonal = np.exp(self.point[NUGGET]), inverse.diagonal()
        halves, products = self.correlation.slopes(self.matrix, inverse, weights)
        signal = self.factor @ self.residual - self.noise * weights
        products = np.column_stack([products, nugget * weights, signal])
        traces = [*2 * halves, nugget * diagonal.sum(), len(weights) - diagonal @ self.noise]
        scores = self._detrend(self._whiten(products))
        gradient = 0.5 * (traces - self.residual @ scores / self.variance)
        return gradient, 0.5 * scores.T @ scores / self.variance


def maximise(current: Likelihood, low: Array, high: Array, tolerance: float) -> Likelihood:
    """Climb within bounds, until a step promises less than `tolerance`.

    The information costs O(n^2 d) beside the gradient's O(n^3), and with it a climb takes
    about half of a quasi-Newton method's factorisations.
    """
    data = current.data
    reach = LONGEST_STEP
    for _ in range(MOST_STEPS):
        gradient, information = current.derivatives()
        # C is nearly linear in a parameter too small to matter yet, where the slope against its
        # logarithm vanishes. Such a one may grow by a standard error, so that it is never stuck.
        stride = np.where(
            gradient < 0, np.clip((information.diagonal() + 1e-30) ** -0.5, 1, 1e9), 1.0
        )
        for _ in range(4):
            below = np.maximum(low - current.point, -reach)
            above = np.minimum(np.expm1(high - current.point), reach * stride)
            if not data.noise.any():
                below[VARIANCE], above[VARIANCE] = -np.inf, np.inf
            step = _bounded_step(
                gradient, information, below, above, DAMPING / (reach * stride) ** 2
            )
            promised = -step @ (gradient + 0.5 * information @ step)
            if promised < tolerance:
                return current
            move = np.where(
                step > 0, np.log1p(np.abs(step) * (1 - 1 / stride)) + step / stride, step
            )
            trial = Likelihood(data, np.clip(current.point + move, low, high))
            gain = current.value - trial.value
            if gain < 0.25 * promised:
                reach = 0.4 * min(reach, np.abs(step / stride)[:VARIANCE].max() + 1e-3)
            elif gain > 0.6 * promised:
                reach = min(2 * reach, LONGEST_STEP)
            if gain > 0:
                current = trial
                break
        else:
            break
    return current


def _bounded_step(
    gradient: Array, information: Array, below: Array, above: Array, damping: float
) -> Array:
    """A damped Newton step, in which each parameter that meets its bound is held there."""
    hessian = information + damping * np.eye(len(gradient))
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
