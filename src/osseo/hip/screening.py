"""The paper's use of a surrogate: solve some assemblies, predict the rest, pick the worst."""

from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from osseo.errors import InputError
from osseo.hip.config import HipConfig
from osseo.hip.ranking import PEAK, rank
from osseo.surrogates.comparison import LEAST_ROWS, fit_surrogate

MODELS = ("svr", "kriging")
COLUMNS = [
    "part",
    "trial",
    "model",
    "solved",
    "worst_was_solved",
    "picked",
    "found",
    "shortfall_percent",
    "further_solves",
    "rmse_mpa",
]


def screen(
    table: pd.DataFrame, features: list[str], groups: str | None, config: HipConfig
) -> pd.DataFrame:
    """One row for each kind of solved part, trial and model. Empty if the parts are too small.

    A `random` part often holds the worst case or its twin of another offset, and then finding it
    proves nothing. A `withheld` part never does, so there only the prediction can find it.
    """
    rows = rank(table).rows.sort_index()
    is_worst = (rows["tied"] | rows["same_design"]).to_numpy()
    settings = config.screening
    size = min(round(settings.share * len(table)), settings.max_rows, len(table) - 1)
    pools = {"random": np.arange(len(table)), "withheld": np.flatnonzero(~is_worst)}
    results = []
    for (kind, (part, pool)), trial in product(enumerate(pools.items()), range(settings.trials)):
        rng = np.random.default_rng([config.surrogates.seed, kind, trial])
        solved = np.isin(np.arange(len(table)), rng.permutation(pool)[:size])
        if solved.sum() < LEAST_ROWS:
            continue
        for model in MODELS:
            try:
                surrogate = fit_surrogate(
                    table[solved], features, [PEAK], config.surrogates, kind=model, groups=groups
                )
            except InputError:
                continue  # The rows are copies of too few. The report counts the trials that ran.
            predicted = surrogate.predict(table[~solved], warn=False)
            outcome = judge(table, solved, predicted, is_worst)
            results.append({"part": part, "trial": trial + 1, "model": model, **outcome})
    return pd.DataFrame(results, columns=COLUMNS)


def judge(
    table: pd.DataFrame,
    solved: NDArray[np.bool_],
    predicted: NDArray[np.float64],
    is_worst: NDArray[np.bool_],
) -> dict[str, Any]:
    """How the pick fares, when it is the largest of the solved and the `predicted` peaks.

    `further_solves` counts the unsolved rows, from the highest prediction down, to the first that
    is the worst case.
    """
    true = table[PEAK].to_numpy()
    believed = true.copy()
    believed[~solved] = predicted
    pick = believed.argmax()
    known = bool(is_worst[solved].any())
    queue = is_worst[~solved][np.argsort(-predicted, kind="stable")]
    return {
        "solved": int(solved.sum()),
        "worst_was_solved": known,
        "picked": table["assembly"].iloc[pick],
        "found": bool(is_worst[pick]),
        "shortfall_percent": 100 * (1 - true[pick] / true.max()),
        "further_solves": 0 if known else int(queue.argmax()) + 1,
        "rmse_mpa": float(np.sqrt(np.mean((predicted - true[~solved]) ** 2))),
    }
