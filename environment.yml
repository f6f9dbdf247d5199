# After creating this environment, install the course in it: pip install --no-deps -e .
# Binder reads its own copy, binder/environment.yml. Keep the two the same.
name: regression-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - beautifulsoup4
  - dask-core
  - editables
  - hatchling
  - hypothesis
  - ipykernel=7.4
  - ipywidgets=8.1
  - jupyterlab=4.6
  - keras=3.15
  - markdown-it-py
  - matplotlib-base=3.11
  - nbclient
  - nbformat
  - nbval=0.11
  - numpy=2.5
  - openpyxl
  - pandas=3.0
  - pillow
  - pip
  - pytest
  - pytest-xdist
  - python-calamine
  - pytorch-cpu=2.13.0
  - scikit-learn=1.9
  - scipy=1.18
  - statsmodels=0.15
  - tqdm
