"""Designs, the result store and the steps that every study shares."""
