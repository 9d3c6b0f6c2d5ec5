import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from osseo.errors import SolveError
from osseo.fem.materials import stiffness_ratios, term_tensors, weigh
from osseo.fem.physics import Physics

ORTHOTROPIC = [("base", "orthotropic")]


def elasticity(laws, sample):
    """(9, 9) in GPa."""
    weights = weigh(laws, sample).stiffness
    return np.tensordot(weights, term_tensors(laws[0][1]), 1).reshape(9, 9) / 1e3


def test_engineering_constants_are_what_a_test_rig_would_measure(post_sample):
    compliance = np.linalg.pinv(elasticity(ORTHOTROPIC, post_sample)).reshape(3, 3, 3, 3)
    assert 1 / np.einsum("iiii->i", compliance) == pytest.approx([1.1, 1.6, 2.4])
    for (i, j), poisson, shear in [((0, 1), 0.35, 0.4), ((1, 2), 0.2, 0.7), ((0, 2), 0.12, 0.55)]:
        assert -compliance[j, j, i, i] / compliance[i, i, i, i] == pytest.approx(poisson)
        assert 1 / (4 * compliance[i, j, i, j]) == pytest.approx(shear)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.floats(0.75, 1.3), min_size=9, max_size=9))
def test_ratios_are_the_extremes_of_the_strain_energy(post_sample, factors):
    keys = [key for key in post_sample if set(key.split("_")) & {"x", "y", "z", "xy", "yz", "xz"}]
    other = post_sample | {key: post_sample[key] * f for key, f in zip(keys, factors, strict=True)}
    own, anchor = (weigh(ORTHOTROPIC, sample).stiffness for sample in (other, post_sample))
    ratios = stiffness_ratios(ORTHOTROPIC, own, anchor)
    relative = np.linalg.pinv(elasticity(ORTHOTROPIC, post_sample)) @ elasticity(ORTHOTROPIC, other)
    exact = np.sort(np.linalg.eigvals(relative).real)[3:]  # Rotations store no energy.
    assert (ratios.min(), ratios.max()) == pytest.approx((exact[0], exact[-1]))


@pytest.mark.parametrize(
    ("law", "change", "message"),
    [
        ("isotropic", {"base_poisson": 0.5}, "base_poisson is 0.5"),
        ("isotropic", {"base_modulus_gpa": float("nan")}, "base_modulus_gpa is nan"),
        ("isotropic", {"base_density_kg_m3": 0}, "base_density_kg_m3 is 0"),
        ("orthotropic", {"base_poisson_xy": 0.9}, "not positive definite"),
        ("orthotropic", {"base_shear_yz_gpa": -1}, "base_shear_yz_gpa is -1"),
    ],
)
def test_an_impossible_material_is_named(post_sample, law, change, message):
    with pytest.raises(SolveError, match=message):
        weigh([("base", law)], post_sample | change)


def test_physics_survives_json():
    physics = Physics(("a",), ("b",), (("b",), ("c", "d")))
    assert Physics(**json.loads(json.dumps(asdict(physics)))) == physics
