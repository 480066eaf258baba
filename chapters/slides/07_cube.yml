- en: |
    # The cube is so fast that the hard part is to feed it
    - Follow a tile through L1, L0 and the cube.
    - Choose a matmul's tile from the bytes that it moves.
    - Work out the cost of a hand-over to the vector cores.
    Notes: About 45 minutes. With no board, cube times are estimates that only a few published kernels have tested, and some are marked uncalibrated. Bytes, buffers and the order of work come from the real compiler: trust those first.
  zh: |
    # Cube 算得太快，难点在于把数据喂上
    - 看清一个分块如何经过 L1、L0 到达 Cube。
    - 按搬运量确定矩阵乘的 Tiling。
    - 算出 CV 数据交互的代价。
    Notes: 约 45 分钟。没有 NPU 时，Cube 算子的耗时是估算值，只经过少数公开数据的检验，有些还标有“未校准”。搬运量、缓冲区和执行顺序来自真实的编译器，应优先相信这些。

- en: |
    # A cube core has four memories, and a pipe for each step
    | pipe | takes | to | which holds |
    |---|---|---|---|
    | MTE2 | tiles of $A$ and $B$ in GM | L1 | 512 KiB |
    | MTE1 | slices of those tiles | L0A, L0B | 64 KiB each |
    | Cube | a 16 × 16 patch from each | L0C | 128 KiB |
    | FixPipe | the finished sums | GM | |

    One Triton function uses it: `tl.dot`.
    Notes: A cube core has no UB. L0C is where the products are added up. A 910B3 has 20 cube cores.
  zh: |
    # Cube 核有四块片上存储，每一步各有一条流水
    | 流水 | 处理的数据 | 送往 | 容量 |
    |---|---|---|---|
    | MTE2 | GM 中 $A$、$B$ 的分块 | L1 | 512 KiB |
    | MTE1 | 分块的切片 | L0A、L0B | 各 64 KiB |
    | Cube | 两边各一个 16 × 16 小块 | L0C | 128 KiB |
    | FixPipe | 累加完的结果 | GM | |

    Triton 中只有 `tl.dot` 会用到 Cube。
    Notes: Cube 核没有 UB。乘积在 L0C 中累加。910B3 有 20 个 Cube 核。

- en: |
    # Predict: does arithmetic or memory limit a large matmul?
    A cube multiplies two 16 × 16 float16 patches a cycle, at 1.8 GHz. How long do 20 cubes need for two 4096 × 4096 matrices? And how long do the three matrices take to move, at 1.6 TB/s?
    Answer: $256^3 / (20 \times 1.8\ \text{GHz})$ is **466 µs**. Moving 96 MiB takes **63 µs**. Arithmetic sets the ideal time, if we do not read the inputs too often.
    Notes: There are 4096 / 16 = 256 patches along each of three axes. Stress the "if": the first kernel breaks it.
  zh: |
    # 先猜一猜：大矩阵乘受限于计算还是访存？
    Cube 每个周期完成一对 16 × 16 float16 小块的乘法，主频 1.8 GHz。20 个 Cube 核计算两个 4096 × 4096 矩阵的乘积要多久？按 1.6 TB/s 搬运这三个矩阵又要多久？
    Answer: $256^3 / (20 \times 1.8\ \text{GHz})$ 为 **466 µs**，搬运 96 MiB 需 **63 µs**。理想耗时由计算决定，前提是输入不被反复搬入太多次。
    Notes: 三个维度上各有 4096 / 16 = 256 个小块。强调这个前提：第一版核函数恰恰没有做到。

