- en: |
    # Which program touches which element?
    A kernel describes the work of one program. The chip runs many copies, and each must find its own share of the data.
    Notes: About an hour. Nearly every bug in a first kernel comes down to this question. The tensors are tiny, so that the class can check each element by eye.
  zh: |
    # 哪个 program 访问哪个元素？
    核函数描述的是单个 program 的工作。芯片同时运行它的许多实例，每个实例都要找到自己负责的数据。
    Notes: 约 1 小时。初学者的 bug 几乎都能归结到这个问题。本章的张量都很小，可以逐个元素核对。

- show: [{code: "def sign_in_kernel("}, {code: "sign_in_kernel[(5,)]"}, {output: "sign_in_kernel[(5,)]"}]
  en: |
    # Only `tl.program_id` tells one program from another
    Notes: The grid, in square brackets, says how many programs to start. A tensor arrives as a pointer, and a kernel stores its results through one. The kernel does not know how long the tensor is: covering it is our job.
  zh: |
    # 各个 program 只靠 `tl.program_id` 区分
    Notes: 方括号里的 grid 指定启动多少个 program。张量以指针的形式传入，结果也通过指针写回。核函数不知道张量有多长，覆盖全部元素是我们的责任。

- show: [{code: "def first_block_kernel("}]
  en: |
    # Predict: which elements do three such programs write?
    A program works on a *tile*. Here `BLOCK_SIZE` is 8, and the tensors have 24 elements.
    Answer: The same eight, three times over. Nothing depends on `tl.program_id`.
    Notes: tl.arange gives a vector of offsets, and one load fetches them all. A tile's size is a tl.constexpr, because the compiler sets memory aside for it. Two programs that store to one element are nearly always a bug.
  zh: |
    # 先猜一猜：启动三个这样的 program，会写哪些元素？
    每个 program 处理一个**分块**。这里 `BLOCK_SIZE` 为 8，张量有 24 个元素。
    Answer: 同样的 8 个元素，写了三遍。核函数没有用到 `tl.program_id`。
    Notes: tl.arange 生成一组偏移，一次 load 全部搬入。分块大小必须是 tl.constexpr，因为编译器要为它分配空间。多个 program 写同一个元素，几乎一定是 bug。

- show:
    - {code: "def every_block_kernel(", lines: ["start =", "tl.store"]}
    - {output: "x = torch.arange(20.0"}
  en: |
    # Each program skips the tiles before it, and the last may overrun
    Three programs, tiles of 8, and a tensor of only 20 elements:
    Notes: With 24 elements this kernel is right. Real lengths are rarely a multiple of the tile. npulab names the line, the program and the offset; a board may report nothing, and damage some other tensor.
  zh: |
    # 每个 program 跳过前面的分块，但尾块可能越界
    三个 program，分块为 8，而张量只有 20 个元素：
    Notes: 元素数是 24 时，这个核函数是正确的。但实际长度很少恰好是分块的整数倍。npulab 会指出行号、program 和偏移；上板则可能毫无提示，只是踩坏别的张量。

- show:
    - {code: "def negate_kernel(", lines: ["offsets =", "tl.store"]}
    - {output: "npulab.accesses(negate, x)", without: [caption]}
  en: |
    # A mask switches off the lanes past the end
    Notes: A square is an element, its number is its offset, and its colour is the program. This is the picture to aim for: every element of the output has exactly one colour. The last program computes eight addresses and uses four. Both the load and the store need the mask.
  zh: |
    # 用掩码屏蔽越界的位置
    Notes: 一个方格是一个元素，数字是偏移，颜色代表 program。这就是理想的图：输出的每个元素恰好一种颜色。最后一个 program 算出 8 个地址，只用 4 个。搬入和搬出都要加掩码。

- show:
    - {code: "def column_kernel(", lines: ["rows = tl.arange", "tl.store"]}
    - {output: "npulab.accesses(column, matrix, 2)", without: [caption, small-print]}
  en: |
    # Memory has no rows: strides turn an index into an offset
    $\text{offset} = \text{row} \times \text{row stride} + \text{column} \times \text{column stride}$. Here one program copies column 2.
    Notes: Transposing moves no data; it only swaps the strides. So a launcher passes x.stride() and does not guess it from the shape. Scattered loads like this are correct but slow, as chapter 10 shows.
  zh: |
    # 内存里没有行列，下标靠步长换算成偏移
    偏移 = 行号 × 行步长 + 列号 × 列步长。下面用一个 program 取出下标为 2 的列。
    Notes: 转置不搬动数据，只是交换步长。所以启动函数要传入 x.stride()，不能凭形状猜。这种离散访存结果正确但很慢，见第 10 章。

