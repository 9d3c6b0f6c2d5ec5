"""Choosing the few training samples whose stiffness matrices stand in for all the others.

The distance between two samples is their contrast: a bound on the condition number of one K in
the norm of the other. It limits both how loose the error estimate is and how slowly a basis grows.
"""

from collections.abc import Sequence

import numpy as np

from osseo.errors import SolveError
from osseo.fem.materials import Laws, Weights, stiffness_ratios, weigh
from osseo.fem.mesh import Floats
from osseo.fem.physics import Sample

CONTRAST = 30.0
MOST_ANCHORS = 8
MOST_TRAINING = 1024
WIDE = 4.0
STRETCH = 1.25


def neighbourhoods(
    laws: Laws, nominal: Weights, training: Sequence[Sample]
) -> list[tuple[Sample | None, list[Weights]]]:
    """Anchors, with `None` for the nominal one, each with the samples that are nearest to it.

    Each new anchor is the sample that most shortens the distances beyond `CONTRAST`.
    """
    samples: list[Sample | None] = [None]
    weights = [nominal]
    training = training[:MOST_TRAINING]
    for sample in (*_stretched(training), *training):
        try:
            weights.append(weigh(laws, sample))
            samples.append(sample)
        except SolveError:
            continue  # The campaign will name such samples among its own.
    stiffness = np.array([own.stiffness for own in weights])

    def contrasts(index: int) -> Floats:
        ratios = stiffness_ratios(laws, stiffness[index], stiffness)
        return ratios.max(axis=1) / ratios.min(axis=1)

    chosen, table = [0], contrasts(0)[None]
    if table.max() > CONTRAST:
        table = np.array([contrasts(index) for index in range(len(weights))])
    while len(chosen) < MOST_ANCHORS and (nearest := table[chosen].min(axis=0)).max() > CONTRAST:
        excess = np.log(np.maximum(np.minimum(table, nearest) / CONTRAST, 1))
        chosen.append(int((excess**2).sum(axis=1).argmin()))
    homes = table[chosen].argmin(axis=0)
    return [
        (samples[index], [weights[member] for member in np.flatnonzero(homes == home)])
        for home, index in enumerate(chosen)
    ]


def _stretched(training: Sequence[Sample]) -> list[Sample]:
    """Copies of half the samples, with wide ranges redrawn in logarithms, mostly near their ends.

    Few of a uniform range's samples lie in its lowest decade, where the modes change most.
    """
    copies = [dict(sample) for sample in training[: len(training) // 2]]
    random, changed = np.random.default_rng(0), False
    for key in sorted(copies[0]) if copies else ():
        low, second = sorted(sample[key] for sample in training)[:2]
        high = max(sample[key] for sample in training)
        if key.endswith(("_gpa", "_kg_m3", "_n_mm3")) and 0 < WIDE * low < high:
            low, high = low * max(low / second, 0.5) / STRETCH, high * STRETCH
            for copy, share in zip(copies, random.beta(0.5, 0.5, len(copies)), strict=True):
                copy[key] = low * (high / low) ** share
            changed = True
    return list(copies) if changed else []
