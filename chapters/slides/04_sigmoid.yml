- en: |
    # The same arithmetic, cut into different pieces, is six times as fast
    Over a million floats on a 910B3, a sigmoid written as for a GPU takes 43 µs. Tiled for this chip, it takes 7 µs. (Both times are published measurements.)
    Notes: About an hour. The class goes from the first kernel to the second, meets a compile error on the way, and ends by working out the tile on paper. They need programs and masks from chapter 2, and the pipes and the floor from chapter 3.
  zh: |
    # 计算逻辑不变，只改 Tiling，性能提升到六倍
    在 910B3 上处理 100 万个浮点数：按 GPU 习惯写的 sigmoid 耗时 43 µs，调整 Tiling 后只要 7 µs（均为公开的实测值）。
    Notes: 约 1 小时。完整走一遍优化过程，中途遇到一次编译报错，最后手算分块大小。学员需要了解第 2 章的 program 和掩码，以及第 3 章的流水和理论耗时。

- en: |
    # Predict: how fast could a sigmoid be?
    $$\sigma(x) = \frac{1}{1 + e^{-x}}$$

    The input is 1,000,000 float32 elements. Global memory (GM) moves about 1.6 TB/s, and a launch takes about 2 µs. What is a good time?
    Answer: Each element is read once and written once: 8 MB, or 5 µs. With the launch, about **7 µs**.
    Notes: Give two minutes. Every split of the elements gives the right answer, so we only have to choose the fastest. npulab's floor is lower than this, because it assumes that so small a tensor is in L2.
  zh: |
    # 先猜一猜：sigmoid 最快能有多快？
    $$\sigma(x) = \frac{1}{1 + e^{-x}}$$

    输入是 1,000,000 个 float32。全局内存（GM）带宽约 1.6 TB/s，启动开销约 2 µs。耗时应该在什么水平？
    Answer: 每个元素搬入、搬出各一次，共 8 MB，即 5 µs。加上启动开销，约 **7 µs**。
    Notes: 给两分钟手算。逐元素运算怎么切分都正确，只需选最快的。npulab 给出的理论耗时更低，因为它假定这么小的张量已在 L2 中。

- show: [{code: "def sigmoid_kernel("}]
  en: |
    # The first kernel gives each program one small tile
    Notes: Load, apply the function, store. 1024 elements is a good tile on a GPU. The cast lets the same kernel serve float16 and bfloat16. Ask how many programs a million elements make.
  zh: |
    # 第一版：每个 program 处理一个小分块
    Notes: 搬入、计算、搬出。在 GPU 上，分块取 1024 很常见。类型转换是为了兼容 float16 和 bfloat16。提问：100 万个元素会切出多少个 program？

- show: [{output: "many = npulab.profile("}]
  en: |
    # With tiles of 1024, the pipes that do the work are mostly idle
    Notes: The values are right, but the time is several times what we worked out. Sigmoid needs only MTE2, Vector and MTE3: point at those bars, then read the finding. A larger BLOCK_SIZE helps only at this length, and we want a fix for every length.
  zh: |
    # 分块取 1024 时，搬运和计算流水大多空闲
    Notes: 精度没有问题，耗时却是手算值的好几倍。Sigmoid 只需要 MTE2、Vector 和 MTE3：先看这三条，再读诊断项。调大 BLOCK_SIZE 只对当前长度有效，我们要的是对任意长度都适用的改法。

- show: [{output: "views.blocks(many)", without: [small-print]}]
  en: |
    # A core runs one block at a time, so the blocks queue in waves
    Notes: A block is one program of the grid. The profiler calls their number Block Dim, which is easy to mistake for a number of cores. A column here is a core, and a row is a wave. Blocks are drawn as dealt in turn; a board may deal them otherwise.
  zh: |
    # 每个核一次只执行一个 Block，其余的分多轮调度
    Notes: Block 就是 grid 中的一个 program，也称逻辑核。Profiling 数据把它的个数记为 Block Dim，常被误读成物理核数。图中一列是一个核，一行是一轮。图按轮流分配绘制，上板时的分配方式可能不同。

