# For a machine with no board:  micromamba create -f environment.yml
name: npulab
channels:
  - conda-forge
dependencies:
  - python=3.11
  # PyPI's torch is the CUDA build, whose Triton would overwrite triton-ascend.
  - pytorch-cpu=2.13.0
  - pip
  - pip:
      - -e .[book,compiler]
