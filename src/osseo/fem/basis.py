"""Building the reduced basis: residuals of training samples, solved with a few anchors' factors.

An anchor is a sample that is solved in full. It seeds the basis with its modes, its factor turns
the residuals of the samples near it into new vectors, and its sketch measures those residuals.
Narrow ranges need only the mid-range anchor.
"""

from collections.abc import Sequence

import numpy as np

from osseo.errors import InputError
from osseo.fem.anchors import neighbourhoods
from osseo.fem.full import FullSolution, solve_full
from osseo.fem.materials import Weights
from osseo.fem.mesh import Floats
from osseo.fem.physics import Sample
from osseo.fem.projector import Projector
from osseo.fem.reduced import SKETCH, Basis, ReducedSolution, solve_weights

MARGIN = 0.2
"""Training aims at this share of the tolerance, so that samples it never saw meet it too."""
UNREPORTED_ERROR = 0.02
"""The aim for modes just above the reported ones, which lets new modes find their way down."""
MOST_ROUNDS = 100
MOST_VECTORS = 1200
SAMPLES_PER_ROUND = 16
VECTORS_PER_ROUND = 16


def build_basis(
    nominal: FullSolution, training: Sequence[Sample], tolerance: float = 1e-5
) -> Basis:
    """Grow a basis until the training samples' error estimates are well within the tolerance.

    It reports as many modes as `nominal`, along the branches of its reference.
    """
    model, reference, modes = nominal.model, nominal.reference, len(nominal.result.frequencies)
    if not model.physics.fixed:
        raise InputError("the model has no support: fix at least one surface")
    probes, norms = reference.probes(model)
    projectors = [Projector(model, probes) for _ in model.classes]
    random = np.random.default_rng(0)
    anchors = []

    def current() -> Basis:
        projections = tuple(projector.projection for projector in projectors)
        return Basis(model.laws, modes, reference.branches, norms, np.array(anchors), projections)

    for sample, pending in neighbourhoods(model.laws, nominal.weights, training):
        anchor = nominal if sample is None else solve_full(model, sample, modes, reference)
        anchors.append(anchor.weights.stiffness)
        noise = random.standard_normal((3 * len(model.mesh.points), SKETCH))
        for projector, factor, seeds in zip(projectors, anchor.factors, anchor.seeds, strict=True):
            projector.add_sketch(factor.solve_root(noise))
            projector.add_vectors(seeds)
        for _ in range(MOST_ROUNDS):
            failing = _find_failures(current(), pending, MARGIN * tolerance)
            sizes = [projector.size for projector in projectors]
            for index, (projector, factor) in enumerate(
                zip(projectors, anchor.factors, strict=True)
            ):
                coefficients = _worst_residuals(failing, index, MARGIN * tolerance)
                if coefficients is not None and projector.size < MOST_VECTORS:
                    projector.add_vectors(factor.solve(projector.loads(coefficients)))
            if sizes == [projector.size for projector in projectors]:
                break
            pending.extend(weights for weights, _ in failing)
        del anchor
    return current()


def _excess(solution: ReducedSolution, index: int, aim: float) -> Floats:
    """The errors of one class's modes, as multiples of what training aims at."""
    aims = np.full(len(solution.errors[index]), UNREPORTED_ERROR)
    aims[solution.reported[index]] = aim
    if solution.result.error_estimate > aim:
        # A neighbour whose error bar reaches below the highest rank must be told from it.
        values = solution.pairs[index].eigenvalues[: len(aims)]
        clearance = np.sqrt(values) / (2 * np.pi * solution.result.frequencies[-1]) - 1
        aims = np.clip(clearance, aim, aims)
    return solution.errors[index] / aims


def _find_failures(
    basis: Basis, pending: list[Weights], aim: float
) -> list[tuple[Weights, ReducedSolution]]:
    """Take samples off the list until a round's worth of them have missed the aim."""
    failing: list[tuple[Weights, ReducedSolution]] = []
    while pending and len(failing) < SAMPLES_PER_ROUND:
        solution = solve_weights(basis, weights := pending.pop(0))
        if any(_excess(solution, index, aim).max() > 1 for index in range(len(solution.pairs))):
            failing.append((weights, solution))
    return failing


def _worst_residuals(
    failing: list[tuple[Weights, ReducedSolution]], index: int, aim: float
) -> Floats | None:
    """The principal components of one class's residuals, as coefficients (terms, r, k)."""
    sketches, vectors, factors = [], [], []
    for weights, solution in failing:
        pairs, excess = solution.pairs[index], _excess(solution, index, aim)
        for mode in np.flatnonzero(excess > 1):
            sketch = pairs.residuals[-1, :, mode]
            scale = np.sqrt(excess[mode] / (sketch @ sketch))
            sketches.append(scale * sketch)
            vectors.append(scale * pairs.vectors[:, mode])
            factors.append(np.r_[weights.stiffness, -pairs.eigenvalues[mode] * weights.mass])
    if not sketches:
        return None
    mixes, sizes, _ = np.linalg.svd(sketches, full_matrices=False)
    mixes = mixes[:, sizes > max(0.5, sizes[0] / 30)][:, :VECTORS_PER_ROUND]
    return np.transpose(vectors) @ (np.transpose(factors)[:, :, None] * mixes)
