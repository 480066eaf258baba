- en: |
    # Kernels that are each at their floor can be slow together
    - Profile a whole layer first, and bound the gain.
    - Fuse scale, masks and softmax, with no NaN.
    - Write flash attention, and see how cube and vector cores share it.
    Notes: About two hours, with a break after the first fusion. With no board, cube and mix times are estimates that few published kernels have tested. Bytes, buffers and the order of work come from the real compiler: trust those first.
  zh: |
    # 每个算子都达到了理论耗时，合起来仍可能很慢
    - 先对整层做 Profiling，估出收益上限。
    - 融合缩放、掩码和 softmax，且不产生 NaN。
    - 写出 Flash Attention，看 Cube 核与 Vector 核如何分工。
    Notes: 约两小时，第一次融合之后休息。没有 NPU 时，Cube 算子和 CV 融合算子的耗时是估算值，只经过少数公开数据的检验。搬运量、缓冲区和执行顺序来自真实的编译器，应优先相信这些。

- en: |
    # Attention's scores are far larger than its inputs
    $$S = \frac{QK^{T}}{\sqrt{D}} \qquad P = \text{softmax}(\text{mask}(S)) \qquad O = PV$$

    $Q$, $K$ and $V$ are $n \times D$, and $S$ is $n \times n$. Take 2 sequences of 2048 tokens and 32 heads of 128, in float16. How large is $S$?
    Answer: **512 MiB**: sixteen times $Q$, and far more than the 192 MiB of L2.
    Notes: Reading and writing it once takes 670 µs at 1.6 TB/s, and the cube could do both products in 470 µs. There are two masks: the causal one hides later tokens, and the padding one hides the tokens that bring a batch to one length.
  zh: |
    # 注意力的分数矩阵比输入大得多
    $$S = \frac{QK^{T}}{\sqrt{D}} \qquad P = \text{softmax}(\text{mask}(S)) \qquad O = PV$$

    $Q$、$K$、$V$ 是 $n \times D$，$S$ 是 $n \times n$。取 2 条 2048 个 token 的序列，32 个头，每头 128 维，float16。$S$ 有多大？
    Answer: **512 MiB**，是 $Q$ 的 16 倍，远超 L2 的 192 MiB。
    Notes: 按 1.6 TB/s 计算，读写一遍要 670 µs，而 Cube 做完两次矩阵乘只需 470 µs。掩码有两种：因果掩码遮住后面的 token，填充掩码遮住为对齐长度而补的 token。

- show: [{output: "views.operators(unfused_layer)", without: [small-print, caption]}]
  en: |
    # Attention's five launches take over half of the layer
    Notes: Launches 4 to 8 are attention, and the others are the projections. They hold only a fifth of the arithmetic. Each of the first four writes a huge tensor to GM, only for the next to read it back.
  zh: |
    # 注意力的五个核函数占了整层一半以上的耗时
    Notes: 第 4 到第 8 个是注意力，其余是投影。它们只占五分之一的计算量。前四个各自把一个巨大的张量写到 GM，只为让下一个再读回来。

- show: [{output: "for launch in unfused})", without: [caption, small-print]}]
  en: |
    # Tuning softmax would gain nothing: we must remove the bytes
    Notes: The three vector kernels are already at their floors. Each is as fast as its bytes allow.
  zh: |
    # 单独优化 softmax 没有收益，必须减少搬运量
    Notes: 三个 Vector 算子都已达到理论耗时。在各自的搬运量下，它们已经不能更快了。

- show: [{output: "If it took no time at all"}]
  en: |
    # Amdahl's law bounds the gain before we start
    If a part takes the fraction $f$ and becomes $s$ times faster, the whole gains

    $$\frac{1}{(1 - f) + f / s}$$
    Notes: The dashed line is the limit. The first doubling gains a lot, and each later one less. This says both whether to begin and when to stop.
  zh: |
    # 动手之前，先用 Amdahl 定律算出收益上限
    某部分占总耗时的 $f$，加速到 $s$ 倍，则整体的加速比为

    $$\frac{1}{(1 - f) + f / s}$$
    Notes: 虚线是上限。第一次翻倍收益很大，之后逐次递减。它既告诉你值不值得做，也告诉你何时该停。

