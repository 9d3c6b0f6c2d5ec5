# Targets of the dental study. Its steps are planned in src/osseo/dental/plan.py.


rule dental:
    """mesh -> basis -> solve x N -> audit -> gather -> fit -> report, and the nominal model."""
    input:
        PLAN.step("dental", "report").published,
        PLAN.step("dental", "fit").published,
        PLAN.step("dental", "gather").published,
        PLAN.step("dental", "nominal").published,


rule convergence:
    """The mid-range dental model on coarser and finer meshes."""
    input:
        PLAN.step("dental", "convergence").published,
