# A clinic's measurement: an aluminium peg in place of the crown, in bone that damps.
# The loss factors are illustrative.
dental:
  geometry:
    crown: false
    abutment_height_mm: 1
    peg: true
    peg_diameter_mm: 2.5
    peg_length_mm: 10
  materials:
    cortical: {loss_factor: 0.02}
    cancellous: {loss_factor: [0.03, 0.1]}
