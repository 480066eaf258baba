- en: |
    # What do you do with a row that does not fit in UB?
    Softmax cannot finish one element until it has seen them all. We write it in one tile, in three passes, and online in two.
    Notes: About 75 minutes. A row may be a few hundred attention scores, or a whole vocabulary. The class needs the UB budget and double buffering from chapter 4.
  zh: |
    # 一行在 UB 里放不下，怎么办？
    Softmax 要看完整行，才能算出任何一个元素。我们写三个版本：整行一个分块、遍历三遍、在线两遍。
    Notes: 约 75 分钟。一行可能是几百个注意力分数，也可能是整个词表。学员需要了解第 4 章的 UB 预算和双缓冲。

- en: |
    # Subtract the maximum, and accumulate in float32
    $$m = \max_j x_j \qquad \ell = \sum_j e^{x_j - m} \qquad y_i = \frac{e^{x_i - m}}{\ell}$$

    - $e^x$ overflows float32 near 88.7, and float16 near 11.1.
    - With $m$ taken off, each term is at most 1, and one is exactly 1.
    - A float16 sum of ones stops growing at 2048.
    Notes: Subtracting one number from the whole row cancels in the fraction. The rule for every kernel here: load in the tensor's type, compute and accumulate in float32, and round once, at the store.
  zh: |
    # 先减去最大值，用 float32 累加
    $$m = \max_j x_j \qquad \ell = \sum_j e^{x_j - m} \qquad y_i = \frac{e^{x_i - m}}{\ell}$$

    - $e^x$ 在 float32 下约 88.7 就溢出，float16 下约 11.1。
    - 减去 $m$ 后，每一项都不超过 1，且有一项恰好是 1。
    - 用 float16 不断加 1，加到 2048 就不再增长。
    Notes: 整行减去同一个数，在分式里会约掉。本章所有核函数都遵守同一条规则：按张量的类型搬入，用 float32 计算和累加，搬出时只舍入一次。

- show: [{code: "def softmax_naive_kernel(", lines: ["def load_tile", "tl.store"]}]
  en: |
    # Version one holds the whole row in one tile
    Notes: One program takes one row. The lanes past its end hold -inf: they can never be the maximum, and they add 0 to the sum. All three versions load through load_tile.
  zh: |
    # 版本一：整行放进一个分块
    Notes: 每个 program 处理一行。超出行尾的位置填 -inf：它不会成为最大值，对求和的贡献也是 0。三个版本都通过 load_tile 搬入。

- en: |
    # Predict: would you believe 2 ms for this softmax?
    The input is 16 rows of 4096 float16 scores. GM moves about 1.6 TB/s, and a launch takes about 2 µs.
    Answer: No. 256 KiB take 0.16 µs, so expect about **3 µs**, mostly the launch. Check every reported time against its bytes.
    Notes: Practitioners have reported milliseconds for this very shape, without saying how they timed it. The usual cause is a timer on the host, which counts Python, the launch and perhaps compilation.
  zh: |
    # 先猜一猜：这个 softmax 测出 2 ms，可信吗？
    输入是 16 行，每行 4096 个 float16。GM 带宽约 1.6 TB/s，启动开销约 2 µs。
    Answer: 不可信。搬运 256 KiB 只需 0.16 µs，总耗时应在 **3 µs** 左右，主要是启动开销。看到任何耗时，都先用搬运量核对一下。
    Notes: 确实有人公布过这个形状的毫秒级耗时，但没有说明计时方法。常见的原因是在 Host 侧计时，把 Python、下发甚至编译都算了进去。

- show: [{output: "def row_sums(", item: 2}]
  en: |
    # A load with no `other` passes the easy tests, and is wrong
    With a tile of 1024, a row of 1000 gains 24 logits of zero. Each sum should be 1.
    Notes: Triton promises nothing about such lanes; this version fills them with zeros. A power of two passes, and so do large logits. Fill with the value that the reduction ignores, and test rows that end inside a tile and are very negative.
  zh: |
    # load 不写 `other`，简单用例能过，结果却是错的
    分块为 1024 时，长 1000 的行会多出 24 个值为 0 的 logit。每行的概率之和本应是 1。
    Notes: Triton 不保证这些位置的值，这个版本填的是 0。行长是 2 的幂时能通过，logit 很大时也能通过。要填归约会忽略的值，并测试带尾块、logit 很小的行。

