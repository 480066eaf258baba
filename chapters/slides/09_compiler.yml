- en: |
    # A pipe may wait for an instruction that you never wrote
    - Follow one kernel through TTIR, linalg and HIVM.
    - Test a hint by comparing code, before timing anything.
    - Cut an autotune space down to a few settings.
    Notes: About 75 minutes. The listings are the real output of triton-ascend 3.2.0 and Huawei's compiler. Other versions differ, so teach the method and not only its results.
  zh: |
    # 流水等待的，可能是一条你从没写过的指令
    - 跟着一个核函数走过 TTIR、linalg 和 HIVM。
    - 验证编译提示：先对比 IR，再测耗时。
    - 把自动调优的搜索空间裁剪到几组配置。
    Notes: 约 75 分钟。所有 IR 都是 triton-ascend 3.2.0 和华为编译器的真实输出。其他版本会有差异，所以重点是方法，而不只是结论。

- show: [{code: "def silu_kernel(", lines: ["def silu_kernel", "tl.store"]}]
  en: |
    # This SiLU follows every rule so far, and should be fast
    One block per core, a loop over rows, and room for double buffering. A row has 4000 elements, and the tile 4096.
    Notes: With two buffers a row should cost only the longest of its load, arithmetic and store, which would more than halve the time. The chapter's comparison shows a much smaller gain.
  zh: |
    # 这个 SiLU 遵守了前面的所有规则，本该很快
    每核一个 Block，核内按行循环，UB 也够开双缓冲。每行 4000 个元素，分块为 4096。
    Notes: 双缓冲时，每行的耗时应当只是搬入、计算、搬出中最长的一项，总耗时应减少一半以上。但正文的对比显示，收益小得多。

- show: [{output: 'npulab.profile(silu, x, target="cpu", values=False), until_us=6'}]
  en: |
    # Each load waits for the arithmetic, even with two buffers
    Notes: Look at when each load begins. It goes to another buffer, and nothing in our seven lines asks it to wait. The solid scalar bar is harmless: that unit runs ahead, queueing later iterations.
  zh: |
    # 明明有双缓冲，每次搬入却在等上一行算完
    Notes: 注意每次搬入的起点。它用的是另一块缓冲区，七行代码里也没有任何地方要求它等待。连成一片的 Scalar 无关紧要，它只是在提前发射后续迭代的指令。

- show: [{output: "Each stage decides something"}]
  en: |
    # TTIR is what you said, linalg what moves, HIVM who waits
    Notes: The text between two steps of the compiler is an intermediate representation. npulab.compile returns all three. Nobody reads them from top to bottom: search them with a question.
  zh: |
    # 三级 IR：TTIR 算什么，linalg 搬什么，HIVM 谁等谁
    Notes: 编译器各阶段之间的文本称为中间表示。npulab.compile 会返回这三级 IR。不要从头读到尾，要带着问题去搜。

- show: [{output: 'show(compiled, "ttir"', lines: ["tl.load", "tt.load"], without: [caption]}]
  en: |
    # In TTIR, the load has an operand that we did not give it
    A line reads `%result = dialect.operation %operands : type`. After the pointers and the mask comes a constant, for the lanes that are masked off.
    Notes: This is still our program: the load takes 4096 pointers and 4096 booleans. Ask the class to count the operands of tt.load.
  zh: |
    # TTIR：load 多了一个我们没有传的操作数
    每行的格式是 `%结果 = 方言.操作 %操作数 : 类型`。指针和掩码之后还有一个常量，用来填充被屏蔽的位置。
    Notes: 这一级仍然是我们写的程序：load 接收 4096 个指针和 4096 个布尔值。请学员数一数 tt.load 有几个操作数。

- show: [{output: 'show(compiled, "linalg"', lines: ["tl.load", "memref.copy"], without: [caption]}]
  en: |
    # In linalg, a masked load is a fill and then a copy
    The pointers are now an offset and a stride, and the mask is a length, `minsi`.
    Notes: No vector of offsets or booleans is ever computed. If the row is shorter than the tile, the scf.if first fills the whole buffer. This is the stage to read when an access is slow.
  zh: |
    # linalg：带掩码的 load 变成先填充、再拷贝
    指针变成了偏移和步长，掩码变成了长度 `minsi`。
    Notes: 偏移向量和布尔向量根本不会被计算。行比分块短时，scf.if 会先填充整个缓冲区。访存慢的时候，就该读这一级 IR。

