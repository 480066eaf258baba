- en: |
    # One comparison can take most of a kernel's time
    - Diagnose a kernel by pipe, by tiling, by timeline and by line.
    - Find a scalar fallback in the compiler's output, and fix it.
    - Know which compares fall back under which compiler.
    Notes: About 75 minutes. triton-ascend's profiling guide runs the tutorial's layer norm, and finds the vector unit busy for less than a tenth of the time. The first half uses CANN 8.5's compiler, which has that fault; the second shows the form that today's still has.
  zh: |
    # 一次比较，就能占掉算子的大部分耗时
    - 按流水占比、Tiling、流水图、代码热点四步定位。
    - 在编译结果中找到标量退化，并消除它。
    - 分清哪种比较在哪个编译器下会退化。
    Notes: 约 75 分钟。triton-ascend 的性能分析指南运行了教程里的层归一化，发现 Vector 占比不到一成。前半部分用存在这个问题的 CANN 8.5 编译器，后半部分讲新版编译器里仍然存在的形式。

- en: |
    # Layer norm takes three steps, each needing the one before
    $$\mu = \frac{1}{N}\sum_j x_j \qquad v = \frac{1}{N}\sum_j (x_j - \mu)^2$$

    $$y_j = \frac{x_j - \mu}{\sqrt{v + \epsilon}}\, w_j + b_j$$

    So the usual kernel gives a row to one program, which goes through it three times.
    Notes: Each row of N elements is shifted and scaled to a mean of 0 and a variance of 1. The weight w and the bias b are shared by all rows.
  zh: |
    # 层归一化分三步，每一步都依赖上一步
    $$\mu = \frac{1}{N}\sum_j x_j \qquad v = \frac{1}{N}\sum_j (x_j - \mu)^2$$

    $$y_j = \frac{x_j - \mu}{\sqrt{v + \epsilon}}\, w_j + b_j$$

    所以常见的写法是每个 program 处理一行，遍历三遍。
    Notes: 每行 N 个元素，平移、缩放到均值为 0、方差为 1。权重 w 和偏置 b 由所有行共用。

- show: [{output: "A row of 6 in a tile of 8"}]
  en: |
    # Subtracting the mean spoils the padding, so it needs `tl.where`
    Notes: Zeros in the padding do no harm to the first sum. After the subtraction they would add to the variance. Test with a width that leaves padding and a mean that is not zero, or a kernel that forgot this could pass.
  zh: |
    # 减去均值后填充位置不再是 0，所以需要 `tl.where`
    Notes: 填充的 0 不影响第一次求和，但减去均值后就会计入方差。测试时行宽要留有填充，均值也不能为 0，否则漏写这一步也能通过。

- show: [{code: "def layer_norm_loops_kernel(", lines: ["sums = tl.zeros", "rstd = tl.rsqrt"]}]
  en: |
    # Predict: under CANN 8.5, which line costs the most?
    Answer: The load in the second loop, although the first loop has the very same line.
    Notes: Most people pick a sum or the square root. Take the vote now, and keep the answer closed if you like: the next four slides find it. A third loop writes the result. We time 128 rows of 128 float16 elements, for which a good time is a few microseconds.
  zh: |
    # 先猜一猜：在 CANN 8.5 上，哪一行最耗时？
    Answer: 第二个循环里的 load，尽管第一个循环里有一模一样的一行。
    Notes: 多数人会选求和或开方。先表决，也可以暂不揭晓，接下来四页会把它找出来。第三个循环负责写出结果。测试规模是 128 行、每行 128 个 float16，合理的耗时是几微秒。

- show: [{output: "views.pipes(slow)"}]
  en: |
    # Step 1, the pipes: scalar leads, and it should not
    Notes: This is under CANN 8.5's compiler. A busy scalar pipe has three usual causes: too many blocks, much scalar arithmetic in the source, or work on tiles that the compiler could not give to the vector unit. Our source has little scalar work, so two remain. The guide's profile from a real chip has the same pattern.
  zh: |
    # 第一步，看流水占比：Scalar 最高，这不正常
    Notes: 这里用的是 CANN 8.5 的编译器。Scalar 占比高通常有三种原因：Block 太多、源码里标量运算多、向量运算被编译成了标量。源码里标量运算很少，还剩两种。指南里上板采集的数据也是同样的特征。

- show: [{output: "views.blocks(slow)", without: [small-print]}]
  en: |
    # Step 2, the tiling: too many blocks, but that is not all
    At a published 37 ns each, 128 blocks explain only a part of the time.
    Notes: Put a number on a fault before you act. This one is real, and we come back to it, but it does not explain the whole time, so keep looking. Blocks are drawn as dealt in turn; a board may deal them otherwise.
  zh: |
    # 第二步，看 Tiling：Block 偏多，但不止于此
    按公开数据每个 37 ns 计算，128 个 Block 只能解释一部分耗时。
    Notes: 动手之前先量化。这个问题确实存在，后面再处理，但它解释不了全部耗时，所以要继续查。图按轮流分配绘制，上板时的分配方式可能不同。

