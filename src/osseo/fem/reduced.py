"""The reduced solver: one small dense eigenproblem per symmetry class, and its error estimate.

For a Ritz pair with x'Kx = 1 and residual r = K x - lambda M x, the relative error of lambda is
at most about r' inv(K) r / gap. With K >= alpha K_a at an anchor a, and Gaussian vectors Z whose
covariance is inv(K_a), r' inv(K) r <= r' inv(K_a) r / alpha, which is the mean of (Z'r)^2 / alpha.
Z'r is a weighted sum of small stored matrices, so nothing here has the size of the mesh.
"""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from scipy.linalg import lapack

from osseo.errors import SolveError
from osseo.fem.branches import Branches, Result, correlate, hertz
from osseo.fem.materials import Laws, Weights, stiffness_ratios, weigh
from osseo.fem.mesh import Floats, Ints
from osseo.fem.physics import Sample
from osseo.storage import load_arrays, save_arrays

SKETCH = 48
SAFETY = 3.0
"""The mean of 48 squared Gaussians falls below a third of its expectation 4 times in a million."""
SMALLEST_GAP = 0.02


@dataclass(frozen=True, eq=False)
class Projection:
    """One symmetry class on its basis V of r vectors. Stiffness terms come first, then mass terms.

    terms: (terms, r, r), V' A_q V. sketches: (terms, anchors * SKETCH, r), Z' A_q V.
    overlaps: (parts, r, branches), V' M_p Phi with the reference modes.
    """

    terms: Floats
    sketches: Floats
    overlaps: Floats


@dataclass(frozen=True, eq=False)
class Basis:
    """anchors: (anchors, terms) stiffness weights. norms: (parts, branches), Phi' M_p Phi."""

    laws: Laws
    modes: int
    branches: Branches
    norms: Floats
    anchors: Floats
    projections: tuple[Projection, ...]


@dataclass(frozen=True, eq=False)
class RitzPairs:
    """A class's lowest pairs. eigenvalues: (k,). vectors: (r, k), with x'Kx = 1.

    residuals: (anchors, SKETCH, k), Z'r. scales: (anchors,), from its squared length to a bound.
    """

    eigenvalues: Floats
    vectors: Floats
    residuals: Floats
    scales: Floats

    def errors(self, wanted: int) -> Floats:
        """Relative errors of the `wanted` frequencies and, if the basis has one, of the next."""
        squares = np.einsum("a,ask->ak", self.scales, self.residuals**2).min(axis=0)
        beyond = self.eigenvalues[min(wanted + 1, len(squares) - 1)]
        gaps = np.maximum(1 - self.eigenvalues / beyond, SMALLEST_GAP)
        return np.minimum(squares / gaps, np.sqrt(squares))[: wanted + 1] / 2


@dataclass(frozen=True, eq=False)
class ReducedSolution:
    """A result, with each class's pairs, their errors, and which of them the result reports."""

    result: Result
    pairs: list[RitzPairs]
    errors: list[Floats]
    reported: list[Ints]


def solve_reduced(basis: Basis, sample: Sample) -> Result:
    """One sample's frequencies, with an estimate of their distance from the full solver's."""
    return solve_weights(basis, weigh(basis.laws, sample)).result


