from itertools import product

import numpy as np
import pytest
from scipy.spatial import ConvexHull


@pytest.fixture
def cube():
    """Points and triangles of the unit cube, the triangles facing either way."""
    points = np.array(list(product([0.0, 1.0], repeat=3)))
    return points, ConvexHull(points).simplices
