"""A table as the page shows it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from osseo.labels import number, split_unit

DASH = "\N{EN DASH}"


@dataclass(frozen=True)
class Column:
    """A header and the cells below it, as text."""

    name: str
    unit: str
    cells: list[str]
    numeric: bool


def format_columns(
    columns: Any, rows: int, digits: int | Mapping[str, int], headers: Mapping[str, str]
) -> list[Column]:
    """The first rows of a mapping of columns or of a data frame."""
    shown = []
    for key, values in columns.items():
        head = list(islice(values, rows))
        places = digits if isinstance(digits, int) else digits.get(key, 4)
        header = headers.get(key, "")
        as_given = header and not header.endswith(")")
        name, unit = (header, "") if as_given else split_unit(header or str(key))
        numeric = np.asarray(head).dtype.kind in "iuf"
        if numeric and _are_short_decimals(head, places):
            cells = _short_decimals(head)
        else:
            cells = [format_cell(cell, places) for cell in head]
        shown.append(Column(name, unit, cells, numeric))
    return shown


def _are_short_decimals(values: Collection[float], digits: int) -> bool:
    """Typed values such as 28 or 0.15 look better without the zeros of 28.00 and 0.1500."""
    known = [value for value in values if value == value]
    return bool(known) and all(
        abs(value) < 1e5
        and math.isclose(value, round(float(f"{value:.{min(digits, 6)}g}"), 3), rel_tol=1e-12)
        for value in known
    )


def _short_decimals(values: Collection[float]) -> list[str]:
    """Lined up on the point, unless the column mixes quantities of very different size."""
    sizes = [abs(value) for value in values if abs(value) > 0] or [1]
    if max(sizes) > 100 * min(sizes):
        style = ",g"
    else:
        style = f",.{max(len(f'{value:g}'.partition('.')[2]) for value in values)}f"
    return [format(value, style) if value == value else DASH for value in values]


def format_cell(cell: object, digits: int = 4) -> str:
    """One value of any type."""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, int | np.integer):
        return f"{cell:,}"
    if isinstance(cell, float | np.floating):
        return number(float(cell), digits)
    return DASH if cell is None else str(cell)
