"""What the page's interactive 3D view shows, packed for assets/viewer.js."""

import base64
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from osseo.report.figures import DIVERGING, SEQUENTIAL
from osseo.report.surface import value_range

MOST_BYTES = 4_500_000
LEVELS = 254
"""Field values are sent as 0 to 254, and 255 marks a point that has none."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Points (n, 3) and the triangles (t, 3) of each named part."""

    points: ArrayLike
    parts: Mapping[str, ArrayLike]
    hidden: Sequence[str] = ()
    """Parts that are switched off at first."""


@dataclass(frozen=True)
class Field:
    """One value at each point of a surface; NaN where it has none."""

    name: str
    unit: str
    values: ArrayLike
    limits: tuple[float, float] | None = None


@dataclass(frozen=True)
class Case:
    """One entry of the viewer's list, such as a mode. A displacement (n, 3) is animated."""

    name: str
    surface: Surface
    fields: Sequence[Field] = ()
    displacement: ArrayLike | None = None


def pack(cases: Sequence[Case]) -> dict[str, Any]:
    """As many of the cases, in order, as fit the page's size, with their surfaces."""
    surfaces: dict[Surface, tuple[int, NDArray[np.intp]]] = {}
    scene: dict[str, Any] = {"surfaces": [], "cases": []}
    size = 0
    for case in cases:
        new = []
        if case.surface not in surfaces:
            used, packed = _pack_surface(case.surface)
            surfaces[case.surface] = len(surfaces), used
            new.append(packed)
        index, used = surfaces[case.surface]
        entry = {"surface": index, **_pack_case(case, used)}
        size += len(json.dumps([new, entry]))
        if size > MOST_BYTES:
            break
        scene["surfaces"] += new
        scene["cases"].append(entry)
    for key, name in {"sequential": SEQUENTIAL, "diverging": DIVERGING}.items():
        colours = mpl.colormaps[name](np.linspace(0, 1, LEVELS + 1), bytes=True)
        scene[key] = _encode(colours[:, :3], "u1")
    return scene


def _ticks(low: float, high: float) -> list[float]:
    """Round values, and the top of the scale, which is the peak that a reader looks for."""
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(low, high)
    inside = [float(f"{tick:.10g}") for tick in ticks if 0 <= (tick - low) / (high - low) < 0.85]
    digits = 3 + int(np.log10(max(abs(high) / (high - low), 1)))
    return [*inside, float(f"{high:.{digits}g}")]


def _encode(array: ArrayLike, dtype: str) -> dict[str, str]:
    data = np.rint(np.asarray(array, float)).astype(f"<{dtype}").tobytes()
    return {"type": dtype, "data": base64.b64encode(data).decode()}


def _pack_surface(surface: Surface) -> tuple[NDArray[np.intp], dict[str, Any]]:
    parts = {name: np.ravel(faces) for name, faces in surface.parts.items() if np.size(faces)}
    used = np.unique(np.concatenate(list(parts.values())))
    points = np.asarray(surface.points, float)[used]
    points = points - (points.min(axis=0) + points.max(axis=0)) / 2
    points /= np.linalg.norm(points, axis=1).max()
    index_type = "u2" if len(used) <= 2**16 else "u4"
    return used, {
        "points": _encode(points * 32767, "i2"),
        "parts": [
            {
                "name": name,
                "shown": name not in surface.hidden,
                "triangles": _encode(np.searchsorted(used, faces), index_type),
            }
            for name, faces in parts.items()
        ],
    }


def _pack_case(case: Case, used: NDArray[np.intp]) -> dict[str, Any]:
    packed: dict[str, Any] = {"name": case.name, "fields": []}
    for field in case.fields:
        values = np.asarray(field.values, float)[used]
        low, high = value_range(values if field.limits is None else field.limits)
        levels = np.clip((values - low) / (high - low), 0, 1) * LEVELS
        packed["fields"].append(
            {
                "name": field.name,
                "unit": field.unit,
                "limits": [low, high],
                "ticks": _ticks(low, high),
                "levels": _encode(np.nan_to_num(levels, nan=LEVELS + 1), "u1"),
            }
        )
    if case.displacement is not None:
        displacement = np.asarray(case.displacement, float)[used]
        peak = np.linalg.norm(displacement, axis=1).max() or 1.0
        packed["displacement"] = _encode(displacement / peak * 32767, "i2")
    return packed