- show: [{code: "def outer_kernel(", lines: ["rows = tl.program_id", "tl.store"]}]
  en: |
    # A tile with two axes is built by broadcasting
    This outer product has a 6 × 13 output and 4 × 8 tiles. How many programs run, and how many elements does the last one store?
    Answer: 2 × 2 programs. The last stores 2 rows of 5, and masks off its other 22 lanes.
    Notes: The offsets are a column of row starts plus a row of column numbers, as in torch. The grid has two axes too. A tile can pass the edge on two sides, so its mask has two conditions.
  zh: |
    # 二维分块的偏移由广播得到
    这个外积的输出是 6 × 13，分块是 4 × 8。共有几个 program？最后一个写多少个元素？
    Answer: 2 × 2 个 program。最后一个写 2 行 5 列，其余 22 个位置被屏蔽。
    Notes: 偏移等于一列行首偏移加上一行列号，与 torch 的广播相同。grid 也是二维的。分块可能在两个方向上越界，所以掩码有两个条件。

- show: [{code: "def hasty_kernel(", lines: ["row, cols =", "tl.store"]}]
  en: |
    # Predict: what does this sum of exponentials give?
    A row holds five zeros, and `BLOCK_SIZE` is 8. Since $e^0 = 1$, the sum should be 5.
    Answer: It gives 8. The three masked lanes hold `other`, and `tl.exp` turns each into 1. A mask guards memory; it does not stop arithmetic.
    Notes: A reduction combines the lanes of a tile into one number. A masked load still gives a full tile. npulab's cpu target warns of this; a board gives the wrong sum with no warning.
  zh: |
    # 先猜一猜：这个指数和等于多少？
    一行有 5 个 0，`BLOCK_SIZE` 为 8。因为 $e^0 = 1$，结果应该是 5。
    Answer: 结果是 8。被屏蔽的 3 个位置填的是 `other`，经过 `tl.exp` 都变成了 1。掩码只管访存，不管计算。
    Notes: 归约把分块的各个位置合并成一个数。带掩码的搬入得到的仍是完整的分块。npulab 的 cpu 目标会给出警告，上板则只会悄悄算错。

- show: [{code: "def sum_exp_kernel(", lines: ["row, cols =", "tl.store"]}, {output: "sum_exp(sum_exp_kernel, zeros)"}]
  en: |
    # Make the spare lanes harmless just before a reduction
    With `tl.where`, three rows of five zeros give the right sums.
    Notes: The spare lanes must hold a value that changes nothing at the moment of the reduction. With rows of 8 or 128 elements the hasty kernel passes its test, so always test a shape that does not fill the tile.
  zh: |
    # 归约之前，把多余的位置设成不影响结果的值
    加上 `tl.where` 后，三行各 5 个 0 的结果都正确了。
    Notes: 关键是归约那一刻这些位置的值。行长为 8 或 128 时，前一个核函数也能通过测试，所以一定要测填不满分块的形状。

- show:
    - {code: "def dealt_kernel(", lines: ["first =", "offsets ="]}
    - {output: "npulab.accesses(negate_dealt, x)", without: [caption]}
  en: |
    # With a loop, any number of programs can share the tiles
    Notes: Two programs share 22 elements in tiles of four, so the colours take turns. Within one program the iterations run in order, and a variable can carry a result from one to the next.
  zh: |
    # 有了循环，任意数量的 program 都能分完所有分块
    Notes: 两个 program 处理 22 个元素，分块为 4，所以颜色交替出现。同一个 program 内各次迭代顺序执行，变量可以把结果带到下一次迭代。

- show: [{output: "npulab.explore(", without: [findings, timeline]}]
  en: |
    # More programs help only until the cores run out
    Notes: Four million elements, in tiles of 4096. Move up from one program, and look only at the times. The chip has a limited number of cores, they share one memory, and each program costs something to start. That is the next chapter.
  zh: |
    # program 并非越多越快，核用满之后就没有收益了
    Notes: 400 万个元素，分块为 4096。从 1 个 program 开始逐档增加，只看耗时。芯片的核数有限，各核共用内存带宽，每个 program 还有启动开销。这正是下一章的内容。