- show: [{output: 'show(compiled, "hivm"', lines: ["tl.load", "load_gm_to_ubuf"], without: [caption]}]
  en: |
    # In HIVM, the load waits for a fill on the vector pipe
    `wait_flag[A, B]` stops pipe B until pipe A has reached its `set_flag`. The fill, a `broadcast`, queues behind the last row's arithmetic.
    Notes: Each pipe runs its instructions in order, and MTE2 must wait so that the zeros cannot overwrite the data. The compiler marks the branch unlikely, since it expects one partly filled tile. With 4000 in 4096, every tile is one.
  zh: |
    # HIVM：搬入要等 Vector 流水完成填充
    `wait_flag[A, B]` 让流水 B 等到流水 A 执行完 `set_flag`。填充（`broadcast`）排在上一行的全部计算之后。
    Notes: 每条流水顺序执行，MTE2 必须等待，否则填的零会覆盖数据。编译器把这个分支标为 unlikely，因为它以为只有一个尾块。而 4000 个元素放进 4096 的分块，每一块都是尾块。

- show:
    - {code: "def unpadded_kernel(", lines: ["tl.load", "tl.load"]}
    - {output: "views.diff(outline(compiled), outline(unpadded))"}
  en: |
    # `care_padding=False` removes the fill and its wait
    The spare lanes then hold anything, even NaN. Never use it before a sum, a maximum or a `tl.dot`.
    Notes: Our store has the same mask, so those lanes reach no result. The argument is ignored when you pass other, and upstream Triton does not have it.
  zh: |
    # `care_padding=False` 去掉了填充和等待
    多余的位置里会是任意值，甚至 NaN。求和、求最大值或 `tl.dot` 之前不能用。
    Notes: 这里搬出用的是同一个掩码，所以这些位置不影响结果。传了 other 时该参数会被忽略；社区版 Triton 没有这个参数。

- show: [{output: '"4000 in a tile of 4096": plain', without: [pipes]}]
  en: |
    # Skip the fill, or fit the tile to the row: both gain the same
    Notes: With a tile of exactly 4000 the branch is never taken. These estimates assume that the data is in L2; msprof op clears L2, so it may show a smaller gain.
  zh: |
    # 不做填充，或让分块等于行长，收益相同
    Notes: 分块恰好是 4000 时，那个分支不会执行。估算值假定数据在 L2 中；msprof op 会清空 L2，测到的收益可能更小。

- en: |
    # A hint is worth timing only if it changes the code
    | hint | first changes | effect on a 910B |
    |---|---|---|
    | `care_padding=False` | TTIR | no fill and no wait |
    | `multibuffer` | HIVM | a second copy of the buffers |
    | `tl.static_range` | TTIR | more code and UB; seldom faster |
    | `tl.multiple_of` | TTIR | the same instructions |
    | `num_warps`, `num_stages` | nothing | none, in triton-ascend 3.2.0 |
    Notes: Compile twice and compare: it takes a second, needs no board and has no noise. If two values of num_warps give two times, you have measured your noise. Later source code reads num_stages, so repeat the diff after an upgrade.
  zh: |
    # 编译提示改变了 IR，才值得测耗时
    | 提示 | 最早改变 | 在 910B 上的效果 |
    |---|---|---|
    | `care_padding=False` | TTIR | 去掉填充和等待 |
    | `multibuffer` | HIVM | 缓冲区开两份 |
    | `tl.static_range` | TTIR | 代码和 UB 膨胀，很少更快 |
    | `tl.multiple_of` | TTIR | 指令不变 |
    | `num_warps`、`num_stages` | 无 | 在 triton-ascend 3.2.0 中无效 |
    Notes: 编译两次再对比，只要一秒钟，不需要 NPU，也没有噪声。num_warps 取不同值测出不同耗时，测到的只是噪声。更新的源码会读取 num_stages，升级后要重新对比。

- show:
    - {output: "wide = sweep_tiles(1600, 4000)", without: [caption, small-print, shortlist], en: "A matrix of 1600 × 4000", zh: "1600 × 4000 的矩阵"}
    - {output: "narrow = sweep_tiles(", without: [caption, small-print, shortlist], en: "A matrix of 25,600 × 256", zh: "25,600 × 256 的矩阵"}
  en: |
    # The best tile depends on the shape: prune, then autotune
    Notes: On the wide matrix the good tiles lie on a diagonal, since their area counts. On the narrow one, a tile wider than the row computes padding. An estimate cannot order two tiles that are 5% apart, so give the best three for each shape to triton.autotune.
  zh: |
    # 最优分块取决于形状：先裁剪，再自动调优
    Notes: 宽矩阵上，好的分块沿对角线分布，起决定作用的是面积。窄矩阵上，比行还宽的分块都在算填充。估算分不清相差 5% 的两组配置，所以每种形状留下最快的三组，交给 triton.autotune。
