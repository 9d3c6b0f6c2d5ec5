"""How large problems become, and the largest that are accepted."""

MAX_MODEL_BYTES = 500_000_000
MAX_MODES = 100
MAX_UNKNOWNS = 1_500_000


def fineness(refinement: float, order: int) -> float:
    """What element sizes are divided by. 4-node cells are smaller, to keep the count of nodes."""
    return refinement * (2.5 if order == 1 else 1)


def oversize(unknowns: float) -> str | None:
    """Why a mesh with about this many unknowns is refused, or None if it is not."""
    if unknowns <= MAX_UNKNOWNS:
        return None
    return (
        f"the mesh would have about {float(f'{unknowns:.2g}'):,.0f} unknowns, over the limit of"
        f" {MAX_UNKNOWNS:,}: lower mesh.refinement, or use a coarser model"
    )
