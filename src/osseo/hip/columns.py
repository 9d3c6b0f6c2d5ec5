"""Checks that a catalogue and a gait cycle share."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from osseo.errors import InputError
from osseo.tables.table import Table, name_key

# Each set of words marks a column as meant for an optional input, whatever else its name holds.
TELLING_WORDS = {
    "coverage_deg": ["coverage", "cover"],
    "rim_chamfer_mm": ["chamfer", "bevel"],
    "neck_diameter_mm": ["neck diameter", "neck dia", "neck radius"],
    "neck_length_mm": ["neck length", "neck len"],
    "neck_offset_mm": ["offset"],
    "liner_modulus_gpa": ["modulus"],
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
    """
    strangers = table.unknown([*others, *inputs])
    table.refuse_misspelt([*inputs, *(name for name in others if name in table)])
    for stranger in filter(table.is_numeric, strangers):
        words = set(name_key(stranger).split("_"))
        for name in inputs:
            telling = any(words >= set(text.split()) for text in TELLING_WORDS.get(name, []))
            if telling and name not in table:
                raise InputError(
                    f"{table.source}: column {stranger!r} would be ignored; did you mean {name!r}? "
                    "If not, rename or remove it"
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
