# For `--sdm conda`: the jobs' libraries from conda-forge, whose gmsh brings its system libraries.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - jinja2>=3.1
  - matplotlib-base>=3.10
  - meshio>=5.3
  - numpy=2.4
  - pandas>=3.0
  - pyarrow>=20
  - pydantic>=2.11
  - pymetis=2025.2
  - python-calamine
  - python-gmsh=4.15
  - pyyaml>=6
  - scikit-fem=12.0
  - scikit-learn>=1.8
  - scipy=1.17
  - threadpoolctl>=3.5
