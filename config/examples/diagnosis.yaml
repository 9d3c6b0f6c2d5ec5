# A campaign for `osseo calibrate` (docs/diagnosis.md): a known titanium implant in bone that may
# be softer than the paper's. Its ranges are the priors. After the run:
#   osseo calibrate config/examples/synthetic_visits.csv --out diagnosis
dental:
  materials:
    implant: {modulus_gpa: 114, poisson: 0.34, density_kg_m3: 4430}
    crown: {density_kg_m3: [2300, 2500]}
    cancellous: {modulus_gpa: {distribution: loguniform, low: 0.2, high: 3}}
  solver: {modes: 3}
  sampling: {samples: 250}
