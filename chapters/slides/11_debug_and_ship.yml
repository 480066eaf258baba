- en: |
    # A kernel that passes its test and runs fast is half done
    Others will give it data that you never tried, run it for a week, and upgrade the compiler under it.
    Notes: About 75 minutes. One small operator goes from a bug that its test missed to the report for a pull request.
  zh: |
    # 测试通过、性能达标，工作才做完一半
    别人会喂给它你没试过的数据，让它连跑一周，还会升级它底下的编译器。
    Notes: 约 75 分钟。以一个小算子为例，从测试漏掉的 bug 开始，一直做到可以随 PR 提交的性能报告。

- show: [{code: "def draft_kernel(", lines: ["def draft_kernel", "tl.store"]}]
  en: |
    # This kernel passes its test, and makes a model worse
    It scales each float16 row to a length of 1. There is no exception and no NaN.
    Notes: It has a mask and an other, and it sums in float32. Do not let the class stare at it for long: bisecting, shrinking and isolating are faster than rereading, because every step makes progress.
  zh: |
    # 这个核函数通过了测试，却让模型精度下降
    它把 float16 的每一行缩放到长度为 1。没有异常，也没有 NaN。
    Notes: 它有掩码，有 other，求和也用了 float32。不要让学员盯着代码看太久：二分、最小化、定界比反复读代码更快，因为每一步都有进展。

- show: [{output: "good, bad, runs = 0, 12, []"}]
  en: |
    # Bisect: each run halves the layers under suspicion
    Use our kernel in the first few of 12 layers, and torch's in the rest. The error does not creep up; it jumps.
    Notes: Four runs are enough for 12 layers, and seven for 80. Take the failing layer's input from a good run, and the model is no longer needed. The same search works on commits and on versions of CANN.
  zh: |
    # 二分：每运行一次，可疑的层就少一半
    12 层中，前几层用我们的核函数，其余用 torch。误差不是逐渐累积，而是突然跳变。
    Notes: 12 层最多 4 次，80 层也只要 7 次。从正确的那次运行中取出该层的输入，之后就不再需要模型了。同样的方法也适用于提交记录和 CANN 版本。

- show: [{code: "def shrink(", lines: ["def shrink", "    return x"]}, {output: "assert smallest.shape"}]
  en: |
    # Shrink: keep the half that still fails, down to one number
    Notes: One number is enough, which rules out masks, strides and the grid: the fault depends on a value. Had the shrinking stopped at a width one past the tile, the shape would have been the clue.
  zh: |
    # 最小化：保留仍然出错的那一半，直到只剩一个数
    Notes: 一个数就能复现，说明与掩码、步长和 grid 无关，问题出在数值上。如果停在比分块多一列的宽度上，线索就是形状。

- show: [{output: "def probe_kernel("}]
  en: |
    # Isolate: the square overflows float16 before the cast
    `(x * x).to(tl.float32)` casts one step too late. Cast as you load.
    Notes: Test one layer of the software at a time, and blame the compiler last. The largest float16 is 65,504, so anything from 256 up overflows when squared. torch.randn never gives such values, and language models do. Keep the reproduction as a test.
  zh: |
    # 定界：还没转成 float32，平方就已经溢出了
    `(x * x).to(tl.float32)` 转换得晚了一步，应当在搬入时就转换。
    Notes: 逐层单独验证，最后才怀疑编译器。float16 最大是 65,504，256 及以上的数平方后就会溢出。torch.randn 不会产生这样的值，大模型却会。把复现用例留作测试。

- en: |
    # The emulator finds faults that a test can pass
    | fault | why the test may pass |
    |---|---|
    | several programs update one address | they happened to run in turn |
    | a masked load has no `other` | no row was all negative |
    | an offset wraps in int32 | the tensor was small |
    | a load or store has no mask | nothing important lay next to it |

    Run `npulab run SCRIPT`, and treat its warnings as failures.
    Notes: They are found only for the data of that run, so give it ragged shapes and large indices. A clean run is no proof for a board, which executes the compiled code. On a board the traceback may name a later line, since launches are queued; npulab explain knows CANN's messages.
  zh: |
    # 模拟器能发现测试通过也可能存在的错误
    | 错误 | 测试为什么可能通过 |
    |---|---|
    | 多个 program 更新同一个地址 | 恰好是依次执行的 |
    | 带掩码的 load 没写 `other` | 没有全为负数的行 |
    | 偏移在 int32 中回绕 | 张量不够大 |
    | 搬入或搬出没加掩码 | 相邻的内存恰好无关紧要 |

    运行 `npulab run SCRIPT`，并把警告当作失败。
    Notes: 只能发现本次数据触发的问题，所以要给它带尾块的形状和很大的下标。上板执行的是编译后的代码，模拟器通过不等于上板没问题。任务是异步下发的，上板报错时的调用栈可能指向后面的行；npulab explain 能识别 CANN 的报错。