- show: [{output: "until_us=8"}]
  en: |
    # Starting a small block takes longer than its work
    A GPU runs another block while one waits. An Ascend core has no second block to switch to.
    Notes: Each block waits, loads 4 KiB, computes, stores and ends; nothing overlaps. Published timings of large grids come to about 37 ns per block for the whole chip. That cost is measured, but the queue that is drawn here is our model's account of it.
  zh: |
    # 小 Block 的启动开销比有效工作还长
    GPU 在一个 Block 等待时会切换到另一个，昇腾的核没有这种切换。
    Notes: 每个 Block 都是等待启动、搬入 4 KiB、计算、搬出，完全串行。按大 grid 的公开实测数据，整颗芯片上平均每个 Block 约 37 ns。开销来自实测，图中的排队机制则是模型的假设。

- en: |
    # Predict: does one block per core fit in UB?
    With 40 cores, a million elements make 40 blocks of 25,000.

    The vector unit works only on data in the unified buffer (UB), which holds 192 KiB. Will a tile of 25,000 float32 elements fit?
    Answer: The tile is 97.7 KiB: it fits once, and not quite twice. Only the compiler knows whether the kernel needs a second buffer.
    Notes: Take a vote. Unlike Triton on a GPU, triton-ascend does not need a tile to be a power of two.
  zh: |
    # 先猜一猜：每核一个 Block，UB 放得下吗？
    40 个核分 100 万个元素，每个 Block 处理 25,000 个。

    Vector 单元只能处理统一缓冲区（UB）中的数据，而 UB 只有 192 KiB。25,000 个 float32 的分块放得下吗？
    Answer: 一个分块是 97.7 KiB，放一份可以，放两份就差一点。是否需要第二块缓冲区，由编译器决定。
    Notes: 举手表决。与 GPU 上的 Triton 不同，triton-ascend 不要求分块大小是 2 的幂。

- show: [{output: "views.error(overflow)"}]
  en: |
    # The compiler refuses a tile of 25,000, and counts in bits
    Notes: This is no estimate: Huawei's compiler gives every buffer its address before the kernel runs. A common mistake is to read its number as bytes. The largest size that fits is no cure either: one core would run a second block while the others wait.
  zh: |
    # 分块取 25,000 时 UB 溢出，报错的单位是 bit
    Notes: 这不是估算：华为的编译器在编译期就为每个缓冲区分配地址。常见的误解是把报错里的数当成字节。改用放得下的最大值也不行：有一个核要多跑一轮，其余的核只能等它。

- show: [{output: "views.ub(overflow)"}]
  en: |
    # Sigmoid needs two buffers: the tile, and a tile of ones
    The vector unit divides a vector by a vector, so the numerator of $1 / (1 + e^{-x})$ takes a whole tile.
    Notes: The compiler computes the denominator in the load's buffer, each step overwriting the last. With the ones, that makes 8 bytes of UB for each element. Keep that figure for the budget.
  zh: |
    # Sigmoid 需要两块缓冲区：输入，以及全 1 的分子
    Vector 的除法要求两个操作数都是向量，所以 $1 / (1 + e^{-x})$ 的分子也要占一整个分块。
    Notes: 分母在搬入的那块缓冲区里原地计算。加上全 1 的分子，每个元素占 8 字节 UB。后面算预算时要用到。

- show: [{code: "def sigmoid_tiled_kernel(", lines: ["def sigmoid_tiled_kernel", "tl.store"]}]
  en: |
    # Give the share and the tile a number each
    `BLOCK_SIZE` is a program's share, and follows from the cores. `SUB_BLOCK_SIZE` is the tile in UB, and follows from UB's size.
    Notes: Until now one number had both jobs. The loop goes through the share, one sub-block at a time. Leave the mask unremarked: it comes back in two slides.
  zh: |
    # 核间切分和核内切分，各用一个参数
    `BLOCK_SIZE` 是单核数据量，由核数决定；`SUB_BLOCK_SIZE` 是一次搬入 UB 的分块，由 UB 容量决定。
    Notes: 此前一个参数同时承担了两项职责。现在核内用循环逐块处理。先不要点破掩码的问题，两页之后再讲。

