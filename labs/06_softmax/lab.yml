title:
  en: Rows that do not fit
  zh: UB 放不下的长行
introduction:
  en: >-
    Three kernels from the end of a language model, where a row is the whole vocabulary. Write
    log-sum-exp, speed up the loss that is built on it, and debug a softmax that shares one row among
    the cores. Allow about twenty minutes for each. The second starter contains most of the first
    answer, so take them in order.
  zh: >-
    三个核函数都来自语言模型的最后一步，一行就是整个词表。先实现 log-sum-exp，再优化基于它的损失函数，最后排查一个多核切分单行的 softmax。每题约 20 分钟。第二题的初始代码包含第一题的大部分答案，请按顺序做。
exercises: [logsumexp, cross_entropy, split_softmax]
