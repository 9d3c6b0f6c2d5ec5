import numpy as np
import pandas as pd
import pytest

from osseo.campaign.design import draw
from osseo.cli import main
from osseo.dental.calibration import Campaign, calibrate
from osseo.dental.report import verdicts
from osseo.errors import InputError

BONE = "cancellous_modulus_gpa"
IMPLANT = {"implant_modulus_gpa": 120, "implant_density_kg_m3": 5000}


@pytest.fixture(scope="module")
def campaign(springs):
    return Campaign.load(springs.folder)


def cautions(found):
    return " ".join(verdicts.cautions(found, verdicts.posterior_table(found)))


def test_a_series_from_the_command_line(springs, csv, tmp_path, capsys, open_page, overlaps):
    truth = np.array([0.9, 1.1, 1.4])
    hz = [*springs.exact(IMPLANT | {BONE: truth})[:, 0], 3000]
    path = csv({"day": [0, 30, 90, 120], "f1_hz": hz, "uncertainty_hz": 10, "<b>é": "x"} | IMPLANT)
    main(["calibrate", str(path), "--results", str(springs.folder), "--out", str(tmp_path / "out")])
    printed = capsys.readouterr().out
    assert (
        "F1 at day 120 is 3,000 Hz" in printed and "At day 90, cancellous modulus is 1." in printed
    )
    table = pd.read_parquet(tmp_path / "out/posterior.parquet")
    assert list(table["status"]) == [*["informed"] * 3, "outside the model"]
    assert ((table["low_90"][:3] < truth) & (truth < table["high_90"][:3])).all()
    assert (tmp_path / "out/figures/over_time.svg").exists()
    page = open_page(tmp_path / "out/report.html")
    assert "not used: '<b>é'" in page.inner_text("body")
    assert overlaps(page) == []


def test_nothing_within_reach_gives_no_estimate(springs, csv, tmp_path, capsys):
    path = csv("f1_hz,uncertainty_hz\n7.6,0.05")
    main(["calibrate", str(path), "--results", str(springs.folder), "--out", str(tmp_path)])
    assert "so there is no estimate" in capsys.readouterr().out
    assert pd.read_parquet(tmp_path / "posterior.parquet")["median"].isna().all()


def test_it_says_what_the_data_cannot_settle(campaign, csv):
    one = csv("f1_hz,uncertainty_hz\n7700,20")
    said = cautions(calibrate(campaign, one, [BONE, "cortical_modulus_gpa"]))
    assert "cannot tell cancellous modulus and cortical modulus apart" in said
    assert "say little about cortical modulus" in said
    twins = csv("f1_hz,f2_hz,uncertainty_hz,implant_density_kg_m3\n7700,7800,20,6000")
    assert "apart: their rank correlation is -0.9" in cautions(
        calibrate(campaign, twins, [BONE, "implant_modulus_gpa"])
    )


def test_four_frequencies_separate_two_parameters(springs, campaign, csv):
    hz = springs.exact(IMPLANT)[0]
    readings = {f"f{k + 1}_hz": [value] for k, value in enumerate(hz)} | {"uncertainty_hz": 20}
    path = csv(readings | {"implant_density_kg_m3": 5000})
    found = calibrate(campaign, path, [BONE, "implant_modulus_gpa"])
    assert "apart" not in cautions(found)
    assert np.median(found.draws("implant_modulus_gpa")) == pytest.approx(120, rel=0.02)


def test_model_error_widens_the_interval(springs, campaign, csv):
    path = csv({"f1_hz": springs.exact(IMPLANT)[:, 0], "uncertainty_hz": 5} | IMPLANT)
    exact, loose = (calibrate(campaign, path, model_std=s).draws(BONE).std() for s in (0, 0.02))
    assert loose > 3 * exact


def test_a_moved_campaign_still_serves(spring_campaign, springs, csv):
    samples = draw(springs.config.quantities(), springs.config.sampling)
    samples[BONE] = samples[BONE] + 1
    table = csv("x\n1", "samples.csv")
    folder = spring_campaign({"sampling": {"table": table}}, samples).folder
    table.unlink()
    path = csv({"f1_hz": springs.exact(IMPLANT | {BONE: 2.2})[:, 0], "uncertainty_hz": 5} | IMPLANT)
    assert np.median(calibrate(Campaign.load(folder), path).draws(BONE)) == pytest.approx(2.2, 0.05)


@pytest.mark.parametrize(
    ("parameter", "message"),
    [
        ("cancelous_modulus", f"nearest known one is '{BONE}'"),
        ("crown_poisson", "do not vary with 'crown_poisson'"),
        ("interface_normal_n_mm3", "the campaign is bonded"),
        ("implant_modulus_gpa", "nothing to infer"),
    ],
)
def test_parameters_that_cannot_be_inferred(campaign, csv, parameter, message):
    with pytest.raises(InputError, match=message):
        calibrate(campaign, csv({"f1_hz": [7700], "uncertainty_hz": 5} | IMPLANT), [parameter])


def test_limits_and_missing_results(springs, campaign, csv, tmp_path):
    path = csv({"f1_hz": [7700] * 61, "uncertainty_hz": 5})
    with pytest.raises(InputError, match="61 visits, and the limit is 60"):
        calibrate(campaign, path)
    with pytest.raises(InputError, match="no dental Kriging model"):
        Campaign.load(tmp_path)
    with pytest.raises(SystemExit, match="holds another report"):
        main(["calibrate", str(path), "--out", str(springs.folder)])