- show: [{output: '"40 blocks with sub-blocks": tiled'}]
  en: |
    # One block per core, with a loop inside, is several times faster
    Notes: The share is 25,000 and the tile 10,000: the sizes behind the published 7 µs. The vector unit is now the busiest pipe. The published times are for a cold L2; the chapter sets the cold estimates beside them.
  zh: |
    # 每核一个 Block、核内循环，性能提升数倍
    Notes: 单核数据量 25,000，分块 10,000，即公开的 7 µs 所用的参数。占比最高的流水变成了 Vector。公开数据是冷 L2 下的，正文中有与冷 L2 估算值的对比。

- show: [{output: "npulab.accesses(sigmoid_tiled"}]
  en: |
    # A mask at the tensor's end lets programs overrun their shares
    Shares of 25, tiles of 10: each program's third tile runs into its neighbour's share.
    Notes: This is our kernel at a thousandth of the size. Both programs store the same value, so no check of values finds the flaw. It is 20% too much work, and in place it could apply sigmoid twice.
  zh: |
    # 掩码只截止到张量末尾，program 就会越界到相邻核的数据
    单核数据量 25，分块 10：每个 program 的第三个分块都与下一个 program 重叠。
    Notes: 这是把规模缩小到千分之一的同一个核函数。重叠处写入的值相同，所以精度比对发现不了。它多算了 20%，原地计算时还可能做两次 sigmoid。

- show:
    - {code: "def sigmoid_share_kernel(", lines: ["end = tl.minimum", "mask = offsets < end"]}
    - {output: "def work("}
  en: |
    # Masking at the share's end saves transfers, not arithmetic
    For a share of 25,000, only a tile that divides it shortens the vector unit's work.
    Notes: With the new mask the kernel reads exactly its input. The arithmetic still runs over the whole tile, which the compiler first fills with zeros. Compare the second row with the third.
  zh: |
    # 掩码截止到本核数据末尾：只减少搬运，不减少计算
    单核数据量为 25,000，只有分块能整除它，Vector 的耗时才会下降。
    Notes: 改了掩码，搬入量正好等于输入的大小。但计算仍按整个分块执行，编译器还要先把尾块填零。对比第二行和第三行。

- show:
    - {output: "views.timeline(single)", without: [caption, small-print], en: "One buffer (`multibuffer=False`)", zh: "单缓冲（`multibuffer=False`）"}
    - {output: "views.timeline(double)", without: [caption, small-print], en: "Two buffers (the default)", zh: "双缓冲（默认）"}
  en: |
    # With a second buffer, transfers overlap the arithmetic
    Notes: The two time axes differ. With one buffer a tile costs the sum of its load, arithmetic and store; with two, little more than the longest. Ask where the second load begins in each. Pale bars are the start of the block. The price is a second copy of the tile in UB.
  zh: |
    # 开启双缓冲后，搬运被计算掩盖
    Notes: 两张图的时间轴不同。单缓冲时每个分块的耗时是搬入、计算、搬出之和；双缓冲时只比最长的一项略多。提问：第二次搬入各从何时开始？浅色条是 Block 的启动开销。代价是 UB 里多一份分块。

- en: |
    # Predict: what is the largest tile that UB holds?
    | buffer, per element | double buffered | one buffer |
    |---|---|---|
    | `x`, which becomes the result | 2 × 4 B | 4 B |
    | the ones | 4 B | 4 B |

    UB holds 196,608 bytes. What is the limit in each case? And what happens between the two?
    Answer: 196,608 / 12 = **16,384** and 196,608 / 8 = **24,576**. Between them CANN 9.1 drops double buffering with no error; 8.5 and 9.0 refuse the kernel.
    Notes: The ones have no second copy, since no transfer touches them. We call the two limits ceilings. In general the first is the size of UB over the bytes for each element, second copies included.
  zh: |
    # 先猜一猜：UB 最大能放多大的分块？
    | 缓冲区（每个元素） | 双缓冲 | 单缓冲 |
    |---|---|---|
    | `x`，结果复用同一块 | 2 × 4 B | 4 B |
    | 全 1 的分子 | 4 B | 4 B |

    UB 共 196,608 字节。两种情况下分块最大各是多少？介于两者之间会怎样？
    Answer: 196,608 / 12 = **16,384**，196,608 / 8 = **24,576**。介于两者之间时，CANN 9.1 会关掉双缓冲且不报错，8.5 和 9.0 则直接报错。
    Notes: 全 1 的那块不参与搬运，所以只有一份。这两个边界称为两道上限。第一道上限等于 UB 容量除以每个元素的字节数，双缓冲的第二份也要计入。

