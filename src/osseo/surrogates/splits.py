"""Seeded ways to part rows, none of which separates the rows of one group."""

import numpy as np

from osseo.surrogates.kernels import Array, Indices

SUBSET_RULE = "the extremes of each input, and the rest at random"


def copies(x: Array) -> Indices:
    """A label per row, shared by identical rows. A copy must not vouch for its original."""
    return np.unique(x, axis=0, return_inverse=True)[1].ravel()


def assign_folds(groups: Indices, folds: int, seed: int) -> Indices:
    """The fold of each row. Fewer groups than `folds` give one fold each."""
    labels, group = np.unique(groups, return_inverse=True)
    return (np.random.default_rng(seed).permutation(len(labels)) % folds)[group]


def inner_folds(x: Array, groups: Indices | None, folds: int, seed: int) -> Indices:
    """Folds for tuning: of whole groups if there are several, else of rows."""
    several = groups is not None and (groups != groups[0]).any()
    return assign_folds(groups if groups is not None and several else copies(x), folds, seed)


def hold_out(groups: Indices, fraction: float, seed: int) -> Indices:
    """Fold 0 for the test rows, and -1 for those that are only trained on."""
    count = len(np.unique(groups))
    tested = np.clip(round(fraction * count), 1, count - 1)
    return np.where(assign_folds(groups, count, seed) < tested, 0, -1)


def extremes(x: Array) -> Indices:
    """The rows that hold each column's lowest and highest value."""
    return np.r_[x.argmin(axis=0), x.argmax(axis=0)]


def subset(x: Array, size: int, seed: int) -> Indices:
    """At most `size` row numbers, in order: each column's extremes, and the rest at random."""
    if len(x) <= size:
        return np.arange(len(x))
    priority = np.random.default_rng(seed).random(len(x))
    priority[extremes(x)] -= 1
    return np.sort(np.argpartition(priority, size)[:size])
