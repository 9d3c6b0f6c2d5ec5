# The saved surrogates of any study, which its fit step writes.
# Only the fit can tell whether the rows allow one, so this rule checks that it is there.


rule saved_model:
    input:
        PLAN.path("store/{study}/fit/done.json"),
    output:
        update(PLAN.path("{study}/models/{kind}.npz")),
    log:
        PLAN.path("logs/{study}/fit/{kind}.log"),
    wildcard_constraints:
        study="[a-z]+",
        kind="kriging|svr",
    localrule: True
    conda:
        str(ROOT / "envs" / "osseo.yaml")
    shell:
        "if test -f {output:q}; then touch {output:q}; else "
        "echo 'osseo: these rows allow no {wildcards.kind} model: the {wildcards.study} report says why'"
        " | tee {log:q} >&2; false; fi"
