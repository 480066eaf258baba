title:
  en: Rows that do not fit
  zh: 装不下的长行
introduction:
  en: >-
    Three kernels from the end of a language model, where a row is the whole vocabulary. Write
    log-sum-exp, speed up the loss that is built on it, and debug a softmax that shares one row among
    the cores. Allow about twenty minutes for each. The second starter contains most of the first
    answer, so take them in order.
  zh: >-
    三个核函数都来自语言模型的最后一步，那里的一行就是整个词表。先写出 log-sum-exp，再优化以它为基础的损失函数，最后为一个多核合算一行的 softmax 排错。每题大约二十分钟。第二题的初始代码里含有第一题的大部分答案，请按顺序做。
exercises: [logsumexp, cross_entropy, split_softmax]