- show: [{output: "views.operators(real_step)", lines: ["9. trans", "13. "], without: [caption, small-print]}]
  en: |
    # A real trace can also hold gaps and format casts
    In a **gap** (hatched) the device runs nothing.

    A **format cast**, `TransData`, is inserted where two operators want different layouts.

    Fewer operators cure both.
    Notes: These are five operators of a convolutional network's training step, which Huawei has published. In a gap the host may be allocating, compiling or waiting for .item(); no pipe ratio shows it. CANN may keep a tensor in 16 × 16 patches for the cube, where vector operators want rows. Triton kernels take and give plain rows, so there is no cast between ours.
  zh: |
    # 上板采集时，还可能看到空隙和格式转换
    **空隙**（斜线）是设备空闲的时间。

    相邻算子要求的排布不同时，框架会插入**格式转换** `TransData`。

    两者的解法都是减少算子个数。
    Notes: 这是华为公开的一个卷积网络训练 step 中的五个算子。出现空隙时，Host 可能在分配内存、编译或等待 .item()，任何流水占比都反映不出来。CANN 可能按 16 × 16 的小块为 Cube 存放张量，而 Vector 算子要求按行存放。Triton 算子的输入输出都是 ND 格式，所以我们的算子之间没有格式转换。

- show: [{output: "masked = over_rows(mask_kernel"}]
  en: |
    # A fully masked row makes softmax give NaN
    Six tokens, of which the first two are padding. Those two may see no key, so their maximum is −∞, and −∞ − (−∞) is NaN.
    Notes: It looks harmless, since nobody reads a padding token's output. But in the next layer those rows are values, and 0 × NaN is NaN: one layer later the real tokens are NaN too. torch.softmax has the same problem.
  zh: |
    # 整行都被遮住时，softmax 会产生 NaN
    6 个 token，前两个是填充。它们看不到任何键，最大值是 −∞，而 −∞ − (−∞) 是 NaN。
    Notes: 填充 token 的输出没人用，看似无害。但到了下一层，这些行就是 V，而 0 × NaN 还是 NaN，再过一层，真实的 token 也全成了 NaN。torch.softmax 也有同样的问题。

- show: [{code: "def masked_softmax_kernel(", lines: ["keys = tl.arange", "tl.store"]}]
  en: |
    # First fusion: scale, masks and softmax, while the row is in UB
    One compare does both masks. Guards on `m_i` and `l_i` turn a fully masked row into zeros.
    Notes: Padding keys get the position infinity, once, outside the loop. Positions are compared as float32, which stays on the vector unit. The guards cost one number per row, and change no other row.
  zh: |
    # 第一次融合：趁一行还在 UB 里，做完缩放、掩码和 softmax
    一次比较完成两种掩码。给 `m_i` 和 `l_i` 设下限，整行被遮住时结果就是 0。
    Notes: 在循环之外，把填充键的位置一次性设为无穷大。位置用 float32 比较，不会标量退化。两个下限每行只处理一个数，也不影响其他行。

- show: [{output: '"scale, mask, softmax": npulab.Trace', without: [small-print]}]
  en: |
    # A third of the bytes is not a third of the time
    Notes: Three passes through GM have become one, but the arithmetic of three kernels now has only one set of transfers to hide behind. The vector pipe is full: a memory-bound kernel has become compute-bound. And S and P are still written out in full. This is the place for the break.
  zh: |
    # 搬运量降到三分之一，耗时却没有
    Notes: 三次往返 GM 变成了一次，但三个算子的计算现在只能靠一份搬运来掩盖。Vector 流水已经打满，访存瓶颈变成了计算瓶颈。而且 S 和 P 仍要完整写出。可以在这里休息。