- show: [{code: "def matmul_tile(", lines: ["rows = i *", "tl.store"]}]
  en: |
    # A program makes one tile of the product, by a loop along K
    Notes: A is M × K and B is K × N; i and j say which tile. Each step's product is added to a float32 accumulator in L0C. Masked loads give zeros, which add nothing. The scale comes back at the end.
  zh: |
    # 每个 program 沿 K 循环，算出结果的一个分块
    Notes: A 是 M × K，B 是 K × N；i 和 j 是分块的编号。每一步的乘积累加到 L0C 中的 float32 累加器上。被屏蔽的位置填 0，不影响结果。scale 留到最后再讲。

- show: [{output: "until_us=12"}]
  en: |
    # With tiles of 64 × 64 × 64, the cube waits for its loads
    Notes: The matrices are 4096 × 4096. Each step has two long loads, short moves into L0 and one short product. The scalar unit only issues the work. FixPipe has nothing to do until the loop ends.
  zh: |
    # 分块取 64 × 64 × 64 时，Cube 一直在等搬入
    Notes: 矩阵是 4096 × 4096。每一步是两次很长的搬入、很短的 L0 搬运和很短的乘法。Scalar 只负责发射指令。循环结束前 FixPipe 无事可做。

- en: |
    # The tile decides how often the inputs are read
    $$\text{bytes read} = 2MNK \left( \frac{1}{T_M} + \frac{1}{T_N} \right)$$

    The cube does 4096 multiply-adds a cycle, and L2 gives it nominally 110 bytes. Which tile keeps it busy: 64 × 64, 128 × 128 or 128 × 256?
    Answer: They need 256, 128 and 96 bytes a cycle, so only **128 × 256**. Its float32 sums also fill L0C exactly.
    Notes: This is for float16, with tiles of T_M by T_N. A is read once for each column of tiles, and B once for each row. Put 4096 in place of MNK. BLOCK_K is not in the formula; it sets how much each transfer carries.
  zh: |
    # 分块大小决定输入要重复搬入多少次
    $$\text{搬入字节数} = 2MNK \left( \frac{1}{T_M} + \frac{1}{T_N} \right)$$

    Cube 每周期做 4096 次乘加，L2 每周期标称供给 110 字节。64 × 64、128 × 128、128 × 256，哪种分块能让 Cube 不断流？
    Answer: 三者每周期分别需要 256、128 和 96 字节，只有 **128 × 256** 够用。它的 float32 累加器也恰好占满 L0C。
    Notes: 公式针对 float16，分块为 T_M × T_N。每一列分块都要读一遍 A，每一行分块都要读一遍 B。把 MNK 换成 4096 即可。BLOCK_K 不在公式里，它决定每次搬运的数据量。

- show: [{output: '"64 × 64 × 64": small', without: [pipes]}]
  en: |
    # Read fewer bytes, then read them in longer rows
    The labels are `BLOCK_M` × `BLOCK_N` × `BLOCK_K`, for matrices of 4096 × 4096.
    Notes: One change at a time. The wider tile cuts the bytes. The larger BLOCK_K moves the same bytes in fewer, longer rows: a row of 64 float16 values is only 128 bytes.
  zh: |
    # 先减少搬运量，再加长每次搬运的行
    图中标注的是 `BLOCK_M` × `BLOCK_N` × `BLOCK_K`，矩阵为 4096 × 4096。
    Notes: 每次只改一处。加大分块，搬运量减少；加大 BLOCK_K，搬运量不变，但行更长、次数更少：64 个 float16 的一行只有 128 字节。

- show: [{output: "views.timeline(fed"}]
  en: |
    # With tiles of 128 × 256 × 256, three pipes work at once
    Notes: MTE2 brings the next tiles into L1, MTE1 moves the current ones into L0, and the cube multiplies the previous slice. At the end the cube waits for FixPipe, since the result fills L0C.
  zh: |
    # 分块取 128 × 256 × 256 时，三条流水并行
    Notes: MTE2 把下一组分块搬入 L1，MTE1 把当前分块搬入 L0，Cube 计算上一个切片。最后 Cube 要等 FixPipe，因为结果占满了 L0C。

