- en: |
    # Install versions that fit together, and build nothing from source
    - Choose a route: no board, a borrowed board, or your own.
    - Check the machine with `doctor`.
    - Run a first kernel.
    Notes: Allow 30 minutes with no board, and an hour or more for anyone who must install CANN. Show only the routes that this class takes.
  zh: |
    # 装好配套的版本，无需从源码编译
    - 选一条路线：不用 NPU、云上的 NPU，或自己的设备。
    - 用 `doctor` 检查环境。
    - 跑通第一个核函数。
    Notes: 不用 NPU 约需 30 分钟，自己安装 CANN 则要 1 小时以上。只讲本班用得到的路线即可。

- show: [{output: "Your code and the compiler stay the same"}]
  en: |
    # With no board, your code and the compiler stay the same
    Most installation trouble comes from two layers whose versions do not match.
    Notes: Each layer is released by its own team. torch_npu gives torch the device "npu"; CANN holds the compiler, the runtime and msprof. With no board, npulab stands in for the device, and the compiler comes from a wheel.
  zh: |
    # 没有 NPU 时，你的代码和编译器都不变
    安装问题大多出在两层之间版本不配套。
    Notes: 每一层由不同的团队发布。torch_npu 为 torch 提供 "npu" 设备；CANN 包含编译器、运行时和 msprof。没有 NPU 时，由 npulab 代替设备，编译器来自 wheel 包。

- en: |
    # Predict: what do these two commands break?
    ```
    pip install triton-ascend
    pip install torch
    ```
    Both succeed, on an ordinary Linux machine.
    Answer: triton-ascend. PyPI's `torch` is the CUDA build, and brings upstream `triton`, which overwrites it. Always ask for torch's **CPU build**, on a board too.
    Notes: Both packages install into the same folder, and pip says nothing. It is torch_npu that adds the device. The course's own commands take the right build.
  zh: |
    # 先猜一猜：这两条命令会弄坏什么？
    ```
    pip install triton-ascend
    pip install torch
    ```
    在普通的 Linux 机器上，两条都执行成功。
    Answer: triton-ascend。PyPI 上的 `torch` 是 CUDA 版，它依赖的社区版 `triton` 会覆盖 triton-ascend。有 NPU 时也一样，要装 torch 的 **CPU 版**。
    Notes: 两个包装在同一个目录下，pip 不会给出任何提示。NPU 设备是由 torch_npu 提供的。课程自带的命令会选对版本。

- en: |
    # If in doubt, start with no board
    | Route | You get | Have we run it? |
    |---|---|---|
    | No board | every chapter and lab, with estimated times | on x86_64 Linux |
    | A borrowed board | measured times, CANN installed for you | no |
    | Your own board | measured times, control of the versions | no |

    The notebooks run unchanged on a board later.
    Notes: Nobody should spend borrowed hours on reading. The steps for boards follow the vendor's guides; where a learner's guide says something else, follow that.
  zh: |
    # 拿不准，就先不用 NPU
    | 路线 | 能得到什么 | 我们是否验证过 |
    |---|---|---|
    | 不用 NPU | 全部章节和实验，耗时为估算值 | x86_64 Linux 上验证过 |
    | 云上的 NPU | 实测耗时，CANN 已预装 | 否 |
    | 自己的设备 | 实测耗时，版本自己掌握 | 否 |

    Notebook 以后可以原样上板运行。
    Notes: 不要把云上的机时花在读书上。与 NPU 有关的步骤依据官方文档编写；如与学员手头的文档不一致，以后者为准。

