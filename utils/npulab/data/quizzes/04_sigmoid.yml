- ask:
    en: "A kernel tuned on a chip with 48 vector cores launches 48 equal, long blocks. You run it on a 910B3, which has 40. How does its time compare with 40 blocks over the same data?"
    zh: "某核函数在有 48 个 Vector 核的芯片上调优，固定下发 48 个等长且计算量较大的 Block。现在放到只有 40 个 Vector 核的 910B3 上运行，与同样的数据切成 40 个 Block 相比，耗时如何？"
  choices:
    - say:
        en: "About the same: the total work is equal"
        zh: "基本不变：总计算量相同"
      why:
        en: "The total is equal, but the kernel ends when the busiest core ends. Eight cores run two blocks while the other 32 wait."
        zh: "总量确实相同，但算子耗时取决于最慢的核。有 8 个核要执行两个 Block，其余 32 个核只能等待。"
    - say:
        en: "Much longer: it needs two waves"
        zh: "明显变长：要调度两轮"
      why:
        en: "The busiest core does 2/48 of the data instead of 1/40, about 1.7 times as much. Read the core count from the device."
        zh: "最慢的核要处理 2/48 的数据，而不是 1/40，约为 1.7 倍。核数应从设备属性读取。"
      right: true
    - say:
        en: "Shorter: extra blocks hide memory latency"
        zh: "变短：多出的 Block 可以掩盖访存延迟"
      why:
        en: "That is true on a GPU. An Ascend core runs one block at a time, and hides latency by double buffering inside it."
        zh: "这是 GPU 的经验。昇腾的核同一时刻只执行一个 Block，掩盖延迟靠的是核内的双缓冲。"
    - say:
        en: "It does not launch: there are too few cores"
        zh: "无法启动：核数不够"
      why:
        en: "Block Dim counts blocks, not cores. The extra blocks wait for a second wave."
        zh: "Block Dim 是逻辑核数，不是物理核数。多出的 Block 会排到下一轮。"
- ask:
    en: "A kernel with a tile of 32,768 elements and no loop fails with `ub overflow, requires 3145728 bits while 1572864 bits available`. You add a loop over sub-blocks. Which is the largest of these tiles that is sure to keep double buffering?"
    zh: "某核函数没有循环，分块为 32,768 个元素，编译报错 `ub overflow, requires 3145728 bits while 1572864 bits available`。改为核内循环后，下列分块中，一定能保住双缓冲的最大值是哪个？"
  choices:
    - say:
        en: "16,384"
        zh: "16,384"
      why:
        en: "That fills UB with one copy of each buffer, so it is the second ceiling. No room is left for second copies."
        zh: "每个缓冲区只开一份就已占满 UB，这是第二道上限，没有空间再开第二份。"
    - say:
        en: "2048"
        zh: "2048"
      why:
        en: "That fits, but is too cautious. You get it by taking the 96 bits per element for bytes. They are 12 B."
        zh: "放得下，但过于保守。这是把每个元素的 96 bit 当成了 96 字节，实际是 12 B。"
    - say:
        en: "8192"
        zh: "8192"
      why:
        en: "The message counts bits: 12 B per element. If every buffer is doubled that is 24 B, and 196,608 / 24 = 8192."
        zh: "报错信息的单位是 bit，折合每个元素 12 B。即使所有缓冲区都开两份也只有 24 B，196,608 / 24 = 8192。"
      right: true
- ask:
    en: "Each core has 25,000 elements and a tile of 10,000. The mask correctly stops at the end of the share. What does the half-empty last tile cost?"
    zh: "单核数据量为 25,000，分块为 10,000，掩码已正确截止到本核数据的末尾。只有一半有效数据的尾块，开销是多少？"
  choices:
    - say:
        en: "Half the bytes, but all the arithmetic"
        zh: "搬运量减半，计算量不变"
      why:
        en: "A mask shortens the load and the store. Vector instructions still run over the whole tile, so choose a tile that divides the share."
        zh: "掩码只缩短搬入和搬出，向量指令仍按整个分块执行。所以分块最好能整除单核数据量。"
      right: true
    - say:
        en: "Half the bytes and half the arithmetic"
        zh: "搬运量和计算量都减半"
      why:
        en: "The mask is an argument of `tl.load` and `tl.store` only. The arithmetic between them never sees it."
        zh: "掩码只是 `tl.load` 和 `tl.store` 的参数，中间的计算并不受它控制。"
    - say:
        en: "The same as a full tile in both"
        zh: "搬运量和计算量都与整块相同"
      why:
        en: "That was the kernel that masked at the end of the tensor. A mask like `offsets < end` becomes the length of the transfer."
        zh: "掩码截止到张量末尾的那一版才是这样。`offsets < end` 这类掩码会被编译成搬运长度。"
- ask:
    en: "You switch the sigmoid kernel's input from float32 to float16. It still computes in float32. Can you double its tile?"
    zh: "把 sigmoid 的输入从 float32 换成 float16，计算仍用 float32。分块可以加倍吗？"
  choices:
    - say:
        en: "Yes: each element is half as large"
        zh: "可以：每个元素只占一半空间"
      why:
        en: "Only in GM and in the buffers for transfers. The float32 working tiles are as large as before."
        zh: "只有 GM 和搬运用的缓冲区减半，计算用的 float32 分块大小不变。"
    - say:
        en: "Yes, as long as double buffering stays on"
        zh: "可以，只要保持双缓冲开启"
      why:
        en: "Double buffering uses more UB, not less. A larger tile is what makes you lose it."
        zh: "双缓冲会多占 UB，而不是节省 UB。分块加大，恰恰会导致双缓冲失效。"
    - say:
        en: "No: the float32 tiles are still there"
        zh: "不可以：float32 分块仍然存在"
      why:
        en: "The float16 data needs its own buffer as well as the float32 ones. A narrower input saves transfers, not UB. Check with `views.ub`."
        zh: "除了 float32 分块，float16 数据还要有自己的缓冲区。输入变窄节省的是搬运量，不是 UB。可以用 `views.ub` 验证。"
      right: true
