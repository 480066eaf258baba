- ask:
    en: "Rows of 4096 float16 logits fit in UB. Which version do you choose?"
    zh: "每行 4096 个 float16 logit，UB 放得下。该选哪个版本？"
  choices:
    - say:
        en: "Online: it needs the fewest passes"
        zh: "在线版：遍历次数最少"
      why:
        en: "It needs fewer than three passes, but it still reads the row twice and takes two exponentials per element."
        zh: "它只是比三遍版少，仍要把整行搬入两次，每个元素算两次指数。"
    - say:
        en: "Three passes: its loops are double buffered"
        zh: "三遍版：循环可以做双缓冲"
      why:
        en: "Double buffering hides transfers but does not remove them. This version moves twice the bytes of the one-tile kernel."
        zh: "双缓冲只能掩盖搬运，不能减少搬运。它的搬运量是单分块版的两倍。"
    - say:
        en: "One tile: it reads the row once"
        zh: "单分块版：整行只搬入一次"
      why:
        en: "It moves the fewest bytes and takes half the exponentials. The other two are for rows that do not fit."
        zh: "搬运量最少，指数运算也只有一半。另外两个版本是为 UB 放不下的长行准备的。"
      right: true
- ask:
    en: "A row of 1000 logits is loaded into a tile of 1024. What should `other` be?"
    zh: "把一行 1000 个 logit 搬入长度为 1024 的分块，`other` 该取什么？"
  choices:
    - say:
        en: "`0.0`, since zeros add nothing to a sum"
        zh: "`0.0`，因为 0 不影响求和"
      why:
        en: "The sum is over `exp(x - m)`, where a zero logit counts. If the real logits are very negative, the padding takes nearly all the probability."
        zh: "求和的对象是 `exp(x - m)`，值为 0 的 logit 同样有贡献。真实 logit 都远小于 0 时，概率几乎全被填充位置分走。"
    - say:
        en: "`-inf`"
        zh: "`-inf`"
      why:
        en: "It cannot raise the maximum, and its exponential is 0."
        zh: "它不影响最大值，取指数后又正好是 0。"
      right: true
    - say:
        en: "Anything, since the store is masked too"
        zh: "取什么都行，因为搬出也带掩码"
      why:
        en: "That holds for an elementwise kernel. Here every lane goes into the maximum and the sum before the store."
        zh: "逐元素算子才是这样。这里在搬出之前，所有位置都参与了求最大值和求和。"
- ask:
    en: "Online softmax reads the row `[0, 0, ln 3, ln 3]` in tiles of two. After the first tile, `m_i` is 0 and `l_i` is 2. What is `l_i` after the second?"
    zh: "在线 softmax 处理 `[0, 0, ln 3, ln 3]`，每个分块两个元素。第一个分块之后 `m_i` 为 0，`l_i` 为 2。第二个分块之后 `l_i` 是多少？"
  choices:
    - say:
        en: "8/3"
        zh: "8/3"
      why:
        en: "`alpha` is exp(0 − ln 3) = 1/3, so the sum is 2 × 1/3 + 1 + 1."
        zh: "`alpha` = exp(0 − ln 3) = 1/3，所以和为 2 × 1/3 + 1 + 1。"
      right: true
    - say:
        en: "4"
        zh: "4"
      why:
        en: "That adds the new terms but does not rescale the old ones, which were measured from the old maximum."
        zh: "只加了新的两项，没有缩放旧的和，而旧的和是按旧的最大值算的。"
    - say:
        en: "4/3"
        zh: "4/3"
      why:
        en: "That rescales the new terms too. They are already measured from the new maximum: multiply by `alpha` first, then add."
        zh: "把新的两项也缩放了。它们本来就是按新的最大值算的，应当先乘 `alpha` 再相加。"
    - say:
        en: "8"
        zh: "8"
      why:
        en: "That keeps 0 as the maximum. The terms would then grow with the logits, and could overflow."
        zh: "最大值仍取 0 才会得到 8。这样各项会随 logit 增大，可能溢出。"
- ask:
    en: "On very long rows, what does online softmax save, compared with three passes?"
    zh: "对于很长的行，在线版比三遍版省了什么？"
  choices:
    - say:
        en: "One exponential per element"
        zh: "每个元素少算一次指数"
      why:
        en: "Both take one for the sum and one for the output. The pass that was merged only found the maximum."
        zh: "两者都是求和时算一次、输出时再算一次。被合并的那一遍只求最大值。"
    - say:
        en: "A third of the time, as two passes replace three"
        zh: "三遍变两遍，耗时减少三分之一"
      why:
        en: "The write and the arithmetic remain. Even the bytes fall by only a quarter, from 4 times the row to 3."
        zh: "搬出和计算都没有减少。即使只看搬运量，也只是从整行的 4 倍降到 3 倍，减少四分之一。"
    - say:
        en: "One read of the row"
        zh: "整行少搬入一次"
      why:
        en: "It moves 3 times the row instead of 4, with the same arithmetic."
        zh: "搬运量从整行的 4 倍降到 3 倍，计算量不变。"
      right: true
