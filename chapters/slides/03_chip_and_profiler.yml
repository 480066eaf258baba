- en: |
    # A time means nothing until you know how fast it could have been
    - Find each part of an AI Core in a profile.
    - Work out the ideal time by hand.
    - Measure on a board with `msprof`, and avoid the usual traps.
    Notes: About 90 minutes: 60 to the end of the roofline, and 30 for measuring. Open with the question: a profiler says that your kernel took 600 µs; is that good?
  zh: |
    # 不知道最快能有多快，耗时就没有意义
    - 在 Profiling 数据中认出 AI Core 的各个部件。
    - 手算理想耗时。
    - 用 `msprof` 上板测量，避开常见的坑。
    Notes: 约 90 分钟：讲到 Roofline 用 60 分钟，测量部分 30 分钟。可以这样开场：Profiling 显示算子耗时 600 µs，这算快还是慢？

- show: [{output: "views.chip(npulab.chip())", without: [caption]}]
  en: |
    # A core computes only on data that it has copied from GM
    Notes: Read from the top. Tensors live in global memory, behind an L2 cache that all cores share. Until chapter 7 we need only the vector cores. UB is no cache: the compiler gives each tile an address there, and refuses the kernel if they do not fit.
  zh: |
    # 数据要先从 GM 搬到片上，核才能计算
    Notes: 从上往下看。张量放在全局内存里，前面是各核共用的 L2 缓存。第 7 章之前只用到 Vector 核。UB 不是缓存：编译器为每个分块分配地址，放不下就报错。

- en: |
    # Four pipes share a vector core's work, side by side
    | Pipe | What it does | In your kernel |
    |---|---|---|
    | Scalar | runs the program | addresses, loops |
    | MTE2 | copies from GM to UB | `tl.load` |
    | Vector | computes in UB | `x + y`, `tl.exp`, `tl.sum` |
    | MTE3 | copies from UB to GM | `tl.store` |

    A pipe waits only where it needs another's result.
    Notes: Each pipe has its own queue of instructions; the scalar pipe hands them out. MTE is memory transfer engine. A program of the grid is called a block, and a core runs one at a time.
  zh: |
    # Vector 核有四条流水，可以并行
    | 流水 | 职责 | 对应的代码 |
    |---|---|---|
    | Scalar | 执行程序、发射指令 | 地址计算、循环 |
    | MTE2 | 从 GM 搬入 UB | `tl.load` |
    | Vector | 在 UB 中计算 | `x + y`、`tl.exp`、`tl.sum` |
    | MTE3 | 从 UB 搬出到 GM | `tl.store` |

    只有依赖别的流水的结果时，才需要等待。
    Notes: 每条流水有独立的指令队列，指令由 Scalar 发射。MTE 是搬运单元。grid 中的一个 program 称为 Block，每个核一次只执行一个。

- en: |
    # The bytes set the ideal time
    $$t \ \ge\ \frac{\text{bytes read} + \text{bytes written}}{\text{bandwidth}}$$

    Add two vectors of $2^{25}$ float32 elements, at 1.64 TB/s. What is the least time?
    Answer: Two reads and one write are 403 MB: **246 µs**. The additions take far less, and can go on meanwhile.
    Notes: Count the bytes that the problem needs, each once, and this is its ideal time. Count those that a kernel moves, repeats and all, and it is that kernel's floor, which a profile shows. npulab's floor uses the rate that its model sustains, so it is somewhat higher than this figure.
  zh: |
    # 理想耗时由搬运量决定
    $$t \ \ge\ \frac{\text{搬入字节数} + \text{搬出字节数}}{\text{带宽}}$$

    两个各含 $2^{25}$ 个 float32 的向量相加，带宽 1.64 TB/s，最少需要多久？
    Answer: 两次搬入、一次搬出，共 403 MB，即 **246 µs**。加法的耗时少得多，而且可以与搬运并行。
    Notes: 按问题本身需要的字节数（每个只算一次）得到理想耗时；按核函数实际的搬运量（含重复）得到它的理论耗时，Profiling 数据里显示的是后者。npulab 用的是模型能持续达到的带宽，所以比这里手算的高一些。

- show: [{output: "before = npulab.profile(add"}]
  en: |
    # Read a profile in order: time, blocks, bars, findings
    Notes: This is the add of 2^25 elements, with tiles of 2048. How far is the time from the floor? How many blocks, against the cores? Is the longest bar the one we expected? We expected transfers, and got the scalar pipe, in a kernel with almost no scalar work.
  zh: |
    # 按顺序读 Profiling 数据：耗时、Block 数、流水占比、诊断项
    Notes: 这是 2^25 个元素的向量加法，分块为 2048。耗时离理论值多远？Block 数与核数相比如何？占比最高的流水是否符合预期？预期是搬运，结果却是 Scalar，而这个核函数几乎没有标量运算。

