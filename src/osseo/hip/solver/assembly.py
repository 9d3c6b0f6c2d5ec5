"""One assembly's dimensions and materials, and the shapes that the model can take."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from osseo.errors import SolveError

# The two methods must agree on these. Area and stress lean on single cells, and scatter more.
AUDITED_QUANTITIES = ("peak_pressure_mpa", "approach_mm")
PARTS = ("shell", "liner", "head", "neck")
SHELL, LINER, HEAD, NECK = range(4)
DIMENSIONS = (
    "head_diameter_mm",
    "radial_clearance_mm",
    "liner_thickness_mm",
    "shell_thickness_mm",
    "coverage_deg",
    "rim_chamfer_mm",
    "neck_diameter_mm",
    "neck_length_mm",
    "neck_offset_mm",
)
RIM_MARGIN_DEG = 3.0
MPA_PER_GPA = 1000.0


@dataclass(frozen=True)
class Material:
    """Isotropic and linear elastic, in MPa."""

    modulus: float
    poisson: float

    @property
    def shear(self) -> float:
        return self.modulus / (2 * (1 + self.poisson))

    @property
    def lame(self) -> float:
        return 2 * self.shear * self.poisson / (1 - 2 * self.poisson)

    @property
    def plane_modulus(self) -> float:
        return self.modulus / (1 - self.poisson**2)


@dataclass(frozen=True)
class Shape:
    """Lengths in mm, and angles in radians from the cup's pole."""

    head_radius: float
    clearance: float
    liner_thickness: float
    shell_thickness: float
    rim_angle: float
    bearing_angle: float
    chamfer: float
    neck_radius: float
    neck_length: float
    neck_offset: float

    @property
    def cup_radius(self) -> float:
        return self.head_radius + self.clearance


@dataclass(frozen=True)
class Assembly:
    """A shape, with one material for each of `PARTS`."""

    shape: Shape
    materials: tuple[Material, ...]

    @property
    def head_share(self) -> float:
        """The head's part of the bearing surfaces' compliance, from 0 (rigid) to 1."""
        liner, head = (self.materials[part].plane_modulus for part in (LINER, HEAD))
        return liner / (liner + head)

    @property
    def stiff_head(self) -> bool:
        """Whether the head deforms so little, as against polyethylene, that a coarse mesh does."""
        return self.head_share < 0.03


def read_shape(row: Mapping[str, float]) -> Shape:
    """The shape that a catalogue row describes."""
    if fault := geometry_fault(row):
        raise SolveError(" ".join(fault))
    return Shape(
        head_radius=row["head_diameter_mm"] / 2,
        clearance=row["radial_clearance_mm"],
        liner_thickness=row["liner_thickness_mm"],
        shell_thickness=row["shell_thickness_mm"],
        rim_angle=math.radians(row["coverage_deg"] / 2),
        bearing_angle=math.radians(bearing_angle_deg(row)),
        chamfer=row["rim_chamfer_mm"],
        neck_radius=row["neck_diameter_mm"] / 2,
        neck_length=row["neck_length_mm"],
        neck_offset=row["neck_offset_mm"],
    )


def read_assembly(sample: Mapping[str, float]) -> Assembly:
    """The assembly that a sample describes."""
    materials = tuple(
        Material(MPA_PER_GPA * sample[f"{part}_modulus_gpa"], sample[f"{part}_poisson"])
        for part in PARTS
    )
    for part, material in zip(PARTS, materials, strict=True):
        if not (0 < material.modulus < math.inf and 0 <= material.poisson < 0.5):
            raise SolveError(
                f"the {part} needs a modulus above 0 and a Poisson's ratio in [0, 0.5)"
            )
    return Assembly(read_shape(sample), materials)


def geometry_fault(row: Mapping[str, float]) -> tuple[str, str] | None:
    """The first column that makes an assembly impossible and what is wrong with it, if any."""
    for column in DIMENSIONS:
        if not math.isfinite(row[column]):
            return column, f"is {row[column]:g}, but must be a finite number"
        if row[column] <= 0 and column not in ("rim_chamfer_mm", "neck_offset_mm"):
            return column, f"is {row[column]:g}, but must be above zero"
    head = row["head_diameter_mm"]
    limits = {
        "radial_clearance_mm": (0, 0.1 * head, "a tenth of the head's diameter"),
        "coverage_deg": (60, 220, "180 is a hemisphere"),
        "rim_chamfer_mm": (
            0,
            min(0.8 * row["liner_thickness_mm"], 0.25 * head),
            "at most 0.8 of the liner's thickness and 0.25 of the head's diameter",
        ),
        "neck_diameter_mm": (0.1 * head, 0.8 * head, "0.1 to 0.8 of the head's diameter"),
    }
    for column, (low, high, reason) in limits.items():
        if not low <= row[column] <= high:
            return column, f"is {row[column]:g}, but must be from {low:g} to {high:g} ({reason})"
    if (reach := row["neck_length_mm"] + row["neck_offset_mm"]) <= head / 2:
        return "neck_length_mm", (
            f"plus neck_offset_mm is {reach:g}, but must exceed the head's radius, {head / 2:g}"
        )
    if bearing_angle_deg(row) < 20:
        return "rim_chamfer_mm", "leaves less than 20 degrees of bearing surface"
    return None


def bearing_angle_deg(row: Mapping[str, float]) -> float:
    """From the cup's pole to the edge of the bearing surface, where the chamfer starts."""
    cup_radius = row["head_diameter_mm"] / 2 + row["radial_clearance_mm"]
    return row["coverage_deg"] / 2 - math.degrees(row["rim_chamfer_mm"] / cup_radius)


def load_angle_deg(abduction_deg: float, flexion_deg: float) -> float:
    """Between the load and the axis of a cup turned about two axes normal to the load."""
    cosine = math.cos(math.radians(abduction_deg)) * math.cos(math.radians(flexion_deg))
    return math.degrees(math.acos(cosine))
