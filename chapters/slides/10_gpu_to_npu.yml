- en: |
    # The arithmetic is portable, and the launch is not
    Most GPU kernels run here once `"cuda"` becomes `"npu"`. The values are right, and the time may be ten or a hundred times what it should be.
    Notes: About 75 minutes. The GPU's times were measured on these very kernels. Compare each machine with itself: an estimate for one chip and a measurement of another say nothing about which is the better chip.
  zh: |
    # 计算逻辑可以照搬，启动配置不行
    把 `"cuda"` 改成 `"npu"`，多数 GPU 核函数就能运行。结果正确，耗时却可能是应有水平的十倍、百倍。
    Notes: 约 75 分钟。GPU 的耗时是用同样的核函数实测的。只能同平台内比较：一边是估算，一边是实测，说明不了哪颗芯片更好。

- en: |
    # A GPU hides waiting with many programs, an NPU with a loop
    | | NVIDIA H100, H200 | Ascend 910B3 |
    |---|---|---|
    | programs run on | 132 multiprocessors | 40 vector cores |
    | at one time, on each | up to 32 | one |
    | a load is | an address for each thread | a transfer of whole runs |
    | while data arrives | another program computes | the tile before is computed |
    | too large a tile | spills, and is slow | is refused |
    Notes: The row on waiting explains the launch. The row on loads explains the rest of the chapter.
  zh: |
    # GPU 靠大量 program 掩盖延迟，NPU 靠核内循环
    | | NVIDIA H100、H200 | 昇腾 910B3 |
    |---|---|---|
    | 执行单元 | 132 个 SM | 40 个 Vector 核 |
    | 各自同时驻留 | 最多 32 个 program | 1 个 program |
    | 一次 load | 每个线程一个地址 | 整段连续搬运 |
    | 等数据时 | 切换到别的 program | 计算上一个分块 |
    | 分块过大 | 溢出到显存，变慢 | 编译报错 |
    Notes: “等数据时”一行解释了启动配置的差异，“一次 load”一行解释了本章其余的内容。

- show: [{output: '{"launch": "the GPU''s"'}]
  en: |
    # Each machine is several times slower with the other's launch
    Sigmoid over $2^{24}$ floats. The GPU's launch is a program for each tile of 1024; the NPU's is 40 programs that loop over tiles of 8192.
    Notes: Read down each column, never across. Forty programs fill the NPU, and leave 92 of the GPU's multiprocessors empty. A port has to change both the grid and the tile.
  zh: |
    # 用对方的启动配置，两个平台都会慢好几倍
    对 $2^{24}$ 个浮点数做 sigmoid。GPU 的配置是每 1024 个元素一个 program；NPU 的配置是 40 个 program，按 8192 分块循环。
    Notes: 只能纵向比较，不要横向比较。40 个 program 能占满 NPU，却会让 GPU 的 92 个 SM 空闲。移植时 grid 和分块都要改。

- show: [{code: "def portable_kernel(", lines: ["def portable_kernel", "kernel[grid]"]}]
  en: |
    # One kernel serves both, if the launcher chooses the grid
    Notes: With one program per tile the loop runs once, and this is the GPU's kernel. With one per core it is the NPU's. Keep to powers of two in a kernel that must run on both.
  zh: |
    # 由启动函数决定 grid，一个核函数就能通用
    Notes: 每个分块一个 program 时，循环只执行一次，就是 GPU 的写法；每核一个 program 时，就是 NPU 的写法。要在两个平台上通用，分块需取 2 的幂。

- show: [{output: "by_tile.at(BLOCK_SIZE=256).error"}]
  en: |
    # A grid that grows with the data fails on the first long input
    Notes: A GPU takes two billion programs on the first axis. A grid such as (tokens, heads) passes every short test, and fails in service. The variable gets a port running, but a loop over tiles removes the limit and the cost of the blocks. The other common refusal is a whole row in one tile, which overflows UB.
  zh: |
    # grid 随数据量增长，遇到长输入就会超限
    Notes: GPU 的 grid 第一维可达二十亿。(tokens, heads) 这样的 grid 能通过所有短用例，上线后却会报错。环境变量可以先让它跑起来，但核内循环才能同时解决上限和调度开销。另一种常见报错是把整行放进一个分块，导致 UB 溢出。

- show:
    - {code: "def power_kernel(", lines: ["if PORTED:", "im = tl.load"], en: "`PORTED` is our rewrite, and `else` the GPU's habit", zh: "`PORTED` 是改写后的版本，`else` 是 GPU 的习惯写法"}
    - {output: "time_both(power", without: [pipes, caption, small-print]}
  en: |
    # Load what is contiguous, and take it apart in UB
    Notes: The else branch is the GPU's habit: two loads with a stride of 2. The GPU's cache hides that. On the NPU the longest unbroken run is 4 bytes. Where the model shows a factor in the hundreds, read "much slower", and let a board give the number.
  zh: |
    # 连续搬入，再在 UB 中拆分
    Notes: else 分支是 GPU 的习惯写法：两次步长为 2 的 load，GPU 的缓存掩盖了它的代价。NPU 上最长的连续段只有 4 字节。模型给出几百倍时，理解为“慢得多”即可，具体数字以上板为准。