- show: [{output: "views.timeline(slow)", without: [caption]}]
  en: |
    # Step 3, the timeline: every block has a long scalar bar
    While the dark scalar bar runs, every other pipe waits.
    Notes: The pale bars are the starts of blocks. The dark one is longer than any transfer, so it must be a loop of many scalar instructions. It cannot be one of our three loops: the row is one tile, so each makes one trip.
  zh: |
    # 第三步，看流水图：每个 Block 内都有一长段 Scalar
    深色的 Scalar 条执行期间，其他流水全在等待。
    Notes: 浅色条是 Block 的启动开销。深色条比任何一次搬运都长，只能是由大量标量指令组成的循环。它不会是我们写的那三个循环：一行只有一个分块，每个循环只迭代一次。

- show: [{output: "views.lines(slow)", lines: ["sums = tl.zeros", "squares += xbar"], without: [small-print]}]
  en: |
    # Step 4, the lines: a load that spends its time on the scalar pipe
    Notes: A load should spend its time on MTE2. That line and the tl.where under it both contain cols < n_cols; the compiler keeps one copy, under the first line's number. The compare is a scalar fallback: an operation on a tile that runs one element at a time.
  zh: |
    # 第四步，看代码热点：这个 load 的耗时在 Scalar 上
    Notes: load 的耗时本应在 MTE2 上。这一行和下一行的 tl.where 都含有 cols < n_cols，编译器只保留一份，记在前一行名下。这次比较发生了标量退化：本应整块执行的运算，变成了逐个元素执行。

- show: [{output: "def ir_of(", lines: ["scf.for", "}"], without: [caption]}]
  en: |
    # The compiler turned `cols < n_cols` into a loop, with no warning
    The vector unit has no `<` for int32 or int64. CANN 8.5 widens both sides to int64, and loops.

    A mask that goes only to a transfer is never computed, but `tl.where` needs a true or false for each element.
    Notes: This is CANN 8.5's output. The times are estimates, but the loop is a fact. Each trip loads two values, compares them and stores one byte. Published timings put that at about 25 cycles per element, while the vector unit compares 64 floats in 2 cycles.
  zh: |
    # 编译器把 `cols < n_cols` 变成了循环，且没有任何警告
    Vector 单元没有 int32、int64 的 `<` 指令。CANN 8.5 把两边扩展成 int64，再逐个比较。

    只用于搬运的掩码不会被计算，而 `tl.where` 需要每个元素的真假值。
    Notes: 这是 CANN 8.5 的编译结果。耗时是估算的，循环却是事实。每次迭代读两个数、比较、写一个字节。按公开数据，每个元素约 25 个周期，而 Vector 单元 2 个周期就能比较 64 个浮点数。

- show: [{output: "views.diff(layer_norm_loops_kernel", lines: ["cols = first", "squares +="], without: [caption]}]
  en: |
    # The fix: give `tl.where` a float32 compare of its own
    Keep the integer mask for loads and stores. With a float32 mask they move the whole tile, and overrun the tensor.
    Notes: The vector unit can convert integers to float32, and compare those. This is the guide's fix, and it works with every compiler. The values agree to the last bit.
  zh: |
    # 优化：`tl.where` 的条件单独用 float32 比较
    搬入、搬出仍用整数掩码。换成 float32 掩码，就会整块搬运，越过张量末尾。
    Notes: Vector 单元可以把整数转成 float32，再做比较。这就是指南里的改法，对所有版本的编译器都有效。结果逐位相同。

- show: [{output: "def either(", without: [timeline]}]
  en: |
    # A scalar loop pays for every element, so it grows with the row
    Notes: Still under CANN 8.5's compiler. Ask first: if the row is four times as long, what happens to each kernel? At 128 the gain is small, since starting blocks becomes the limit. At a real model's width, one cast makes the kernel many times faster.
  zh: |
    # 标量循环按元素计费，行越长代价越大
    Notes: 仍然使用 CANN 8.5 的编译器。先提问：行长变为四倍，两个核函数的耗时各会怎样？行长 128 时收益很小，因为瓶颈转到了 Block 调度上。在真实模型的行宽下，一次类型转换就能快很多倍。

