# Your own solids: a steel tuning fork on a brass stem, clamped at the stem's foot.
# tuning_fork.py wrote the STEP file. Paths start from the folder in which you run.
dental:
  model:
    file: config/examples/tuning_fork.step
    length_unit: mm
    planes: {foot: [z, 0], tips: [z, 110]}
    fixed: [foot]
    response: tips
  materials:
    stem: {modulus_gpa: [95, 110], poisson: 0.34, density_kg_m3: 8500, loss_factor: 0.01}
    fork: {modulus_gpa: [195, 210], poisson: 0.29, density_kg_m3: [7750, 7900]}
  sampling: {samples: 100}
  solver: {modes: 6}
report: {title: Tuning fork}
