# Sample a design space in place of a catalogue. See docs/your-catalogue.md.
hip:
  ranges:
    head_diameter_mm: {distribution: choice, values: [28, 32, 36]}
    radial_clearance_mm: [0.1, 0.3]
    liner_thickness_mm: [5, 11]
  materials:
    liner: {modulus_gpa: {distribution: normal, mean: 0.925, sd: 0.08}}
  sampling: {samples: 60, seed: 1}
