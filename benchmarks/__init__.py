"""Osseo beside its peers, timed in one run. `make bench` runs them all."""
