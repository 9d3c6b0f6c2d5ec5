"""Entry point of the hip fields step."""

from osseo.campaign.job import run
from osseo.hip.fields import fields

run(fields)