- show:
    - {code: "def halve_kernel(", lines: ["if PORTED:", "mask = (rows"], en: "`PORTED` is our rewrite, and `else` the GPU's habit", zh: "`PORTED` 是改写后的版本，`else` 是 GPU 的习惯写法"}
    - {output: "time_both(halve", without: [pipes, caption, small-print]}
  en: |
    # Make the last axis long: rows of three floats move one by one
    Notes: The tensor is contiguous, but the else branch describes it as rows, so the compiler moves 12 bytes at a time. UB also pads each row to 32 bytes. If the arithmetic needs no rows, flatten them; if it does, put the long axis last.
  zh: |
    # 尾轴要长：每行只有三个浮点数，就只能逐行搬运
    Notes: 张量本身是连续的，但 else 分支按行来描述它，编译器就每次只搬 12 字节。UB 还会把每行补齐到 32 字节。计算不依赖行结构就展平；依赖的话，就把长轴放到最后。

- show:
    - {code: "def look_up_kernel(", lines: ["if PORTED:", "y = tl.load(table_ptr"], en: "`PORTED` is our rewrite, and `else` the GPU's habit", zh: "`PORTED` 是改写后的版本，`else` 是 GPU 的习惯写法"}
    - {output: "time_both(look_up", without: [pipes, caption, small-print]}
  en: |
    # Load a small table once, and gather from UB
    Notes: As written, the scalar pipe fetches the elements one by one. A GPU keeps the table in its cache unasked; here UB is that cache, and filling it is our job. If each index selects a whole row, load the index as a scalar and the row as one transfer.
  zh: |
    # 小表只搬入一次，在 UB 中 gather
    Notes: 原写法由 Scalar 流水逐个取数。GPU 会自动把表留在缓存里；NPU 上 UB 就是这个缓存，要自己搬进去。如果每个索引对应一整行，就把索引作为标量读入，再整行搬运。

- show:
    - {code: "def count_kernel(", lines: ["if PORTED:", "one transfer per core"], en: "`PORTED` is our rewrite, and `else` the GPU's habit", zh: "`PORTED` 是改写后的版本，`else` 是 GPU 的习惯写法"}
    - {output: "time_both(count", without: [pipes, caption, small-print]}
  en: |
    # Reduce inside the program, then use one contiguous atomic
    Notes: This counts values into eight bins. On the NPU an atomic add is a transfer, so scattered addresses cost one each. Zero the output before every launch. triton-ascend documents limits on atomics that the emulator does not enforce; the chapter lists them.
  zh: |
    # 先在核内归约，再做一次连续的原子加
    Notes: 这个核函数统计 8 个桶的计数。NPU 上原子加就是一次搬运，地址离散时每个元素各搬一次。每次启动前都要把输出清零。triton-ascend 的文档对原子操作有一些限制，模拟器不会检查，详见正文。

- show:
    - {code: "def relu_kernel(", lines: ["if PORTED:", "mask=inside & "], en: "`PORTED` is our rewrite, and `else` the GPU's habit", zh: "`PORTED` 是改写后的版本，`else` 是 GPU 的习惯写法"}
    - {output: "def traffic("}
  en: |
    # Keep a mask to plain bounds, and put the rest in `tl.where`
    A transfer has only a start and a length. For a mask on data, the compiler reads the tile again and stores all of it.
    Notes: This ReLU tries to save work by storing only where the value changes. The saving becomes a cost. The last column is worse: it counts compiled transfers that reach outside their tensor, which no check of values can find.
  zh: |
    # 掩码只写简单的边界，其他条件放进 `tl.where`
    搬运只有起点和长度。掩码依赖数据时，编译器会重新搬入整块，再整块搬出。
    Notes: 这个 ReLU 想只写回有变化的元素，结果适得其反。最后一列更严重：它统计的是编译后越过张量边界的搬运，靠精度比对发现不了。

- show:
    - {output: "views.timeline(waiting", without: [caption, small-print], en: "First the sum that was just stored, then `x`", zh: "先搬入刚写回的和，再搬入 `x`"}
    - {output: "views.timeline(early", without: [caption, small-print], en: "First `x`, then the sum", zh: "先搬入 `x`，再搬入和"}
  en: |
    # In a loop, put the loads with no dependency first
    Notes: The kernel adds rows of x to running sums in GM. MTE2 takes transfers in the order written, and the sum must wait for the previous store. Swapped, the next row arrives while this one is added. The gain is modest, but the change is free.
  zh: |
    # 循环里，把没有依赖的搬入写在前面
    Notes: 这个核函数把 x 的各行累加到 GM 中。MTE2 按书写顺序执行，而搬入和必须等上一次搬出完成。交换之后，下一行的搬入与本行的计算重叠。收益不大，但改动没有成本。
