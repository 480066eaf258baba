- en: |
    # A Triton kernel has no gradient, and torch may not tell you
    We write the missing half of RMSNorm, hand both halves to torch, and ask how much faster a whole model becomes.
    Notes: About an hour and a half. The class needs the many-rows kernel of chapter 5, the online sum of chapter 6, and the chain rule.
  zh: |
    # Triton 核函数没有梯度，而 torch 未必会提醒你
    为 RMSNorm 补上反向，把前向和反向交给 torch，再看整网快了多少。
    Notes: 约一个半小时。学员需要了解第 5 章的多行核函数、第 6 章的在线求和，以及链式法则。

- show: [{code: "y, _ = rms_norm_fwd(x, w)", lines: ["y, _ =", "print("]}, {output: "y, _ = rms_norm_fwd(x, w)"}]
  en: |
    # Behind a residual connection, `backward()` succeeds and is wrong
    `x` and `w` both require a gradient, and `y` comes from our kernel.
    Notes: To torch, y is a constant that came from torch.empty_like. x gets only the gradient of the addition, and w gets none. An optimizer skips such a weight with no warning.
  zh: |
    # 有残差连接时，`backward()` 不报错，梯度却是错的
    `x` 和 `w` 都需要梯度，`y` 来自我们的核函数。
    Notes: 在 torch 看来，y 只是 torch.empty_like 得到的常量。x 只得到加法那一路的梯度，w 则没有梯度。优化器会悄悄跳过这样的权重。

- en: |
    # RMSNorm's backward pass is two sums
    Forward: $y_j = w_j\,\hat{x}_j$, where $\hat{x}_j = r\,x_j$ and $r$ is 1 over the row's RMS.

    $$c = \frac{1}{N}\sum_k w_k\,dy_k\,\hat{x}_k \qquad dx_j = r\,(w_j\,dy_j - c\,\hat{x}_j)$$

    $$dw_j = \sum_i dy_{ij}\,\hat{x}_{ij}$$

    `dx` sums along one row. `dw` sums down each column, through every program's rows.
    Notes: x_j changes the output directly and through r, which gives the two terms of dx. Test a formula in torch before you write its kernel, or a wrong result has two possible causes.
  zh: |
    # RMSNorm 的反向就是两个归约
    前向：$y_j = w_j\,\hat{x}_j$，其中 $\hat{x}_j = r\,x_j$，$r$ 是该行均方根的倒数。

    $$c = \frac{1}{N}\sum_k w_k\,dy_k\,\hat{x}_k \qquad dx_j = r\,(w_j\,dy_j - c\,\hat{x}_j)$$

    $$dw_j = \sum_i dy_{ij}\,\hat{x}_{ij}$$

    `dx` 在一行之内归约；`dw` 沿列归约，涉及所有 program 的行。
    Notes: x_j 既直接影响输出，又通过 r 影响输出，dx 的两项由此而来。写核函数之前先用 torch 验证公式，否则出错时分不清是哪一步的问题。

- show: [{output: "Each core sums its own rows in UB"}]
  en: |
    # Sum a weight's gradient within each core, then across cores
    Notes: Each core keeps its own dw in UB, in float32, and stores it once. Programs cannot wait for each other, but a launch waits for the one before it. Every load needs other=0.0, since padding rows are now added in.
  zh: |
    # 权重梯度先做核内归约，再做核间归约
    Notes: 每个核在 UB 里用 float32 累加自己的 dw，最后搬出一次。program 之间不能互相等待，但后一次启动会等前一次结束。填充的行现在也会参与累加，所以每个 load 都要写 other=0.0。

- show: [{output: '"an atomic add per row": atomic', without: [pipes]}]
  en: |
    # Two launches beat an atomic add for each row
    Partial sums also give the same bits in every run. Atomics add in no fixed order.
    Notes: The atomic version has too many blocks, and moves twice the bytes. The model does not know what happens when 40 cores add to one address, so a board may be slower still. One atomic per core is fair for speed, but then a step cannot be replayed exactly.
  zh: |
    # 启动两次，反而快过每行一次原子加
    部分和的结果每次都逐位相同，而原子加的顺序不固定。
    Notes: 原子加的版本 Block 太多，搬运量还多一倍。模型不知道 40 个核同时写一个地址会怎样，上板可能更慢。每核一次原子加在性能上可行，但训练就无法精确复现了。

