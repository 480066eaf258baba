title:
  en: The scalar pipe in RMSNorm
  zh: RMSNorm 的 Scalar 瓶颈
introduction:
  en: >-
    Three RMSNorm kernels have the same symptom, a busy scalar pipe, and three different causes. Use
    the four ways to look, in order: pipes, tiling, timeline, lines. The first takes ten minutes, and
    the last about thirty.
  zh: >-
    三个 RMSNorm 核函数的现象相同，都是 Scalar 流水占比过高，原因却各不相同。请按四步定位：流水占比、Tiling、流水图、代码热点。第一题约 10 分钟，最后一题约 30 分钟。
exercises: [partial_rms_norm, head_rms_norm, add_rms_norm]
