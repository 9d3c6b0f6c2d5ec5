# Osseointegration as a layer of springs between implant and bone, from loose to nearly bonded.
dental:
  interface:
    normal_n_mm3: {distribution: loguniform, low: 100, high: 100000}
    shear_n_mm3: {distribution: loguniform, low: 30, high: 30000}
  sampling:
    correlations: [[interface_normal_n_mm3, interface_shear_n_mm3, 0.9]]
