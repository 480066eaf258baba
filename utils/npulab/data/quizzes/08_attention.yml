- ask:
    en: "Attention takes 20% of a model's time. You make it four times faster. How much faster is the model?"
    zh: "注意力占整网耗时的 20%。把它加速 4 倍，整网的加速比是多少？"
  choices:
    - say:
        en: "1.8×"
        zh: "1.8×"
      why:
        en: "That is 1 + 0.2 × 4, which adds up speeds. Add up times instead: the other 80% takes as long as before."
        zh: "这是按 1 + 0.2 × 4 把速度相加了。应该相加的是耗时：其余 80% 一点没变。"
    - say:
        en: "1.18×"
        zh: "1.18×"
      why:
        en: "The new time is 0.8 + 0.2 / 4 = 0.85 of the old. Even forty times faster would give only 1.24×."
        zh: "新的耗时是原来的 0.8 + 0.2 / 4 = 0.85。即使加速 40 倍，整网也只有 1.24×。"
      right: true
    - say:
        en: "1.25×"
        zh: "1.25×"
      why:
        en: "That is the limit, 1 / 0.8, which you would reach only if attention took no time at all."
        zh: "这是上限 1 / 0.8，注意力的耗时降到零才能达到。"

- ask:
    en: "A padding token may see no key, so all its scores are −∞. What does a plain stable softmax give for that row?"
    zh: "padding token 看不到任何 key，整行分数都是 −∞。常规的减最大值 softmax 对这一行算出什么？"
  choices:
    - say:
        en: "Zeros, because the exponential of −∞ is 0"
        zh: "全 0，因为 −∞ 的指数是 0"
      why:
        en: "The maximum is subtracted first, and it is −∞ too. −∞ − (−∞) is NaN. You get zeros only if you guard the maximum and the sum."
        zh: "求指数之前要先减最大值，而最大值也是 −∞，−∞ − (−∞) 得到 NaN。只有给最大值与和都加上保护，结果才是 0。"
    - say:
        en: "NaN, which is harmless because nobody reads a padding token"
        zh: "NaN，但 padding token 的输出没人用，所以无害"
      why:
        en: "The next layer reads that row as a value. Its weight is 0, but 0 × NaN is NaN."
        zh: "下一层会把这一行用作 value。它的权重虽然是 0，但 0 × NaN 仍是 NaN。"
    - say:
        en: "NaN, which can spread to real tokens"
        zh: "NaN，而且会扩散到有效 token"
      why:
        en: "The row is −∞ − (−∞). In the next layer it is multiplied by a weight of 0, and 0 × NaN is NaN."
        zh: "整行都是 −∞ − (−∞)。到下一层它与权重 0 相乘，0 × NaN 仍是 NaN。"
      right: true

- ask:
    en: "In a flash attention kernel on a 910B, how does a tile of scores get from `tl.dot` to `tl.exp2`?"
    zh: "910B 上的 Flash Attention 核函数里，一块分数怎样从 `tl.dot` 传给 `tl.exp2`？"
  choices:
    - say:
        en: "Through a workspace in GM"
        zh: "经 GM 中的 workspace 中转"
      why:
        en: "The cube core stores it and a vector core loads it. The gain from fusion is that it is read back soon, usually from L2."
        zh: "Cube 核搬出，Vector 核再搬入。融合的收益在于数据很快就被读回，通常能命中 L2。"
      right: true
    - say:
        en: "It stays on the core, since the kernel has no store for it"
        zh: "一直留在片上，因为核函数里没有写它的 store"
      why:
        en: "That is true on a GPU. On a 910B the two lines run on different cores, and the compiler adds the store and the load."
        zh: "GPU 上是这样。910B 上这两行跑在不同的核上，搬出和搬入是编译器插入的。"
    - say:
        en: "FixPipe copies it from L0C straight into UB"
        zh: "FixPipe 直接把它从 L0C 搬到 UB"
      why:
        en: "A 910B has no such path: UB belongs to a vector core, and L0C to a separate cube core."
        zh: "910B 没有这条通路：UB 属于 Vector 核，L0C 属于与它分离的 Cube 核。"

- ask:
    en: "Your flash kernel has a large tile, and the cube still waits for the vector cores most of the time. What do you try next?"
    zh: "Flash Attention 已经用了大分块，Cube 仍然大部分时间在等 Vector。下一步试什么？"
  choices:
    - say:
        en: "Raise `num_warps`, so that more threads work on the softmax"
        zh: "调大 `num_warps`，让更多线程来算 softmax"
      why:
        en: "That helps on a GPU. A 910B's vector core has no threads, and the option changes no instruction."
        zh: "这在 GPU 上有用。910B 的 Vector 核没有线程，这个选项不改变任何指令。"
    - say:
        en: "Launch more programs, so that another can use the idle cube"
        zh: "多启动一些 program，让别的 program 用上空闲的 Cube"
      why:
        en: "A core runs one program at a time. The others wait in a queue, so they cannot fill its idle time."
        zh: "一个核同一时刻只执行一个 program，其余的只能排队，填不上它的空闲。"
    - say:
        en: "Tune options such as `set_workspace_multibuffer`"
        zh: "调 `set_workspace_multibuffer` 等选项"
      why:
        en: "The CV options change how the two sides split and overlap their work. Whether they gain depends on the kernel, so time them."
        zh: "CV 编译选项会改变两侧的切分和流水排布。有没有收益取决于具体的核函数，要实测。"
      right: true
    - say:
        en: "Nothing: an idle cube cannot be helped on this chip"
        zh: "没有办法，这款芯片上 Cube 空闲是无解的"
      why:
        en: "Some idle time comes from the softmax itself. But waiting also depends on the schedule, and the vendor has options for that."
        zh: "一部分空闲确实来自 softmax 本身，但等待时间也取决于流水排布，官方为此提供了编译选项。"
