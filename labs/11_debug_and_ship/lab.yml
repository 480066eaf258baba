title:
  en: Bug hunts and the capstone
  zh: 排错与综合项目
introduction:
  en: >-
    Three bug hunts of about 15 minutes each, then the capstone, which takes an hour or two. Each
    bug passes its author's own test, and each is harder to see than the one before. Reproduce it on
    the smallest input that you can, and say what causes it, before you change a line.
  zh: >-
    先是三道排错题，各约 15 分钟，然后是需要一两个小时的综合项目。每个错误都躲过了作者自己的测试，而且一个比一个隐蔽。改代码之前，先用尽可能小的输入复现它，并说出原因。
exercises: [row_variance, running_peak, signal_delay, rope_cache]
