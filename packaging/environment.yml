# What builds the conda package. It gets the compiler and the libraries itself, as recipe.yaml says.
channels: [conda-forge]
dependencies:
  - rattler-build=0.63
