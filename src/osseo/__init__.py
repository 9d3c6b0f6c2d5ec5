"""Finite-element campaigns, surrogates and reports for implants."""
