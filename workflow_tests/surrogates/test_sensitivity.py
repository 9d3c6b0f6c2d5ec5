import numpy as np
import pytest
from scipy.special import ndtri

from osseo.surrogates.sensitivity import correlation_ratios, shapley_effects, sobol_indices

# Closed forms for sin x1 + 7 sin^2 x2 + 0.1 x3^4 sin x1 on [-pi, pi]^3.
V1, V2, V13 = (1 + 0.1 * np.pi**4 / 5) ** 2 / 2, 49 / 8, 0.01 * np.pi**8 * 8 / 225
FIRST = np.array([V1, V2, 0]) / (V1 + V2 + V13)
TOTAL = np.array([V1 + V13, V2, V13]) / (V1 + V2 + V13)


def ishigami(shares):
    x = np.pi * (2 * shares.T - 1)
    return np.sin(x[0]) + 7 * np.sin(x[1]) ** 2 + 0.1 * x[2] ** 4 * np.sin(x[0])


def covers(estimate, truth):
    return (estimate.low[:, 0] <= truth) & (truth <= estimate.high[:, 0])


def test_sobol_indices_of_ishigami():
    first, total = sobol_indices(ishigami, 3, points=2048)
    assert first.value[:, 0] == pytest.approx(FIRST, abs=0.01)
    assert total.value[:, 0] == pytest.approx(TOTAL, abs=0.01)


def test_sobol_intervals_cover_and_are_narrow():
    runs = [sobol_indices(ishigami, 3, seed=seed) for seed in range(30)]
    assert np.mean([[covers(first, FIRST), covers(total, TOTAL)] for first, total in runs]) > 0.88
    assert np.mean([total.high - total.low for _, total in runs]) < 0.06


def test_one_input_and_a_constant_output():
    def model(shares):
        return np.column_stack([shares[:, 0] ** 2, np.full(len(shares), 0.1)])

    x = np.linspace(0, 1, 100)[:, None]
    estimates = [*sobol_indices(model, 1), shapley_effects(model, np.eye(1))]
    for estimate in [*estimates, correlation_ratios(x, model(x))]:
        assert estimate.value == pytest.approx(np.array([[1, 0]]), abs=0.01)
    assert sobol_indices(lambda shares: shares[:, 0], 1)[1].value.shape == (1, 1)


def test_shapley_effects_split_an_interaction_evenly():
    effects = shapley_effects(ishigami, np.eye(3), points=2048)
    assert effects.value[:, 0] == pytest.approx((FIRST + TOTAL) / 2, abs=0.015)


@pytest.mark.parametrize("rho", [-0.7, 0.5, 0.9])
def test_shapley_effects_of_a_correlated_linear_model(rho):
    correlation = np.array([[1, 0, 0], [0, 1, rho], [0, rho, 1]])
    effects = shapley_effects(lambda u: ndtri(u) @ [1, 1, 2], correlation, points=2048)
    moved = rho**2 * (4 - 1) / 2
    exact = np.array([1, 1 + 2 * rho + moved, 4 + 2 * rho - moved]) / (6 + 4 * rho)
    assert effects.value[:, 0] == pytest.approx(exact, abs=0.015)
    assert effects.value.sum() == pytest.approx(1)


def test_correlation_ratios_of_correlated_rows():
    covariance = np.array([[1, 0.6, 0], [0.6, 1, 0], [0, 0, 1]])
    weights = np.array([1, 0.5, 0])
    exact = (covariance @ weights) ** 2 / (weights @ covariance @ weights)
    tables = np.random.default_rng(0).multivariate_normal(np.zeros(3), covariance, (100, 500))
    runs = [correlation_ratios(x, (x @ weights)[:, None]) for x in tables]
    assert np.mean([run.value[:, 0] for run in runs], axis=0) == pytest.approx(exact, abs=0.01)
    assert np.mean([covers(run, exact) for run in runs], axis=0).min() >= 0.9


def test_correlation_ratios_see_a_curved_effect():
    shares = np.random.default_rng(1).random((20_000, 3))
    ratios = correlation_ratios(shares, ishigami(shares)[:, None])
    assert ratios.value[:, 0] == pytest.approx(FIRST, abs=0.02)
