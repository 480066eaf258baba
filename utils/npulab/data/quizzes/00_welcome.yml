- ask:
    en: "With no board, npulab reports three things about a kernel. Which one is an estimate?"
    zh: "没有 NPU 时，npulab 对一个核函数给出了下面三项结论。哪一项是估算？"
  choices:
    - say: {en: "It does not fit in UB", zh: "UB 放不下"}
      why:
        en: "Huawei's real compiler runs on the CPU, and this is its verdict. It holds for that version of the compiler."
        zh: "这是华为的编译器在 CPU 上实际编译得出的结论，对该版本的编译器是确定的。"
    - say: {en: "It takes 12 µs", zh: "耗时 12 µs"}
      right: true
      why:
        en: "The time comes from the pipe model. Use it to choose what to try, and measure on a board before you quote it."
        zh: "耗时来自流水模型，可以用来选择优化方向；对外给出数据之前，请先上板实测。"
    - say: {en: "It compiles to two loads and one store", zh: "编译出了两条搬入指令和一条搬出指令"}
      why:
        en: "The instructions are read from the real compiler's output. Only their cost is modelled."
        zh: "指令直接取自编译器的输出，只有指令的开销才是模型给出的。"
- ask:
    en: "A kernel's values are right, and it takes ten times its floor. What do you do first?"
    zh: "一个核函数结果正确，耗时却是理论耗时的十倍。第一步该做什么？"
  choices:
    - say: {en: "Make the arithmetic simpler", zh: "简化计算"}
      why:
        en: "Arithmetic is what you see in the source, but it is often a small part of the time. In this page's kernel it was one multiplication."
        zh: "源码里最显眼的是计算，但它往往只占很少的耗时。本页的核函数只有一次乘法，照样很慢。"
    - say: {en: "Change several settings at once, and keep what is faster", zh: "同时改几个参数，哪个版本快就留哪个"}
      why:
        en: "You will not know which change helped, and one may hide the harm of another."
        zh: "这样分不清是哪项改动起了作用，正负收益还可能互相抵消。"
    - say: {en: "Find the cause in its profile", zh: "从 Profiling 数据中找原因"}
      right: true
      why:
        en: "Name the cause, change one thing, and profile again."
        zh: "先定位原因，只改一处，再采集一次验证。"
- ask:
    en: "Larger tiles made `square` faster. What stops you from using one tile for the whole vector?"
    zh: "加大分块让 `square` 变快了。为什么不能把整个向量当作一个分块？"
  choices:
    - say: {en: "A tile must fit in one core's UB", zh: "分块必须放得进单个核的 UB"}
      right: true
      why:
        en: "UB holds 192 KiB, and the compiler refuses a kernel that needs more. One program would also use only one core."
        zh: "UB 只有 192 KiB，超出就会编译报错。而且只有一个 program 的话，也只能用到一个核。"
    - say: {en: "Nothing: what does not fit goes to main memory, which is slower", zh: "可以，放不下的部分会自动换出到主存，只是慢一些"}
      why:
        en: "A cache works like that, but UB is not a cache. The compiler refuses the kernel."
        zh: "缓存是这样工作的，但 UB 不是缓存，放不下时编译直接报错。"
    - say: {en: "The results would be less precise", zh: "精度会下降"}
      why:
        en: "Each element is squared by itself, so the size of the tile cannot change a value."
        zh: "每个元素独立求平方，分块大小不会影响数值。"
