# Stress and wear over the bundled approximation of ISO 14242-1. See docs/your-catalogue.md.
hip:
  gait:
    inclinations_deg: [20, 30, 40, 50, 60]
    wear_factor_mm3_per_nm: 1.0e-6
