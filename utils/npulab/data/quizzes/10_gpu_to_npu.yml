- ask:
    en: "A ported kernel has the grid `(tokens, heads)`, with 32 heads. With default settings, what is the shortest prompt at which it fails?"
    zh: "迁移过来的核函数使用 `(tokens, heads)` 的 grid，共 32 个头。默认设置下，prompt 最短到多长就会报错？"
  choices:
    - say:
        en: "65,536 tokens"
        zh: "65536 个 token"
      why:
        en: "The limit of 65,535 is on the product of all the axes, not on each axis."
        zh: "65535 限制的是各维的乘积，不是每一维。"
    - say:
        en: "2048 tokens"
        zh: "2048 个 token"
      why:
        en: "2048 × 32 = 65,536 is one too many. With so many blocks, the kernel is slow long before it fails."
        zh: "2048 × 32 = 65536，正好超出一个。Block 这么多，报错之前早就很慢了。"
      right: true
    - say:
        en: "It never fails: the extra blocks wait in a queue"
        zh: "不会报错，多出来的 Block 会排队"
      why:
        en: "Blocks beyond the number of cores do wait, but only up to 65,535 in one launch."
        zh: "超出物理核数的 Block 确实会排队，但一次启动最多 65535 个。"

- ask:
    en: "A kernel loads a 2-D tile of 4096 rows, each of four float16. The rows are 100 elements apart in GM. How much UB does one copy of the tile take?"
    zh: "核函数搬入一个 4096 行的二维分块，每行 4 个 float16，各行在 GM 中相隔 100 个元素。这个分块的一份缓冲区占多少 UB？"
  choices:
    - say:
        en: "32 KiB"
        zh: "32 KiB"
      why:
        en: "That is the size of the data, 4096 × 8 B. But each row starts on a 32-byte boundary."
        zh: "这是数据本身的大小，4096 × 8 B。但 UB 中每一行都要 32 字节对齐。"
    - say:
        en: "64 KiB"
        zh: "64 KiB"
      why:
        en: "That would be the data in float32. The cost here comes from alignment: each row takes 32 bytes."
        zh: "这是转成 float32 后的大小。这里多占的空间来自对齐：每行要占 32 字节。"
    - say:
        en: "128 KiB"
        zh: "128 KiB"
      why:
        en: "Each row of 8 bytes is padded to 32, so a second such buffer cannot fit. Make the last axis long."
        zh: "每行 8 字节被补齐到 32 字节，再开一份就放不下了。尾轴要尽量长。"
      right: true

- ask:
    en: "A kernel zeroes both ends of a vector with one store, under the mask `(offsets < 8) | ((offsets >= n - 8) & (offsets < n))`. Its values are right. What should you change for the NPU?"
    zh: "核函数用一次 store 把向量的两端清零，掩码是 `(offsets < 8) | ((offsets >= n - 8) & (offsets < n))`，结果正确。迁移到 NPU 要改什么？"
  choices:
    - say:
        en: "Write one store for each range"
        zh: "每个区间各写一次 store"
      why:
        en: "A transfer has one start and one length. A mask with two ranges cannot shorten it, so a ragged last tile may go past the end of the tensor."
        zh: "一次搬运只有一个起点和一个长度。两段区间的掩码无法缩短搬运，尾块就可能越界。"
      right: true
    - say:
        en: "Nothing, since the mask lets only 16 elements through"
        zh: "不用改，掩码只放过 16 个元素"
      why:
        en: "That is how a GPU applies a mask. Here the compiler cannot turn it into a length, and works on whole tiles."
        zh: "GPU 是这样处理掩码的。这里编译器无法把它换算成搬运长度，只能按整个分块处理。"
    - say:
        en: "Add `& (offsets < n)` around the whole mask, for safety"
        zh: "在整个掩码外面再加一个 `& (offsets < n)`，保证不越界"
      why:
        en: "The `|` is still there, so the mask is still not one range, and the transfer is not shortened."
        zh: "`|` 还在，掩码仍然不是一段连续区间，搬运不会因此缩短。"

- ask:
    en: "An embedding table has 50,000 rows of 4096 float16. How should an NPU kernel look rows up?"
    zh: "embedding 表有 50000 行，每行 4096 个 float16。NPU 上该怎样查表？"
  choices:
    - say:
        en: "Load the table into UB, and use `tl.gather`"
        zh: "把表搬入 UB，再用 `tl.gather`"
      why:
        en: "That suits a small table. This one is 410 MB, and UB holds 192 KiB."
        zh: "小表可以这样做。这张表有 410 MB，而 UB 只有 192 KiB。"
    - say:
        en: "Load each index as a scalar, then its row"
        zh: "按标量读出下标，再整行搬入"
      why:
        en: "Each index selects 8 KiB that lie together, which is an efficient transfer."
        zh: "每个下标对应连续的 8 KiB，本身就是一次高效的搬运。"
      right: true
    - say:
        en: "Use torch: an address that comes from data is always slow"
        zh: "改用 torch，地址来自数据的访存一定很慢"
      why:
        en: "What is slow is a short run of bytes. A long run is fast, wherever its start comes from."
        zh: "慢的是连续长度太短。只要连续的一段够长，起始地址从哪里来都不影响。"
