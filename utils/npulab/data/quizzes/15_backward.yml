- ask:
    en: "A layer computes `x + mlp(norm(x))`. You replace `norm` by a Triton launcher with no `autograd.Function`, and train. What happens?"
    zh: "某一层计算 `x + mlp(norm(x))`。把 `norm` 换成 Triton 启动函数，没有封装 `autograd.Function`，直接训练。结果会怎样？"
  choices:
    - say:
        en: "`backward()` raises an error that names the kernel"
        zh: "`backward()` 报错，并指出是哪个核函数"
      why:
        en: "torch does not know that a kernel ran. The loss still depends on other weights, so `backward()` has work to do and succeeds."
        zh: "torch 并不知道执行过核函数。loss 仍然依赖其他权重，所以 `backward()` 照常执行，不会报错。"
    - say:
        en: "torch derives the gradient from the kernel's source"
        zh: "torch 根据核函数的源码自动求导"
      why:
        en: "Autograd records only torch's operators. All it sees of a launcher is the `torch.empty_like`."
        zh: "autograd 只记录 torch 算子。对于启动函数，它只看得到 `torch.empty_like`。"
    - say:
        en: "It runs, and the norm's weight never changes"
        zh: "能训练，但 norm 的权重从不更新"
      why:
        en: "The kernel's output is a constant to torch. The weight gets no gradient, and earlier layers get only the part that comes through the addition."
        zh: "在 torch 看来，核函数的输出是常量。权重得不到梯度，前面的层也只能得到经残差加法传回的那部分梯度。"
      right: true
- ask:
    en: "Each of 40 cores sums `dw` over its rows in float32, and then adds its sum to a float32 `dw` with `tl.atomic_add`. What is the drawback?"
    zh: "40 个核各自用 float32 累加本核各行的 `dw`，再用 `tl.atomic_add` 加到 float32 的 `dw` 上。这种写法有什么缺点？"
  choices:
    - say:
        en: "The last bits can differ from run to run"
        zh: "多次运行，结果的末几位可能不同"
      why:
        en: "The cores finish in no fixed order, and float addition depends on the order. Partial sums and a second launch fix the order."
        zh: "各核完成的顺序不固定，而浮点加法的结果与顺序有关。先搬出部分和，再启动一次核函数求和，顺序就固定了。"
      right: true
    - say:
        en: "Two cores that add at once can lose one of the sums"
        zh: "两个核同时累加时，可能丢掉其中一个的结果"
      why:
        en: "That happens with a load, an add and a store. An atomic add prevents exactly this."
        zh: "先搬入、相加、再搬出才会有这个问题。原子加正是用来避免它的。"
    - say:
        en: "It moves about twice as many bytes"
        zh: "搬运量大约翻倍"
      why:
        en: "That was true of the kernel with one program per row. Forty rows of `dw` are very little beside thousands of rows of `x`."
        zh: "每行一个 program 的写法才是这样。与 `x` 的几千行相比，40 行 `dw` 可以忽略。"
- ask:
    en: "You have written a backward kernel for a bfloat16 model on a 910B. Which result is the best evidence that it is right?"
    zh: "你为 910B 上的 bfloat16 模型写了一个反向核函数。下面哪项结果最能说明它是正确的？"
  choices:
    - say:
        en: "The loss of the real model falls steadily for a thousand training steps"
        zh: "放进真实模型训练 1000 步，loss 一直平稳下降，没有出现异常"
      why:
        en: "A gradient with a whole term missing can still point downhill, as it did in this chapter."
        zh: "梯度即使少了整整一项，方向也可能大致正确，本章就有这样的例子。"
    - say:
        en: "`torch.library.opcheck` passes"
        zh: "通过了 `torch.library.opcheck`"
      why:
        en: "It tests the registration: the schema, the fake results and tracing. It compares your operator only with itself."
        zh: "它检查的是注册是否正确，即 schema、fake 结果和图追踪，只会拿算子与它自己比较。"
    - say:
        en: "In bfloat16, `dx` is within 5% of torch's"
        zh: "在 bfloat16 下，`dx` 与 torch 的误差小于 5%"
      why:
        en: "On long random rows, a missing term changes `dx` by less than that."
        zh: "对较长的随机行，漏掉一项造成的误差还不到 5%。"
    - say:
        en: "Run in float32, it matches float64 autograd to within rounding"
        zh: "用 float32 运行，与 float64 的 autograd 只差舍入误差"
      why:
        en: "In float32 a missing term is thousands of times larger than rounding. Check bfloat16 as well, for the casts and the accumulators."
        zh: "在 float32 下，漏项造成的误差比舍入误差大几千倍。bfloat16 也要测，用来检查类型转换和累加精度。"
      right: true
- ask:
    en: "A step has 4 ms of device time and takes 10 ms of wall time. Your Triton operators would save 0.5 ms of device time, and add 3 ms of Python. What should you do first?"
    zh: "某个训练 step 的 Device 耗时为 4 ms，端到端耗时为 10 ms。换用你的 Triton 算子后，Device 耗时可减少 0.5 ms，Python 开销会增加 3 ms。首先应该做什么？"
  choices:
    - say:
        en: "Swap them in: launches are asynchronous, so Python is hidden"
        zh: "直接替换：下发是异步的，Python 开销会被掩盖"
      why:
        en: "It is hidden only while the device has work queued. This device already waits for the host, so the step would take about 13 ms."
        zh: "只有 Device 上还有任务排队时才能掩盖。现在 Device 已经在等 Host，替换后 step 约需 13 ms。"
    - say:
        en: "Replay the step as a graph, or use a larger batch"
        zh: "用图模式重放整个 step，或者增大 batch"
      why:
        en: "The host is the limit. A graph removes its cost and a larger batch hides it. Only then does the saved device time count."
        zh: "瓶颈在 Host。图模式能去掉这部分开销，增大 batch 能掩盖它。在此之后，省下的 Device 耗时才有意义。"
      right: true
    - say:
        en: "Tune the tiles until the kernels save more"
        zh: "继续调 Tiling，让核函数再快一些"
      why:
        en: "Even with no device time at all, the host would need as long as before."
        zh: "即使 Device 耗时降到 0，Host 需要的时间也不会变。"
