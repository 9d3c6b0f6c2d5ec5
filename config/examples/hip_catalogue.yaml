# Rank your own assemblies, on a simulator's support. See docs/your-catalogue.md.
hip:
  catalogue: config/examples/hip_sizes.csv   # synthetic
  materials:
    liner: {modulus_gpa: 0.8}
  load: {force_n: 3000, abduction_deg: 30, flexion_deg: 0}
  support: shell