- show: [{output: "def sum_error("}]
  en: |
    # A long sum drifts: accumulate in float32, and rarely with Kahan
    Notes: These are sums of copies of 0.1. In float16 the total stops at 256, where values are 0.25 apart. Kahan summation puts back what each addition rounded away, for three more vector operations. Use it only when each lane takes thousands of additions and the last digits matter.
  zh: |
    # 累加越长误差越大：用 float32，必要时才用 Kahan 求和
    Notes: 图中是反复累加 0.1 的误差。float16 的和到 256 就不再增长，因为相邻值的间隔已是 0.25。Kahan 求和把每次舍掉的部分补回去，代价是多三次向量运算。只有每个位置要累加几千次、末几位又很重要时才用。

- show: [{output: "def rows_of(", item: 2, without: [caption]}]
  en: |
    # Evaluate small, middle and large: each has its own bottleneck
    Small shapes are all launch, and large ones wait for HBM. This middle one fits in L2, so arithmetic limits it, and float16 is no faster.
    Notes: The arithmetic is float32 for every dtype. The large shape alone would show none of this. Give the Ratio to torch_npu for every row, the losses too, and let the launcher call the built-in where it wins.
  zh: |
    # 小、中、大三种规模都要评估，瓶颈各不相同
    小规模全是启动开销，大规模受限于 HBM。图中的中等规模 L2 放得下，瓶颈是计算，float16 并不更快。
    Notes: 无论哪种数据类型，计算都用 float32。只测大规模，这些都看不到。每一行都要给出相对 torch_npu 的 Ratio，劣化的也不例外；内置算子更快的场景，让启动函数直接调用它。

- en: |
    # A reviewer should be able to check the report without you
    | part | holds |
    |---|---|
    | basics | shapes, dtypes, chip, versions, how it was timed |
    | metrics | duration, bandwidth, pipe ratios |
    | bottleneck | memory, compute or latency, and the evidence |
    | advice | what is left to do, with the gain to expect |

    `npulab report` writes all four, from msprof's files or a saved profile.
    Notes: Put the Ratio table beside it. A low utilisation is a place to look and not yet a fault: when one pipe is the bottleneck, the others are meant to wait.
  zh: |
    # 报告要让评审者不问你也能核实
    | 部分 | 内容 |
    |---|---|
    | 基本信息 | 形状、类型、芯片、版本、计时方法 |
    | 性能指标 | 耗时、带宽、流水占比 |
    | 瓶颈分析 | 访存、计算还是延迟，以及依据 |
    | 优化建议 | 还能做什么，预期收益多少 |

    `npulab report` 可根据 msprof 的文件或保存的结果生成这四部分。
    Notes: 再附上 Ratio 表。利用率低只是线索，不一定是问题：某条流水成为瓶颈时，其他流水本来就该等待。

- en: |
    # Three problems appear only in service
    | symptom | usual cause | guard |
    |---|---|---|
    | slower after an upgrade | the compiler chose otherwise | compare saved profiles |
    | memory grows for days | a view keeps its whole tensor | `clone()` what you keep |
    | wrong with two streams | no order between them | `wait_stream`, both ways |
    Notes: After an upgrade, compare the compiler's decisions, which have no noise. A kernel cannot leak, so a leak is a forgotten reference. The emulator runs everything in order, so test streams on a board. Hand out the one-page checklist.
  zh: |
    # 有三类问题，上线之后才会出现
    | 现象 | 常见原因 | 对策 |
    |---|---|---|
    | 升级后性能劣化 | 编译器的决策变了 | 与保存的结果对比 |
    | 内存持续增长 | 视图引用着整个张量 | 要保留的先 `clone()` |
    | 多流时才出错 | 流之间没有顺序 | 双向 `wait_stream` |
    Notes: 升级后先对比编译器的决策，它没有噪声。核函数本身不会泄漏内存，泄漏都是忘了释放的引用。模拟器按顺序执行一切，多流问题要上板测。把一页纸的检查清单发给学员。
