# Stress and wear over your own cycle. See docs/your-catalogue.md.
hip:
  catalogue: config/examples/hip_sizes.csv   # synthetic
  gait:
    cycle: config/examples/hip_stairs.csv    # synthetic, shaped like climbing stairs
    inclinations_deg: [30, 45]
