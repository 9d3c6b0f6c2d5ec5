# Target of the hip study. Its steps are planned in src/osseo/hip/plan.py.


rule hip:
    """solve x N -> audit -> gather -> fit -> report, and the fields of the worst case."""
    input:
        PLAN.step("hip", "report").published,
        PLAN.step("hip", "fit").published,
        PLAN.step("hip", "gather").published,
        PLAN.step("hip", "fields").published,
