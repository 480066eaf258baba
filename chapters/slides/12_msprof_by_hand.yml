- en: |
    # Go from the program to the kernel, the pipe and the line
    At work you may have only a terminal, or a colleague's zip file. Here you open the profiler's files yourself.
    Notes: About 75 minutes. Every figure is published: someone else took it, on a real chip or with Huawei's simulator. The commands were checked against the vendor's documents and source, and we have not run them on a board.
  zh: |
    # 从整个程序，定位到算子、流水和代码行
    实际工作中，你手头可能只有一个终端，或同事发来的压缩包。本章直接打开 Profiling 文件分析。
    Notes: 约 75 分钟。所有数字都是公开数据，由他人在真实芯片或华为的仿真器上采集。命令已对照官方文档和源码核对，但我们没有上板运行过。

- en: |
    # Each tool answers one question: use them in this order
    | Question | Tool | Open first |
    |---|---|---|
    | Which kernel, or which gap? | `msprof` | `op_summary_*.csv` |
    | Which pipe, on which core? | `msprof op` | `PipeUtilization.csv` |
    | Which line? | `msprof op simulator` | `*_code_exe.csv` |
    | Why that line? | `bishengir-compile` | the HIVM |

    Stop when you know what to change.
    Notes: For a few steps of a model, torch_npu.profiler takes the place of msprof, and writes kernel_details.csv. Ask it for Level1, or there are no pipe ratios. Select columns by name, never by position.
  zh: |
    # 每个工具回答一个问题，按这个顺序使用
    | 问题 | 工具 | 先看 |
    |---|---|---|
    | 哪个算子、哪段空隙？ | `msprof` | `op_summary_*.csv` |
    | 哪个核的哪条流水？ | `msprof op` | `PipeUtilization.csv` |
    | 哪行代码？ | `msprof op simulator` | `*_code_exe.csv` |
    | 这行为什么慢？ | `bishengir-compile` | HIVM |

    知道该改什么了，就可以停下。
    Notes: 分析模型的几个 step 时，用 torch_npu.profiler 代替 msprof，结果在 kernel_details.csv 中。要指定 Level1，否则没有流水占比。取列时按列名，不要按位置。

- show: [{output: 'tasks = read(folder, "op_summary_*.csv")'}]
  en: |
    # Keep your kernel's rows, drop the first, and take the median
    Notes: This is op_summary, from msprof --output=prof python3 softmax.py. Most rows are CANN's operators. The wait before the first softmax_kernel is the host compiling or loading it. Like launches differ by tens of microseconds, so one before and one after cannot show a gain of 10%.
  zh: |
    # 只留自己算子的行，去掉第一次，再取中位数
    Notes: 这是 msprof --output=prof python3 softmax.py 生成的 op_summary。多数行是 CANN 的内置算子。第一个 softmax_kernel 之前的等待，是 Host 在编译或加载。同样的任务耗时也会相差几十微秒，所以改动前后各测一次，看不出 10% 的收益。

- show: [{output: "launches = tasks["}]
  en: |
    # Predict: why is this softmax slow?
    It reads and writes 8192 × 2048 float32 elements, in 8192 blocks. HBM moves at most 1.64 TB/s.
    Answer: The ideal time is 82 µs. No pipe is near 1, so none is the limit: there are too many blocks for 40 cores.
    Notes: A ratio is a pipe's busy time over the core's time. The fix is one block per core, with a loop over rows. The class has diagnosed a kernel without seeing its code.
  zh: |
    # 先猜一猜：这个 softmax 为什么慢？
    它读写 8192 × 2048 个 float32，共 8192 个 Block。HBM 带宽最高 1.64 TB/s。
    Answer: 理想耗时是 82 µs。没有一条流水接近 1，瓶颈不在流水上，而是 Block 远多于 40 个核。
    Notes: 占比是一条流水的执行时间除以核上总耗时。改法是每核一个 Block，核内按行循环。不看代码，也完成了一次诊断。

- en: |
    # Read the pipe ratios together with the block count
    | You see | Suspect |
    |---|---|
    | far more blocks than cores, no pipe near 1 | the cost of starting blocks |
    | long blocks, ratios that add up to 1 or less | no double buffering |
    | scalar near 1, the others near 0 | a scalar loop |
    | MTE2 or MTE3 near 1, far from the ideal time | small or repeated transfers |
    | MTE2 or MTE3 near 1, close to the ideal time | nothing: it is finished |
    | vector or cube near 1 | too much arithmetic |
    Notes: Columns that start with aiv_ are about vector cores, and aic_ about cube cores. NA means no figure, not zero. Do not trust a row whose aiv_time is longer than its duration.
  zh: |
    # 流水占比要结合 Block 数一起看
    | 现象 | 可能的原因 |
    |---|---|
    | Block 远多于核数，没有流水接近 1 | Block 调度开销 |
    | Block 很长，占比之和不超过 1 | 没有双缓冲 |
    | Scalar 接近 1，其余接近 0 | 标量退化 |
    | MTE2 或 MTE3 接近 1，离理想耗时很远 | 搬运太碎或重复搬运 |
    | MTE2 或 MTE3 接近 1，接近理想耗时 | 没有问题，已经到头 |
    | Vector 或 Cube 接近 1 | 计算量太大 |
    Notes: aiv_ 开头的列属于 Vector 核，aic_ 开头的属于 Cube 核。NA 表示没有数据，不是零。aiv_time 比任务耗时还长的行不可信。

