"""Write `tuning_fork.step`, the model of `own_model.yaml`, as a CAD program would."""

import re
from pathlib import Path

import gmsh

NAMES = {"1": "stem", "2": "fork"}

gmsh.initialize()
occ = gmsh.model.occ
occ.addCylinder(0, 0, 0, 0, 0, 20, 2.5)
blank = occ.addBox(-8, -3, 20, 16, 6, 90)
slot = [(3, occ.addBox(-4, -3, 32, 8, 6, 78)), (3, occ.addCylinder(0, -3, 32, 0, 6, 0, 4))]
occ.cut([(3, blank)], slot)
occ.synchronize()
path = Path(__file__).with_suffix(".step")
gmsh.write(str(path))
gmsh.finalize()

# gmsh numbers the parts that it writes, and has no way to name them.
numbered = r"Open CASCADE STEP translator [\d.]+ \d+\.(\d+)"
path.write_text(re.sub(numbered, lambda match: NAMES[match[1]], path.read_text()))
