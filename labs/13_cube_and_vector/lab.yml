title:
  en: Cube and vector together
  zh: Cube 与 Vector 协同
introduction:
  en: >-
    Two mix kernels, of about 45 and 25 minutes. You write the first from an empty body. The second
    is correct and slow, and you tune it. With no board the times of mix kernels are rough estimates,
    so the margin on time is wide. The real test is the bytes moved, the hand-overs' included, and
    those come from the compiled code.
  zh: >-
    两个 CV 融合算子，分别约需 45 和 25 分钟。第一个要从空的函数体写起；第二个结果正确但很慢，由你来调优。不上板时，CV 融合算子的耗时只是粗略估算，所以对耗时的要求很宽松，主要考查由编译结果算出的搬运量，其中包括 CV 数据交互。
exercises: [flash_loop, linear_attention]
