"""Ridge, Lasso and response surfaces: what a surrogate has to beat."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LassoCV, RidgeCV
from sklearn.model_selection import PredefinedSplit

from osseo.errors import InputError
from osseo.surrogates.kernels import (
    Array,
    Indices,
    independent_terms,
    standardisation,
    trend_basis,
    trend_terms,
)

MAX_ROWS = 20_000
MAX_TERMS = 1000


@dataclass(frozen=True, eq=False)
class Polynomial:
    """A sum of monomials of the standardised inputs."""

    centre: Array
    scale: Array
    terms: Indices
    coefficients: Array

    def predict(self, x: Array) -> Array:
        """Values (rows,) at x (rows, inputs)."""
        return trend_basis((x - self.centre) / self.scale, self.terms) @ self.coefficients


def fit_baseline(kind: str, x: Array, y: Array, folds: Indices) -> list[Polynomial]:
    """Fit each column of y. Ridge is tuned by leave-one-out, and Lasso on `folds`."""
    (centre, scale), (y_centre, y_scale) = standardisation(x), standardisation(y)
    z, scaled = (x - centre) / scale, (y - y_centre) / y_scale
    terms = trend_terms("quadratic" if kind == "quadratic" else "linear", x.shape[1])
    if len(terms) > MAX_TERMS:
        raise InputError(f"it would have {len(terms):,} terms, and the limit is {MAX_TERMS:,}")
    if kind == "ridge":
        ridge = RidgeCV(np.logspace(-6, 4, 21), alpha_per_target=True).fit(z, scaled)
        coefficients = np.column_stack([ridge.intercept_, np.atleast_2d(ridge.coef_)])
    elif kind == "lasso":
        coefficients = np.array([_lasso(z, values, folds) for values in scaled.T])
    else:
        terms = independent_terms(kind, z)
        coefficients = np.linalg.lstsq(trend_basis(z, terms), scaled)[0].T
    coefficients = coefficients * y_scale[:, None]
    coefficients[:, 0] += y_centre
    return [Polynomial(centre, scale, terms, row) for row in coefficients]


def _lasso(z: Array, y: Array, folds: Indices) -> Array:
    with warnings.catch_warnings():
        # Collinear inputs slow the smallest penalties down. The folds judge them as they stand.
        warnings.simplefilter("ignore", ConvergenceWarning)
        lasso = LassoCV(alphas=20, eps=1e-4, tol=1e-8, cv=PredefinedSplit(folds)).fit(z, y)
    return np.r_[lasso.intercept_, lasso.coef_]


def surface_left_out(x: Array, y: Array) -> Array:
    """Each row of y as a response surface through the other rows predicts it.

    The surface is quadratic if there are three rows to a term, else linear.
    """
    centre, scale = standardisation(x)
    terms = trend_terms("quadratic", x.shape[1])
    if 3 * len(terms) > len(x):
        terms = trend_terms("linear", x.shape[1])
    span, lengths, _ = np.linalg.svd(trend_basis((x - centre) / scale, terms), full_matrices=False)
    span = span[:, lengths > 1e-8 * lengths[0]]
    freedom = np.maximum(1 - (span**2).sum(axis=1, keepdims=True), 1e-6)
    return y - (y - span @ (span.T @ y)) / freedom