- show: [{output: "def budget("}]
  en: |
    # The compiler agrees with the UB budget to the byte
    A tile needs 12 B an element with double buffering and 8 B without. UB holds 196,608 B.
    Notes: The input is now 16 million elements. Eight elements past the first ceiling, the kernel uses less UB and takes longer. Eight past the second, it is refused. npulab reports the silent step as double-buffering-lost.
  zh: |
    # 编译结果与 UB 预算完全一致
    每个元素在双缓冲时占 12 B，单缓冲时占 8 B。UB 共 196,608 B。
    Notes: 输入加长到 1600 万个元素。比第一道上限多 8 个元素，UB 占用反而下降，耗时上升；比第二道多 8 个，UB 溢出。双缓冲失效时没有报错，npulab 会给出诊断项 double-buffering-lost。

- show: [{output: "fig, (space, time)", without: [caption]}]
  en: |
    # The best tile lies on the plateau under the first ceiling
    Small tiles pay a fixed cost for every transfer and instruction.

    Past the first ceiling (dotted), double buffering is lost.

    Past the second, nothing compiles.
    Notes: Read the lower plot from left to right. The size of the step depends on how much could overlap: a kernel that only waits for memory loses little. Under the first ceiling a kernel runs on CANN 8.5, 9.0 and 9.1.
  zh: |
    # 最优分块在第一道上限之前的平坦区
    分块太小，搬运和指令的固定开销摊不薄。

    超过第一道上限（点线），双缓冲失效。

    超过第二道，UB 溢出。
    Notes: 从左到右读下面那张图。跳升的幅度取决于原先掩盖了多少耗时，纯访存瓶颈的算子损失不大。不超过第一道上限，CANN 8.5、9.0 和 9.1 都能运行。

- show: [{output: "npulab.explore("}]
  en: |
    # On a short share, the largest tile that fits is not the fastest
    Notes: Have the class predict each move. A smaller BLOCK_SIZE means more blocks to start, and a larger one leaves cores idle. At 25,000, raise the tile step by step: 20,000 loses double buffering and 25,000 is refused. 5,000 and 12,500 do best, since they divide the share.
  zh: |
    # 单核数据量较小时，放得下的最大分块并非最快
    Notes: 每次拖动前先请学员预测。BLOCK_SIZE 调小，调度开销变大；调大，核用不满。固定为 25,000 后逐档调大分块：20,000 时双缓冲失效，25,000 时 UB 溢出。5,000 和 12,500 能整除单核数据量，所以最快。

- show: [{output: "npulab.by_msprof(", part: 2}]
  en: |
    # In msprof, this fault is many blocks and a low vector ratio
    Read `Block Num` and `aiv_vec_ratio` in `op_summary_*.csv`.
    Notes: Far more blocks than cores, with the vector ratio low, means that the time goes into starting blocks. Block Num is Block Dim in other files. The chapter goes on to the Ratio against torch_npu, to npulab.tune, and to a launcher for any length.
  zh: |
    # 在 msprof 中的特征：Block 很多，Vector 占比很低
    查看 `op_summary_*.csv` 中的 `Block Num` 和 `aiv_vec_ratio`。
    Notes: Block 数远大于核数且 Vector 占比很低，说明时间花在了 Block 调度上。Block Num 在其他文件里叫 Block Dim。正文还讲了与 torch_npu 对比的 Ratio、npulab.tune，以及适用于任意长度的启动函数。
