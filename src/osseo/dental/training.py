"""The samples on which a reduced basis is trained."""

from collections.abc import Mapping, Sequence

import numpy as np

TRAINING_SAMPLES = 128


def training_samples(ranges: Mapping[str, Sequence[float]]) -> list[dict[str, float]]:
    """Points of the box `ranges`, denser near its faces, where a basis is least accurate.

    They do not depend on the campaign's own rows, so a design can grow on the same basis.
    Positive inputs are spread in their logarithm, since modes follow ratios of stiffness.
    """
    names = sorted(ranges)
    low, high = np.array([ranges[name] for name in names]).T
    if np.array_equal(low, high):
        return []
    shares = (
        np.sin(np.pi / 2 * np.random.default_rng(0).random((TRAINING_SAMPLES, len(names)))) ** 2
    )
    ratio = np.divide(high, low, out=np.ones_like(low), where=low > 0)
    values = np.where(low > 0, low * ratio**shares, low + (high - low) * shares)
    return [dict(zip(names, row, strict=True)) for row in values.tolist()]