- show: [{output: 'npulab.published_folder("convolution-step")'}]
  en: |
    # A faster kernel does not close a gap
    The first tasks of one training step. Look at the space between the bars.
    Notes: Even if every kernel took no time, most of this time would remain. To learn why, open the timeline and see what the host was doing: slow Python, compilation, or a call such as .item(). Profiling slows the host too.
  zh: |
    # 算子再快，也消除不了空隙
    这是一个训练 step 开头的若干任务，注意条与条之间的空白。
    Notes: 即使所有算子都不耗时，这段时间的大部分依然存在。要找原因，得打开时间线看 Host 在做什么：Python 太慢、在编译，或调用了 .item() 之类的同步操作。Profiling 本身也会拖慢 Host。

- show: [{output: '"Input Formats", "Output Formats"'}]
  en: |
    # Nobody called `TransData`: CANN inserts it to change layouts
    Notes: Follow the formats: the result is converted back for the ReLU, and again for the pooling. Each conversion reads and writes a whole tensor, and adds a launch. Do not tune it; fuse the operators around it, keep neighbours in one layout, and convert constant weights once.
  zh: |
    # 没人调用 `TransData`，它是 CANN 插入的格式转换
    Notes: 顺着格式看：卷积的结果为 ReLU 转回去，到池化又转一次。每次转换都要读写整个张量，还多一次下发。不要去优化它，而要消除它：融合前后的算子，让相邻算子用同一种格式，常量权重只转换一次。

- show: [{output: 'npulab.published_folder("llm-operators")'}]
  en: |
    # A task's type says which cores started, not which worked
    `RmsNormGrad` is a mix task that multiplies nothing. Read `aic_mac_ratio`, not `cube_utilization(%)`.
    Notes: cube_utilization counts waiting too. A MIX_AIC task with 20 blocks is not using half as much of the chip as a vector kernel with 40: each cube core has two vector cores beside it.
  zh: |
    # 任务类型只说明启动了哪些核，不说明谁在干活
    `RmsNormGrad` 是 MIX 任务，却没有做矩阵乘。要看 `aic_mac_ratio`，不要看 `cube_utilization(%)`。
    Notes: cube_utilization 把等待也算在内。20 个 Block 的 MIX_AIC 任务并不是只用了半颗芯片：每个 Cube 核还带着两个 Vector 核。

- show: [{output: "spread = cores["}, {output: "moved = 2 * 8192 * 8192 * 4"}]
  en: |
    # Only bytes divided by time say that a busy pipe is efficient
    `msprof op` on $e^x$: MTE2 is always busy, and the speed is near the 910B's 1.64 TB/s.
    Notes: MTE2 would also be busy with small, slow transfers. Here the ratios add up to well over 1, so the pipes overlap: this is a finished kernel. It is in Ascend C, and its source does not name the chip. msprof op clears L2 and msprof does not, so never divide one's time by the other's.
  zh: |
    # 流水忙不等于高效，要用搬运量除以耗时来判断
    `msprof op` 采集的 $e^x$：MTE2 一直在忙，带宽接近 910B 的 1.64 TB/s。
    Notes: 搬运又碎又慢时，MTE2 同样会很忙。这里占比之和远大于 1，说明流水并行了，算子已经优化到头。它用 Ascend C 编写，出处没有注明芯片型号。msprof op 会清空 L2 而 msprof 不会，两者的耗时不能相除。

- show: [{output: 'waiting = program["instr"]'}]
  en: |
    # In the simulator, take out the waits before you add up cycles
    `work` leaves out `SET_FLAG`, `WAIT_FLAG` and `BAR`. Only then is the load the longest.
    Notes: The kernel loads one tile, casts it and stores it. By raw cycles it would seem limited by its store or its arithmetic. A long wait is a stall, and its cause is on another pipe. MindStudio Insight can hide these events, and join each wait to its flag.
  zh: |
    # 看仿真结果，先去掉等待再累加周期数
    `work` 一列不含 `SET_FLAG`、`WAIT_FLAG` 和 `BAR`，这时才看得出搬入最长。
    Notes: 这个核函数搬入一个分块，转换类型后搬出。只看原始周期数，会以为瓶颈在搬出或计算。长时间的等待是停顿，原因在另一条流水上。MindStudio Insight 可以隐藏这些事件，也能把每次等待连到对应的标志。

- show: [{code: "def keep_kernel(", lines: ["cols =", "tl.store"]}, {output: 'words = """kernel.ttadapter.mlir'}]
  en: |
    # In HIVM, a loop that you did not write is a scalar loop
    Notes: The kernel compares int64 indices. The scf.for makes one trip per element, with memref.load and memref.store inside. Dump the compiler's input with TRITON_DEBUG=1 TRITON_ALWAYS_COMPILE=1, and give it to bishengir-compile; the chapter has the whole command.
  zh: |
    # HIVM 里出现你没写过的循环，就是标量退化
    Notes: 这个核函数比较的是 int64 下标。scf.for 每个元素迭代一次，循环体是 memref.load 和 memref.store。用 TRITON_DEBUG=1 TRITON_ALWAYS_COMPILE=1 导出编译器的输入，再交给 bishengir-compile，完整命令见正文。
