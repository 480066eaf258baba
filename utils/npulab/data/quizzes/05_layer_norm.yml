- ask:
    en: "A kernel has a scalar ratio of 85% and a Block Dim of 40, on 40 vector cores. What do you do next?"
    zh: "芯片有 40 个 Vector 核，某算子的 Block Dim 为 40，Scalar 流水占比 85%。下一步该做什么？"
  choices:
    - say:
        en: "Launch fewer blocks, to save starting them"
        zh: "减少 Block 数，降低调度开销"
      why:
        en: "That helps when Block Dim is far above the core count. Here each core starts one block, so the scalar work is inside it."
        zh: "Block Dim 远大于核数时才有效。这里每个核只启动一个 Block，标量开销来自 Block 内部。"
    - say:
        en: "Make the tile larger, to speed up the transfers"
        zh: "加大分块，提高搬运效率"
      why:
        en: "The transfers are not the busy pipes. And a scalar loop runs over the whole tile, so more padding makes it slower."
        zh: "瓶颈不在搬运流水。而且标量循环要遍历整个分块，填充越多反而越慢。"
    - say:
        en: "Look at the cost of each line"
        zh: "查看每行代码的耗时"
      why:
        en: "The tiling is fine, so suspect a fallback. Find the line, then look in the IR for an `scf.for` that you did not write."
        zh: "分核没有问题，应怀疑标量退化。先定位到代码行，再到 IR 里找编译器生成的 `scf.for`。"
      right: true
- ask:
    en: "`start` is an int64 scalar, `offsets = start + tl.arange(0, 512)` and `mask = offsets < end`. Which use of `mask` makes a scalar loop?"
    zh: "`start` 是 int64 标量，`offsets = start + tl.arange(0, 512)`，`mask = offsets < end`。`mask` 的哪种用法会产生标量循环？"
  choices:
    - say:
        en: "`tl.load(ptr + offsets, mask=mask)`"
        zh: "`tl.load(ptr + offsets, mask=mask)`"
      why:
        en: "The compiler turns this mask into the length of the transfer, and never computes it. A profile may still blame a load's line, if the comparison is written there and also used elsewhere."
        zh: "编译器把这个掩码化为搬运长度，不会真的计算。不过，如果比较写在搬入那一行，又被别处用到，Profiling 可能把耗时记在这一行上。"
    - say:
        en: "`tl.where(mask, x, 0.0)`"
        zh: "`tl.where(mask, x, 0.0)`"
      why:
        en: "It needs a true or false for each element. `start` has widened the tile to int64, which the vector unit cannot compare."
        zh: "它需要逐元素的比较结果。分块已被 `start` 提升为 int64，而 Vector 单元不支持 int64 比较。"
      right: true
    - say:
        en: "Both: any int64 compare in the source is slow"
        zh: "两种都会：源码里有 int64 比较就会慢"
      why:
        en: "Only a compare that has to run is slow. The sigmoid kernel masked with int64 offsets and had no scalar loop."
        zh: "只有真正执行的比较才慢。sigmoid 的掩码用的也是 int64 偏移，却没有标量循环。"
- ask:
    en: "Rows have 4096 columns, and the kernel must be fast on CANN 8.5, 9.0 and 9.1. In which type do you compare column numbers for `tl.where`?"
    zh: "每行 4096 列，要求核函数在 CANN 8.5、9.0、9.1 上都有好的性能。`tl.where` 的条件该用什么类型比较列号？"
  choices:
    - say:
        en: "float32"
        zh: "float32"
      why:
        en: "All three compilers vectorize it, and it holds every integer up to 2^24 exactly."
        zh: "三个版本的编译器都能向量化，而且 2^24 以内的整数都能精确表示。"
      right: true
    - say:
        en: "int32"
        zh: "int32"
      why:
        en: "It is exact, and fast from CANN 9.0 on. But CANN 8.5's compiler makes a scalar loop of it."
        zh: "结果精确，从 CANN 9.0 起性能也好，但在 CANN 8.5 上会退化为标量循环。"
    - say:
        en: "float16"
        zh: "float16"
      why:
        en: "It is exact only up to 2048. Column 4095 rounds to 4096 and drops out, an error small enough to pass a loose test."
        zh: "只在 2048 以内精确。列号 4095 会舍入成 4096 而被漏掉；误差很小，精度阈值宽松时还测不出来。"
    - say:
        en: "int64"
        zh: "int64"
      why:
        en: "Column numbers do not need 64 bits, and all three compilers make a scalar loop of it."
        zh: "列号用不到 64 位，而且三个版本的编译器都会生成标量循环。"
- ask:
    en: "The float32 compare fixed `tl.where`. Should you give the same float32 mask to `tl.load` and `tl.store`?"
    zh: "改用 float32 比较后，`tl.where` 的问题解决了。要不要把这个 float32 掩码也传给 `tl.load` 和 `tl.store`？"
  choices:
    - say:
        en: "Yes: it saves one comparison"
        zh: "要：可以少做一次比较"
      why:
        en: "The integer mask of a transfer is never computed, so there is nothing to save."
        zh: "搬运用的整数掩码本来就不会计算，没有可省的。"
    - say:
        en: "No: a transfer may run past the tensor"
        zh: "不要：搬运可能越界"
      why:
        en: "The compiler cannot turn a float mask into a length. It moves the whole tile, and on the last row the padding is outside the tensor."
        zh: "编译器无法把浮点掩码化为搬运长度，只能搬运整个分块；到了最后一行，填充部分就落在张量之外。"
      right: true
    - say:
        en: "It makes no difference: the two masks are equal"
        zh: "没有区别：两个掩码的值完全相同"
      why:
        en: "Their values are equal, so the emulator's results are too. But they compile to different transfers."
        zh: "值确实相同，模拟器的结果也一样，但编译出的搬运指令不同。"
