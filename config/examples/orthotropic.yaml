# Cortical bone that is stiffest along the jaw (x). The constants are illustrative.
dental:
  materials:
    cortical:
      modulus_x_gpa: [17, 23]
      modulus_y_gpa: [10, 13]
      modulus_z_gpa: [12, 16]
      poisson_xy: 0.35
      poisson_yz: 0.25
      poisson_xz: 0.3
      shear_xy_gpa: [4.5, 6]
      shear_yz_gpa: [4, 5]
      shear_xz_gpa: [5.5, 7]
