"""Whether the parts of a geometry can be put together."""

from typing import NamedTuple

from osseo.dental.geometry import Shape

CLEARANCE = 0.1
"""The thinnest wall or gap between parts, in mm."""


class Rule(NamedTuple):
    """A named length that must stay `margin` below another, or else the `fault`."""

    fault: str
    small: tuple[str, float]
    large: tuple[str, float]
    margin: float = CLEARANCE

    @property
    def excess(self) -> float:
        return self.small[1] + self.margin - self.large[1]


def rules(shape: Shape) -> list[Rule]:
    """The conditions on this geometry. Each is monotone in every dimension."""

    def key(name: str) -> tuple[str, float]:
        return name, getattr(shape, name)

    def inside(name: str, walls: int) -> tuple[str, float]:
        label = f"{name} - {'2 ' * (walls - 1)}cortical_thickness_mm"
        return label, getattr(shape, name) - walls * shape.cortical_thickness_mm

    across = ("implant_diameter_mm + 2 thread_depth_mm", 2 * shape.outer_radius)
    body = ("threaded_length_mm + collar_height_mm", shape.shoulder - shape.apex)
    crest = ("the thickness of the cortical crest", shape.crest_thickness_mm)
    embedded, diameter = key("embedded_length_mm"), key("implant_diameter_mm")
    walls = "the implant does not fit between the cortical walls"
    found = [
        Rule(walls, across, inside("block_width_mm", 2), 2 * CLEARANCE),
        Rule(walls, across, inside("block_depth_mm", 2), 2 * CLEARANCE),
        Rule("the implant reaches the cortical floor", embedded, inside("block_height_mm", 1)),
        Rule("the bone reaches the abutment", embedded, body),
        Rule("the implant does not reach the cancellous bone", crest, embedded),
    ]
    if shape.thread_depth_mm:
        base = ("thread_crest_mm + 2 thread_depth_mm tan(thread_angle_deg/2)", shape.thread_base)
        turns = shape.thread_start_mm + 2 * shape.thread_pitch_mm
        room = ("thread_start_mm + 2 thread_pitch_mm", turns)
        found += [
            Rule("the thread is too shallow", ("the least", 0.02), key("thread_depth_mm"), 0),
            Rule("the thread's teeth overlap", base, key("thread_pitch_mm"), 0.02),
            Rule("there is no room for the thread", room, key("threaded_length_mm"), 0),
        ]
    if shape.crown_diameter_mm:
        fault = "the crown does not sleeve the abutment"
        found.append(Rule(fault, diameter, key("crown_diameter_mm"), 2 * CLEARANCE))
    if shape.peg_length_mm:
        found += [
            Rule("the peg overhangs the implant", key("peg_diameter_mm"), diameter, 2 * CLEARANCE),
            Rule("the peg ends inside the crown", key("crown_height_mm"), key("peg_length_mm")),
        ]
    return found


def misfit(shape: Shape) -> str | None:
    """The first reason why the parts do not fit, naming the keys, or None if they do."""
    for rule in rules(shape):
        if rule.excess > 1e-9:
            (small, low), (large, high) = rule.small, rule.large
            gap = f"at least {rule.margin:g} mm less" if rule.margin else "no more"
            return f"{rule.fault}: {small} ({low:.4g}) must be {gap} than {large} ({high:.4g})"
    return None
