title:
  en: Feeding the cube
  zh: 喂饱矩阵核
introduction:
  en: >-
    Choose a tile for a shape that the chapter's does not suit, in ten minutes, and then write a
    linear layer with its bias and activation fused in, in about thirty. With no board, the times of
    these kernels are rough estimates, so the margin on time is wide, and the checks lean on
    bytes, buffers and launches.
  zh: >-
    先用十分钟，为一个不适合照搬本章分块的形状选出分块；再用大约三十分钟，写一个融合了偏置和激活的线性层。没有板卡时，这类核函数的耗时是粗略的估算值，所以时间要求放得较宽，检查主要看字节数、缓冲区和启动次数。
exercises: [narrow_matmul, fused_linear]
