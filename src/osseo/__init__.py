"""Finite-element campaigns, surrogates and reports for implants."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from osseo.surrogates.estimators import Kriging, PcaSvr
    from osseo.surrogates.model import load_model

__all__ = ["Kriging", "PcaSvr", "load_model"]
_MODULES = {"Kriging": "estimators", "PcaSvr": "estimators", "load_model": "model"}


def __getattr__(name: str) -> Any:
    """Import on first use: every job imports this package, and few need scikit-learn."""
    if name not in _MODULES:
        raise AttributeError(f"module 'osseo' has no attribute {name!r}")
    return getattr(import_module(f"osseo.surrogates.{_MODULES[name]}"), name)
