"""Between a table's named columns and the arrays that a regressor is fitted to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from osseo.errors import InputError
from osseo.surrogates.kernels import Array, Indices, Mask

# A value that a spreadsheet rounded, or a unit conversion nudged, is still within its range.
RANGE_SLACK = 1e-9
LARGEST_VALUE = 1e100


def column(rows: Any, name: str) -> Array:
    """One column of a data frame or mapping, as finite numbers."""
    if name not in rows:
        raise InputError(f"column {name} is missing")
    try:
        values = np.atleast_1d(np.asarray(rows[name], dtype=float))
    except (TypeError, ValueError) as error:
        raise InputError(f"column {name} must hold numbers: {error}") from None
    if values.ndim > 1:
        raise InputError(f"column {name} must hold one number a row, not shape {values.shape}")
    bad = np.flatnonzero(~(np.abs(values) < LARGEST_VALUE))
    if len(bad):
        raise InputError(f"column {name} holds {values[bad[0]]} at index {bad[0]}")
    return values


def matrix(rows: Any, names: list[str]) -> Array:
    """The named columns side by side, (rows, names). A lone number stands for every row."""
    missing = [name for name in names if name not in rows]
    if len(missing) > 1:
        raise InputError(f"columns {', '.join(missing)} are missing")
    columns = [column(rows, name) for name in names]
    if len({len(values) for values in columns} - {1}) > 1:
        lengths = (f"{name} has {len(values)}" for name, values in zip(names, columns, strict=True))
        raise InputError(f"columns differ in length: {', '.join(lengths)}")
    return np.column_stack(np.broadcast_arrays(*columns))


@dataclass(frozen=True)
class Space:
    """Names, ranges and transformations.

    `outputs` are the fitted columns. If they are not the `targets` themselves they are branches,
    whose lowest values, sorted row by row, are the targets. `constants` never varied in training.
    A feature in `steps` is known at those values alone, so the gaps between them are outside too.
    """

    features: list[str]
    ranges: Mapping[str, tuple[float, float]]
    constants: Mapping[str, float]
    log_features: list[bool]
    outputs: list[str]
    log_outputs: list[bool]
    targets: list[str]
    steps: Mapping[str, list[float]] = field(default_factory=dict)

    def named(self, rows: Any) -> Any:
        """Columns by name, from a data frame, a mapping, or an array in the features' order."""
        if hasattr(rows, "keys"):
            return rows
        values = np.atleast_2d(rows)
        if len(self.features) == 1 and np.ndim(rows) == 1:
            values = values.T
        if values.ndim != 2 or values.shape[1] != len(self.features):
            raise InputError(
                f"expected {len(self.features)} columns ({', '.join(self.features)}), "
                f"not shape {values.shape}"
            )
        return dict(zip(self.features, values.T, strict=True))

    def encode(self, rows: Any) -> Array:
        """The regressors' inputs, (rows, features)."""
        x = matrix(self.named(rows), self.features)
        for k in np.flatnonzero(self.log_features):
            # Zero has no logarithm. Such a row is far outside its range, and is flagged so.
            x[:, k] = np.log(np.maximum(x[:, k], 1e-3 * self.ranges[self.features[k]][0]))
        return x

    def encode_outputs(self, y: Array) -> Array:
        """The regressors' outputs, from values of `outputs`, (rows, outputs)."""
        return np.log(y, out=np.array(y, dtype=float), where=self.log_outputs)

    def decode(self, mean: Array, std: Array | None = None) -> tuple[Array, Array | None]:
        """The targets and their first-order deviations, from those of the fitted outputs."""
        exponent = np.minimum(mean, np.log(LARGEST_VALUE))
        mean = np.exp(exponent, out=mean.copy(), where=self.log_outputs)
        if std is not None:
            std = np.multiply(std, mean, out=std.copy(), where=self.log_outputs)
        if self.outputs == self.targets:
            return mean, std
        order = self.order(mean)
        sorted_std = None if std is None else np.take_along_axis(std, order, axis=1)
        return np.take_along_axis(mean, order, axis=1), sorted_std

    def order(self, branches: Array) -> Indices:
        """Which branch gives each target, (rows, targets)."""
        return branches.argsort(axis=1, kind="stable")[:, : len(self.targets)]

    def outside(self, rows: Any) -> dict[str, Mask]:
        """For each feature, and each constant that is given: which rows leave its range."""
        rows = self.named(rows)
        given = {name: (value, value) for name, value in self.constants.items() if name in rows}
        ranges = {**self.ranges, **given}
        low, high = np.array(list(ranges.values())).T
        slack = RANGE_SLACK * np.maximum(np.abs(low), np.abs(high))
        values = matrix(rows, list(ranges))
        flags = dict(zip(ranges, ((values < low - slack) | (values > high + slack)).T, strict=True))
        for name, steps in self.steps.items():
            asked = column(rows, name)
            nearest = np.take(steps, np.interp(asked, steps, range(len(steps))).round().astype(int))
            flags[name] |= ~np.isclose(asked, nearest, rtol=RANGE_SLACK, atol=0)
        return flags
