"""How modes and inputs are named and drawn throughout the dental report."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from osseo.dental.sweeps import NORMAL, SHEAR, spans_decades
from osseo.labels import label, number, split_unit

DASHES = ("-", "--", "-.", ":", (0, (5, 1, 1, 1, 1, 1)))
MARKERS = "osD^v"
MODES_PER_PANEL = len(DASHES)


def mode_name(target: str) -> str:
    """`f1_hz` gives F1."""
    return split_unit(target)[0]


def mode_line(mode: int) -> dict[str, Any]:
    """A colour with dashes of its own, so that neither is needed alone."""
    return {"color": f"C{mode % MODES_PER_PANEL}", "linestyle": DASHES[mode % MODES_PER_PANEL]}


def in_words(column: str) -> str:
    """An input's name inside a sentence."""
    name = split_unit(column)[0] + " stiffness" * (column in (NORMAL, SHEAR))
    keeps_case = column[:1].isupper() or name.startswith("Poisson")
    return name if keeps_case else name[:1].lower() + name[1:]


def brief(value: float, digits: int = 3) -> str:
    """A number to a few digits, with no trailing zeros."""
    text = number(value, digits)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def percent(share: float) -> str:
    """A share to two digits, whole from 10% up."""
    return f"{share:.0%}" if abs(share) >= 0.0995 else f"{brief(100 * share, 2)}%"


def scale_axis(ax: Axes, which: str, name: str, values: pd.Series) -> None:
    """Label the x or y axis with an input, and make it logarithmic if the range is wide."""
    scale = "log" if spans_decades(values.min(), values.max()) else "linear"
    ax.set(**{f"{which}label": label(name), f"{which}scale": scale})
