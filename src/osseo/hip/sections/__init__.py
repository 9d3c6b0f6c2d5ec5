"""The sections of the hip report."""
