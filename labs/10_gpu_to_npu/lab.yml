title:
  en: From GPU to NPU
  zh: 从 GPU 到 NPU
introduction:
  en: >-
    Three kernels in the GPU's manner, of 15 to 25 minutes each. All three compute the right values.
    The first still has its GPU launch. In the other two the launch has been ported, and another
    habit is left for the profile to find.
  zh: >-
    三个 GPU 风格的核函数，每个约需 15 到 25 分钟，算出的数值都是对的。第一个还保留着 GPU 的启动方式；后两个的启动方式已经移植好了，但各自还留着一个 GPU 上的习惯，要靠剖析结果把它找出来。
exercises: [head_gate, bias_grad, codebook]
