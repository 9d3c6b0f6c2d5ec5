"""What the fit step hands to the report, beside the shared comparison of surrogates."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import pandas as pd

from osseo.parquet import write_parquet

PAPER_SVR = "paper_svr"
"""The `model` of PCA-SVR at the paper's own settings."""
TOGETHER = "all together"
"""The `input` of the row of `causes` in which every input is changed."""


@dataclass(frozen=True, eq=False)
class Findings:
    """Each is stored as `analysis/<name>.parquet`, and is empty if the rows are too few."""

    validation: pd.DataFrame
    """The columns of `metrics.parquet` under every scheme, with the scheme's `description`."""
    paper_variance: pd.DataFrame
    """The `share` of each principal component of the unscaled features."""
    causes: pd.DataFrame
    screening: pd.DataFrame

    def save(self, folder: Path, config: Mapping[str, Any]) -> None:
        for field in fields(self):
            write_parquet(_path(folder, field.name), getattr(self, field.name), config)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(pd.read_parquet(_path(folder, field.name)) for field in fields(cls)))


def _path(folder: Path, name: str) -> Path:
    return folder / "analysis" / f"{name}.parquet"
