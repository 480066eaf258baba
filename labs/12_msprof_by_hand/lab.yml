title:
  en: Three real profiles
  zh: 三份真实的 Profiling 数据
introduction:
  en: >-
    Each exercise gives you a folder with figures that someone measured on a 910B3 and published.
    There is no source code and no kernel to write. Open the tables with pandas, work out a few
    numbers, and say what you would change first. Do not use `npulab.load` or `npulab report` until
    you have passed; then compare their diagnosis with yours. Allow about 15 minutes for each.
  zh: >-
    每道题给你一个目录，里面是他人在 910B3 上采集并公开的数据。没有源码，也不用写核函数。请用 pandas 读表，算出几个关键数字，再判断应该先改什么。通过之前不要用 `npulab.load` 或 `npulab report`；通过之后，可以拿它们的诊断与你的对照。每题约 15 分钟。
exercises: [read_rmsnorm, read_matmul, read_attention]
