title:
  en: Tiles and the UB budget
  zh: 分块与 UB 预算
introduction:
  en: >-
    Three activations, of fifteen to twenty minutes each: retile one, debug one, and write one from
    nothing. None has sigmoid's budget, so count the buffers before you choose a tile.
  zh: >-
    三个激活函数，每题十五到二十分钟：一个要重新分块，一个要排错，一个要从零写起。它们的预算都和 sigmoid 不同，选分块之前，先数一数缓冲区。
exercises: [gelu, silu_in_place, swiglu]
