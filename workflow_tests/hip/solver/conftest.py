import pytest

from osseo.hip.solver.assembly import DIMENSIONS

USUAL = dict(zip(DIMENSIONS, (28, 0.1, 7, 4, 180, 0, 12, 35, 0), strict=True))
USUAL |= {"friction": 0.038, "force_n": 1500, "abduction_deg": 20, "flexion_deg": 0}
MATERIALS = {"shell": (110, 0.3), "liner": (0.925, 0.45), "head": (211, 0.3), "neck": (110, 0.3)}


@pytest.fixture(scope="session")
def hip():
    """Makes a sample. A part's name takes a pair of modulus and Poisson's ratio."""

    def sample(**changes):
        values = USUAL | MATERIALS | changes
        for part in MATERIALS:
            values[f"{part}_modulus_gpa"], values[f"{part}_poisson"] = values.pop(part)
        return values

    return sample
