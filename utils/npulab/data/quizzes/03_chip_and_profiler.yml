- ask:
    en: "`x * y + z` runs on tensors far larger than L2, first as two operators and then as one fused kernel. Both are at their floors. What is the speed-up?"
    zh: "对远大于 L2 的张量计算 `x * y + z`，先用两个算子，再融合成一个核函数，两者都达到了理论耗时。加速比是多少？"
  choices:
    - say: {en: "1, since the arithmetic is the same", zh: "1，因为计算量没变"}
      why:
        en: "Both are memory-bound, so bytes set the time. The fused kernel never writes `x * y` to GM or reads it back."
        zh: "两者都是访存瓶颈，耗时取决于搬运量。融合后，`x * y` 不必搬出到 GM 再搬入。"
    - say: {en: "1.5, from the bytes moved", zh: "1.5，由搬运量决定"}
      right: true
      why:
        en: "Each operator reads two tensors and writes one: six in all. The fused kernel reads three and writes one. 6 / 4 = 1.5."
        zh: "每个算子搬入两个张量、搬出一个，共六次；融合后搬入三个、搬出一个，共四次。6 / 4 = 1.5。"
    - say: {en: "2, since there are half as many launches", zh: "2，因为启动次数减半"}
      why:
        en: "That is nearly true of tiny tensors. For large ones a launch costs almost nothing beside the transfers."
        zh: "张量很小时大致如此。张量很大时，启动开销与搬运相比可以忽略。"
- ask:
    en: "A kernel moves each byte once. It takes 1.05 times its floor, and its `aiv_vec_ratio` is 0.06. What should you tune?"
    zh: "一个核函数每个字节只搬一次，耗时是理论耗时的 1.05 倍，`aiv_vec_ratio` 为 0.06。还该调什么？"
  choices:
    - say: {en: "The tile size, to raise the vector ratio", zh: "调分块大小，提高 Vector 占比"}
      why:
        en: "A low ratio is a fault only if that pipe should be the limit. Here the vector pipe has nothing more to do."
        zh: "只有本该是瓶颈的流水占比低才算问题。这里 Vector 本来就没有更多的计算。"
    - say: {en: "The grid, with more blocks to hide the waits", zh: "增加 Block 数，掩盖等待"}
      why:
        en: "That is a GPU habit. A core runs one block at a time, and more blocks do not add bandwidth."
        zh: "这是 GPU 的思路。一个核同一时刻只执行一个 Block，增加 Block 也不会增加带宽。"
    - say: {en: "Nothing in this kernel", zh: "这个核函数不用再调"}
      right: true
      why:
        en: "It is memory-bound and at its ideal time. More arithmetic would be almost free, so you could fuse the next operator into it."
        zh: "它是访存瓶颈，且已接近理想耗时。再增加一些计算几乎不增加耗时，可以考虑把下一个算子融合进来。"
- ask:
    en: "Under `msprof`, a loop of adds on three 16 MB tensors reaches 2.4 TB/s. HBM's peak is 1.64 TB/s. What is the likely reason?"
    zh: "用 `msprof` 采集循环执行的加法，三个张量各 16 MB，算出的带宽是 2.4 TB/s，而 HBM 峰值只有 1.64 TB/s。最可能的原因是什么？"
  choices:
    - say: {en: "The tensors stay in L2", zh: "数据一直在 L2 里"}
      right: true
      why:
        en: "48 MB fit in a 910B3's L2, and each launch leaves them there for the next. To measure HBM, use tensors much larger than L2."
        zh: "48 MB 放得进 910B3 的 L2，下一次启动直接命中。要测 HBM 的带宽，数据量必须远大于 L2。"
    - say: {en: "The timer stopped before the kernel had finished", zh: "核函数还没执行完，计时就结束了"}
      why:
        en: "That happens to a host timer with no `synchronize()`. `msprof` times the kernel on the device."
        zh: "Host 侧计时不加 `synchronize()` 才会这样。`msprof` 记录的是 Device 侧的耗时。"
    - say: {en: "The tensors stay in UB between launches", zh: "数据在两次启动之间留在了 UB 里"}
      why:
        en: "UB is not a cache: every launch loads its data again. And 40 cores have only 7.5 MiB of UB together."
        zh: "UB 不是缓存，每次启动都要重新搬入。而且 40 个核的 UB 加起来也只有 7.5 MiB。"
- ask:
    en: "You change `BLOCK_SIZE`, and so the grid, three times. `msprof op` reports the same duration and `Block Dim` each time. What do you conclude?"
    zh: "你改了三次 `BLOCK_SIZE`，grid 也随之改变，`msprof op` 给出的耗时和 `Block Dim` 却始终不变。这说明什么？"
  choices:
    - say: {en: "The tile size does not matter for this kernel", zh: "这个核函数对分块大小不敏感"}
      why:
        en: "That could explain the duration, but `Block Dim` must follow the grid."
        zh: "这可以解释耗时不变，但 `Block Dim` 应当随 grid 变化。"
    - say: {en: "It profiled another kernel", zh: "采到的是别的核函数"}
      right: true
      why:
        en: "Without `--kernel-name` it takes the first kernel, often one that makes the inputs. Check `Op Name`, and that you opened the newest `OPPROF_*` folder."
        zh: "不加 `--kernel-name` 时采集的是第一个核函数，往往是生成输入的那个。请核对 `Op Name`，并确认打开的是最新的 `OPPROF_*` 目录。"
    - say: {en: "Nothing: `Block Dim` is the chip's number of cores", zh: "很正常，`Block Dim` 就是芯片的物理核数"}
      why:
        en: "`Block Dim` is the size of the grid. It can be far above the number of cores."
        zh: "`Block Dim` 是 grid 的大小，即逻辑核数，可以远大于物理核数。"
