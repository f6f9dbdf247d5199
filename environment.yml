# After creating this environment, install the course in it: pip install --no-deps -e .
# Binder reads its own copy, binder/environment.yml. Keep the two the same.
# It updates an older environment, and there a package stays old unless a version is given.
name: regression-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - beautifulsoup4>=4.13
  - dask-core>=2025
  - editables
  - hatchling>=1.27
  - hypothesis
  - ipykernel=7.4
  - ipywidgets=8.1
  - jupyterlab=4.6
  - keras=3.15
  - markdown-it-py>=3
  - matplotlib-base=3.11
  - nbclient>=0.11
  - nbformat>=5.10
  - nbval=0.11
  - numpy=2.5
  - openpyxl
  - pandas=3.0
  - pillow>=12
  - pip
  - pytest
  - pytest-xdist
  - python-calamine>=0.6.1
  - pytorch-cpu=2.13.0
  - scikit-learn=1.9
  - scipy=1.18
  - statsmodels=0.15
  - tqdm>=4.67
