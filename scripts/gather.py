"""Entry point of the gather step."""

from osseo.campaign.gather import gather
from osseo.campaign.job import run

run(gather)
