# Anchors that release 0.1.0 had, by edition and page, and the heading that each now leads to.
# Sphinx makes an anchor of a heading's words, or numbers it, so an edit would break a saved link.
# An empty heading is the page's title. If you reword one of these headings, do so here too.
en:
  chapters/00_welcome:
    a-first-taste: A first example
  chapters/02_first_kernels:
    a-block: 2. A tile
    a-block-for-each-program: 3. A tile for each program
    the-ragged-end: 4. The tail
    tiles: 6. Tiles with two axes
  chapters/03_chip_and_profiler:
    the-floor: The ideal time and the floor
    where-the-pencil-is-off: Where the hand calculation is off
    check-other-people-s-floors-too: When there are few bytes
  chapters/04_sigmoid:
    one-block-a-core-refused: 'One block per core: UB overflow'
    right-and-20-too-much-work: Correct, but 20% too much work
    the-kernel-to-ship: 'Optional: the kernel to ship'
  chapters/05_layer_norm:
    one-row-a-program: One row per program, in three loops
    the-pipes: '1. The pipes: scalar leads'
    the-tiling: '2. The tiling: too many blocks, but not only'
    the-timeline: '3. The timeline: a scalar bar inside each block'
    the-lines: '4. The lines: a load that is not a transfer'
    what-about-int32: Today’s compiler has fixed int32
    where-the-cast-is-exact: Where the float32 cast is exact
    the-cost-follows-the-tile: The cost grows with the row
    many-rows-for-each-core: 'Optional: the kernel to ship'
  chapters/06_softmax:
    right-before-fast: Correct first, then fast
    where-one-tile-ends: When the row does not fit
    the-kernel-to-ship: 'Optional: the kernel to ship'
    beside-torch-s-own: Compared with torch
  chapters/07_cube:
    the-road-to-the-cube: How data reaches the cube
    the-kernel-to-ship: 'Optional: the kernel to ship'
  chapters/08_attention:
    profile-the-whole-block-first: Profile the whole layer first
    what-is-the-most-that-we-can-win: How much can we gain?
    the-kernel-to-ship: 'Optional: the kernel to ship'
    back-to-the-whole-block: Back to the whole layer
  labs/04_sigmoid:
    silu-in-place-right-on-small-inputs: 'SiLU in place: correct on small inputs'
  solutions/04_sigmoid:
    silu-in-place-right-on-small-inputs: 'SiLU in place: correct on small inputs'
zh:
  chapters/01_environment:
    id8: 安装
    id10: 从源码编译
    id13: 出了问题怎么办
    id14: 自测题
  chapters/02_first_kernels:
    id3: 2. 分块
    id10: 该用多少个 program？
    id11: 自测题
    id12: 实验
  chapters/03_chip_and_profiler:
    id3: 读懂 Profiling 数据
    id5: 手算的偏差
    id6: 数据量很小时
    id9: 先预热
    id12: 自测题
    id13: 实验
  chapters/04_sigmoid:
    id2: 第一版：977 个 Block
    id3: 每核一个 Block：UB 溢出
    id4: 核内切分
    id5: 精度正确，但多算了 20%
    id8: 选读：可交付的核函数
    id9: 思考题
    id10: 实验
  chapters/05_layer_norm:
    id2: 每个 program 一行，三个循环
    id4: 1. 看流水占比：Scalar 最高
    id5: 2. 看 Tiling：Block 偏多，但不止于此
    id6: 3. 看流水图：每个 Block 内都有一段 Scalar
    id7: 4. 看代码热点：load 的耗时不在搬运
    id10: 行越长，退化的代价越大
    id12: 离理论耗时还有多远？
    id13: 思考题
    id14: 实验
  chapters/06_softmax:
    id12: 思考题
    id13: 实验
  chapters/07_cube:
    id5: 动手试一试
    id7: 选读：可交付的核函数
    id8: 思考题
    id9: 实验
  chapters/08_attention:
    id2: 先对整层做 Profiling
    id6: 动手试一试
    id8: 回到整层
  chapters/09_compiler:
    id7: 思考题
    id8: 实验
  chapters/10_gpu_to_npu:
    ub: 两种报错：grid 超限和 UB 溢出
    id3: load 会被编译成什么
    id10: 思考题
    id11: 实验
  chapters/11_debug_and_ship:
    id10: 上线之后
    id15: 思考题
    id16: 实验
  chapters/reference/glossary:
    id3: 芯片
    id4: 编译器
    id5: 测量
  chapters/reference/trust:
    l2: 热 L2 与冷 L2
  labs/03_chip_and_profiler:
    id1: ''
  labs/04_sigmoid:
    ub: ''
    gelu: 为 GELU 设计 Tiling
  labs/05_layer_norm:
    rmsnorm: ''
    id1: 部分 RMSNorm：慢在哪一行
    id2: 逐头 RMSNorm：没有比较，也会退化
    id3: Add + RMSNorm：大量短行
  labs/06_softmax:
    id1: ''
    id2: 整个词表上的交叉熵
  labs/07_cube:
    id1: ''
    id2: 窄矩阵乘
    id3: 融合线性层：一次启动算完
  labs/08_attention:
    id3: Decode 阶段的分组查询注意力（GQA）
  labs/09_compiler:
    id3: 裁剪 autotune 搜索空间
  labs/10_gpu_to_npu:
    id1: 一遇长 prompt 就报错的门控
    id2: bias 的梯度
    id3: 码本反量化
  labs/11_debug_and_ship:
    kv: 综合项目：旋转位置编码与 KV Cache 写入
  solutions/03_chip_and_profiler:
    id1: ''
  solutions/04_sigmoid:
    ub: ''
    gelu: 为 GELU 设计 Tiling
  solutions/05_layer_norm:
    rmsnorm: ''
    id1: 部分 RMSNorm：慢在哪一行
    id2: 逐头 RMSNorm：没有比较，也会退化
    id3: Add + RMSNorm：大量短行
  solutions/06_softmax:
    id1: ''
    id2: 整个词表上的交叉熵
  solutions/07_cube:
    id1: ''
    id2: 窄矩阵乘
    id3: 融合线性层：一次启动算完
  solutions/08_attention:
    id3: Decode 阶段的分组查询注意力（GQA）
  solutions/09_compiler:
    id3: 裁剪 autotune 搜索空间
  solutions/10_gpu_to_npu:
    id1: 一遇长 prompt 就报错的门控
    id2: bias 的梯度
    id3: 码本反量化
  solutions/11_debug_and_ship:
    kv: 综合项目：旋转位置编码与 KV Cache 写入
