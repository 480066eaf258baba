title:
  en: Two backward kernels and a swap
  zh: 反向算子与模型接入
introduction:
  en: >-
    Write two backward kernels from nothing: one that works on each element, and one that sums across
    cores. Then connect ready-made kernels to autograd, and swap them into a model. Every reference
    here is torch's own autograd. Allow 30 minutes, 45 minutes and 20 minutes.
  zh: >-
    先从零实现两个反向核函数：一个是逐元素运算，一个需要跨核归约。再把现成的核函数接入 autograd，替换模型中的模块。三道题都以 torch 的 autograd 为精度基准，分别约需 30、45 和 20 分钟。
exercises: [swiglu_backward, layer_norm_backward, swap_modules]
