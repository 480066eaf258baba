title:
  en: From GPU to NPU
  zh: 从 GPU 到 NPU
introduction:
  en: >-
    Three kernels written for a GPU, of 15 to 25 minutes each. All three compute the right values.
    The first still has its GPU launch. In the other two the launch has been ported, and another
    habit is left for the profile to find.
  zh: >-
    三个为 GPU 写的核函数，每个约需 15 到 25 分钟，精度都没有问题。第一个还沿用 GPU 的 Tiling；后两个的 Tiling 已经改好，但各留着一种 GPU 上的习惯写法，要靠 Profiling 找出来。
exercises: [head_gate, bias_grad, codebook]