- show: [{output: '"2048, on a 910B3"', without: [pipes]}]
  en: |
    # The same add is faster in fewer, larger blocks
    Notes: With the larger tile the transfers lead, and the kernel is at its floor. The published row shows that the slow version's trouble is real. It is one of the timings that the model was fitted to, so their agreement is no test of the model.
  zh: |
    # 同一个加法，Block 少一些、大一些就更快
    Notes: 分块加大后，占比最高的变成搬运流水，耗时达到理论值。公开数据一行说明慢版本的问题确实存在。它参与了模型的拟合，所以两者一致不能算作对模型的检验。

- show: [{output: "def add_first("}]
  en: |
    # Small tensors cost a launch, and those in L2 can beat HBM
    Notes: The dashed line is the hand calculation. On the left no tuning removes the launch, so fuse tiny kernels. In the middle the data is still in L2 from the launch before; a benchmark sees that, and a real model may not. msprof op clears L2, so compare it with cold_us.
  zh: |
    # 小张量的耗时是启动开销；L2 放得下时可以快过 HBM
    Notes: 虚线是手算值。左端的启动开销靠调优消除不了，只能融合。中段的数据还留在上一次启动的 L2 里：基准测试会遇到这种情况，整网里却未必。msprof op 会清空 L2，应与 cold_us 比较。

- show: [{output: "views.roofline(results", without: [caption, small-print]}]
  en: |
    # A kernel is bound by memory, by arithmetic or by waiting
    On the slope: move fewer bytes.

    Under the flat roof: do less arithmetic.

    Clearly below both: find what waits.
    Notes: Across is arithmetic intensity, in operations per byte. The iterate kernel does STEPS multiplications and additions on each element; four steps take no longer than one. A first version is often of the third kind, like the slow add.
  zh: |
    # 瓶颈有三种：访存、计算、延迟
    在斜线上：减少搬运量。

    在平顶下：减少计算量。

    离两者都远：找出在等什么。
    Notes: 横轴是计算强度，即每字节的运算次数。iterate 对每个元素做 STEPS 轮乘加，4 轮并不比 1 轮慢。第一版核函数往往属于第三种，比如那个慢的加法。

- show: [{output: "Only msprof times the kernel alone"}]
  en: |
    # A timer on the host does not time the kernel
    Notes: A launch only puts the kernel in a queue. Without a synchronize the timer misses it; with one, it also counts Python, the launch and the wait. Warm up too: the first call compiles, so take the median of later launches.
  zh: |
    # Host 侧计时测不到核函数本身
    Notes: 启动只是把任务放进队列。不同步，就漏掉了核函数；同步，又把 Python、下发和等待都算了进去。还要预热：第一次调用会触发编译，应取之后各次的中位数。

- en: |
    # `msprof` finds the kernel, `op` the pipe, the simulator the line
    | | `msprof` | `msprof op` | `msprof op simulator` |
    |---|---|---|---|
    | Runs | the whole program | one kernel, alone | one kernel, simulated |
    | Gives | a row per launch | counters per core | each instruction |
    | L2 | as it was left | cleared | |

    Always pass `--kernel-name`, or you profile torch's first operator.
    Notes: Go from left to right, and compare times only within one mode. The name matches by prefix, and msprof op exits with 0 even if nothing matches. The commands follow the vendor's documentation; we have not run them on a board.
  zh: |
    # `msprof` 找算子，`op` 找流水，仿真器找代码行
    | | `msprof` | `msprof op` | `msprof op simulator` |
    |---|---|---|---|
    | 运行 | 整个程序 | 单独重放一个算子 | 仿真一个算子 |
    | 给出 | 每次启动一行 | 每个核的计数器 | 每条指令 |
    | L2 | 保持原状 | 清空 | |

    一定要加 `--kernel-name`，否则采到的是 torch 的第一个算子。
    Notes: 从左到右依次使用，耗时只能在同一种模式内比较。名字按前缀匹配；即使没有匹配上，msprof op 的退出码也是 0。命令依据官方文档编写，我们没有上板运行过。

- en: |
    # Ratio says whether a kernel is worth having
    $$\text{Ratio} = \frac{\text{time of the built-in operator}}{\text{time of the Triton kernel}}$$

    - Above 1, yours is faster. Time both with L2 in the same state.
    - For a single add, expect 1 at best: both move the same bytes.
    - Triton wins when one kernel replaces several operators.
    Notes: Use the same shapes and dtype, and count every kernel that each side launches. With no board, torch_npu's time is estimated from published timings, so the Ratio is rough.
  zh: |
    # Ratio 回答的是：这个算子值不值得用
    $$\text{Ratio} = \frac{\text{内置算子的耗时}}{\text{Triton 算子的耗时}}$$

    - 大于 1 表示你的更快。两边要在相同的 L2 状态下测量。
    - 单个加法最多做到 1 左右，因为搬运量相同。
    - Triton 的优势在于用一个核函数代替多个算子。
    Notes: 形状和数据类型要一致，两边启动的所有核函数都要计入。没有 NPU 时，torch_npu 的耗时是根据公开数据估算的，Ratio 只是粗略值。