- en: |
    # Two memories limit the tile
    | memory | holds | rule, for float16 |
    |---|---|---|
    | L0C | the accumulator | 4 × `BLOCK_M` × `BLOCK_N` ≤ 128 KiB |
    | L1 | two copies of each input | 4 × `BLOCK_K` × (`BLOCK_M` + `BLOCK_N`) ≤ 512 KiB |

    What becomes of 256 × 256 × 64? And of 128 × 256 × 512?
    Answer: The first overflows L0C, and is refused. The second has room for one copy in L1, and loses double buffering.
    Notes: The compiler slices for L0A and L0B, so they set no limit. CANN 9.1 gives no error for the lost double buffering. Check both answers with the sliders on the next slide.
  zh: |
    # 分块受两块存储的限制
    | 存储 | 存放 | 约束（float16） |
    |---|---|---|
    | L0C | 累加器 | 4 × `BLOCK_M` × `BLOCK_N` ≤ 128 KiB |
    | L1 | 两个输入各两份 | 4 × `BLOCK_K` × (`BLOCK_M` + `BLOCK_N`) ≤ 512 KiB |

    分块取 256 × 256 × 64 会怎样？取 128 × 256 × 512 呢？
    Answer: 前者 L0C 溢出，编译报错；后者在 L1 中只放得下一份，双缓冲失效。
    Notes: L0A 和 L0B 由编译器自动切片，不构成限制。CANN 9.1 在双缓冲失效时不报错。用下一页的滑块验证这两个答案。

- show: [{output: "npulab.explore(", without: [timeline]}]
  en: |
    # The best tile fills L0C, and keeps two copies in L1
    Notes: 256 × 256 is refused at any BLOCK_K. With a BLOCK_K of 512, two copies fit only while BLOCK_M + BLOCK_N is at most 256; the tiles past that are slower than with 256.
  zh: |
    # 最优分块：占满 L0C，且 L1 里放得下两份
    Notes: 256 × 256 无论 BLOCK_K 取多少都会溢出。BLOCK_K 取 512 时，BLOCK_M + BLOCK_N 不超过 256 才放得下两份；超过的几种反而比取 256 时更慢。

- show: [{output: 'for transfer in mix.transfers'}]
  en: |
    # Vector work on a product sends it through global memory
    `acc *= scale` makes a **mix** kernel. A 910B has no path from L0C to UB, so the float32 sums cross by a `workspace` in GM.
    Notes: The table is for a 4096 × 4096 result with K = 128. FixPipe writes the sums, the cube core sets a flag, and the vector cores load them. That adds 8 bytes per element to the 2 of the result. We call this a hand-over.
  zh: |
    # 对矩阵乘结果做向量运算，数据要经 GM 中转
    加上 `acc *= scale` 就成了 **CV 融合算子**。910B 上 L0C 到 UB 没有通路，float32 结果要经 GM 中的 `workspace` 中转。
    Notes: 表中的结果矩阵为 4096 × 4096，K = 128。FixPipe 写出累加结果，Cube 核置同步标志，Vector 核再搬入。结果本身每个元素 2 字节，中转又多出 8 字节。这就是 CV 数据交互。

- show: [{output: '"with a scale": scaled'}]
  en: |
    # A hand-over is cheap after a long product, and expensive after a short one
    The cube hands each tile to the vector cores once, while its own work grows with $K$.
    Notes: The extra bytes are a fact of the compiled kernel; the ratios are the model's, and uncalibrated where the table says so. Attention has a short product and a hand-over in its inner loop, which is the next chapter's problem.
  zh: |
    # K 很长时 CV 交互几乎免费，K 很短时代价很高
    每个分块只交互一次，而 Cube 的计算量随 $K$ 增长。
    Notes: 多出的搬运量是编译结果；比值来自模型，表中标注之处尚未校准。注意力的内层循环里恰好是短 K 的矩阵乘加一次 CV 交互，这是下一章要解决的问题。