- show: [{output: "views.ub(overflow)", without: [small-print]}]
  en: |
    # A row of 128 KiB overflows UB, because a reduction needs scratch
    Notes: This is 32,768 float32 logits. The row fits, and the arithmetic reuses its buffer. But the sum needs half a tile more, and a few bytes for its result: 6 bytes per element is the whole of UB before those.
  zh: |
    # 一行只有 128 KiB 也会 UB 溢出：归约需要临时空间
    Notes: 这一行是 32,768 个 float32。行本身放得下，计算也复用了它的缓冲区。但求和还要半个分块的临时空间，外加存放结果的几个字节：每个元素 6 字节，正好先把 UB 占满了。

- show: [{code: "def softmax_three_pass_kernel(", lines: ["m_i = -float", "tl.store"]}]
  en: |
    # Version two makes three passes, and keeps only two numbers
    Notes: One pass for the maximum, one for the sum and one for the result. Between tiles only m_i and l_i remain, so UB no longer limits the row. The last pass cannot be avoided. Ask: can the first two be one?
  zh: |
    # 版本二：遍历三遍，分块之间只保留两个数
    Notes: 一遍求最大值，一遍求和，一遍写结果。分块之间只保留 m_i 和 l_i，行长不再受 UB 限制。最后一遍省不掉。提问：前两遍能不能合并？

