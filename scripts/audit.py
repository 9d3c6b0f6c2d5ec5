"""Entry point of the audit step."""

from osseo.campaign.audit import audit
from osseo.campaign.job import run

run(audit)
