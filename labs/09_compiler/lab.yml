title:
  en: Reading the compiler
  zh: 读懂编译器
introduction:
  en: >-
    Two tasks of about 20 minutes each. In the first, the kernel waits for an instruction that
    nobody wrote, and you find it in the IR. In the second, you cut a GPU's autotune space down to
    the few settings that are worth a board's time.
  zh: >-
    两道练习，各约 20 分钟。第一道的核函数在等一条编译器插入的指令，你要到 IR 里把它找出来。第二道要把 GPU 上的 autotune 搜索空间裁剪到只剩几组值得上板的配置。
exercises: [ragged_rows, short_list]