- en: |
    # When the maximum rises, one multiplication corrects the sum
    Every term so far was measured from $m$, and should have been from $m'$:

    $$e^{x_j - m'} = e^{x_j - m} \cdot e^{m - m'}$$

    So for each tile, with $m'$ the largest value so far:

    $$\ell' = \ell \cdot e^{m - m'} + \sum_{j \in \text{tile}} e^{x_j - m'}$$
    Notes: All the old terms are wrong by the same factor, so we do not need them again. Kernels call the factor alpha. This is online softmax (Milakov and Gimelshein, 2018).
  zh: |
    # 最大值变大时，一次乘法就能修正已有的和
    已累加的各项减的是旧最大值 $m$，而应该减新最大值 $m'$：

    $$e^{x_j - m'} = e^{x_j - m} \cdot e^{m - m'}$$

    所以对每个分块，记 $m'$ 为目前的最大值：

    $$\ell' = \ell \cdot e^{m - m'} + \sum_{j \in \text{tile}} e^{x_j - m'}$$
    Notes: 旧的各项都差同一个因子，所以不必重新读取。代码里把这个因子叫作 alpha。这就是在线 softmax（Milakov 和 Gimelshein，2018）。

- show: [{output: "When the maximum rises, all earlier terms", without: [caption]}]
  en: |
    # All earlier terms shrink by one factor
    Twelve logits, in three tiles of four.

    The second tile brings a larger logit. The third does not, so its factor is 1.
    Notes: Watch the first tile's bars from the first panel to the second. Since they all shrink alike, their sum can be corrected without them.
  zh: |
    # 之前的各项按同一个因子缩小
    12 个 logit，分成 3 个分块。

    第二个分块里出现了更大的值；第三个没有，因子就是 1。
    Notes: 对比前两幅图里第一个分块的柱子。它们等比例缩小，所以只修正它们的和就够了。

- en: |
    # Predict: what if online softmax starts from $m$ = −∞?
    $$\ell' = \ell \cdot e^{m - m'} + \sum_{j \in \text{tile}} e^{x_j - m'}$$

    A padded sequence gives a row whose first tile is all `-inf`. What is $\ell$ after that tile?
    Answer: NaN, since $m - m'$ is −∞ − (−∞). The whole row stays NaN. Start from the lowest **finite** float32.
    Notes: The row has a valid answer. The three-pass kernel is safe, because it knows the final maximum before it subtracts. The fix costs nothing.
  zh: |
    # 先猜一猜：在线 softmax 从 $m$ = −∞ 开始会怎样？
    $$\ell' = \ell \cdot e^{m - m'} + \sum_{j \in \text{tile}} e^{x_j - m'}$$

    带填充的序列里，某一行的第一个分块全是 `-inf`。处理完它，$\ell$ 是多少？
    Answer: NaN，因为 $m - m'$ 是 −∞ − (−∞)，此后整行都是 NaN。初值应取 float32 最小的**有限值**。
    Notes: 这一行本来是有正确结果的。三遍的版本没有这个问题，因为做减法时已经知道最终的最大值。这个改法没有任何开销。

- show: [{output: "views.diff(softmax_three_pass_kernel", lines: ["m_i = -float", "m_i = m_new"], without: [caption]}]
  en: |
    # Version three, online, merges the first two passes
    Notes: One loop is gone, and there is one new multiplication of two scalars. LOWEST is the lowest finite float32. The last pass is unchanged.
  zh: |
    # 版本三：在线 softmax 把前两遍合成一遍
    Notes: 少了一个循环，多了一次标量乘法。LOWEST 是 float32 最小的有限值。最后一遍不变。

- show:
    - {output: "check(softmax_three_pass, BLOCK_SIZE=1024)", without: [caption, small-print], en: "Three passes, over a row of four tiles", zh: "遍历三遍（一行四个分块）"}
    - {output: "check(softmax_online, BLOCK_SIZE=1024)", without: [caption, small-print], en: "Online", zh: "在线 softmax"}
  en: |
    # Online loads the row twice, not three times
    Notes: Count the MTE2 bars: twelve loads against eight, for four stores. Two loads in a row look like one long bar. The two time axes differ. In online's first half the loads and the arithmetic take turns; the chapter's optional part fixes that.
  zh: |
    # 在线版本把整行搬入两遍，而不是三遍
    Notes: 数一数 MTE2 的条：搬出都是 4 次，搬入是 12 次对 8 次。连续两次搬入看起来像一根长条。两张图的时间轴不同。在线版本的前半段搬运和计算是串行的，正文的选读部分会解决。

- show: [{output: "views.curves(sweeps"}]
  en: |
    # One tile is the fastest wherever it compiles
    Notes: One row for each core. The one-tile kernel moves the fewest bytes and does half the exponentials. Online softmax is not a faster softmax; it is the better way to handle a row that does not fit.
  zh: |
    # 只要放得下，整行一个分块就是最快的
    Notes: 每个核处理一行。整行一个分块的搬运量最少，指数运算也只有一半。在线 softmax 并不是更快的 softmax，而是一行放不下时更好的做法。

- show: [{output: '"MTE2 busy, µs"'}]
  en: |
    # Online saves one read of the row, and no arithmetic
    On rows of 262,144, the gain in time is well below the gain in bytes.
    Notes: Both kernels find one maximum and take two exponentials per element. The model assumes that the saved read is an L2 hit; if a board misses more often, online gains more there. The idea pays most in log-sum-exp and in attention.
  zh: |
    # 在线版本省下一遍搬入，计算量没有减少
    行长为 262,144 时，耗时的收益明显小于搬运量的收益。
    Notes: 两个核函数对每个元素都要求一次最大值、算两次指数。模型假定省掉的那一遍命中 L2；上板命中率更低的话，收益会更大。这个思路在 log-sum-exp 和注意力中收益最大。

- show: [{output: "npulab.explore(\n    tiled", without: [timeline, fix]}]
  en: |
    # The tile matters more than the number of passes
    Notes: The rows are 50,257 long. Small tiles pay to start transfers and finish reductions. 12,568 and 16,384 both take four iterations, but the larger computes more padding. Three passes with a good tile beat online with a poor one, so tune both before you compare algorithms.
  zh: |
    # 分块大小比遍历几遍更重要
    Notes: 行长为 50,257。分块太小，搬运启动和归约收尾的开销摊不薄。12,568 和 16,384 都要迭代四次，但后者算了更多填充。分块合适的三遍版本，胜过分块不当的在线版本，所以比较算法之前，两边都要先调好。

- show: [{output: "npulab.by_msprof(", part: 1}]
  en: |
    # In msprof, an extra pass shows in the MTE2 time
    Read times here, not ratios: a ratio can stay the same while the kernel gets slower.
    Notes: Expect the MTE2 times to be roughly 1 : 3 : 2, like the reads. The last two vector times should be equal, and above the first by one exp per element.
  zh: |
    # 在 msprof 中，多一遍搬入体现在 MTE2 耗时上
    这里要看耗时，不要看占比：算子变慢时，占比可能不变。
    Notes: MTE2 耗时大致应为 1 : 3 : 2，与搬入遍数一致。后两个版本的 Vector 耗时应当相等，比第一个多出每元素一次指数运算。
