title:
  en: Bug hunts and the capstone
  zh: 排错与综合项目
introduction:
  en: >-
    Three bug hunts of about 15 minutes each, then the capstone, which takes an hour or two. Each
    bug passes its author's own test, and each is harder to see than the one before. Reproduce it on
    the smallest input that you can, and say what causes it, before you change a line.
  zh: >-
    先是三道排错题，各约 15 分钟，然后是需要一两个小时的综合项目。每个 bug 都通过了作者的自测，而且一个比一个隐蔽。改代码之前，先构造最小复现用例，说清根因。
exercises: [row_variance, running_peak, signal_delay, rope_cache]
