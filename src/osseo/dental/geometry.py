"""The implant in its bone block, as numbers. The axis is z, and the bone's top is z = 0."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields

Outline = list[tuple[float, float]]

_SNAP = 0.02


@dataclass(frozen=True)
class Shape:
    """One geometry, with fields named as in the config. A length of 0 leaves its part out."""

    implant_diameter_mm: float
    threaded_length_mm: float
    collar_height_mm: float
    abutment_height_mm: float
    embedded_length_mm: float
    thread_depth_mm: float
    thread_crest_mm: float
    thread_pitch_mm: float
    thread_angle_deg: float
    thread_start_mm: float
    block_width_mm: float
    block_depth_mm: float
    block_height_mm: float
    cortical_thickness_mm: float
    crest_thickness_mm: float = 0.0
    crown_diameter_mm: float = 0.0
    crown_height_mm: float = 0.0
    peg_diameter_mm: float = 0.0
    peg_length_mm: float = 0.0

    @classmethod
    def of(cls, sample: Mapping[str, float], cortical_crest: bool) -> "Shape":
        """Pick the dimensions from a sample, and work out those that follow from others."""
        values = {f.name: float(sample[f.name]) for f in fields(cls) if f.name in sample}
        if "exposed_length_mm" in sample:
            below_abutment = sample["threaded_length_mm"] + sample["collar_height_mm"]
            values["embedded_length_mm"] = below_abutment - sample["exposed_length_mm"]
        if cortical_crest:
            values.setdefault("crest_thickness_mm", values["cortical_thickness_mm"])
        return cls(**values)

    @property
    def radius(self) -> float:
        return self.implant_diameter_mm / 2

    @property
    def outer_radius(self) -> float:
        return self.radius + self.thread_depth_mm

    @property
    def apex(self) -> float:
        return -self.embedded_length_mm

    @property
    def thread_top(self) -> float:
        return self.apex + self.threaded_length_mm

    @property
    def shoulder(self) -> float:
        """Where the abutment and the crown begin."""
        return self.thread_top + self.collar_height_mm

    @property
    def implant_top(self) -> float:
        return self.shoulder + self.abutment_height_mm

    @property
    def top(self) -> float:
        return self.implant_top + max(self.crown_height_mm, self.peg_length_mm)

    @property
    def thread_base(self) -> float:
        """The height of a tooth where it meets the core."""
        flank = self.thread_depth_mm * math.tan(math.radians(self.thread_angle_deg / 2))
        return self.thread_crest_mm + 2 * flank

    @property
    def turns(self) -> float:
        """Pitches from the first tooth to the highest place at which a whole tooth fits."""
        room = self.threaded_length_mm - self.thread_start_mm - self.thread_base
        return round(room / self.thread_pitch_mm, 9)

    def tooth(self) -> Outline:
        """The (r, z) corners of the lowest tooth, upwards."""
        foot, base = self.apex + self.thread_start_mm, self.thread_base
        flank = (base - self.thread_crest_mm) / 2
        return [
            (self.radius, foot),
            (self.outer_radius, foot + flank),
            (self.outer_radius, foot + base - flank),
            (self.radius, foot + base),
        ]

    def outline(self) -> Outline:
        """The (r, z) corners of the ring-threaded implant's side, from the apex up.

        A corner within 0.02 mm of a bone surface is moved onto it: the ring between the two
        would be meshed with slivers.
        """
        rings = math.floor(self.turns) + 1 if self.thread_depth_mm else 0
        teeth = [(r, z + k * self.thread_pitch_mm) for k in range(rings) for r, z in self.tooth()]
        for level in (0.0, -self.crest_thickness_mm) if teeth else ():
            nearest = min((z for _, z in teeth), key=lambda z: abs(z - level))
            if abs(nearest - level) < _SNAP:
                teeth = [(r, level if abs(z - nearest) < 1e-9 else z) for r, z in teeth]
        return [(self.radius, self.apex), *teeth, (self.radius, self.implant_top)]
