from collections import Counter

import pytest

from osseo.dental.config import DentalConfig
from osseo.dental.sweeps import levels, sweep_samples


def counts(**changes):
    return Counter(name for name, _ in sweep_samples(DentalConfig.model_validate(changes)))


def test_the_papers_curves_and_surfaces():
    others = [
        "crown_modulus_gpa",
        "cortical_modulus_gpa",
        "cancellous_modulus_gpa",
        "crown_poisson",
    ]
    assert counts() == {"cortical_modulus_gpa": 7, "cancellous_modulus_gpa": 7} | {
        f"implant_modulus_gpa x {other}": 16 for other in others
    }


def test_only_the_named_inputs_leave_mid_range():
    config = DentalConfig.model_validate({"geometry": {"embedded_length_mm": [11, 13]}})
    for name, sample in sweep_samples(config):
        moved = {key for key, value in sample.items() if value != config.nominal()[key]}
        assert moved <= set(name.split(" x "))


def test_full_solves_are_few():
    assert counts(solver={"method": "full"}).total() == 22


def test_fixed_and_idle_inputs_are_not_swept():
    fixed = {"modulus_gpa": 10, "poisson": 0.3, "density_kg_m3": 2000}
    materials = dict.fromkeys(["implant", "crown", "cortical", "cancellous"], fixed)
    assert counts(materials=materials | {"crown": fixed | {"loss_factor": [0, 0.1]}}) == {}
    one = materials | {"crown": fixed | {"density_kg_m3": [2000, 3000]}}
    assert counts(materials=one) == {"crown_density_kg_m3": 7}


def test_a_users_table_sets_the_ranges(csv):
    config = DentalConfig.model_validate({"sampling": {"table": csv("x\n1")}})
    table = {name: [mid] * 3 for name, mid in config.nominal().items()}
    table |= {"cancellous_modulus_gpa": [2, 5, 3], "implant_poisson": [0.2] * 3}
    samples = [sample for _, sample in sweep_samples(config, table)]
    assert [s["cancellous_modulus_gpa"] for s in samples] == pytest.approx(levels(2, 5, 7))
    assert {s["implant_poisson"] for s in samples} == {0.2}


def test_a_wide_range_is_stepped_in_ratios():
    assert levels(1, 1000, 4) == pytest.approx([1, 10, 100, 1000])
    assert levels(0, 3, 4) == pytest.approx([0, 1, 2, 3])


def test_the_interface_heals_in_both_directions_at_once():
    interface = {"normal_n_mm3": [1e2, 1e5], "shear_n_mm3": [1e1, 1e4]}
    points = sweep_samples(DentalConfig.model_validate({"interface": interface}))
    curve = [sample for name, sample in points if name.startswith("interface")]
    ratios = [s["interface_normal_n_mm3"] / s["interface_shear_n_mm3"] for s in curve]
    assert ratios == pytest.approx([10] * 7)


def test_an_orthotropic_cortex_leaves_a_surface_for_cancellous_bone():
    cortex = {f"modulus_{axis}_gpa": [12, 16] for axis in "xyz"}
    for plane in ("xy", "yz", "xz"):
        cortex |= {f"poisson_{plane}": 0.3, f"shear_{plane}_gpa": [4, 5]}
    config = DentalConfig.model_validate({"materials": {"cortical": cortex}})
    assert "implant_modulus_gpa x cancellous_modulus_gpa" in dict(sweep_samples(config))
