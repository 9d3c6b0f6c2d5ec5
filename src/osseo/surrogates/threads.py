"""Fits run on one BLAS thread.

Their matrices are too small to gain from more, NumPy's and SciPy's pools would spin against each
other, and the last digits would depend on the number of cores.
"""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

import scipy.linalg  # noqa: F401  The controller sees only the libraries that are loaded.
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")
_CONTROLLER = ThreadpoolController()


def one_thread(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function to run on one BLAS thread."""

    @wraps(function)
    def limited(*args: P.args, **kwargs: P.kwargs) -> T:
        with _CONTROLLER.limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited
