- en: |
    # A benchmark has one shape; a server has a new batch at every step
    We follow one step through one layer: quantize the tokens, rotate them, attend to the cache, and route them to experts.
    Notes: About two hours, and you can stop after any section. Open with the puzzle: the kernel takes microseconds, the profiler shows nothing slow, and some users wait seconds for one token. Prefill runs a whole prompt; decode adds one token a step.
  zh: |
    # 基准测试只有一种形状，推理服务每一步都是新的 batch
    跟着一步推理走过一层：量化、旋转位置编码、读取 KV Cache、选择专家。
    Notes: 约两小时，每一节之后都可以停。可以用这个疑问开场：核函数只要几微秒，Profiling 里也没有慢算子，有的用户却要等几秒才出一个 token。Prefill 处理整段提示词，Decode 每步生成一个 token。

- show: [{output: "def error(shared_by"}]
  en: |
    # For int8, give each token a scale, and round before the cast
    $s = \max {|x|} \,/\, 127$ and $q = \operatorname{round}(x / s)$. One token of this batch is 50 times larger; the error is that of the others.
    Notes: With one scale, one user's large token ruins the others' answers. A cast cuts toward zero, which doubles the error. In the kernel, also cast with overflow_mode="saturate": the plain cast wraps around, and takes so many extra buffers that it overflows UB.
  zh: |
    # int8 量化：每个 token 一个 scale，先舍入再转换
    $s = \max {|x|} \,/\, 127$，$q = \operatorname{round}(x / s)$。这个 batch 里有一个 token 比其余的大 50 倍，表中是其余 token 的误差。
    Notes: 共用一个 scale 时，一个用户的大 token 会毁掉其他人的结果。类型转换是向零截断，误差会加倍。核函数里转换时还要指定 overflow_mode="saturate"：默认的回绕方式需要大量额外缓冲区，会导致 UB 溢出。

- en: |
    # Predict: how often does a server compile one kernel?
    Triton's cache key holds each constexpr's value, and whether each integer is 1, a multiple of 16, or neither.

    Batches have 1 to 256 tokens. What if that size is a constexpr? An ordinary integer?
    Answer: As a constexpr, **256** times. As an integer, still more than once. Each time, the whole batch waits, often for seconds.
    Notes: The key also holds launch options, types, and whether each pointer is aligned to 16. A test at 64 tokens compiles one version, and users find the others.
  zh: |
    # 先猜一猜：推理服务会把一个核函数编译几次？
    Triton 的缓存键包含每个 constexpr 的值，以及每个整数是 1、16 的倍数，还是两者都不是。

    batch 的 token 数从 1 到 256 都有。把它声明为 constexpr 会怎样？作为普通整数呢？
    Answer: 作为 constexpr 要编译 **256** 次；作为普通整数也不止一次。每次编译，整个 batch 都要等，往往是几秒。
    Notes: 缓存键还包括启动选项、参数类型，以及指针是否按 16 对齐。用 64 个 token 测试只会编译其中一个版本，其余的留给用户去碰。

- show: [{output: "counts = {name:"}]
  en: |
    # `do_not_specialize` leaves one version to compile
    List the integers that change: `@triton.jit(do_not_specialize=[...])`. Keep as constexprs only what is fixed for the model.
    Notes: npulab.compilations counts these without compiling anything. The constexpr version may save a microsecond or two a launch, and needs a million launches to pay for one compilation. A tile derived from the batch, and an autotune key, cause the same waits.
  zh: |
    # 用 `do_not_specialize`，只需编译一个版本
    把会变化的整数列进 `@triton.jit(do_not_specialize=[...])`。只有对模型而言固定的量才声明为 constexpr。
    Notes: npulab.compilations 不必真正编译就能统计次数。constexpr 版本每次启动也许能省一两微秒，但要启动一百万次才抵得上一次编译。随 batch 变化的分块和自动调优的 key，也会造成同样的等待。

- show: [{output: "by_chunk = time_rope(56)", without: [pipes]}]
  en: |
    # Share the tokens between the cores, not the requests
    39 requests have one token, and one has 2000. They are packed end to end, and `cu_seqlens` says where each starts.
    Notes: The kernel is a rotary embedding. With a request for each core, it ends when its slowest core ends. The work is in the tensors' values, and the shapes do not show it, so benchmark with real mixes of lengths. Never read the lengths back with .item().
  zh: |
    # 按 token 分核，不要按请求分核
    39 个请求各 1 个 token，另一个有 2000 个。它们首尾相接存放，`cu_seqlens` 记录各自的起点。
    Notes: 这个核函数是旋转位置编码。每核一个请求时，耗时由最慢的核决定。工作量藏在张量的数值里，从形状看不出来，所以要用真实的长度分布做基准测试。不要用 .item() 把长度读回 Host。

- show: [{code: "def rotate_slices(", lines: ["x = tl.load(rows", "tl.store(rows"]}]
  en: |
    # Where transfers are short, load whole rows and slice them in UB
    RoPE rotates the two halves of each head, and a half is only 128 bytes.
    Notes: rows is a block pointer, whose shape ends where the request ends. In the model the same bytes move in less time, and the vector pipe has a little more to do. These two functions exist only on Ascend: in tl for 3.2.0, and in the cann extension from 3.2.1.
  zh: |
    # 搬运太碎时，整行搬入，在 UB 里切片
    RoPE 要旋转每个头的前后两半，而一半只有 128 字节。
    Notes: rows 是块指针，它的形状止于请求的边界。在模型中，同样的数据搬得更快，Vector 的工作略有增加。这两个函数是昇腾独有的：3.2.0 在 tl 中，3.2.1 起在 cann extension 中。

- show: [{output: "Pages lie in any order"}]
  en: |
    # A paged KV cache is a pool of pages, and a table for each request
    Notes: Nobody knows how long a request will grow, so it gets one more page when it needs one. Token t is in page block_table[request, t // PAGE], at row t % PAGE. The rest of a last page holds whatever was there before, even NaN.
  zh: |
    # 分页的 KV Cache：一个页池，每个请求一张页表
    Notes: 没人知道请求最终会有多长，所以按需分配新页。第 t 个 token 位于 block_table[request, t // PAGE] 这一页的第 t % PAGE 行。最后一页的剩余部分是之前留下的任意内容，甚至可能是 NaN。

- show: [{code: "def attend_pages(", lines: ["for start in range", "s = tl.where"]}]
  en: |
    # Look up a page with one scalar load, then load it whole
    Mask `v` as well as `k`: past a request's end the cache may hold NaN, and 0 × NaN is NaN.
    Notes: The rest of the loop is flash attention's. The page number becomes int64, since a cache can be huge. BLOCK_N must divide PAGE. Each head has one query, so the rows of q are heads that share their keys.
  zh: |
    # 先用一次标量读取查到页号，再整页搬入
    `k` 和 `v` 都要加掩码：请求末尾之后可能是 NaN，而 0 × NaN 还是 NaN。
    Notes: 循环的其余部分与 Flash Attention 相同。Cache 可能很大，所以页号要转成 int64。BLOCK_N 必须整除 PAGE。每个头只有一个查询，所以 q 的各行是共用同一组 key 的各个头。

- show: [{output: '"one head per program": single', without: [pipes]}]
  en: |
    # Read each key once, for its whole group of query heads
    Four query heads share each KV head, so a program for each reads the cache four times.
    Notes: Even so the kernel is well above the time of its bytes: in our model the time follows the number of tiles, each of which is a hand-over. No published timing of a paged decode has checked this estimate. Split the keys only to fill idle cores.
  zh: |
    # key 只搬一次，整组查询头复用
    四个查询头共用一个 KV 头。每头一个 program，就会把 Cache 搬入四遍。
    Notes: 即便如此，耗时仍明显高于搬运所需的时间：在模型中，耗时取决于分块个数，每个分块都要做 CV 交互。这个估算没有经过公开的分页 Decode 数据检验。只有在核用不满时，才需要沿 key 切分。

- show: [{code: "def route_kernel(", lines: ["for k in range(TOP_K)", "ids += slot"]}]
  en: |
    # Top-k is k maxima, each removed by its index
    Removing by value would drop two equal scores at once, and bfloat16 scores are often equal.
    Notes: pick is the lowest index with the best score. Results collect in a tile and are stored once. The time grows with k, which suits routing to experts, and is far too slow for sampling from a vocabulary.
  zh: |
    # Top-k 就是求 k 次最大值，每次按下标剔除
    按数值剔除会一次去掉两个相等的分数，而 bfloat16 的分数经常相等。
    Notes: pick 是最高分中最小的下标。结果先攒在分块里，最后一次搬出。耗时随 k 增长，适合专家路由，但用于从词表采样就太慢了。

- show: [{output: "views.compare(scans)", without: [small-print]}]
  en: |
    # Run `tl.cumsum` down the first axis, or it is a scalar loop
    Notes: The running sum gives each token its row among its expert's tokens. Down the first axis, one vector instruction adds a whole row to the next. Along the last, the dependency is inside the vector.
  zh: |
    # `tl.cumsum` 要沿第一维做，否则会标量退化
    Notes: 前缀和用来算出每个 token 在所属专家中的行号。沿第一维时，一条向量指令就能把一整行加到下一行；沿尾轴时，依赖发生在向量内部。