- en: |
    # Today's compiler has fixed int32, but not int64
    | type of a `<` compare | CANN 8.5 | CANN 9.0 and 9.1 |
    |---|---|---|
    | int64 | scalar loop | scalar loop |
    | int32 | scalar loop | vector |
    | float32 | vector | vector |

    To settle such a question, compile the smallest kernel that has the operation.
    Notes: The newer compilers use an identity: a < n exactly when max(a, n) is not a, and the vector unit can test int32 for equality. So a newer CANN is a second fix for our first kernel.
  zh: |
    # 新版编译器解决了 int32 的退化，int64 还没有
    | `<` 比较的类型 | CANN 8.5 | CANN 9.0、9.1 |
    |---|---|---|
    | int64 | 标量循环 | 标量循环 |
    | int32 | 标量循环 | 向量指令 |
    | float32 | 向量指令 | 向量指令 |

    遇到这类问题，写一个只含该运算的最小核函数，编译看看。
    Notes: 新版编译器利用了一个恒等式：a < n 当且仅当 max(a, n) 不等于 a，而 Vector 单元支持 int32 的判等。所以升级 CANN 也能解决第一版核函数的问题。

- show: [{output: "views.lines(wide)", lines: ["start = tl.program_id", "mask = offsets"], without: [small-print]}]
  en: |
    # One int64 scalar widens every tile that it touches
    This `mask` also goes to `tl.where`, so the add and the compare must run, each as a scalar loop.
    Notes: This is today's compiler, and a kernel that loads the row once. In sigmoid these lines cost nothing, because offsets became an address and a length. The vector unit can neither add nor compare int64.
  zh: |
    # 一个 int64 标量，会把与它运算的整个分块都变成 int64
    这个 `mask` 还用于 `tl.where`，所以加法和比较都必须执行，各是一个标量循环。
    Notes: 这里用的是新版编译器，核函数只搬入一次整行。同样的几行在 sigmoid 里没有开销，因为 offsets 变成了地址和长度。Vector 单元不支持 int64 的加法和比较。

- show:
    - {code: "def layer_norm_kernel(", lines: ["start =", "xbar = tl.where"]}
    - {output: '"positions in the row": narrow', without: [pipes, caption, small-print]}
  en: |
    # Keep the 64 bits in the pointer, and compare positions in the row
    Notes: Only the row's start needs 64 bits, and that is one scalar. From CANN 9.0 on the int32 mask is enough; the float32 condition keeps the kernel fast on 8.5 too.
  zh: |
    # 64 位只用在指针上，比较的是行内位置
    Notes: 只有行首偏移需要 64 位，而它只是一个标量。从 CANN 9.0 起，int32 掩码就够了；保留 float32 条件，是为了在 8.5 上同样快。

- show: [{output: "def counts("}]
  en: |
    # The float32 cast is exact only up to $2^{24}$
    In each row, exactly 301 positions from `first` lie below `n`. The table counts how many a float32 compare finds.
    Notes: Beyond that, two indices can round to one float, and elements go missing with no error. A position in a whole tensor passes the limit at only 4096 rows of 4096. Subtract the tile's start in integers first, as the last column does.
  zh: |
    # 转成 float32 只在 $2^{24}$ 以内是精确的
    每一行里，从 `first` 起恰好有 301 个位置小于 `n`。表中是 float32 比较实际找到的个数。
    Notes: 超过之后，两个不同的下标可能舍入成同一个浮点数，元素会悄悄丢失。整个张量内的位置，4096 × 4096 就会超限。应当像最后一列那样，先用整数减去分块的起点。

- show: [{output: "npulab.by_msprof(", part: 2}]
  en: |
    # In msprof, a fallback is a high scalar ratio with vector near 0
    Too many blocks raise that ratio too. The scalar *time* grows with the tile only if there is a loop.
    Notes: The first row has the int64 compare, and the second the fix. The fix removes most of the scalar time, yet the scalar ratio stays high: one block per row is still too many.
  zh: |
    # 在 msprof 中的特征：Scalar 占比很高，Vector 接近 0
    Block 太多也会抬高这个占比。只有存在标量循环，Scalar 的**耗时**才会随分块增长。
    Notes: 第一行是 int64 比较，第二行是优化之后。Scalar 耗时大部分消除了，占比却仍然偏高：每行一个 Block 还是太多。

- show: [{output: '"many rows per core"', without: [pipes]}]
  en: |
    # Profile again: the largest cost was hiding the next one
    For 16,384 rows of 768, the second fix is one block per core, with several rows in a tile.
    Notes: This is the chapter's optional part. One fix removed a cost per element, and the other a cost per row; neither was enough alone. The last kernel also loads w and b once per core, and fits the tile to the row.
  zh: |
    # 改完再测一次：最大的开销掩盖了下一个
    规模为 16,384 × 768。第二步优化是每核一个 Block，每个分块包含多行。
    Notes: 这是正文的选读部分。一步消除了每个元素的开销，另一步消除了每行的开销，缺一不可。最后一版还让每个核只搬入一次 w 和 b，并让分块贴合行宽。
