# Correct the Kriging surrogate with measured frequencies (docs/diagnosis.md).
# The table is synthetic: the default model's first frequency, lowered by 4%, with 25 Hz of noise.
dental:
  measurements: config/examples/synthetic_measurements.csv
