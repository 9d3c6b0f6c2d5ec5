"""Checks that a catalogue and a gait cycle share."""

from collections.abc import Callable, Sequence
from difflib import get_close_matches

import numpy as np
from numpy.typing import NDArray

from osseo.errors import InputError
from osseo.hip.solver.assembly import PARTS
from osseo.tables.table import Table, name_key

# Each set of words marks a column as meant for an optional input, whatever else its name holds.
TELLING_WORDS = {
    "coverage_deg": ["coverage"],
    "rim_chamfer_mm": ["chamfer", "bevel"],
    "neck_diameter_mm": ["neck dia", "neck radius"],
    "neck_length_mm": ["neck len"],
    "neck_offset_mm": ["offset"],
    **{f"{part}_modulus_gpa": [f"{part} modulus", f"{part} gpa"] for part in PARTS},
    **{f"{part}_poisson": [f"{part} poisson"] for part in PARTS},
    "liner_modulus_gpa": ["modulus", "liner gpa"],
    "liner_poisson": ["poisson"],
    "friction": ["friction"],
    "force_n": ["force", "load"],
    "abduction_deg": ["abduction", "adduction"],
    "flexion_deg": ["flexion", "extension"],
    "rotation_deg": ["rotation"],
}


def refuse_near_misses(table: Table, others: Sequence[str], inputs: Sequence[str]) -> None:
    """Refuse a column that seems meant for one of `inputs`, which would then take its default.

    `others` are known columns whose absence changes nothing. Any further column is the user's own.
    Likeness of whole names is not enough here: `cup_diameter_mm` is no slip for `neck_diameter_mm`,
    and `offset` is one for `neck_offset_mm`.
    """
    absent = [name for name in inputs if name not in table]
    for stranger in table.unknown([*others, *inputs]):
        key = name_key(stranger)
        meant = get_close_matches(key, absent, n=1, cutoff=0.88)
        if table.is_numeric(stranger):
            told = [name for name in absent if _tells(key, TELLING_WORDS.get(name, []))]
            meant += get_close_matches(key, told, n=1, cutoff=0)
        if meant:
            raise InputError(
                f"{table.source}: column {stranger!r} would be ignored; did you mean {meant[0]!r}? "
                "If not, rename or remove it"
            )


def _tells(key: str, phrases: Sequence[str]) -> bool:
    """Whether a column's name holds every word of one of the phrases, or nearly."""
    return any(
        all(word in key or get_close_matches(word, key.split("_"), 1, 0.8) for word in text.split())
        for text in phrases
    )


def checked_numbers(
    table: Table, name: str, check: Callable[[float], None], default: float | None = None
) -> NDArray[np.float64]:
    """A column of numbers. The first that `check` raises a ValueError for is named by its cell."""
    values = table.numbers(name, default)
    for index, value in enumerate(values.tolist()):
        try:
            check(value)
        except ValueError as error:
            raise table.error(index, name, str(error)) from None
    return values
