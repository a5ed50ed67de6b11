# conda env create -f environment.yml && conda activate evidential && make all
name: evidential
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - make
  - pip
  - autograd>=1.7
  - ipykernel>=6.29
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.2
  - matplotlib-base>=3.9
  - nbformat>=5.10
  - numba>=0.61
  - numpy>=2.1
  - openpyxl>=3.1
  - pandas>=2.2
  - papermill>=2.6
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn>=0.13.2
  - tqdm>=4.66
  # make test
  - distributed>=2024.8
  - editables>=0.5
  - hatchling>=1.27
  - hypothesis>=6.100
  - mypy>=1.11
  - pytest>=8.3
  - pyyaml>=6.0
  - ruff>=0.8
  # make html
  - furo>=2024.8
  - myst-nb>=1.1
  - sphinx>=8.0
  - pip:
      - evidencelib>=1.3
      - itables>=2.9,<3
      - optuna>=4.5,<4.6
      - playwright>=1.50
      - pypandoc-binary>=1.15
      - typst>=0.15
      - pymcdm>=1.3
