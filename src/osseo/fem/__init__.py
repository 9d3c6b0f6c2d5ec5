"""Modal finite elements on tetrahedra, in full and on a reduced basis."""
