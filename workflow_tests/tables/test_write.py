import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from osseo.tables import write
from osseo.tables.read import read_table
from osseo.tables.write import stream_csv, write_csv


def written(columns):
    file = io.BytesIO()
    stream_csv(file, columns)
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+1", "@SUM(A1)", "\t=1", " =1", "-3.5 neck"])
def test_formulas_become_text(text):
    assert written({text: [text]}) == [["'" + text], ["'" + text]]


def test_numbers_stay_numbers():
    columns = {"a": [-1.5, np.nan], "b": ["-2e-3", "name"], "c": [True, False], "d": [-7, 8]}
    assert written(pd.DataFrame(columns))[1:] == [
        ["-1.5", "-2e-3", "true", "-7"],
        ["", "name", "false", "8"],
    ]


def test_floats_come_back_bit_for_bit(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "BATCH_ROWS", 64)
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 2)) * 10.0 ** rng.integers(-30, 30, (300, 2))
    write_csv(tmp_path / "a.csv", {"x": values[:, 0], "y": values[:, 1]})
    assert np.array_equal(read_table(tmp_path / "a.csv").matrix(["x", "y"]), values)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text('aé<,;"\n\r 1.'), max_size=5))
def test_text_survives_quoting(texts):
    cells = ["n" + text for text in texts]
    assert written({"a": cells, "b": cells}) == [["a", "b"], *([cell, cell] for cell in cells)]
