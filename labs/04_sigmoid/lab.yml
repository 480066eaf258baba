title:
  en: Tiles and the UB budget
  zh: Tiling 与 UB 预算
introduction:
  en: >-
    Three activations, of fifteen to twenty minutes each: retile one, debug one, and write one from
    scratch. None has sigmoid's budget, so count the buffers before you choose a tile.
  zh: >-
    三道激活函数的题，每题 15 到 20 分钟：一道重新设计 Tiling，一道排查精度问题，一道从零实现。它们的 UB 预算都与 sigmoid 不同，确定分块之前，先数清缓冲区。
exercises: [gelu, silu_in_place, swiglu]
