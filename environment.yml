# In the project's folder:
#   conda env create -f environment.yml && conda activate evidential && jupyter lab
# Binder builds the same from this file.
name: evidential
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - make
  - pip
  - pip:
      # Every library, at the version that gave the stored results: NumPy, SciPy, pandas, numba,
      # scikit-learn, Optuna, autograd, matplotlib, seaborn, papermill, JupyterLab and the rest.
      - -r requirements.lock
      - -e .