- en: |
    # With no board, one command installs everything
    ```
    ./course lab
    ```
    - It needs Linux, Python 3.11 or 3.10, and a few GB of disk.
    - It writes your notebooks to `workspace/`, and never overwrites your edits.
    - On Windows use WSL; on macOS, Docker.
    Notes: Start the command now, in the repository's top folder, and talk while it runs. If it is interrupted, run it again. Add --lang zh for the Chinese notebooks. We have not run it in WSL or in the containers.
  zh: |
    # 不用 NPU：一条命令装好全部环境
    ```
    ./course lab --lang zh
    ```
    - 需要 Linux、Python 3.11 或 3.10，以及几 GB 磁盘空间。
    - Notebook 生成在 `workspace/` 下，你的修改不会被覆盖。
    - Windows 请用 WSL，macOS 请用 Docker。
    Notes: 现在就让学员在仓库根目录下运行，边装边讲。中断后重新运行即可继续。我们没有在 WSL 和容器里验证过。

- en: |
    # On a borrowed board, the course adds only what is missing
    CANNLab lends a 910B3 with the driver and CANN installed.
    ```
    npu-smi info       # the board, and the name of its chip
    ./course doctor    # installs what is missing, then checks
    ./course lab
    ```
    Stop the machine when you leave, and keep a copy of `workspace/`.
    Notes: If the image has an environment with torch_npu, activate it first; the course never changes it. JupyterLab listens on port 8888 of the remote machine, so forward that port. We have not run this route, and the offer changes.
  zh: |
    # 云上的 NPU：只补装缺少的部分
    CANNLab 提供 910B3，驱动和 CANN 均已预装。
    ```
    npu-smi info       # 查看设备和芯片型号
    ./course doctor    # 补装缺少的包，再检查环境
    ./course lab
    ```
    用完记得关机，并备份 `workspace/`。
    Notes: 镜像里如有带 torch_npu 的环境，先激活它；课程不会改动该环境。JupyterLab 监听远端的 8888 端口，需要做端口转发。这条路线我们没有验证过，平台提供的资源也会变化。

- show: [{output: "import STACKS"}]
  en: |
    # On your own board, CANN decides every other version
    Find your CANN, and the rest of its row follows. If you can choose, take 9.1.0.
    Notes: torch must have the same first three numbers as torch_npu. PyPI has triton-ascend up to 3.2.0, and later releases are on the vendor's index. The book's outputs come from compiler 1.2.0; older ones need more UB for some kernels.
  zh: |
    # 自己的设备：其余版本都由 CANN 决定
    找到你的 CANN 版本，按同一行配套安装。可以自选时，推荐 9.1.0。
    Notes: torch 版本号的前三位必须与 torch_npu 一致。PyPI 上的 triton-ascend 只到 3.2.0，之后的版本在官方源上。本书的输出来自 1.2.0 版编译器，较早的版本对某些核函数需要更多 UB。

- en: |
    # Install from the bottom up, and load CANN in every new shell
    1. The driver and firmware, until `npu-smi info` lists the board.
    2. CANN: the toolkit, and the operator package for your chip.
    3. A C++ compiler, for each kernel's launcher.
    4. `./course doctor`, which installs the matching Python packages.

    Outside the course, run this before you start Python:
    ```
    source /usr/local/Ascend/ascend-toolkit/set_env.sh
    ```
    Notes: Forgetting that line is the usual reason why import torch_npu fails. After a change of CANN, delete .venv and run the doctor again. Nobody needs to build LLVM: triton-ascend has wheels for x86_64 and aarch64.
  zh: |
    # 自底向上安装，每个新终端都要加载 CANN
    1. 驱动和固件，直到 `npu-smi info` 能列出设备。
    2. CANN：toolkit，以及对应芯片的算子包。
    3. C++ 编译器，用于编译每个核函数的启动代码。
    4. `./course doctor`，它会安装配套的 Python 包。

    在课程之外使用时，启动 Python 前先执行：
    ```
    source /usr/local/Ascend/ascend-toolkit/set_env.sh
    ```
    Notes: import torch_npu 失败，多半是漏了这一行。更换 CANN 后，删除 .venv 再运行一次 doctor。不需要编译 LLVM：triton-ascend 提供 x86_64 和 aarch64 的 wheel 包。