def solve_weights(basis: Basis, weights: Weights) -> ReducedSolution:
    """Solve each class, then merge them and follow the branches."""
    coercivity = stiffness_ratios(basis.laws, weights.stiffness, basis.anchors).min(axis=1)
    at_least = basis.branches.candidates(len(basis.projections))
    pairs = [
        _ritz_pairs(projection, weights, coercivity, max(least, basis.modes) + 2)
        for projection, least in zip(basis.projections, at_least, strict=True)
    ]
    cutoff = np.sort(np.concatenate([own.eigenvalues for own in pairs]))[basis.modes - 1]
    counts = [
        min(max(int((own.eigenvalues <= cutoff).sum()), least), len(own.eigenvalues))
        for own, least in zip(pairs, at_least, strict=True)
    ]
    eigenvalues, losses, errors, floors = [], [], [], []
    for projection, own, count in zip(basis.projections, pairs, counts, strict=True):
        vectors = own.vectors[:, :count]
        eigenvalues.append(own.eigenvalues[:count])
        errors.append(own.errors(count))
        floors.append(hertz(own.eigenvalues[: count + 1]) / (1 + errors[-1]))
        if weights.loss is not None:
            lossy = _combine(
                weights.stiffness * weights.loss, projection.terms[: len(weights.loss)]
            )
            losses.append(np.einsum("ik,ik->k", vectors, lossy @ vectors))

    order = np.argsort(np.concatenate(eigenvalues), kind="stable")
    frequencies = hertz(np.concatenate(eigenvalues)[order])
    classes = np.repeat(np.arange(len(counts)), counts)[order]
    places = np.concatenate([np.arange(count) for count in counts])[order]
    correlation = None
    if len(pairs) == 1:
        shapes = pairs[0].vectors[:, : counts[0]] * np.sqrt(eigenvalues[0])
        correlation = correlate(shapes.T @ basis.projections[0].overlaps, basis.norms, weights.mass)
    chosen = basis.branches.follow(classes, correlation, basis.modes)
    reported = [places[chosen[classes[chosen] == index]] for index in range(len(counts))]
    # A mode that is not reported counts too, if its error bar reaches among the lowest.
    by_rank = frequencies[: basis.modes] / np.sort(np.concatenate(floors))[: basis.modes] - 1
    by_branch = [own[used] for own, used in zip(errors, reported, strict=True)]
    error = float(np.concatenate([by_rank, *by_branch]).max())
    if any(len(own) == count for own, count in zip(errors, counts, strict=True)):
        error = 1.0  # A class with no spare vector cannot show that it lacks no mode.
    loss = np.concatenate(losses)[order] if losses else None
    result = Result.of(frequencies, chosen, basis.modes, loss, error, "reduced")
    return ReducedSolution(result, pairs, errors, reported)


def save_basis(path: Path | str, basis: Basis) -> None:
    """Write a basis as one NumPy archive."""
    arrays = {
        "frequencies": basis.branches.frequencies,
        "classes": basis.branches.classes,
        "norms": basis.norms,
        "anchors": basis.anchors,
    }
    for index, projection in enumerate(basis.projections):
        arrays |= {f"{name}_{index}": values for name, values in vars(projection).items()}
    meta = {"laws": basis.laws, "modes": basis.modes, "classes": len(basis.projections)}
    save_arrays(path, arrays, meta)


def load_basis(path: Path | str) -> Basis:
    """Read what `save_basis` wrote."""
    arrays, meta = load_arrays(path)
    projections = tuple(
        Projection(*(arrays[f"{field.name}_{index}"] for field in fields(Projection)))
        for index in range(meta["classes"])
    )
    branches = Branches(arrays["frequencies"], arrays["classes"])
    laws, modes = meta["laws"], meta["modes"]
    return Basis(laws, modes, branches, arrays["norms"], arrays["anchors"], projections)


def _combine(weights: Floats, terms: Floats) -> Floats:
    return (weights @ terms.reshape(len(weights), -1)).reshape(terms.shape[1:])


def _ritz_pairs(
    projection: Projection, weights: Weights, coercivity: Floats, count: int
) -> RitzPairs:
    split = len(weights.stiffness)
    stiffness = _combine(weights.stiffness, projection.terms[:split])
    mass = _combine(weights.mass, projection.terms[split:])
    count = min(count, len(mass))
    # M x = K x / lambda has the wanted modes as its largest, where round-off is least.
    inverses, vectors, _, _, failed = lapack.dsygvx(
        mass.T, stiffness.T, range="I", il=len(mass) - count + 1, overwrite_a=1, overwrite_b=1
    )
    if failed:
        raise SolveError("the reduced stiffness matrix is not positive definite")
    eigenvalues, vectors = 1 / inverses[:count][::-1], vectors[:, :count][:, ::-1].copy()
    residuals = _combine(weights.stiffness, projection.sketches[:split]) @ vectors
    residuals -= _combine(weights.mass, projection.sketches[split:]) @ vectors * eigenvalues
    scales = SAFETY / SKETCH / coercivity
    return RitzPairs(eigenvalues, vectors, residuals.reshape(-1, SKETCH, count), scales)
