"""The dual of epsilon-SVR, solved for many targets and settings at once.

    minimise  w' K w / 2 - y' w + epsilon |w|_1   subject to  |w_i| <= C,  sum w = 0

One eigendecomposition of K serves every target, C and epsilon, and a step is two matrix products.
libsvm starts afresh for each, and slows down at the large C that smooth responses call for.
"""

import numpy as np

from osseo.surrogates.kernels import Array

RELAXATION = 1.7
RETUNING_STEPS = (2, 4, 8, 16, 32, 64, 128)


def solve_dual(
    kernel: Array, y: Array, penalty: Array, epsilon: Array, steps: int, tolerance: float
) -> tuple[Array, Array]:
    """Weights (..., k, n) and biases (..., k, 1), by alternating directions (ADMM).

    `kernel` is (..., n, n). Each of the k problems has a row of `y` (k, n), which should be of
    order one, of `penalty` and of `epsilon` (k, 1). Stops once predictions move by `tolerance`.
    """
    rows = y.shape[-1]
    means = kernel.mean(axis=-1, keepdims=True)
    # Centring enforces sum w = 0. The constant vector gets eigenvalue -1, and is dropped.
    centred = kernel - means - means.mT + means.mean(axis=-2, keepdims=True) - 1 / rows
    values, vectors = np.linalg.eigh(centred)
    values, vectors = np.maximum(values[..., None, 1:], 0), vectors[..., 1:]
    shape = (*kernel.shape[:-2], *y.shape)
    bounded, residual, weights = np.zeros(shape), np.zeros(shape), np.zeros(shape)
    stiffness = np.broadcast_to(0.1 / penalty, (*shape[:-1], 1))
    for step in range(1, steps + 1):
        target = y + stiffness * bounded - residual
        previous, weights = weights, (target @ vectors / (values + stiffness)) @ vectors.mT
        trial = RELAXATION * weights + (1 - RELAXATION) * bounded + residual / stiffness
        tube = epsilon / stiffness
        bounded = np.clip(trial - np.clip(trial, -tube, tube), -penalty, penalty)
        residual = stiffness * (trial - bounded)
        if step in RETUNING_STEPS:
            # The method is quickest when its stiffness is the size of residuals over weights.
            stiffness = (_size(residual) + 1e-6) / (_size(bounded) + 1e-3 * np.minimum(penalty, 1))
        if tolerance and step % 10 == 0:
            moved = np.abs((weights - previous) @ kernel).max()
            if max(moved, (stiffness * np.abs(weights - bounded)).max()) < tolerance:
                break
    return weights, target.mean(axis=-1, keepdims=True) - weights @ means


def _size(rows: Array) -> Array:
    return np.linalg.norm(rows, axis=-1, keepdims=True)