- en: |
    # If downloads are slow in mainland China, use a mirror
    ```
    export PIP_INDEX_URL=https://mirrors.aliyun.com/pypi/simple/
    export NPULAB_TORCH_INDEX=https://mirror.sjtu.edu.cn/pytorch-wheels/cpu
    ./course setup
    ```
    A mirror can lag. If pip finds no such version, try another mirror before another version.
    Notes: The course follows pip's settings. The chapter also has mirrors for conda, git and LLVM. We have not tried these mirrors.
  zh: |
    # 下载慢或超时，就换用国内镜像源
    ```
    export PIP_INDEX_URL=https://mirrors.aliyun.com/pypi/simple/
    export NPULAB_TORCH_INDEX=https://mirror.sjtu.edu.cn/pytorch-wheels/cpu
    ./course setup
    ```
    镜像源可能同步滞后。pip 找不到某个版本时，先换镜像源，不要换版本。
    Notes: 课程沿用 pip 的配置。正文还给出了 conda、git 和 LLVM 的镜像源。这些镜像源我们没有验证过。

- show: [{output: '"doctor"]'}]
  en: |
    # `./course doctor` checks each layer, then runs a kernel
    Notes: This is the machine that built these slides. A tick is a pass, a dot is a note, ! is a warning and a cross is a failure, which names its fix. Fix the first failure first: later ones often follow from it.
  zh: |
    # `./course doctor` 逐层检查，最后跑一个核函数
    Notes: 这是构建本幻灯片的机器的检查结果。对勾表示通过，圆点是提示，叹号是警告，叉号是失败并附有解决办法。先解决第一个失败项，后面的往往由它引起。

- show: [{code: "def add_kernel("}]
  en: |
    # The smoke test adds two vectors
    Notes: Have everyone run it; chapter 2 builds such a kernel line by line. Its result should equal torch's to the last bit. The tensor says npu:0 even with no board, which is npulab's stand-in.
  zh: |
    # 冒烟测试：向量加法
    Notes: 让每位学员都运行一遍，第 2 章会逐行讲解。结果应与 torch 逐位相同。没有 NPU 时张量也显示 npu:0，那是 npulab 的模拟器。

- show: [{code: "npulab.profile(add, x, y)"}, {output: "npulab.profile(add, x, y)"}]
  en: |
    # If you see a time and four bars, you are ready
    Notes: Point at the word beside the time, which says whether it is estimated or measured. ./course profile does the same for any triton-ascend script, with no change to it.
  zh: |
    # 看到耗时和四条流水，环境就准备好了
    Notes: 指出耗时旁边的标记，它说明这是估算还是实测。对任何 triton-ascend 脚本，./course profile 都能给出同样的结果，无需改动脚本。

- en: |
    # Most failures are one layer that does not fit the next
    | You see | Likely cause |
    |---|---|
    | Triton stops working after an install | upstream `triton` overwrote it |
    | torch_npu cannot find a `.so` file | `set_env.sh` was not loaded |
    | torch_npu has an undefined symbol | torch is of another release |
    | pip finds no triton-ascend 3.2.0 | Python 3.12 or later, or not Linux |

    For anything else, run `./course explain FILE` on the log.
    Notes: Run the doctor first in every case. The book's error index holds the same table of causes as explain.
  zh: |
    # 常见故障大多是相邻两层不配套
    | 现象 | 可能的原因 |
    |---|---|
    | 装了别的包之后 Triton 不能用了 | 被社区版 `triton` 覆盖 |
    | torch_npu 找不到 `.so` 文件 | 没有加载 `set_env.sh` |
    | torch_npu 报 undefined symbol | torch 版本不配套 |
    | pip 找不到 triton-ascend 3.2.0 | Python 是 3.12 及以上，或不是 Linux |

    其他问题，把日志存成文件，运行 `./course explain FILE`。
    Notes: 无论哪种情况，都先运行 doctor。书中的报错索引与 explain 用的是同一张表。
