- en: |
    # What is the cube waiting for, and how much can you get back?
    We keep one attention kernel, and change only its tile and its launch options.
    Notes: About 75 minutes. The IR, counts and refusals come from Huawei's compiler. Most times come from our model, which has little evidence on this subject, and the chapter has not run on a board. Learn what each option does, and measure what it gains.
  zh: |
    # Cube 在等什么？能省回多少时间？
    始终用同一个注意力核函数，只改分块和启动选项。
    Notes: 约 75 分钟。IR、计数和报错来自华为的编译器。耗时大多来自模型，而模型在这方面的依据很少，本章也没有上板运行过。要学的是每个选项做了什么，收益多少请实测。

- show: [{output: "def limits("}]
  en: |
    # The cube waits for vector work, for bytes and for signals
    Notes: This is unmasked attention with tiles of 64 × 64. Each bar is the time that one resource would need if it never waited, so no schedule beats the longest: start with that. The softmax takes longer than the products, so the cube would wait even in a perfect schedule.
  zh: |
    # Cube 在等三样东西：Vector 计算、搬运和同步
    Notes: 这是不带掩码的注意力，分块为 64 × 64。每根条是某种资源从不等待时所需的时间，任何调度都快不过最长的那根，所以先从它入手。softmax 比矩阵乘更耗时，即使调度完美，Cube 也要等。

- show: [{output: "by_hand = 3 * 20"}]
  en: |
    # Signals go with the number of steps, so enlarge the tile first
    In each step of the loop the cube core sends three signals, whatever the tile.
    Notes: They say: the scores are ready; I have loaded p; p v is ready. The estimated time follows the signals, not the bytes. Published mix kernels take 51 to 64 ns for each signal; the single queue that explains it is our model's account, not Huawei's.
  zh: |
    # 同步次数取决于迭代次数，所以先加大分块
    无论分块多大，每次迭代 Cube 核都要发三次同步信号。
    Notes: 三次分别是：分数已就绪；p 已搬入；p v 已就绪。估算耗时跟随的是同步次数，而不是搬运量。公开的 CV 融合算子每次同步需 51 到 64 ns；用一个共用队列来解释它，是模型的假设，并非官方说法。

- show: [{output: "views.timeline(in_turns", without: [caption, small-print]}]
  en: |
    # With one buffer for each hand-over, the cores take turns
    Notes: Each part of a step needs the part before it. But the next step's scores need nothing from this step: the cube could make them now, if it had somewhere to put them.
  zh: |
    # 每次 CV 交互只有一份缓冲区时，两种核轮流工作
    Notes: 一次迭代内，每一段都依赖前一段。但下一次迭代的分数并不依赖这一次：只要有地方放，Cube 现在就可以算。

- show: [{output: "views.timeline(overlapped", without: [caption, small-print]}]
  en: |
    # `set_workspace_multibuffer=4` lets cube and vector overlap
    Notes: It is double buffering between cores: the vector cores start on the first tile while the cube makes the second. Signals and bytes are as before. Under CANN 8.5 and 9.0 it does nothing unless you also pass limit_auto_multi_buffer_only_for_local_buffer=False.
  zh: |
    # `set_workspace_multibuffer=4` 让 Cube 和 Vector 并行
    Notes: 相当于核间的双缓冲：Cube 计算第二个分块时，Vector 核已经开始处理第一个。同步次数和搬运量都没变。在 CANN 8.5 和 9.0 下，必须同时传入 limit_auto_multi_buffer_only_for_local_buffer=False 才会生效。

- en: |
    # The `tile_mix` options cut a step into pieces, with no more signals
    | option | splits | lifts the limit of |
    |---|---|---|
    | `tile_mix_cube_loop` | a product that is too large | L0C |
    | `tile_mix_vector_loop` | each vector core's rows | UB |

    A tile of 128 × 512 halves the signals of 128 × 256, but its scores need 256 KiB, and L0C has 128.
    Notes: The tile has two jobs, as BLOCK_SIZE had in chapter 4, and the answer is again sub-blocks; this time the compiler writes the loop. Both options need pipelining. L1 is the next limit, and the chapter has the vendor's hint for it.
  zh: |
    # `tile_mix` 选项把一次迭代切成几份，同步次数不变
    | 选项 | 切分对象 | 突破的限制 |
    |---|---|---|
    | `tile_mix_cube_loop` | 过大的矩阵乘 | L0C |
    | `tile_mix_vector_loop` | 每个 Vector 核的各行 | UB |

    分块从 128 × 256 加到 128 × 512，同步次数减半，但分数要占 256 KiB，而 L0C 只有 128 KiB。
    Notes: 和第 4 章的 BLOCK_SIZE 一样，分块承担了两项职责，解法仍是核内切分，只是这次循环由编译器生成。两个选项都以 CV 流水为前提。下一个限制是 L1，正文给出了官方的编译提示。

- show: [{output: "npulab.explore(", without: [findings, timeline]}]
  en: |
    # Pieces make room for 128 × 512; it is the tile that saves time
    Notes: Set the cube option to 1: L0C runs out, and the vector option cannot help. Back at 2, find the fewest vector pieces that compile. More pieces than that hardly help, in the model.
  zh: |
    # 切分只是让 128 × 512 放得下，省时间的是大分块
    Notes: 把 Cube 的选项调成 1，L0C 溢出，Vector 的选项帮不上忙。调回 2，再找出能通过编译的最少 Vector 份数。在模型中，切得更多几乎没有收益。

- en: |
    # The same launch is another kernel under another compiler
    | if you pass nothing | CANN 8.5 and 9.0 | CANN 9.1 |
    |---|---|---|
    | pipelining | off | on |
    | workspace buffers, once it is on | 2 | 4 |
    | cube pieces, vector pieces | 1, 1 | 2, 2 |

    An option can be ignored in silence. Set each one, and check the IR.
    Notes: All three compilers accept all the options, so a launch that works tells you nothing. CV balance only moves work between vector stages, and has no effect on our kernel under 9.1. Compare loops and calls, since addresses can differ anyway.
  zh: |
    # 同样的启动参数，不同编译器的结果不同
    | 不传任何选项时 | CANN 8.5、9.0 | CANN 9.1 |
    |---|---|---|
    | CV 流水 | 关 | 开 |
    | 开启后的 workspace 份数 | 2 | 4 |
    | Cube、Vector 的切分份数 | 1、1 | 2、2 |

    选项可能被悄悄忽略。每个都显式设置，并检查 IR。
    Notes: 三个编译器都接受全部选项，所以能跑通说明不了什么。CV 均衡只在 Vector 的各阶段之间挪动计算，在 9.1 下对这个核函数没有影响。对比 IR 时看循环和调用，地址本来就可能不同。

- show: [{output: '"128 × 512, in pieces"', without: [pipes, caption, small-print]}]
  en: |
    # The tile gave the most, and torch_npu is still ahead
    Notes: With no board every row is an estimate, and only a board can settle the gap. The bytes are now the longest limit, and no option removes them. Write your own kernel when the vendor has no operator for your mask, your cache layout or your kind of attention.
  zh: |
    # 收益主要来自分块，但仍然慢于 torch_npu
    Notes: 没有 NPU 时每一行都是估算值，差距到底多大只能上板确认。现在最大的限制是搬运量，任何选项都消除不了。官方算子不支持你的掩码、缓存布局或注意力变体时，才值得自己写。
