# `npulab build` adds the labs and their solutions after the chapters.
format: jb-book
root: chapters/00_welcome
parts:
  - caption: Getting started
    chapters:
      - file: chapters/01_environment
      - file: chapters/02_first_kernels
      - file: chapters/03_chip_and_profiler
  - caption: Making kernels fast
    chapters:
      - file: chapters/04_sigmoid
      - file: chapters/05_layer_norm
      - file: chapters/06_softmax
      - file: chapters/07_cube
      - file: chapters/08_attention
  - caption: Going further
    chapters:
      - file: chapters/09_compiler
      - file: chapters/10_gpu_to_npu
      - file: chapters/11_debug_and_ship
  - caption: At work
    chapters:
      - file: chapters/12_msprof_by_hand
      - file: chapters/13_cube_and_vector
      - file: chapters/14_serving
      - file: chapters/15_backward
  - caption: Reference
    chapters:
      - file: chapters/reference/errors
      - file: chapters/reference/glossary
      - file: chapters/reference/checklist
      - file: chapters/reference/api
      - file: chapters/reference/trust
      - file: chapters/reference/ascend_950
  - caption: Teaching
    chapters:
      - file: workshop/guide
