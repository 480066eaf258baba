- ask:
    en: "Tiles of 32 × 1024 and 128 × 256 both fill L0C. Which reads fewer bytes in a large square matmul?"
    zh: "32 × 1024 和 128 × 256 的分块都正好占满 L0C。做大方阵乘法时，哪个搬入量更小？"
  choices:
    - say:
        en: "32 × 1024, because its rows are longer"
        zh: "32 × 1024，因为每行更长"
      why:
        en: "Long rows make each transfer efficient, but `B` is read once for every 32 rows of the result."
        zh: "行长能提高单次搬运的效率，但结果每 32 行就要把 `B` 重新搬入一遍。"
    - say:
        en: "128 × 256, because it is more square"
        zh: "128 × 256，因为更接近正方形"
      why:
        en: "The bytes follow 1/`BLOCK_M` + 1/`BLOCK_N`: 12/1024 against 33/1024."
        zh: "搬入量正比于 1/`BLOCK_M` + 1/`BLOCK_N`，两者分别是 12/1024 和 33/1024。"
      right: true
    - say:
        en: "Neither: they have the same area"
        zh: "一样：两者面积相同"
      why:
        en: "The area sets the products per step. The two sides set the bytes loaded for them."
        zh: "面积决定每一步的计算量，搬入量则取决于两条边长之和。"
- ask:
    en: "You raise `BLOCK_K` from 64 to 256, and the kernel still fits. What changes?"
    zh: "把 `BLOCK_K` 从 64 调到 256，片上存储仍然放得下。会有什么变化？"
  choices:
    - say:
        en: "Fewer, larger transfers, and more L1"
        zh: "搬运次数减少、单次变大，多占 L1"
      why:
        en: "The total bytes stay the same. Each transfer carries more, and L1 must hold two copies of the larger tiles."
        zh: "总搬运量不变，单次搬运更大；L1 要放下两份更大的输入分块。"
      right: true
    - say:
        en: "The kernel reads a quarter of the bytes from GM"
        zh: "从 GM 搬入的数据量降到四分之一"
      why:
        en: "`BLOCK_K` is not in the formula. Each program still reads its whole strips of `A` and `B`."
        zh: "搬入量的公式里没有 `BLOCK_K`。每个 program 仍要搬入 `A` 和 `B` 各一整条。"
    - say:
        en: "The accumulator needs four times as much L0C"
        zh: "累加器占用的 L0C 变为四倍"
      why:
        en: "The accumulator is `BLOCK_M` × `BLOCK_N`. `K` is summed away."
        zh: "累加器的形状是 `BLOCK_M` × `BLOCK_N`，`K` 维已被累加掉。"
- ask:
    en: "While decoding, a model multiplies a 16 × 4096 input by a 4096 × 4096 float16 weight. All cube cores have work, but the cube ratio is low. What raises the tokens per second most?"
    zh: "Decode 阶段，模型要把 16 × 4096 的输入与 4096 × 4096 的 float16 权重相乘。所有 Cube 核都分到了任务，但 Cube 流水占比很低。哪种做法最能提高吞吐？"
  choices:
    - say:
        en: "Raise `BLOCK_M` to 128, to fill L0C"
        zh: "把 `BLOCK_M` 调到 128，占满 L0C"
      why:
        en: "There are only 16 rows, so the rest is padding. The weights are already read only once."
        zh: "一共只有 16 行，多出来的全是填充。权重本来就只搬入一遍。"
    - say:
        en: "Launch many more blocks"
        zh: "大幅增加 Block 数"
      why:
        en: "The cores wait for memory, not for work. More blocks add only the cost of starting them."
        zh: "各核等的是数据，不是任务。增加 Block 只会增加调度开销。"
    - say:
        en: "Use a larger batch"
        zh: "增大 batch"
      why:
        en: "On paper the products take 1.8 µs, and reading the weights from HBM takes 21 µs. Only more rows per read, or smaller weights, can change that."
        zh: "按理论值算，矩阵乘只需 1.8 µs，从 HBM 搬入权重却要 21 µs。只有让一次搬入服务更多的行，或者压缩权重，才能改变这一点。"
      right: true
- ask:
    en: "You need `0.125 * (A @ B)`, where `A` is 4096 × 128 and `B` is 128 × 4096. How do you keep the result from going through a hand-over?"
    zh: "要计算 `0.125 * (A @ B)`，`A` 为 4096 × 128，`B` 为 128 × 4096。怎样避免结果矩阵的 CV 数据交互？"
  choices:
    - say:
        en: "Scale the accumulator, since it is already on the chip"
        zh: "直接缩放累加器，反正它已经在片上"
      why:
        en: "It is in L0C, and a 910B has no path from there to UB. It goes out to GM and back, 8 bytes per element."
        zh: "累加器在 L0C 里，而 910B 没有从 L0C 到 UB 的通路，只能经 GM 中转，每个元素多搬 8 字节。"
    - say:
        en: "Scale `A` before the matmul kernel"
        zh: "在矩阵乘之前先缩放 `A`"
      why:
        en: "`A` has 32 times fewer elements than the result, and the matmul stays a pure cube kernel. If `A` comes from weights, fold the factor into them once."
        zh: "`A` 的元素数只有结果的 1/32，矩阵乘也仍是纯 Cube 算子。如果 `A` 由权重算出，还可以把系数预先乘进权重。"
      right: true
    - say:
        en: "Use a larger tile, so that it stays in L0C"
        zh: "加大分块，让结果留在 L0C 里"
      why:
        en: "A larger tile means fewer hand-overs, but every element still goes through one."
        zh: "分块加大，交互次数是少了，但每个元素仍要中转一次。"
