"""Surrogate models, their validation and sensitivity analysis."""
