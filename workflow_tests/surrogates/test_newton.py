import numpy as np
import pytest

from benchmarks.functions import sample
from osseo import Kriging


@pytest.mark.slow
def test_a_long_table_is_climbed_to_the_end_of_its_ridge():
    x, y = sample("borehole", 10_000, seed=12)
    error = Kriging().fit(*sample("borehole", 2000, seed=11)).predict(x) - y
    # scikit-learn's anisotropic Gaussian process gives 1.76e-4 on the same rows.
    assert np.sqrt(np.mean(error**2)) / y.std() < 1.07 * 1.76e-4