- show: [{code: "class RMSNormFunction(", lines: ["class RMSNormFunction", "return dx, dw, None"]}]
  en: |
    # `autograd.Function` joins the two halves
    Save what is small, and compute the rest again. torch chooses the strides of `dy`, so the launcher makes it contiguous.
    Notes: backward returns one gradient for each input of forward. From a plain sum, dy has strides of zero: one number in memory. If the model is compiled or exported, register a torch.library operator with a fake function, as the chapter shows.
  zh: |
    # 用 `autograd.Function` 绑定前向和反向
    只保存小的张量，其余的重新计算。`dy` 的步长由 torch 决定，启动函数要先把它转成连续的。
    Notes: forward 有几个输入，backward 就返回几个梯度。对输出直接求和时，dy 的步长为 0，内存里只有一个数。模型需要编译或导出时，按正文的做法用 torch.library 注册算子和形状推导。

- show: [{output: "def check(norm, dtype)"}]
  en: |
    # Check gradients against float64 on the CPU, in float32 too
    These are relative errors. `rms_norm_wrong` lacks a whole term of `dx`, and is only a few percent off.
    Notes: gradcheck needs float64, which the vector unit lacks; in float32 even torch's own operator fails it. In bfloat16 a loose tolerance would pass the wrong gradient. A test is worth something only if it can fail.
  zh: |
    # 以 CPU 上的 float64 为基准校验梯度，float32 也要测
    表中是相对误差。`rms_norm_wrong` 的 `dx` 少了整整一项，误差却只有百分之几。
    Notes: gradcheck 需要 float64，而 Vector 单元不支持；用 float32 的话，连 torch 自己的算子都通不过。在 bfloat16 下，容差稍宽就会放过错误的梯度。能失败的测试才有价值。

- show: [{output: "All three losses fall", without: [caption]}]
  en: |
    # A falling loss proves nothing about a backward kernel
    Three copies of a model train from the same weights.

    The wrong gradient learns too. Only our kernels follow torch to within rounding.
    Notes: A gradient only has to point roughly downhill. Compare step by step, in float32, over a short run: in bfloat16, or over thousands of steps, even two right implementations drift apart.
  zh: |
    # loss 在下降，并不能说明反向算子是对的
    三份模型从相同的权重开始训练。

    梯度错了也能学。只有我们的核函数与 torch 仅差舍入误差。
    Notes: 梯度只要大致指向下坡就能学。应当用 float32 在较短的训练中逐步对比：用 bfloat16 或训练几千步，两个正确的实现也会逐渐偏离。

- show: [{output: 'calls = {"step-norm": 25'}, {output: "predicted = step_us /"}]
  en: |
    # A step gains the sum of what its operators saved
    Each operator is more than twice as fast, but most of a training step is matmuls and attention.
    Notes: Multiply each saving by its number of calls, and subtract the sum from the step: Amdahl's law again. These were measured on a GPU. The method carries over to an NPU; the numbers do not. Take as baseline the best operator that you could have called.
  zh: |
    # 整个 step 的收益，是各算子省下的时间之和
    两个算子都快了一倍以上，但训练 step 的大部分时间在矩阵乘和注意力上。
    Notes: 每个算子省下的时间乘以调用次数，再从 step 的耗时里减去，这又是 Amdahl 定律。这些是 GPU 上的实测值：方法适用于 NPU，数字不适用。基线要选现成算子里最快的。

- show: [{output: "except where the host limits it"}]
  en: |
    # Where the host is the limit, a faster kernel can lose
    Notes: Each of our calls runs a Python Function and Triton's launcher, where torch's is one call into C++. With a batch of 1 the device finishes each kernel before the next is launched. The fix is a graph, replayed with no Python. Report both device time and wall time. This step has not been timed on an NPU.
  zh: |
    # 瓶颈在 Host 时，更快的核函数也可能让整网变慢
    Notes: 我们的每次调用都要执行 Python 的 Function 和 Triton 的启动代码，torch 的算子则只是一次 C++ 调用。batch 为 1 时，下一个还没下发，设备就已经算完了。解法是图模式，重放时不经过 Python。Device 耗时和端到端耗时都要报告。这个 step 没有在 NPU 上测过。
