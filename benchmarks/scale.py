"""Campaigns a hundred times the usual size, with their fits and reports, on two cores."""

from benchmarks.campaign import HIP_RANGES, from_nothing, project, workflow
from benchmarks.measure import Row, markdown


def run(quick: bool) -> list[Row]:
    shrink = 10 if quick else 1
    samples, assemblies = 50_000 // shrink, 5_000 // shrink
    jobs = {"dental": {"sampling": {"samples": assemblies}, "solver": {"samples_per_job": 1}}}
    planning = from_nothing(jobs, "dental", "--dry-run")
    return [
        Row("dry run, one job a sample", "workflow", f"{assemblies:,} jobs", planning),
        _study("dental", {"sampling": {"samples": samples}}),
        _study("hip", {"ranges": HIP_RANGES, "sampling": {"samples": assemblies}}),
    ]


def _study(name: str, section: dict) -> Row:
    with project({name: section}) as folder:
        cost = workflow(folder, name, cores=2)
        page = (folder / "results" / name / "report.html").stat().st_size / 1e6
    note = f"wall {cost.wall:.0f} s; the page is {page:.1f} MB"
    size = f"{section['sampling']['samples']:,} rows"
    return Row(f"{name} study with its report", "workflow", size, cost, note=note)


if __name__ == "__main__":
    print(markdown(run(quick=False)))
