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
    两种真实模型在用的注意力变体，分别约需 20 和 30 分钟。在线 softmax 都不用改，要想清楚的是：一个程序该读哪些键，读一次又能供多少个查询使用。没有板卡时，混合核函数的时间只是粗略的估算，所以时间要求很宽松，真正考查的是由编译结果算出的访存量。
exercises: [sliding_window, grouped_query]
