"""Files of each released format keep opening. Never regenerate those in format1/."""

from pathlib import Path

import pandas as pd
import pytest

from osseo import load_model
from osseo.parquet import read_provenance

FORMAT1 = Path(__file__).with_name("format1")


@pytest.mark.parametrize("kind", ["kriging", "svr"])
def test_format_1_model_predicts_what_it_did_when_saved(kind):
    saved = pd.read_parquet(FORMAT1 / "predictions.parquet")
    model = load_model(FORMAT1 / f"{kind}.npz")
    assert model.predict(saved) == pytest.approx(saved[kind].to_numpy(), rel=1e-7)
    assert model.units == {"length_mm": "mm", "modulus_gpa": "GPa", "f1_hz": "Hz"}


def test_format_1_table_keeps_its_provenance():
    stamp = read_provenance(FORMAT1 / "predictions.parquet")
    assert (stamp["format_version"], stamp["config"]) == (1, {"data": "synthetic"})
