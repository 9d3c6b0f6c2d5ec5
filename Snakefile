# Osseo: finite-element campaigns, surrogates and reports for implants.
# Settings are in config/config.yaml. A file given with --configfile holds only what differs.

from snakemake.utils import min_version

from osseo.wiring import open_plan

min_version("9.27")

PLAN = open_plan(config, workflow)


include: "rules/steps.smk"
include: "rules/models.smk"
include: "rules/dental.smk"
include: "rules/hip.smk"


rule all:
    """Both studies."""
    default_target: True
    input:
        rules.dental.input,
        rules.hip.input,
