title:
  en: First kernels
  zh: 第一批核函数
introduction:
  en: >-
    Five exercises of five to ten minutes each. Every one adds a single idea: offsets, a mask,
    strides, a reduction, a loop. The launchers are written for you, so that you can think about
    one program and the elements that it owns.
  zh: >-
    五道小练习，每道五到十分钟，每道只引入一个新概念：偏移、掩码、步长、归约、循环。启动函数都已写好，你只需想清楚一件事：一个 program 负责哪些元素。
exercises: [scale, add_tail, crop, row_max, long_row_sum]
