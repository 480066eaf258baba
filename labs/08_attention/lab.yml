title:
  en: Attention
  zh: 注意力
introduction:
  en: >-
    Two variants of attention that real models use, of about 20 and 30 minutes. Neither changes the
    online softmax. Both ask which keys a program reads, and how many queries each read serves.
    With no board the times of mix kernels are rough estimates, so the margin on time is wide and the
    real test is the bytes moved, which come from the compiled code.
  zh: >-
    两种实际模型在用的注意力变体，分别约需 20 和 30 分钟。在线 softmax 都不用改，要想清楚的是：每个 program 该搬入哪些 key，搬入一次能供多少个 query 复用。不上板时，CV 融合算子的耗时只是粗略估算，所以对耗时的要求很宽松，主要考查由编译结果算出的搬运量。
exercises: [sliding_window, grouped_query]
