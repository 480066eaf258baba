- ask:
    en: "In `op_summary`, your kernel's first launch has a `Task Duration(us)` of 300 and a `Task Wait Time(us)` of 2,000,000. Later launches also take about 300 µs, and hardly wait. What happened?"
    zh: "`op_summary` 中，你的核函数首次启动的 `Task Duration(us)` 为 300，`Task Wait Time(us)` 为 2,000,000；之后每次启动也约 300 µs，几乎没有等待。这是怎么回事？"
  choices:
    - say: {en: "The kernel waited two seconds for its loads, because L2 was cold.", zh: "L2 是冷的，核函数等数据搬入等了两秒。"}
      why:
        en: "The name suggests it. But a wait for data is inside the task, and counts in its duration. This column is the time before the task starts."
        zh: "“等待”二字容易让人这样想。但等数据发生在任务内部，计入 Duration；这一列是任务开始之前的时间。"
    - say: {en: "The device was idle, most likely while the host compiled.", zh: "设备在空等，多半是 Host 正在编译。"}
      why:
        en: "The wait is the time since the previous task ended. A first launch compiles on the host. Warm up, and drop that row."
        zh: "等待时间是从上一个任务结束算起的。首次启动要在 Host 侧编译，所以应先预热，统计时去掉这一行。"
      right: true
    - say: {en: "The grid is so large that its blocks queued for two seconds.", zh: "grid 太大，Block 排队排了两秒。"}
      why:
        en: "Blocks do queue for cores, but inside the task's duration, and at every launch."
        zh: "Block 确实要排队等物理核，但这计入任务的 Duration，而且每次启动都会发生。"
- ask:
    en: "`msprof op` shows `aiv_mte2_ratio` 0.98 for a vector kernel. What do you do next?"
    zh: "`msprof op` 显示某 Vector 算子的 `aiv_mte2_ratio` 为 0.98。下一步该做什么？"
  choices:
    - say: {en: "Stop: it already uses 98% of the memory bandwidth.", zh: "到此为止：带宽已经用到 98% 了。"}
      why:
        en: "The ratio is a share of time, not of bandwidth. Many tiny transfers keep MTE2 just as busy."
        zh: "流水占比是时间的占比，不是带宽的占比。大量零碎的搬运同样能把 MTE2 占满。"
    - say: {en: "Rewrite the arithmetic, to raise `aiv_vec_ratio`.", zh: "改写计算部分，把 `aiv_vec_ratio` 提上去。"}
      why:
        en: "An idle vector pipe looks like waste, but it is waiting for data. Changing the arithmetic does not shorten the loads."
        zh: "Vector 空闲看似浪费，其实是在等数据。改计算并不能缩短搬入。"
    - say: {en: "Divide the bytes that it needs by its duration.", zh: "用必需的搬运量除以耗时。"}
      why:
        en: "Near the memory's peak, the kernel is finished. Far below it, the transfers are too small or repeated."
        zh: "接近峰值带宽，说明已经到头；远低于峰值，说明搬运太零碎，或者有重复搬运。"
      right: true
- ask:
    en: "torch_npu's operator is faster than your `AI_VECTOR_CORE` kernel, and its type is `MIX_AIC`. What shows whether it gains by multiplying on the cube?"
    zh: "torch_npu 的算子比你的 `AI_VECTOR_CORE` 核函数快，其类型为 `MIX_AIC`。看什么才能知道它是否靠 Cube 做矩阵乘取胜？"
  choices:
    - say: {en: "Its `aic_mac_ratio`.", zh: "它的 `aic_mac_ratio`。"}
      why:
        en: "That is the share of time in which the cube multiplies. If it is 0, look for the difference in the blocks and the transfers."
        zh: "这才是 Cube 做矩阵乘的时间占比。如果是 0，就该从分核和搬运上找差距。"
      right: true
    - say: {en: "Its `cube_utilization(%)`.", zh: "它的 `cube_utilization(%)`。"}
      why:
        en: "The name suggests it, but this counts all the cycles of the cube cores. It can be near 100 while they only wait."
        zh: "名字很像，但它统计的是 Cube 核的全部 cycle。Cube 核一直在等，它也可能接近 100。"
    - say: {en: "The type already shows that it does.", zh: "类型本身已经说明了这一点。"}
      why:
        en: "The type says which cores were started. Even a plain add can be built as a mix kernel."
        zh: "类型只说明启动了哪些核。普通的加法也可以编译成 MIX 类型。"
- ask:
    en: "In the simulator's table, a `WAIT_FLAG` on the `VECTOR` pipe has the most cycles. The matching `SET_FLAG` is on MTE2. Where is the cause?"
    zh: "仿真的指令表中，cycle 数最多的是 `VECTOR` 流水上的一条 `WAIT_FLAG`，与之配对的 `SET_FLAG` 在 MTE2 上。原因出在哪里？"
  choices:
    - say: {en: "In the arithmetic, because the cycles are booked to `VECTOR`.", zh: "在计算，因为这些 cycle 记在 `VECTOR` 名下。"}
      why:
        en: "A wait is booked to the pipe that waits. That pipe did no work in those cycles."
        zh: "等待记在等待方的名下，这段时间它并没有干活。"
    - say: {en: "In the flag itself: synchronisation is slow and should be removed.", zh: "在同步指令本身：同步太慢，应当去掉。"}
      why:
        en: "Without the flag, the vector pipe would read a tile that has not arrived. The wait is long because the load is long."
        zh: "没有这次同步，Vector 就会读到还没搬完的分块。等得久，是因为搬得久。"
    - say: {en: "In a load that nothing overlaps.", zh: "在没有被掩盖的搬入。"}
      why:
        en: "The vector pipe is waiting for MTE2. Shorten the load, or hide it with double buffering."
        zh: "Vector 在等 MTE2。要么缩短搬入，要么用双缓冲把它掩盖掉。"
      right: true
