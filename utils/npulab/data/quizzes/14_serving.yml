- ask:
    en: "`n` is an ordinary integer argument, under a plain `@triton.jit`. You launch with n = 1, 7, 9, 32 and 64, and nothing else changes. How many compilations is that?"
    zh: "核函数只用 `@triton.jit` 修饰，`n` 是普通整数参数。依次用 n = 1、7、9、32、64 启动，其余不变，一共编译几次？"
  choices:
    - say: {en: "One", zh: "1 次"}
      why:
        en: "That needs `do_not_specialize`. Without it, Triton has separate versions for 1 and for multiples of 16."
        zh: "加上 `do_not_specialize` 才是 1 次。否则 Triton 会为 1 和 16 的倍数分别生成特化版本。"
    - say: {en: "Three", zh: "3 次"}
      why:
        en: "One for 1, one for 7 and 9, and one for the multiples of 16."
        zh: "1 是一个版本，7 和 9 共用一个，两个 16 的倍数共用一个。"
      right: true
    - say: {en: "Five", zh: "5 次"}
      why:
        en: "That is the count for a `tl.constexpr`. An ordinary integer's value is not in the key, only its class."
        zh: "`tl.constexpr` 才是 5 次。对普通整数，缓存键里只有它的类别，没有具体的值。"

- ask:
    en: "`cu_seqlens` is [0, 1, 901, 902], and `seq_lens` is [50, 1000, 7]. What position does RoPE use for the packed row 1?"
    zh: "`cu_seqlens` 是 [0, 1, 901, 902]，`seq_lens` 是 [50, 1000, 7]。对打包后下标为 1 的那一行，RoPE 应该用哪个位置？"
  choices:
    - say: {en: "0", zh: "0"}
      why:
        en: "It is the request's first new token, but the request already has tokens in the cache."
        zh: "它是该请求本步的第一个 token，但这个请求在 KV Cache 里已经有 token 了。"
    - say: {en: "1", zh: "1"}
      why:
        en: "That is its row in the batch, which depends on the other requests. A position must not."
        zh: "这是它在 batch 中的行号，会随其他请求变化，而位置不应该受其他请求影响。"
    - say: {en: "100", zh: "100"}
      why:
        en: "The second request has 900 new tokens and 1000 in all, so the new ones start at position 100."
        zh: "第二个请求共有 1000 个 token，其中 900 个是新的，所以新 token 从位置 100 开始。"
      right: true

- ask:
    en: "A paged decode kernel sets the scores past `seq_len` to `-inf`, but loads `v` with no mask. What can happen?"
    zh: "某分页 Decode 核函数把超出 `seq_len` 的得分置为 `-inf`，但搬入 `v` 时没有加掩码。可能出现什么情况？"
  choices:
    - say: {en: "The result is sometimes NaN", zh: "结果偶尔是 NaN"}
      why:
        en: "The rest of the last page holds old data. If that is NaN or infinite, a weight of 0 does not remove it. A test with a zeroed cache never shows this."
        zh: "最后一页的剩余部分是残留数据，只要其中有 NaN 或 inf，乘以权重 0 也消不掉。用全 0 初始化的 KV Cache 测不出这个问题。"
      right: true
    - say: {en: "Nothing, since those rows have a weight of 0", zh: "没有影响，那些行的权重是 0"}
      why:
        en: "That holds only while the rows are finite: 0 × NaN is NaN."
        zh: "只有那些行都是有限值时才成立：0 × NaN 仍是 NaN。"
    - say: {en: "The load goes out of bounds", zh: "搬入越界"}
      why:
        en: "A page is allocated whole, so a tile inside it is always in bounds. No memory check finds this fault."
        zh: "每一页都是整页分配的，页内的分块不会越界。所以内存检查发现不了这个错误。"

- ask:
    en: "Which decode step gains most from splitting each request's keys between programs?"
    zh: "把每个请求的 key 切给多个 program，哪种 Decode 场景收益最大？"
  choices:
    - say: {en: "200 requests of 30,000 keys, 8 KV heads", zh: "200 个请求，各 30,000 个 key，8 个 KV 头"}
      why:
        en: "It has the most work, but its 1600 programs already fill the cores. Splits add only a merge."
        zh: "它的计算量最大，但 1600 个 program 已经占满了所有核，再切分只会多出一次合并。"
    - say: {en: "2 requests of 30,000 keys, 1 KV head", zh: "2 个请求，各 30,000 个 key，1 个 KV 头"}
      why:
        en: "Two long programs leave most cores idle, and splits put those cores to work."
        zh: "只有两个很长的 program，大部分核空闲，切分之后它们才有活干。"
      right: true
    - say: {en: "2 requests of 100 keys, 1 KV head", zh: "2 个请求，各 100 个 key，1 个 KV 头"}
      why:
        en: "Cores are idle, but each request is only one tile. The merge's launch costs more than a split saves."
        zh: "核虽然空闲，但每个请求只有一个分块，合并的启动开销比切分省下的还多。"
