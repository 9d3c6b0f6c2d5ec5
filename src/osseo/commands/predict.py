"""`osseo predict`: a table's rows with a saved model's predictions, as CSV."""

import argparse
import signal
import sys
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from osseo.labels import listing
from osseo.surrogates.model import Surrogate, load_model
from osseo.tables.read import read_table
from osseo.tables.table import Table
from osseo.tables.write import stream_csv

FLAG = "outside_range"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="a saved model, such as models/kriging.npz")
    parser.add_argument("table", type=Path, help="CSV, TSV, xlsx or Parquet with its features")


def run(args: argparse.Namespace) -> None:
    model, table = load_model(args.model), read_table(args.table)
    table.require(model.features)
    rows = {name: table.numbers(name) for name in model.features}
    rows |= {
        name: table.numbers(name, value) for name, value in model.constants.items() if name in table
    }
    with threadpool_limits(1):
        mean, std = model.predict_targets(rows, return_std=model.kind == "kriging")

    added: dict[str, Any] = {}
    for k, target in enumerate(model.targets):
        added[target] = mean[:, k]
        if std is not None:
            added[f"{target}_std"] = std[:, k]
    if (outside := model.outside(rows)).any():
        added[FLAG] = outside
        print(f"osseo: warning: {_extrapolation(model, table, rows)}", file=sys.stderr)

    # Features go out as the numbers they were read as, whatever their decimal sign was.
    given = table.cells | {table.find(name): rows[name] for name in model.features}
    if hasattr(signal, "SIGPIPE"):  # `| head` is no failure.
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    stream_csv(sys.stdout.buffer, _make_room(given, added) | added)


def _extrapolation(model: Surrogate, table: Table, rows: dict[str, Any]) -> str:
    flags = {name: flag for name, flag in model.outside_columns(rows).items() if flag.any()}
    numbers = table.rows[np.any(list(flags.values()), axis=0)]
    where = f"row {numbers[0]} lies"
    if len(numbers) > 1:
        where = f"{len(numbers):,} rows, from row {numbers[0]} on, lie"
    limits = (f"{name} ({' to '.join(f'{end:g}' for end in _ends(model, name))})" for name in flags)
    return f"{where} outside the training range of {listing(limits)}; see the column {FLAG}"


def _ends(model: Surrogate, name: str) -> tuple[float, ...]:
    return model.ranges[name] if name in model.ranges else (model.constants[name],)


def _make_room(given: dict[str, Any], added: dict[str, Any]) -> dict[str, Any]:
    """Rename the table's own columns that a prediction would replace, such as measured targets."""
    kept: dict[str, Any] = {}
    for name, cells in given.items():
        free = name
        while free in added or free in kept or (free != name and free in given):
            free += "_given"
        kept[free] = cells
    return kept