- en: |
    # Flash attention uses each tile of scores at once
    Keep a running maximum $m$, sum $\ell$ and output $a$. For each tile of scores $s$:

    $$m' = \max(m, \max s) \qquad p = e^{s - m'} \qquad \alpha = e^{m - m'}$$

    $$\ell \leftarrow \alpha\,\ell + \sum p \qquad a \leftarrow \alpha\,a + pV \qquad m \leftarrow m'$$

    At the end, $O = a / \ell$. The result is exact, and $S$ is never stored whole.
    Notes: This is online softmax from chapter 6. The output is a weighted sum too, so the same factor corrects it (Dao and others, 2022).
  zh: |
    # Flash Attention：分数算出一块就用掉一块
    维护当前的最大值 $m$、和 $\ell$ 与输出 $a$。对每个分块的分数 $s$：

    $$m' = \max(m, \max s) \qquad p = e^{s - m'} \qquad \alpha = e^{m - m'}$$

    $$\ell \leftarrow \alpha\,\ell + \sum p \qquad a \leftarrow \alpha\,a + pV \qquad m \leftarrow m'$$

    最后 $O = a / \ell$。结果是精确的，且从不保存完整的 $S$。
    Notes: 这就是第 6 章的在线 softmax。输出同样是加权和，所以用同一个因子就能修正（Dao 等，2022）。

- show: [{code: "def attend(", lines: ["s = tl.dot(q", "m_i = m_new"]}]
  en: |
    # The inner loop is online softmax between two products
    `m_i` is the running maximum, `l_i` the sum and `acc` the output; `alpha` corrects both.
    Notes: It is the formula, line for line. MASKED is a compile-time constant, so most tiles get a copy of the loop with no compare. The launcher folds log2(e) into scale, so that we can use exp2.
  zh: |
    # 内层循环：两次矩阵乘，中间是在线 softmax
    `m_i` 是当前最大值，`l_i` 是和，`acc` 是输出，后两者都由 `alpha` 修正。
    Notes: 代码与公式逐行对应。MASKED 是编译期常量，多数分块执行的是不含比较的那份循环。启动函数把 log2(e) 并入了 scale，所以可以用 exp2。

- show: [{output: "narrow ones cover the diagonal"}]
  en: |
    # Most tiles need either no mask or no work
    Each row of tiles is one program.
    Notes: A program calls the inner loop twice: for the wide tiles with no mask, then for the narrow ones on the diagonal. The padding mask becomes a loop bound, so padding is never loaded.
  zh: |
    # 多数分块要么不需要掩码，要么不需要计算
    图中每一行分块是一个 program。
    Notes: 每个 program 调用两次内层循环：先处理无需掩码的宽分块，再处理对角线上的窄分块。填充掩码变成了循环的起点，填充部分根本不会搬入。

- show: [{output: 'views.compare({"fused softmax": fused, "flash, 64 × 64"', without: [pipes, small-print]}, {output: 'views.table([{"MiB moved": "64 × 64", **traffic()}])'}]
  en: |
    # With a GPU's tiles, flash is slower than three kernels
    Most of its bytes go to `workspace`, an argument that we never passed.
    Notes: Ask first how many bytes this kernel writes to GM: no load or store touches a score, so on a GPU it would be only the output. One kernel, half the arithmetic, and yet the estimate is worse.
  zh: |
    # 沿用 GPU 的分块，Flash 比三个核函数还慢
    大部分搬运量都在 `workspace` 上，而我们从没传过这个参数。
    Notes: 先提问：这个核函数会向 GM 写多少字节？没有任何 load 或 store 涉及分数，在 GPU 上只需写输出。核函数只剩一个，计算量减半，估算耗时却更长了。

- show: [{output: "One step of the loop on a 910B"}]
  en: |
    # On a 910B, cube and vector cores trade tiles through GM
    Notes: Follow the arrows: in every step data crosses three times. It is a common mistake to expect scores to stay on the chip, as on a GPU. What fusion gains here is that a tile is read back within microseconds, while it is still in L2.
  zh: |
    # 在 910B 上，Cube 核与 Vector 核经 GM 交换数据
    Notes: 顺着箭头看：每次迭代要交互三次。常见的误解是以为分数会像 GPU 上那样留在片上。这里融合的收益在于，分块在几微秒内就被读回，那时它还在 L2 里。

- en: |
    # Predict: what does a score cost, in bytes?
    | what moves through GM | bytes for each score |
    |---|---|
    | the scores and the weights | 8 + 4 |
    | the product $pV$ | $8D$ / `BLOCK_N` |
    | $K$ and $V$, read by each program | $4D$ / `BLOCK_M` |

    With $D = 128$, compare tiles of 64 × 64 and 128 × 256. Why not 128 × 512?
    Answer: **36** bytes against **20**. The scores are made in L0C, which 128 × 256 fills exactly.
    Notes: Scores cross in float32 and weights in float16, each written and read. A larger tile has to be made in pieces. That can be done, and gains nothing for this kernel.
  zh: |
    # 先猜一猜：每个分数要搬运多少字节？
    | 经 GM 搬运的数据 | 每个分数的字节数 |
    |---|---|
    | 分数和权重 | 8 + 4 |
    | 乘积 $pV$ | $8D$ / `BLOCK_N` |
    | 每个 program 各自搬入的 $K$、$V$ | $4D$ / `BLOCK_M` |

    取 $D = 128$，比较 64 × 64 和 128 × 256 两种分块。为什么不用 128 × 512？
    Answer: 分别是 **36** 和 **20** 字节。分数在 L0C 中生成，128 × 256 恰好把它占满。
    Notes: 分数以 float32、权重以 float16 交互，各写一次、读一次。更大的分块只能切成几份来算，虽然可行，但对这个核函数没有收益。

- show: [{output: "wide = first_fit(flash", without: [pipes, small-print]}]
  en: |
    # A large tile saves bytes, and even more time
    It also makes fewer hand-overs, and each one costs a signal between the cores.
    Notes: In published timings of mix kernels, each signal from a cube core costs about 50 ns, whatever its tile. The model explains that by one queue for the whole chip; that is our inference, and Huawei does not document it.
  zh: |
    # 大分块减少了搬运量，耗时降得更多
    因为 CV 交互的次数也少了，而每次交互都要做一次核间同步。
    Notes: 根据 CV 融合算子的公开实测数据，Cube 核每发一次同步信号约需 50 ns，与分块大小无关。模型用全芯片共用一个队列来解释，这是我们的推断，官方文档没有说明。

- show: [{output: "views.timeline(estimate)", without: [caption, small-print]}]
  en: |
    # The cube's own bars are the short ones
    Notes: Follow one tile: cube, FixPipe, the vector core's MTE2, vector, MTE3, and back. CANN 9.1's compiler runs the loop four steps at a time, and each vector core takes half of the rows. In the model the softmax needs about twice as long as the products; the rest is waiting, and can be tuned.
  zh: |
    # Cube 真正计算的时间很短
    Notes: 跟踪一个分块：Cube、FixPipe、Vector 核的 MTE2、Vector、MTE3，再回到 Cube 核。CANN 9.1 的编译器把四次迭代编成一组执行，两个 Vector 核各处理一半的行。在模型中，softmax 的耗时约为矩阵乘的两倍；其余是等待，可以调优。

- show: [{code: "CV_OPTIONS = {"}, {output: "for buffers in (1, 2, 4)", without: [small-print]}]
  en: |
    # Launch options let cube and vector cores overlap
    `set_workspace_multibuffer` gives each hand-over that many buffers. For loops this short, two are best in the model.
    Notes: With one buffer the two sides take turns. A loop begins with one signal for each free buffer, so more have a cost; that these cost as much as the others is the model's assumption, so time all three on a board. Defaults differ between compilers, so set all four. Chapter 13 shows each in the IR.
  zh: |
    # 用启动选项让 Cube 核与 Vector 核并行
    `set_workspace_multibuffer` 是每次 CV 交互的缓冲区份数。循环这么短时，模型中两份最快。
    Notes: 只有一份时，两种核轮流工作。循环开始时，每份空闲的缓冲区都要同步一次，所以份数多了也有代价；这些同步与其他同步同样耗时是模型的假设，三种取值都应上板测一测。各版本编译器的默认值不同，四个选项都要显式设置。第 13 章会在 IR 中逐个讲解。

- show: [{output: "for length in (512, 2048, 4096)"}]
  en: |
    # The layer gains less than the kernel: report both, and the shape
    Attention's work grows with $n^2$ and the projections' with $n$. At a short length, fusion may gain nothing.
    Notes: These are 4096 tokens, cut into sequences in three ways. The projections take as long as before, and run near their floor, so this is the place to stop. Before you ship, time the vendor's npu_fusion_attention: by our estimates it is still well ahead.
  zh: |
    # 整层的收益小于算子的收益：两个都要报告，并注明形状
    注意力的计算量随 $n^2$ 增长，投影随 $n$ 增长。序列较短时，融合可能没有收益。
    Notes: 表中都是 4096 个 token，按三种长度切分。投影的耗时没变，且已接近理论值，可以到此为止。交付之前，先测一下官方的 npu_fusion_attention：按我们的估算，它仍然快得多。

- show: [{output: "npulab.by_msprof(", part: 1}]
  en: |
    # In msprof, a mix kernel has ratios for both kinds of core
    Notes: Its Task Type is MIX_AIC. Each unfused kernel uses one kind of core, and leaves the other idle. If the cube's, the vector's and the transfers' ratios are all low, the two sides are waiting for each other. Do not expect aic_mac_ratio near 1: in a published profile, CANN's own attention has about a third.
  zh: |
    # 在 msprof 中，CV 融合算子有两种核的占比
    Notes: 它的 Task Type 是 MIX_AIC。未融合的算子各自只用一种核，另一种闲置。如果 Cube、Vector 和搬运的占比都很低，说明两边在互相等待。不必期望 aic_mac_ratio 接近 1：在公开数据中，CANN 自己的注意力算子也只有三分之一左右。
