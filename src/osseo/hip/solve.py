"""The hip study's solvers, as the campaign calls them."""

from collections.abc import Callable
from typing import Any

import numpy as np

from osseo.campaign.store import Store
from osseo.hip.solver.static import solve

Sample = dict[str, float]


def solver(settings: dict[str, Any], store: Store) -> Callable[[Sample], dict[str, Any]]:
    """The static solver, or the gait solver where `settings` has a cycle."""
    if "cycle" not in settings:
        return lambda sample: solve(sample, **settings).record()

    def gait_rows(sample: Sample) -> dict[str, Any]:
        record = gait(sample, settings).record()
        onset = {"edge_onset_deg": record["edge_onset_deg"]}
        return {"rows": [row | onset for row in record["inclinations"]]}

    return gait_rows


def gait(sample: Sample, settings: dict[str, Any]) -> Any:
    from osseo.hip.solver.cycle import Cycle
    from osseo.hip.solver.gait import solve_gait

    return solve_gait(
        sample,
        Cycle(**{name: np.array(values) for name, values in settings["cycle"].items()}),
        settings["inclinations_deg"],
        settings["wear_factor"],
        resolution=settings["resolution"],
    )
