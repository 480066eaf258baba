title:
  en: Feeding the cube
  zh: 让 Cube 不断流
introduction:
  en: >-
    Choose a tile for a shape that the chapter's does not suit, in ten minutes, and then write a
    linear layer with its bias and activation fused in, in about thirty. With no board, the times of
    these kernels are rough estimates, so the margin on time is wide, and the checks rely on
    bytes, buffers and launches.
  zh: >-
    第一题约 10 分钟，为一个不能照搬本章分块的 shape 确定 Tiling；第二题约 30 分钟，实现融合了偏置和激活的线性层。没有 NPU 时，这类算子的耗时只是粗略的估算值，所以性能要求较宽松，检查主要依据搬运量、缓冲区和启动次数。
exercises: [narrow_matmul, fused_linear]
