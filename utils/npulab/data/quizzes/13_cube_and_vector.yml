- ask:
    en: "You double both `BLOCK_M` and `BLOCK_N` of a flash attention kernel, and it still compiles. What happens to the signals between cube and vector cores?"
    zh: "把 Flash Attention 的 `BLOCK_M` 和 `BLOCK_N` 都加倍，仍能通过编译。Cube 核与 Vector 核之间的同步信号数会怎样变化？"
  choices:
    - say:
        en: "They stay the same, because there are as many scores as before"
        zh: "不变，因为分数的总数没变"
      why:
        en: "That is true of the scores' bytes. A signal is sent for a whole tile, whatever its size."
        zh: "不变的是分数的搬运量。同步信号按分块发送，与分块大小无关。"
    - say:
        en: "They fall to about a quarter"
        zh: "降到约四分之一"
      why:
        en: "There are half as many tasks, each with half as many steps, and a step sends a fixed number of signals."
        zh: "任务数减半，每个任务的迭代次数也减半，而每次迭代的信号数是固定的。"
      right: true
    - say:
        en: "They fall to about a half"
        zh: "降到约一半"
      why:
        en: "`BLOCK_N` halves the steps of a task, and `BLOCK_M` also halves the number of tasks."
        zh: "`BLOCK_N` 让每个任务的迭代次数减半，`BLOCK_M` 还让任务数减半。"

- ask:
    en: "The scores of a 64 × 64 tile fit in L0C with room to spare. What does `tile_mix_cube_loop=4` do to that kernel?"
    zh: "64 × 64 的分数放进 L0C 绰绰有余。此时设置 `tile_mix_cube_loop=4` 有什么效果？"
  choices:
    - say:
        en: "It spreads each product over four cube cores"
        zh: "把每次矩阵乘分给四个 Cube 核"
      why:
        en: "A program has one cube core. The pieces of a product run on it one after another."
        zh: "一个 program 只有一个 Cube 核，切出来的几份在这个核上依次执行。"
    - say:
        en: "It sends four times as many signals"
        zh: "同步信号变成四倍"
      why:
        en: "Even where a product is split, one signal follows all its pieces. That is the purpose of the option."
        zh: "即使矩阵乘真被切开，也是全部算完才发一次信号。这正是这个选项的用意。"
    - say:
        en: "Nothing"
        zh: "没有效果"
      why:
        en: "The compiler splits only a product that is too large for L0C. The option makes room for a larger tile, which you must then ask for."
        zh: "编译器只切分 L0C 放不下的矩阵乘。这个选项只是为更大的分块腾出空间，分块还得自己调大。"
      right: true

- ask:
    en: "Under CANN 9.0 you add `set_workspace_multibuffer=4` to a launch. There is no error, and the time does not change. What do you do next?"
    zh: "在 CANN 9.0 上给启动参数加了 `set_workspace_multibuffer=4`，没有报错，耗时也没变。下一步做什么？"
  choices:
    - say:
        en: "Compare the IR with and without it"
        zh: "对比加这个选项前后的 IR"
      why:
        en: "You will find no new loops. That compiler also needs `limit_auto_multi_buffer_only_for_local_buffer=False`."
        zh: "你会发现循环结构没有任何变化。这个版本的编译器还要求 `limit_auto_multi_buffer_only_for_local_buffer=False`。"
      right: true
    - say:
        en: "Conclude that this kernel has nothing to overlap"
        zh: "断定这个核函数没有可以并行的部分"
      why:
        en: "You do not yet know that the option took effect. A compiler can accept an option and ignore it."
        zh: "你还不知道选项有没有生效。编译器可能接受了选项，却什么也不做。"
    - say:
        en: "Add `tile_mix_vector_loop`, to make the stages shorter"
        zh: "再加上 `tile_mix_vector_loop`，把每个阶段切短"
      why:
        en: "That option splits the stages of a pipelined loop. If pipelining is off, it does nothing either."
        zh: "它切分的是 CV 流水的各个阶段。CV 流水没开，它同样不起作用。"

- ask:
    en: "On a board, your tuned attention kernel has an `aic_mac_ratio` of 0.3. What does that tell you?"
    zh: "上板实测，调优后的注意力核函数 `aic_mac_ratio` 为 0.3。这说明什么？"
  choices:
    - say:
        en: "A better schedule would make it three times as fast"
        zh: "流水排得更好就能快三倍"
      why:
        en: "Only if nothing else took as long as the products. The softmax and the transfers take longer."
        zh: "除非其他工作都比矩阵乘短。实际上 softmax 和搬运都比它长。"
    - say:
        en: "Little, until you see the other pipes and torch_npu's time"
        zh: "说明不了多少，还要看其他流水和 torch_npu 的耗时"
      why:
        en: "CANN's own attention has about the same ratio in a published profile. Look for the busiest resource, and work out the Ratio."
        zh: "公开的 Profiling 数据里，CANN 自己的注意力算子也差不多是这个占比。应当找出最忙的资源，再算 Ratio。"
      right: true
    - say:
        en: "CV balance is off, or it would have moved the softmax to the cube"
        zh: "没开 CV 均衡，否则 softmax 会被分一部分给 Cube"
      why:
        en: "The cube cannot do a softmax. CV balance only moves work between vector stages."
        zh: "Cube 算不了 softmax。CV 均衡只在各个 Vector 阶段之间挪动计算。"
