- ask:
    en: "A vector has 1,000 elements and `BLOCK_SIZE` is 256. How many programs must the grid have?"
    zh: "向量有 1000 个元素，`BLOCK_SIZE` 为 256。grid 需要多少个 program？"
  choices:
    - say: {en: "3, which is `1000 // 256`", zh: "3 个，即 `1000 // 256`"}
      why:
        en: "Three programs cover 768 elements. The other 232 are never written, and no error tells you so."
        zh: "3 个 program 只覆盖 768 个元素。剩下的 232 个不会被写入，而且没有任何报错。"
    - say: {en: "4, with a mask", zh: "4 个，并加掩码"}
      right: true
      why:
        en: "`triton.cdiv(1000, 256)` is 4. The last tile has 232 elements, and the mask turns off its other 24 lanes."
        zh: "`triton.cdiv(1000, 256)` 等于 4。尾块只有 232 个有效元素，其余 24 个位置用掩码屏蔽。"
    - say: {en: "1,000, one for each element", zh: "1000 个，每个元素一个"}
      why:
        en: "That is how CUDA's threads work. A Triton program works on a whole tile, here 256 elements."
        zh: "这是 CUDA 线程的思路。Triton 的一个 program 处理一整个分块，这里是 256 个元素。"
- ask:
    en: "A kernel takes `tl.max` of a row that is shorter than its tile. What should `other` be in the masked load?"
    zh: "核函数对一行数据做 `tl.max`，行长小于分块。带掩码的 `tl.load` 中，`other` 应该取什么？"
  choices:
    - say: {en: "0, as for a sum", zh: "0，与求和相同"}
      why:
        en: "This passes most tests with random data. If a whole row is negative, the padding wins and the result is 0."
        zh: "用随机数据测试多半能通过。但如果整行都是负数，最大值就会取到填充的 0。"
    - say: {en: "Nothing: the reduction skips masked lanes", zh: "不用填，归约会跳过被屏蔽的位置"}
      why:
        en: "The mask belongs to the load alone. `tl.max` sees every lane, and without `other` the masked ones hold undefined values."
        zh: "掩码只对这次搬入有效。`tl.max` 会计算所有位置，不指定 `other` 时，被屏蔽位置的值是未定义的。"
    - say: {en: "Minus infinity", zh: "负无穷"}
      right: true
      why:
        en: "Pad with the value that cannot change the result: minus infinity for a maximum, 0 for a sum."
        zh: "填充值不能影响结果：求最大值填负无穷，求和填 0。"
- ask:
    en: "`x` is a contiguous float32 matrix of 8 rows and 100 columns. Which pointer reaches `x[2, 5]`?"
    zh: "`x` 是 8 行 100 列的连续 float32 矩阵。哪个指针指向 `x[2, 5]`？"
  choices:
    - say: {en: "`x_ptr + 2 * 100 + 5`", zh: "`x_ptr + 2 * 100 + 5`"}
      right: true
      why:
        en: "Offsets count elements, and one row down is `x.stride(0)` elements: 100 here."
        zh: "偏移以元素为单位，每下移一行增加 `x.stride(0)`，这里是 100。"
    - say: {en: "`x_ptr + (2 * 100 + 5) * 4`", zh: "`x_ptr + (2 * 100 + 5) * 4`"}
      why:
        en: "A float32 has 4 bytes, but the pointer knows its type. This reaches element 820, past the end."
        zh: "float32 确实占 4 字节，但指针自带类型，不用再乘。这样会访问第 820 个元素，已经越界。"
    - say: {en: "`x_ptr + 2 * 128 + 5`, if the tile has 128 columns", zh: "`x_ptr + 2 * 128 + 5`（分块为 128 列时）"}
      why:
        en: "The tile is padded on the chip, but the tensor in GM is not. Addresses follow the tensor's stride."
        zh: "填充只发生在片上的分块里，GM 中的张量没有填充。地址要按张量的步长计算。"
- ask:
    en: "Why is `BLOCK_SIZE` declared as `tl.constexpr`?"
    zh: "为什么 `BLOCK_SIZE` 要声明为 `tl.constexpr`？"
  choices:
    - say: {en: "So that one compiled kernel serves every value of it", zh: "为了让一次编译的结果适用于它的所有取值"}
      why:
        en: "It is the opposite: each new value of a `tl.constexpr` compiles the kernel again."
        zh: "正好相反：`tl.constexpr` 每换一个取值，核函数就要重新编译一次。"
    - say: {en: "A tile's shape is fixed when compiling", zh: "分块的形状必须在编译期确定"}
      right: true
      why:
        en: "`tl.arange(0, BLOCK_SIZE)` makes a tile, and the compiler must know its size to give it a place in UB."
        zh: "`tl.arange(0, BLOCK_SIZE)` 生成一个分块，编译器要知道它的大小，才能在 UB 中分配空间。"
    - say: {en: "It tells the chip how many cores to use", zh: "它告诉芯片要用多少个核"}
      why:
        en: "The grid sets the number of programs. `BLOCK_SIZE` affects it only because the launcher computes the grid from it."
        zh: "program 的个数由 grid 决定。`BLOCK_SIZE` 有影响，只是因为启动函数用它来计算 grid。"
