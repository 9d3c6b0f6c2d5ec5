"""Entry point of the solve step."""

from osseo.campaign.job import run
from osseo.campaign.solve import solve

run(solve)
