"""Entry point of the report step."""

from importlib import import_module

from osseo.campaign.gather import complete_run_record
from osseo.campaign.job import Job, run
from osseo.config import validate


def report(job: Job) -> None:
    complete_run_record(job)
    import_module(f"osseo.{job.study}.report").write(validate(job.spec["config"]), job.folder)


run(report)
