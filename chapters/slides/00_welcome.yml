- en: |
    # Two kernels give the same answer, and one takes ten times as long
    This course teaches you to see why, and to fix it. You need Python and PyTorch tensors. You need no CUDA, no C++ and no NPU.
    Notes: Huawei's own compiler runs on an ordinary Linux machine, and npulab works out from its output where the time goes. With a board, the same notebooks measure.
  zh: |
    # 两个核函数结果相同，耗时却相差十倍
    这门课教你找出原因并加以优化。只需会用 Python 和 PyTorch 张量，不需要 CUDA、C++，也不需要 NPU。
    Notes: 华为的编译器可以在普通 Linux 机器上运行，npulab 根据编译结果推算耗时的去向。有 NPU 时，同样的 Notebook 直接上板实测。

- show: [{output: "The loop: write, run", without: [caption]}]
  en: |
    # Every chapter repeats one loop
    Notes: We go round until the kernel is close to the least time that the chip allows. The next slides go round once, in two minutes.
  zh: |
    # 每一章都在重复同一个循环
    Notes: 反复迭代，直到耗时接近芯片允许的下限。接下来几页用两分钟走完一遍。

- show: [{code: "def square_kernel("}]
  en: |
    # Write: one small program squares each tile of a vector
    Notes: Do not explain the details: they come in chapter 2. Point only at BLOCK_SIZE, the number of elements in a tile.
  zh: |
    # 编写：把向量切成分块，每个 program 对一块求平方
    Notes: 不必讲细节，第 2 章会逐行解释。只需指出 BLOCK_SIZE 是一个分块的元素个数。

- show: [{output: "result = npulab.profile(square"}]
  en: |
    # Profile: the time goes into starting programs, not into squaring
    Notes: Each bar is a part of the chip: two move data, the vector unit multiplies, and the scalar unit controls the others. The floor is the time needed just to move the data. The chip has a few dozen cores, and we gave it thousands of programs.
  zh: |
    # 性能分析：时间花在启动 program 上，而不是计算上
    Notes: 每根条是芯片的一个部件：两个负责搬运，Vector 负责乘法，Scalar 负责控制。理论耗时是仅搬运数据所需的时间。芯片只有几十个核，我们却下发了几千个 program。

- en: |
    # Predict: is the largest tile the fastest?
    Each program costs time to start, and larger tiles mean fewer programs.
    Answer: Only while it fits. A core works on a tile in its unified buffer (UB), which holds 192 KiB. A tile of 65,536 float32 values is 256 KiB, and the compiler refuses it.
    Notes: Take a vote first. Chapter 4 shows how to have few programs and small pieces at once.
  zh: |
    # 先猜一猜：分块是不是越大越快？
    每个 program 都有启动开销，而分块越大，program 越少。
    Answer: 前提是放得下。每个核在自己的统一缓冲区（UB）里处理分块，UB 只有 192 KiB。65,536 个 float32 是 256 KiB，编译会报错。
    Notes: 先举手表决。第 4 章会讲如何同时做到 program 少、分块小。

- show: [{output: "npulab.explore(", without: [timeline]}]
  en: |
    # Fix: one number makes it many times faster, up to a limit
    Notes: Drag the slider to the right, one step at a time. The last stop is a limit of the hardware, in the compiler's own words. The rest of the course is about which number to change, and what to do when none helps.
  zh: |
    # 优化：改一个数就快了很多倍，直到碰上硬件限制
    Notes: 把滑块逐档拖到最右端。最后一档是编译器报出的硬件限制。后面的课程讲的就是该改哪个数，以及改数不管用时怎么办。

- en: |
    # Every time says where it came from
    | Target | You need | Times are marked |
    |---|---|---|
    | `cpu` | a Linux machine | estimated |
    | `npu` | an Ascend board | measured |
    | `npu-sim` | CANN, but no board | simulated |
    | `cuda` | an NVIDIA GPU | measured (GPU) |

    *Published* marks someone else's measurement. Use estimates to find a cause; use a board before you quote a time.
    Notes: On cpu, what fits in UB and which instructions appear are facts of the compiler's output; only the time is estimated. Say plainly that the course was written without a board: the npu and npu-sim targets have not yet run on the real thing.
  zh: |
    # 每个耗时都标明来源
    | 运行目标 | 需要 | 耗时标记 |
    |---|---|---|
    | `cpu` | 一台 Linux 机器 | 估算 |
    | `npu` | 昇腾设备 | 实测 |
    | `npu-sim` | CANN，无需设备 | 仿真 |
    | `cuda` | NVIDIA GPU | 实测（GPU） |

    “公开数据”指他人公布的实测值。估算用来定位原因；对外引用耗时之前，请先上板。
    Notes: 在 cpu 上，UB 是否放得下、生成了哪些指令，都是编译结果，只有耗时是估算的。请向学员说明：本课程编写时没有 NPU，npu 和 npu-sim 两个目标尚未在真实环境中运行过。
