- ask:
    en: "A kernel splits its rows over 40 cores. It is right for 40 rows, and wrong in the last row for 41. What do you suspect first?"
    zh: "核函数把各行分给 40 个核。40 行时结果正确，41 行时最后一行出错。首先怀疑什么？"
  choices:
    - say:
        en: "A float16 overflow"
        zh: "float16 溢出"
      why:
        en: "An overflow depends on the values. This fault depends on the shape."
        zh: "溢出取决于数值，而这个错误取决于形状。"
    - say:
        en: "The split of the rows"
        zh: "核间切分"
      why:
        en: "With 41 rows, a program takes 2 rows for the first time, and the last one has only 1. Check how the grid is rounded, and where the last share ends."
        zh: "41 行时，单核数据量第一次变成 2 行，而最后一个 program 只有 1 行。检查 grid 的取整和尾核的边界。"
      right: true
    - say:
        en: "A bug in the compiler"
        zh: "编译器有 bug"
      why:
        en: "It is possible, but check it last. A failure at one past a constant of your launcher points at your own code."
        zh: "有可能，但应该最后才查。恰好比启动函数里的某个常数多 1 时出错，问题多半在自己的代码里。"

- ask:
    en: "`x` is float16. Which expression gives the sum of its squares safely, when some values are above 256?"
    zh: "`x` 是 float16，其中有大于 256 的值。哪种写法能正确求出平方和？"
  choices:
    - say:
        en: "`tl.sum((x * x).to(tl.float32))`"
        zh: "`tl.sum((x * x).to(tl.float32))`"
      why:
        en: "The sum is in float32, but the square has already overflowed in float16."
        zh: "求和用的是 float32，但平方在 float16 下已经溢出了。"
    - say:
        en: "`tl.sum(x * x).to(tl.float32)`"
        zh: "`tl.sum(x * x).to(tl.float32)`"
      why:
        en: "A cast at the end changes only the type of the result. The square is already infinite."
        zh: "最后才转换，改变的只是结果的类型，平方早已是 inf。"
    - say:
        en: "`tl.sum(x.to(tl.float32) * x)`"
        zh: "`tl.sum(x.to(tl.float32) * x)`"
      why:
        en: "One operand is float32, so the product is computed in float32. The simplest habit is to cast as you load."
        zh: "有一个操作数是 float32，乘法就按 float32 计算。最省心的做法是搬入后立即转换。"
      right: true

- ask:
    en: "A kernel has a Ratio of 4 at a shape where torch_npu takes 8 µs, and of 0.5 at one where it takes 400 µs. Both shapes are called equally often. Is the kernel a gain?"
    zh: "某核函数在 torch_npu 耗时 8 µs 的形状上 Ratio 为 4，在耗时 400 µs 的形状上 Ratio 为 0.5。两种形状的调用次数相同。换上它有收益吗？"
  choices:
    - say:
        en: "No: the total time doubles"
        zh: "没有，总耗时翻倍"
      why:
        en: "The two calls took 408 µs, and now take 2 + 800 = 802 µs. Use the kernel for the small shape only."
        zh: "两次调用原来共 408 µs，现在是 2 + 800 = 802 µs。应当只在小形状上用它。"
      right: true
    - say:
        en: "Yes: the mean Ratio is 2.25"
        zh: "有，Ratio 的平均值是 2.25"
      why:
        en: "A mean of ratios gives 6 µs saved more weight than 400 µs lost. Add up the times."
        zh: "对比值求平均，省下的 6 µs 反而比多花的 400 µs 分量还重。应该把耗时相加。"
    - say:
        en: "Yes: the geometric mean is 1.4"
        zh: "有，几何平均值是 1.4"
      why:
        en: "The geometric mean is usual for ratios, but it too ignores how long each shape takes."
        zh: "汇总比值常用几何平均，但它同样没有考虑各形状的耗时长短。"

- ask:
    en: "A server's kernel takes `n_rows` as a `tl.constexpr`. Its Task Duration is always short, yet some requests stall for seconds. What is the likely cause?"
    zh: "推理服务里的核函数把 `n_rows` 声明成了 `tl.constexpr`。它的 Task Duration 一直很短，个别请求却会卡顿几秒。最可能的原因是什么？"
  choices:
    - say:
        en: "Those requests find their data in HBM and not in L2"
        zh: "这些请求的数据没有命中 L2"
      why:
        en: "A cold L2 would show in the Task Duration, and costs far less than seconds."
        zh: "L2 未命中会体现在 Task Duration 里，而且远到不了秒级。"
    - say:
        en: "Not the kernel: compiling would show in its Task Duration"
        zh: "与核函数无关，否则编译时间会体现在 Task Duration 里"
      why:
        en: "Task Duration is time on the device. Compiling happens on the host, and shows as a wait before the launch."
        zh: "Task Duration 是 Device 上的耗时。编译发生在 Host 侧，表现为算子下发前的一段等待。"
    - say:
        en: "Each new `n_rows` compiles again"
        zh: "每个新的 `n_rows` 都触发重新编译"
      why:
        en: "The host waits for the compiler while the device is idle. Make `n_rows` an ordinary argument."
        zh: "Host 在等编译器，Device 一直空闲。把 `n_rows` 改成普通参数即可。"
      right: true
