- ask:
    en: "You set up a machine that has a board, and CANN is already installed. How do you choose the other versions?"
    zh: "在一台有 NPU 的机器上搭建环境，CANN 已经装好。其他软件的版本怎么选？"
  choices:
    - say: {en: "Take the newest of each package", zh: "每个包都装最新版"}
      why:
        en: "pip does not know your CANN. The newest torch_npu or triton-ascend may install with no error and then fail when it runs."
        zh: "pip 不知道你的 CANN 版本。最新的 torch_npu 或 triton-ascend 可能安装成功，运行时才报错。"
    - say: {en: "Keep the torch that you have, and add any torch_npu", zh: "保留现有的 torch，再随便装一个 torch_npu"}
      why:
        en: "Each torch_npu is built for one release of torch. With another, the import usually fails with an undefined symbol."
        zh: "每个 torch_npu 只对应一个 torch 版本，不配套时导入通常会报 undefined symbol。"
    - say: {en: "Follow CANN's row of the table", zh: "按配套表中该 CANN 版本的那一行安装"}
      right: true
      why:
        en: "CANN decides triton-ascend and torch_npu, and torch_npu decides torch."
        zh: "CANN 决定 triton-ascend 和 torch_npu 的版本，torch_npu 再决定 torch 的版本。"
- ask:
    en: "A script works in your terminal, but in Jupyter `import torch_npu` cannot find a `.so` file. What is the fix?"
    zh: "脚本在终端里正常，在 Jupyter 里 `import torch_npu` 却找不到某个 `.so` 文件。怎么解决？"
  choices:
    - say: {en: "Source `set_env.sh`, then start Jupyter", zh: "先 source `set_env.sh`，再启动 Jupyter"}
      right: true
      why:
        en: "A notebook inherits the library path of the shell that started Jupyter. `./course lab` does both steps."
        zh: "Notebook 的库搜索路径继承自启动 Jupyter 的那个 shell。`./course lab` 会把这两步都做好。"
    - say: {en: "Run `!source set_env.sh` in the notebook's first cell", zh: "在第一个单元格里执行 `!source set_env.sh`"}
      why:
        en: "That changes only a child shell, which ends with the command."
        zh: "这只影响一个子 shell，命令结束后就失效了。"
    - say: {en: "Install torch_npu again", zh: "重装 torch_npu"}
      why:
        en: "The package works, as the terminal shows. The missing file is CANN's, and is not on the library path."
        zh: "终端里能用，说明包没有问题。找不到的是 CANN 的库，它不在搜索路径里。"
- ask:
    en: "With no board, a kernel only just fits in UB. Will it compile on your board, which has an older CANN?"
    zh: "没有 NPU 时，一个核函数刚好放得进 UB。你的设备上是较早的 CANN，它还能编译通过吗？"
  choices:
    - say: {en: "Yes, because UB has the same size there", zh: "能，因为 UB 的容量相同"}
      why:
        en: "UB is the same, but each version of the compiler plans it differently. Older ones need more for some kernels."
        zh: "UB 容量相同，但各版本编译器的内存规划不同，较早的版本对某些核函数占用更多。"
    - say: {en: "Perhaps not: check with `--cann`", zh: "不一定，要用 `--cann` 验证"}
      right: true
      why:
        en: "The verdict belongs to one version of the compiler. `--cann 8.5` uses that release's compiler, with no board."
        zh: "编译结论只对一个版本成立。`--cann 8.5` 会改用该版本的编译器，不需要 NPU。"
    - say: {en: "Only a board can tell, since UB use is estimated", zh: "只能上板才知道，因为 UB 占用是估算的"}
      why:
        en: "UB use comes from the real compiler, which needs no board. Only times are estimated."
        zh: "UB 占用来自真实的编译器，不需要 NPU。只有耗时才是估算的。"
