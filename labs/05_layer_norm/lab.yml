title:
  en: The scalar pipe in RMSNorm
  zh: RMSNorm 里的标量流水线
introduction:
  en: >-
    Three RMSNorm kernels have the same symptom, a busy scalar pipe, and three different causes. Use
    the four ways to look, in order: pipes, tiling, timeline, lines. The first takes ten minutes, and
    the last about thirty.
  zh: >-
    三个 RMSNorm 核函数症状相同，都是标量流水线太忙，病因却各不一样。请依次用上四种诊断方法：看流水线、看分块、看时间线、看代码行。第一题约十分钟，最后一题约三十分钟。
exercises: [partial_rms_norm, head_rms_norm, add_rms_norm]
