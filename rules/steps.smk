# One rule, `<study>_<step>`, for each step of the plan. It runs scripts/<step>.py.

from osseo.bundle import ROOT


def declared(step, path):
    """A published file, marked for `snakemake --report` if it is a page, figure or table."""
    name = Path(path).name
    heading = {"category": step.study.title(), "subcategory": Path(name).stem.title()}
    if name in ("figures", "tables"):
        return report(
            directory(path),
            patterns=["{name}.svg" if name == "figures" else "{name}.csv"],
            labels={"name": "{name}"},
            **heading,
        )
    return report(path, labels={"name": name}, **heading) if name.endswith(".html") else path


for step in PLAN.steps():

    rule:
        name:
            f"{step.study}_{step.name}"
        input:
            step.inputs,
        output:
            step.receipt,
            [declared(step, path) for path in step.published],
        log:
            step.log,
        wildcard_constraints:
            key="[0-9a-f]{24}",
        priority: step.priority
        conda:
            str(ROOT / "envs" / "osseo.yaml")
        threads: 1
        resources:
            mem_mb=step.mem_mb,
            runtime=step.runtime,
        params:
            command=step.command,
        shell:
            "{params.command} {log:q}"
