"""Standard test functions of computer experiments, each over the unit cube."""

import numpy as np
from scipy.stats import qmc

from osseo.surrogates.kernels import Array


def borehole(u: Array) -> Array:
    """Flow of water through a borehole between two aquifers."""
    low = [0.05, 100, 63070, 990, 63.1, 700, 1120, 9855]
    high = [0.15, 50000, 115600, 1110, 116, 820, 1680, 12045]
    radius, reach, upper, head, lower, foot, length, conductivity = qmc.scale(u, low, high).T
    spread = np.log(reach / radius)
    resistance = 1 + 2 * length * upper / (spread * radius**2 * conductivity) + upper / lower
    return 2 * np.pi * upper * (head - foot) / (spread * resistance)


def piston(u: Array) -> Array:
    """Cycle time of a piston in a cylinder."""
    low, high = [30, 0.005, 0.002, 1000, 9e4, 290, 340], [60, 0.02, 0.01, 5000, 11e4, 296, 360]
    mass, area, initial, spring, pressure, ambient, filling = qmc.scale(u, low, high).T
    force = pressure * area + 19.62 * mass - spring * initial / area
    gas = pressure * initial * ambient / filling
    volume = area / (2 * spring) * (np.sqrt(force**2 + 4 * spring * gas) - force)
    return 2 * np.pi * np.sqrt(mass / (spring + area**2 * gas / volume**2))


def friedman(u: Array) -> Array:
    """Friedman's first function."""
    a, b, c, d, e = u.T
    return 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e


def ishigami(u: Array) -> Array:
    """Ishigami's function, with a = 7 and b = 0.1."""
    a, b, c = (np.pi * (2 * u - 1)).T
    return np.sin(a) * (1 + 0.1 * c**4) + 7 * np.sin(b) ** 2


FUNCTIONS = {
    "borehole": (borehole, 8),
    "piston": (piston, 7),
    "Friedman": (friedman, 5),
    "Ishigami": (ishigami, 3),
}


def sample(name: str, rows: int, seed: int) -> tuple[Array, Array]:
    """A Latin hypercube and the function's values on it."""
    function, inputs = FUNCTIONS[name]
    u = qmc.LatinHypercube(inputs, rng=seed).random(rows)
    return u, function(u)
