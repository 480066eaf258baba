- ask:
    en: "You find `wait_flag[<PIPE_MTE3>, <PIPE_V>, …]` just before a vector call. What does it mean?"
    zh: "HIVM 里一条向量指令前面有 `wait_flag[<PIPE_MTE3>, <PIPE_V>, …]`，它是什么意思？"
  choices:
    - say:
        en: "MTE3 waits until the vector pipe has a result to store"
        zh: "MTE3 等 Vector 算出结果再搬出"
      why:
        en: "That wait exists too, but its pipes are in the other order. The first pipe sets the flag, and the second waits."
        zh: "这种同步也有，但两条流水的顺序相反。写在前面的流水置位，写在后面的等待。"
    - say:
        en: "The vector pipe waits for an earlier store"
        zh: "Vector 等之前的一次搬出完成"
      why:
        en: "It is about to write into a buffer that MTE3 may still be sending to GM."
        zh: "它要写的缓冲区，MTE3 可能还在往 GM 搬。"
      right: true
    - say:
        en: "The whole core stops until both pipes are idle"
        zh: "整个核停下，等两条流水都空闲"
      why:
        en: "A flag stops only the second pipe that it names. The others go on, which is how pipes overlap."
        zh: "它只阻塞写在后面的那条流水，其余流水照常执行，流水并行靠的就是这一点。"

- ask:
    en: "Softmax loads rows of 1000 into a tile of 1024, with `other=-float(\"inf\")`. Its loads do not overlap its arithmetic. Which change is correct and removes the wait?"
    zh: "softmax 用 1024 的分块搬入长度为 1000 的行，带 `other=-float(\"inf\")`，搬运和计算没有并行。哪种改法既正确又能消除等待？"
  choices:
    - say:
        en: "Add `care_padding=False` to the load"
        zh: "给 load 加上 `care_padding=False`"
      why:
        en: "It fixed SiLU, but it is ignored when `other` is given. The fill stays."
        zh: "这对 SiLU 有效，但指定了 `other` 时它会被忽略，填充还在。"
    - say:
        en: "Replace `other` with `care_padding=False`"
        zh: "去掉 `other`，换成 `care_padding=False`"
      why:
        en: "The fill goes, but whatever was in UB now takes part in the maximum and the sum."
        zh: "填充是没有了，可 UB 里的残留数据会参与求最大值和求和。"
    - say:
        en: "Use a tile of exactly 1000"
        zh: "把分块改成正好 1000"
      why:
        en: "triton-ascend does not need a power of two. No tile is ragged, so the fill never runs."
        zh: "triton-ascend 不要求分块是 2 的幂。每个分块都是满的，填充就不会执行。"
      right: true

- ask:
    en: "A kernel loops over 16 million elements in tiles of 8192, and masks at the end of the tensor. How much will `care_padding=False` gain?"
    zh: "核函数以 8192 的分块遍历 1600 万个元素，只在张量末尾用到掩码。加 `care_padding=False` 有多少收益？"
  choices:
    - say:
        en: "Almost nothing"
        zh: "几乎没有"
      why:
        en: "Only one tile in about 2000 is ragged, and the others skip the fill. The hint helps when most tiles are ragged."
        zh: "约 2000 个分块里只有一个尾块，其余都不走填充分支。多数分块都不满时，它才有用。"
      right: true
    - say:
        en: "About as much as for SiLU in this chapter"
        zh: "与本章的 SiLU 差不多"
      why:
        en: "There every row ended inside its tile, so every tile was filled. Here only the last one is."
        zh: "那个例子每一行都填不满分块，所以次次都要填充；这里只有尾块需要。"
    - say:
        en: "A lot, because every masked load is filled first"
        zh: "很大，因为带掩码的 load 都要先填充"
      why:
        en: "The fill is compiled in, but under an `scf.if`. It runs only when the tile is not full."
        zh: "填充的代码确实在，但它位于 `scf.if` 里，只有分块不满时才执行。"

- ask:
    en: "A colleague finds `num_warps=8` 3% faster than `num_warps=4` on a 910B3, with triton-ascend 3.2.0. What is the best next step?"
    zh: "同事在 910B3、triton-ascend 3.2.0 上测得 `num_warps=8` 比 `num_warps=4` 快 3%。接下来最该做什么？"
  choices:
    - say:
        en: "Try 16 and 32, and keep the fastest"
        zh: "再试 16 和 32，留下最快的"
      why:
        en: "One of them will win, by chance. They all compile to the same code."
        zh: "总有一个会碰巧最快，但它们编译出的代码完全相同。"
    - say:
        en: "Add `num_warps` to the autotuner's list"
        zh: "把 `num_warps` 加进 autotune 的候选配置"
      why:
        en: "That multiplies the tuning time, and lets noise choose between identical kernels."
        zh: "调优时间成倍增加，结果只是让噪声在几个相同的核函数里挑一个。"
    - say:
        en: "Diff the IR of the two"
        zh: "对比两者的 IR"
      why:
        en: "The diff is empty, so the 3% is noise. Do not believe a smaller gain from that way of timing."
        zh: "diff 是空的，所以这 3% 是噪声。用同样的方法测出更小的收益，也不能信。"
      right: true
