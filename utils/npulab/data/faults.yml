# One entry a fault. Root causes come before their symptoms.
#
#   en, zh          its title, cause and fix; and perhaps a way on with npulab's commands, which is
#                   shown only to those who are not in one of them
#   pattern         finds it in a line of a log. Each alternative needs some plain text
#   names           what people call it, in either language: the site's search gives it for these
#   says            npulab's messages for it that stand in no error with `fault="…"`, for that search
#   last_resort     it is given only when nothing else matches
#   beside          it is given only together with one of these faults
#   in_kernel       signs for a refusal where npulab has the kernel, tried before any pattern. All
#                   parts of a sign must match: `said` the compiler's message, `line` the line that
#                   it blames, and `ir` some line of the TTIR, which then gets the blame. In
#                   the first two, a pointer argument has a * before it, a jit function a @, and a
#                   float constexpr is its value
#   else_in_kernel  signs that are tried if the message tells nothing, or only a `vague` fault
#   unexplained     the cause is not known, so the kernel is cut down to the lines that fail
#   at_launch       the line to mend is the launch
#
# Each `example` is the tool's own wording, with … for a cut and with names and numbers of ours. It
# was seen in a run of triton-ascend 3.2.0 or ascendnpu-ir, read in the source of triton-ascend,
# torch_npu or msopprof, or quoted in a public tracker. Patterns are wider than what was seen.

# The environment
two-tritons:
  area: environment
  pattern: 'cannot import name .\w+. from .triton\.(?:_C|backends|compiler|runtime|triton_patch)|No module named .triton\.(?:backends\.ascend|_C|triton_patch|compiler|(?:language|backends|runtime)[''"])|module .triton. has no attribute .(?:language|jit)|libtriton\.so: undefined symbol|triton\._C\.libtriton.{0,200} is not a package|[23] active drivers'
  example: "ImportError: cannot import name 'ascend' from 'triton._C.libtriton'"
  chapter: 1
  en:
    - Two Tritons in one folder
    - Upstream triton and triton-ascend both install into the folder `triton`. One has overwritten the other, or removing one has taken the other's files. The CUDA build of torch brings upstream triton in.
    - Run `pip uninstall -y triton triton-ascend`, then install triton-ascend again. Use the CPU build of torch.
  zh:
    - 两个 Triton 装进了同一个目录
    - 上游 triton 与 triton-ascend 都安装到 `triton` 目录，二者互相覆盖，卸载其一也会删掉另一个的文件。CUDA 版 torch 会顺带装上上游 triton。
    - 先执行 `pip uninstall -y triton triton-ascend`，再重新安装 triton-ascend；torch 请用 CPU 版。
disk-full:
  area: environment
  pattern: 'No space left on device|Disk quota exceeded'
  example: "OSError: [Errno 28] No space left on device"
  chapter: 1
  en:
    - A disk is full
    - A tool could not write its files. Triton writes to the temporary folder and to ~/.triton/cache. The kernel is not at fault.
    - Look at `df -h /tmp ~`. Free some space, or point TMPDIR and TRITON_CACHE_DIR at a disk that has some.
  zh:
    - 磁盘已满
    - 某个工具写不了文件。Triton 会写入临时目录和 ~/.triton/cache。问题不在核函数。
    - 用 `df -h /tmp ~` 查看。清理出空间，或把 TMPDIR 和 TRITON_CACHE_DIR 指向还有空间的磁盘。
no-driver:
  area: environment
  pattern: 'libascend_hal\.so.{0,200}cannot open|libdrvdsmi_host\.so.{0,200}cannot open|libc_sec\.so.{0,200}cannot open|dcmi (?:module|model) initialize[d]? failed|drvGetDevNum.{0,200}fail|rtGetDeviceCount.{0,200}fail'
  example: "ImportError: libascend_hal.so: cannot open shared object file: No such file or directory"
  chapter: 1
  en:
    - The driver cannot be reached
    - The NPU driver's libraries or device files are missing here. In a container they must be mounted from the host.
    - Check that `npu-smi info` works. In Docker, pass the /dev/davinci* devices and mount /usr/local/Ascend/driver.
  zh:
    - 找不到驱动
    - 当前环境缺少 NPU 驱动库或设备文件。在容器里，它们必须从宿主机挂载进来。
    - 先确认 `npu-smi info` 能正常运行。使用 Docker 时，传入 /dev/davinci* 设备并挂载 /usr/local/Ascend/driver。
device-open:
  area: environment
  pattern: '(?:error code is|result =|ErrCode=) ?(?:107001|507033|507008)|Invalid device ID|Failed to start the device|rtSetDevice (?:execut\w+ )?failed'
  example: "NPU function error: c10_npu::SetDevice(device_id_), error code is 507033"
  chapter: 1
  en:
    - The board cannot be opened
    - The device's number is not among those that this process sees, another container holds the board, or the driver does not fit CANN.
    - Look at `npu-smi info` and ASCEND_RT_VISIBLE_DEVICES. The visible boards are numbered from 0, whatever their numbers on the host. Then run `npulab doctor`.
  zh:
    - 无法打开 NPU
    - 设备编号不在本进程可见的范围内，NPU 被别的容器占用，或者驱动与 CANN 不配套。
    - 检查 `npu-smi info` 和 ASCEND_RT_VISIBLE_DEVICES。无论在宿主机上是几号，可见的 NPU 总是从 0 开始编号。然后运行 `npulab doctor`。
no-set-env:
  area: environment
  pattern: 'lib(?:hccl|ascendcl|acl_op_compiler|ge_runner|graph|runtime|opapi|nnopbase|msprofiler)\w*\.so.{0,200}cannot open|ASCEND_HOME_PATH is not set|run .source set_env\.sh|No such file or directory: .(?:ccec|bisheng|msprof)|msprof.?:? (?:command )?not found|Failed to infer device type|\b0 active drivers|Couldn.t find executable bisheng|No module named .(?:tbe|te|acl)[''"]'
  example: "ImportError: libhccl.so: cannot open shared object file: No such file or directory"
  chapter: 1
  en:
    - CANN is not on the path
    - CANN's set_env.sh has not been sourced in this shell, or CANN is not installed.
    - Run `source /usr/local/Ascend/ascend-toolkit/set_env.sh` (`npulab doctor` finds yours) and start Python or Jupyter again from that shell.
    - With no board, use `npulab run` or `npulab profile`.
  zh:
    - 没有加载 CANN 环境
    - 当前 shell 没有 source 过 CANN 的 set_env.sh，或者没有安装 CANN。
    - 执行 `source /usr/local/Ascend/ascend-toolkit/set_env.sh`（`npulab doctor` 能找到实际路径），再从这个 shell 重新启动 Python 或 Jupyter。
    - 没有 NPU 时，请用 `npulab run` 或 `npulab profile`。
no-cxx:
  area: environment
  pattern: 'Failed to find C\+\+ compiler|Python\.h(?:: No such file|. file not found)'
  example: "RuntimeError: Failed to find C++ compiler"
  chapter: 1
  en:
    - No C++ compiler, or no Python headers
    - On a board, triton-ascend builds a small C++ module for each kernel.
    - Install g++ and your Python's development package, such as python3-dev.
  zh:
    - 缺少 C++ 编译器或 Python 头文件
    - 上板时，triton-ascend 要为每个核函数编译一个小的 C++ 模块。
    - 安装 g++，以及所用 Python 的开发包（如 python3-dev）。
cxx-crash:
  area: environment
  pattern: 'internal compiler error|signal terminated program cc1|clang(?:\+\+)?(?:-\d+)?: error: (?:clang frontend command failed|unable to execute command)'
  example: "g++: internal compiler error: Segmentation fault signal terminated program cc1plus"
  chapter: 1
  en:
    - The C++ compiler itself crashed
    - g++ or clang++ crashed, or was killed for want of memory, while it built triton-ascend's launcher. The kernel is not at fault. One report was cured by a later triton-ascend and an empty cache.
    - Delete ~/.triton/cache and update triton-ascend. If the log says `Killed`, give the container more memory, or start fewer processes at once.
  zh:
    - C++ 编译器自身崩溃
    - g++ 或 clang++ 在编译 triton-ascend 的启动代码时崩溃了，或因内存不足被终止。问题不在核函数。有一例报告在升级 triton-ascend 并清空缓存后得到解决。
    - 删除 ~/.triton/cache 并升级 triton-ascend。如果日志里有 `Killed`，请给容器更多内存，或减少同时启动的进程数。
triton-cache:
  area: environment
  pattern: '\[Errno \d+\] [\w ]+: \S*\.triton/cache|\.triton/cache/\S*: (?:file too short|invalid ELF header)'
  example: "PermissionError: [Errno 13] Permission denied: '/home/li/.triton/cache/…'"
  chapter: 1
  en:
    - Triton's cache cannot be used
    - A file in Triton's cache is missing, cut short or another user's. Processes that share one cache on a network disk can do this to each other.
    - Delete ~/.triton/cache, or set TRITON_CACHE_DIR to a local folder of your own.
  zh:
    - Triton 的缓存无法使用
    - Triton 缓存中的某个文件丢失、不完整，或属于其他用户。多个进程共用网络磁盘上的同一个缓存时，就可能互相干扰。
    - 删除 ~/.triton/cache，或把 TRITON_CACHE_DIR 设为属于自己的本地目录。
old-glibc:
  area: environment
  pattern: 'version .(?:GLIBC|GLIBCXX|CXXABI)_[\d.]+. not found'
  example: "bishengir-compile: /usr/lib64/libm.so.6: version `GLIBC_2.29' not found"
  chapter: 1
  en:
    - The system's libraries are too old
    - The compiler or a wheel was built for a newer glibc or libstdc++ than this system has.
    - Use a newer system, such as Ubuntu 22.04, or Ascend's CANN image in Docker. Do not replace glibc by hand.
  zh:
    - 系统库太旧
    - 编译器或某个 wheel 所需的 glibc、libstdc++ 比本机的新。
    - 换用较新的系统（如 Ubuntu 22.04），或在 Docker 中使用昇腾的 CANN 镜像。不要手动替换 glibc。
cann-too-new:
  area: environment
  pattern: 'RT_LIMIT_TYPE_SIMT\w+|(?:npu_utils|launcher\w*)\.c\w+:\d+:\d+: (?:fatal )?error|(?:bishengir|triton-adapter|hivmc)[\w-]*: Unknown command line argument|Unknown command line argument .--(?:enable|limit|disable)-'
  example: "RuntimeError: Failed to compile …/npu_utils.cpp, error: … RT_LIMIT_TYPE_SIMT_WARP_STACK_SIZE …"
  chapter: 1
  en:
    - triton-ascend and CANN do not fit together
    - triton-ascend builds its launcher against CANN's headers and calls CANN's compiler, and this CANN has other names or flags than it expects.
    - Pair triton-ascend 3.2.0 with CANN 8.5, 3.2.1 with 9.0, 3.2.2 with 9.1 or 3.6.0 with 9.2, then delete ~/.triton/cache. `npulab doctor` shows the versions installed.
  zh:
    - triton-ascend 与 CANN 版本不配套
    - triton-ascend 要用 CANN 的头文件编译启动代码，还要调用 CANN 的编译器，而当前 CANN 的符号或选项与它预期的不同。
    - triton-ascend 3.2.0 配 CANN 8.5，3.2.1 配 9.0，3.2.2 配 9.1，3.6.0 配 9.2；换好后删除 ~/.triton/cache。`npulab doctor` 会列出已安装的版本。
torch-pair:
  area: environment
  pattern: 'torch_npu\S*\.so: undefined symbol'
  example: "libtorch_npu.so: undefined symbol: _ZN5torch10ValueErrorC1EPKcz"
  chapter: 1
  en:
    - torch and torch_npu do not fit together
    - torch_npu is built for one release of torch, and another is installed.
    - Install the torch whose version torch_npu's begins with, such as torch 2.7.1 for torch_npu 2.7.1.post2.
  zh:
    - torch 与 torch_npu 版本不配套
    - 每个 torch_npu 只对应一个 torch 版本，而当前安装的是另一个。
    - 安装前三段版本号一致的 torch，例如 torch_npu 2.7.1.post2 对应 torch 2.7.1。
cann-incomplete:
  area: environment
  pattern: 'not in libopapi\.so|(?:error code is|result =) 500001'
  example: "RuntimeError: aclnn… or aclnn…GetWorkspaceSize not in libopapi.so"
  chapter: 1
  en:
    - A part of CANN is missing
    - CANN's operator package for this chip, or a Python package that CANN imports, is not installed; or CANN is older than torch_npu expects.
    - Install the operator package of the same release as the toolkit, and run `pip install attrs decorator sympy cffi protobuf scipy psutil`. `npulab doctor` checks the versions.
  zh:
    - CANN 安装不完整
    - 没有安装这款芯片的 CANN 算子包，或缺少 CANN 依赖的 Python 包；也可能是 CANN 比 torch_npu 要求的旧。
    - 安装与 toolkit 同版本的算子包，并执行 `pip install attrs decorator sympy cffi protobuf scipy psutil`。版本是否配套可用 `npulab doctor` 检查。
no-triton:
  area: environment
  pattern: 'No module named .triton[''"]'
  example: "ModuleNotFoundError: No module named 'triton'"
  chapter: 1
  en:
    - Triton is not installed
    - This Python has no triton-ascend. A notebook may be running another Python than your terminal.
    - Run `python -m pip install triton-ascend`, not `triton`, with the Python that failed.
  zh:
    - 没有安装 Triton
    - 这个 Python 里没有 triton-ascend。Notebook 用的 Python 可能与终端里的不是同一个。
    - 用出错的那个 Python 执行 `python -m pip install triton-ascend`，注意不是 `triton`。
no-such-release:
  area: environment
  pattern: '(?:No matching distribution found for|satisfies the requirement|no versions? of) triton[-_]ascend|triton[-_]ascend.{0,40} (?:has no wheels|was not found in the package registry|which doesn.t match any versions)'
  example: "ERROR: No matching distribution found for triton-ascend==3.2.2"
  chapter: 1
  en:
    - The installer finds no such triton-ascend
    - PyPI has triton-ascend up to 3.2.0, for Python 3.11 and earlier. Later releases are on the vendor's own index.
    - Add `--extra-index-url https://mirrors.huaweicloud.com/ascend/repos/pypi` to the pip or uv command.
  zh:
    - 找不到这个版本的 triton-ascend
    - PyPI 上的 triton-ascend 只到 3.2.0，且只支持 Python 3.11 及更早的版本。之后的版本在厂商自己的软件源里。
    - 给 pip 或 uv 命令加上 `--extra-index-url https://mirrors.huaweicloud.com/ascend/repos/pypi`。
no-engine:
  area: environment
  pattern: "need npulab's engine|需要 npulab 的引擎"
  example: "Estimates, bounds checks and lab checks need npulab's engine, which is not installed."
  chapter: 1
  en:
    - npulab's engine or one of its compilers is not installed
    - npulab compiles and emulates with one tested release of triton-ascend, which it keeps apart from yours.
    - Run `npulab setup`. It uses pip, with your mirrors.
  zh:
    - npulab 的引擎或某个编译器还没有安装
    - npulab 用一个经过测试的 triton-ascend 版本来编译和模拟，并把它与你自己的版本分开存放。
    - 运行 `npulab setup`。它通过 pip 安装，会使用你配置的镜像源。
no-torch-npu:
  area: environment
  pattern: 'No module named .torch_npu|module .torch. has no attribute .npu|device string: npu|Torch not compiled with CUDA'
  example: "ModuleNotFoundError: No module named 'torch_npu'"
  chapter: 1
  en:
    - There is no such device
    - The script asks for a device that this torch does not have. The `npu` device comes from torch_npu, and `cuda` needs an NVIDIA GPU.
    - Write `device="npu"`. On a board, install torch_npu.
    - With no board, run the script with `npulab run`, or call npulab.setup() first.
  zh:
    - 没有这个设备
    - 脚本用到了当前 torch 不支持的设备：`npu` 由 torch_npu 提供，`cuda` 则需要 NVIDIA GPU。
    - 写成 `device="npu"`。有 NPU 时安装 torch_npu。
    - 没有 NPU 时用 `npulab run` 运行脚本，或先调用 npulab.setup()。
forked-device:
  area: environment
  pattern: 'Cannot re-initialize NPU in forked subprocess'
  example: "RuntimeError: Cannot re-initialize NPU in forked subprocess."
  chapter: 11
  en:
    - The NPU is used after a fork
    - A process that has used the NPU cannot hand it to a forked child.
    - Start workers with `multiprocessing.get_context("spawn")`, or fork before the first use of the NPU.
  zh:
    - 在 fork 出的子进程中使用 NPU
    - 进程用过 NPU 之后，再 fork 出的子进程就无法使用它了。
    - 用 `multiprocessing.get_context("spawn")` 启动子进程，或在第一次使用 NPU 之前 fork。
chip-name:
  area: environment
  pattern: 'Cannot find option named .Ascend|Cannot find bishengir-compile-a5|[Uu]nsupported soc.?version|TRITON_ASCEND_ARCH = \S+ is invalid|--soc-version is invalid'
  example: "Cannot find option named 'Ascend310P3'!"
  chapter: 1
  en:
    - The compiler does not know this chip
    - Triton kernels compile for Atlas A2 (910B1 to 910B4) and A3 (910_93xx). Older CANN releases also reject names with a suffix, such as Ascend910B4-1.
    - On an A2 or A3, move to CANN 8.5.0 or later. Offline, pass a full name such as `--chip Ascend910B3`; npulab has no figures for the 310, 910A or 950.
  zh:
    - 编译器不认识这款芯片
    - Triton 核函数可以面向 Atlas A2（910B1 至 910B4）和 A3（910_93xx）编译。较早的 CANN 还会拒绝 Ascend910B4-1 这类带后缀的名称。
    - A2 或 A3 请升级到 CANN 8.5.0 及以上。离线使用时写出完整名称，如 `--chip Ascend910B3`；npulab 没有 310、910A 和 950 的数据。
numpy-loop:
  area: environment
  pattern: 'only 0-dimensional arrays can be converted to Python scalars|.InterpreterBuilder. object has no attribute|.int. object has no attribute .handle'
  example: "only 0-dimensional arrays can be converted to Python scalars"
  chapter: 11
  en:
    - Triton's stock interpreter fails
    - Under TRITON_INTERPRET=1, loops with run-time bounds fail on NumPy 2.4, and several of Ascend's operations are missing. The kernel is probably fine.
    - Unset TRITON_INTERPRET.
    - Use `npulab run`, whose interpreter is repaired.
  zh:
    - Triton 自带的解释器出错
    - 在 TRITON_INTERPRET=1 下，边界在运行时才确定的循环与 NumPy 2.4 不兼容，而且缺少若干昇腾扩展操作。核函数本身多半没有问题。
    - 取消 TRITON_INTERPRET。
    - 改用 `npulab run`，它的解释器已修复这些问题。

# Compiling
ub-retry:
  area: compile
  pattern: 'enable-auto-multi-buffer to false; compilation then succeeded'
  example: "[NOTE] … set enable-auto-multi-buffer to false; compilation then succeeded."
  chapter: 4
  en:
    - Double buffering was dropped
    - The tiles fit UB once but not twice, so the compiler gave up overlapping transfers with arithmetic. CANN 8.5 and 9.0 do not retry, and refuse such a kernel.
    - Shrink the tile until two copies of each loaded and stored buffer fit.
  zh:
    - 双缓冲被编译器关闭
    - 分块在 UB 里放得下一份、放不下两份，编译器于是关闭双缓冲，搬运与计算无法互相掩盖。CANN 8.5 和 9.0 不会重试，而是直接报错。
    - 缩小分块，直到每个搬入和搬出的缓冲区都能放下两份。
ub-block:
  area: compile
  says: ["The buffers need {required} and {space} has {available}: {excess} too much."]
  names: [UB overflow, UB 溢出, L1 overflow, L1 溢出, L0C overflow, L0C 溢出]
  pattern: '\b(?:ub|cbuf|cc|ca|cb) overflow, requires \d+ bits'
  example: "error: ub overflow, requires 1600000 bits while 1572864 bits available!"
  chapter: 4
  en:
    - The tiles do not fit on the chip
    - All tiles that are alive at once, their temporaries and their double buffers must fit one core's memory. The message counts bits; 1572864 bits are UB's 192 KiB. `cbuf` is L1, and `ca`, `cb` and `cc` are L0A, L0B and L0C. If the tiles look small, suspect short rows, tl.flip or tl.static_range.
    - Make the tile smaller. If the kernel has no loop along that axis, add one over sub-blocks. Tile every axis that can grow.
  zh:
    - 分块超出片上存储
    - 同时存活的所有分块，连同临时缓冲和双缓冲，必须放得进单个核的存储。报错的单位是比特：1572864 比特就是 UB 的 192 KiB。`cbuf` 指 L1，`ca`、`cb`、`cc` 指 L0A、L0B、L0C。如果分块看起来并不大，请检查是否有过短的行、tl.flip 或 tl.static_range。
    - 缩小分块。如果该维度上还没有核内切分，再加一层循环处理子块；每个可能变大的维度都要分块。
align-tail:
  area: compile
  pattern: '[Cc]annot align \d+ axis'
  example: "error: … cannot align 0 axis for …"
  chapter: 10
  en:
    - Short rows are padded to 32 bytes
    - Every row of a tile starts on a 32-byte boundary in UB, so a tile with a short last axis takes many times its size.
    - Flatten the tile to one axis, or transpose it so that the long axis comes last.
  zh:
    - 过短的行被补齐到 32 字节
    - 分块的每一行在 UB 中都按 32 字节对齐，所以尾轴很短的分块会占用数倍的空间。
    - 合轴成一维，或者转置，让长轴成为尾轴。
ub-stride:
  area: compile
  chapter: 10
  en:
    - A stride on the last axis fills UB
    - "When neighbours in a tile are not neighbours in memory, UB holds the gaps too: a whole 32-byte block for each element, or all that lies between them."
    - Make the tensor contiguous along the tile's last axis before the launch, or turn the tile so that the axis of stride 1 comes last.
  zh:
    - 尾轴上的步长占满了 UB
    - 分块中相邻的元素在内存里不相邻时，UB 连间隔也要存下：每个元素占满一个 32 字节的块，或者把它们之间的数据全部搬入。
    - 启动前让张量沿分块的尾轴连续，或者转置分块，让步长为 1 的那一维成为尾轴。
ub-wrap:
  area: compile
  chapter: 10
  en:
    - A `%` in an address fills UB
    - After `%` the compiler cannot tell that the addresses are consecutive. It keeps an offset for every element in UB, and loads the elements one at a time.
    - Remove the `%`, and mask the lanes past the end in the loads instead, with `other=0.0`. A smaller tile would still go an element at a time.
  zh:
    - 地址里的 `%` 占满了 UB
    - 经过 `%` 之后，编译器看不出地址是连续的，只好在 UB 里为每个元素保存一个偏移，再逐个元素搬入。
    - 去掉 `%`，改为在搬入时用掩码屏蔽越界的位置，并传入 `other=0.0`。即使缩小分块，仍然是逐个元素搬运。
ub-padding:
  area: compile
  chapter: 4
  en:
    - Masked-off padding fills UB
    - Lanes that a mask switches off take UB all the same.
    - Give the tile the length of the data. On an NPU it need not be a power of two.
  zh:
    - 被屏蔽的填充占满了 UB
    - 被掩码屏蔽的位置同样占用 UB。
    - 让分块与数据一样长。在 NPU 上，它不必是 2 的幂。
ub-cast:
  area: compile
  chapter: 14
  en:
    - A cast to int8 overflows UB
    - By default a value that does not fit in int8 wraps around. The compiler does that in large int32 buffers.
    - If every value fits, or may be clamped, cast with `overflow_mode="saturate"`.
  zh:
    - 转换成 int8 导致 UB 溢出
    - 默认情况下，超出 int8 范围的值会回绕。编译器为此要用很大的 int32 缓冲区。
    - 如果所有值都在范围之内，或者允许饱和处理，转换时请指定 `overflow_mode="saturate"`。
ub-flip:
  area: compile
  chapter: 4
  en:
    - tl.flip overflows UB
    - A flip is compiled by splitting its axis into axes of length 2, whose short rows are padded. A 64 × 64 tile has been reported to overflow.
    - Flip a smaller tile, in a loop. Loading with reversed offsets also compiles, but goes an element at a time.
  zh:
    - tl.flip 导致 UB 溢出
    - 编译时，被翻转的那一维会拆成许多长度为 2 的维，这些很短的行又要补齐。已有 64 × 64 的分块因此溢出的报告。
    - 减小被翻转的分块，改用循环处理。按倒序的偏移搬入也能编译，但会逐个元素搬运。
ub-unroll:
  area: compile
  chapter: 9
  en:
    - An unrolled loop overflows UB
    - tl.static_range copies its body for every turn, and the tiles of several turns can stay alive together. It has been reported on a 950.
    - Use range or tl.range.
  zh:
    - 展开的循环导致 UB 溢出
    - tl.static_range 把循环体逐次复制出来，多次迭代的分块可能同时存活。该问题是在 950 上报告的。
    - 改用 range 或 tl.range。
dtype-fp64:
  area: compile
  pattern: 'unsupported datatype for arith::(?:Ext|Trunc)FOp|_to_double|double_to_|not support.{0,200}(?:float64|fp64|\bf64|DT_DOUBLE)|got (?:fp64|float64)|fp64\] is unsupported'
  in_kernel:
    - {ir: '[ x<]f64\b'}
    - {said: '(?i)dtype|unexpected type|support', line: 'float64'}
  example: "LLVM ERROR: unsupported datatype for arith::ExtFOp to hfusion"
  chapter: 11
  en:
    - float64 is not supported
    - This chip has no float64 arithmetic. A constant outside float32's normal range, such as 1e-40, can be float64 too.
    - Compute in tl.float32, and convert float64 tensors with .float() before the launch. For long sums, use Kahan summation.
  zh:
    - 不支持 float64
    - 这款芯片没有 float64 运算。超出 float32 正规数范围的常量（如 1e-40）也可能是 float64。
    - 改用 tl.float32 计算，float64 张量在启动前用 .float() 转换。长序列求和可用 Kahan 求和。
dtype-fp8:
  area: compile
  pattern: 'fp8\w* .{0,200}not supported|not support\w* .{0,200}fp8|unexpected type fp8'
  example: "ValueError: unexpected type fp8."
  chapter: 11
  en:
    - float8 is not supported
    - Atlas A2 and A3 have no float8 arithmetic.
    - Use float16, bfloat16 or int8.
  zh:
    - 不支持 float8
    - Atlas A2 和 A3 没有 float8 运算。
    - 改用 float16、bfloat16 或 int8。
cumsum-bool:
  area: compile
  pattern: '.hfusion\.cum\w+. op operand #\d must be'
  example: "error: 'hfusion.cumsum' op operand #0 must be ranked tensor of …"
  chapter: 11
  en:
    - A scan of a type that it cannot take
    - tl.cumsum and tl.cumprod do not take booleans, which is what a comparison gives.
    - Add `.to(tl.int32)` to the operand.
  zh:
    - 前缀运算不支持该类型
    - tl.cumsum 和 tl.cumprod 不接受布尔值，而比较的结果正是布尔值。
    - 给操作数加上 `.to(tl.int32)`。
chained-or:
  area: compile
  pattern: 'chained boolean operators|simultaneous multiple comparison'
  example: "chained boolean operators (A or B or C) are not supported; use parentheses to split the chain."
  chapter: 2
  en:
    - A chain of conditions
    - This Triton takes two operands at a time in `and`, `or` and comparisons.
    - Add parentheses, as in `(a or b) or c`, and write `a < x < b` as `(a < x) & (x < b)`.
  zh:
    - 连写的条件
    - 这个版本的 Triton 中，`and`、`or` 和比较运算每次只能有两个操作数。
    - 加上括号，如 `(a or b) or c`；`a < x < b` 要写成 `(a < x) & (x < b)`。
branch-return:
  area: compile
  pattern: 'unresolved materialization|IRObjectWithUseList<mlir::BlockOperand>'
  vague: true
  else_in_kernel:
    - {ir: 'scf\.if.*->.*!tt\.ptr|arith\.select.*!tt\.ptr'}
  example: "error: failed to legalize unresolved materialization …"
  chapter: 11
  en:
    - A pointer crosses a run-time branch
    - The compiler cannot follow a pointer through run-time control flow. The usual causes are a helper that returns early from inside an `if`, and a pointer chosen in a branch.
    - Give each helper one `return`, at its end. Load on both sides under masks and choose the value with tl.where.
  zh:
    - 指针跨越了运行时分支
    - 编译器无法在运行时控制流中追踪指针。常见原因是辅助函数在 `if` 里提前返回，或在分支里选择指针。
    - 让每个辅助函数只在末尾 `return` 一次；两侧都带掩码搬入，再用 tl.where 选值。
unsupported-control-flow:
  area: compile
  pattern: 'unsupported AST node type|Cannot have .return. statements inside|Only .range. and .static_range. iterators|simultaneous multiple assignment|nested function definition'
  in_kernel:
    - {said: '''(?:In|NotIn)'' object has no attribute'}
    - {said: 'has no attribute ''func''', line: '^\s*for\b'}
    - {said: 'NameError', line: '\.append\('}
  example: "unsupported AST node type: Break"
  chapter: 2
  en:
    - Python that a kernel cannot hold
    - A kernel takes a subset of Python. It has no `break`, `continue`, `return` in a loop, `in` test, growing list, comprehension, `try` or inner function, and loops only over a range.
    - Put the condition in the loop's bound, a `while` or a mask, and move helpers to their own @triton.jit functions.
  zh:
    - 核函数不支持的 Python 语法
    - 核函数只支持 Python 的一个子集：不能用 `break`、`continue`、循环内的 `return`、`in` 判断、可增长的列表、推导式、`try` 和嵌套函数，循环也只能遍历 range。
    - 把条件并入循环边界、`while` 或掩码；辅助函数单独写成 @triton.jit 函数。
tile-condition:
  area: compile
  in_kernel:
    - {said: 'Ternary expression with dynamic condition has inconsistent types.*<\['}
  else_in_kernel:
    - {ir: '^\s*}\) : \(tensor<\S*xi1>\) ->(?! i1)|scf\.condition.*\(tensor<\S*xi1>'}
  chapter: 2
  en:
    - An `if` on a whole tile
    - "`if` and `while` take one condition for the whole program, and this one has a value for each element."
    - Choose per element with tl.where, or reduce the condition to a scalar first.
  zh:
    - 对整个分块使用 `if`
    - "`if` 和 `while` 的条件在一个 program 内只能有一个值，而这里每个元素各有一个。"
    - 用 tl.where 逐元素选择，或先把条件归约成标量。
constant-while:
  area: compile
  in_kernel:
    - {said: '''(?:constexpr|bool|int)'' object has no attribute ''handle''', line: '^\s*while\b'}
  chapter: 2
  en:
    - A `while` on a constant
    - This Triton needs a `while` condition that is worked out at run time. `while True:` is none, and there is no `break` to leave it by.
    - Put the test that ends the loop in its condition, as in `while start < n:`, or use `for` with a range.
  zh:
    - "`while` 的条件是常量"
    - 这个版本的 Triton 要求 `while` 的条件在运行时求值。`while True:` 不符合要求，而且也没有 `break` 可以跳出。
    - 把结束循环的判断写进条件，如 `while start < n:`，或改用 `for` 遍历 range。
float-for-integer:
  area: compile
  pattern: 'For loop bounds and step must all be ints|invalid operands of type pointer<\w+> and triton\.language\.b?float'
  in_kernel:
    - {said: 'must be of type tl\.constexpr|must have type .constexpr', line: '(?:arange|zeros|full)\([^)]*(?:\d\.\d(?=[^)]*\])|[^/]/[^/])|arange\([^)]*\d\.\d'}
  example: "TypeError('For loop bounds and step must all be ints, are (int32, fp32, int32)')"
  chapter: 2
  en:
    - A float where an integer belongs
    - Sizes, offsets and the bounds of loops are integers, and this one is a float. `/` always gives a float, in the kernel and in the code that launches it.
    - Divide with `//` or cdiv, or convert a tile with `.to(tl.int32)`.
  zh:
    - 该用整数的地方用了浮点数
    - 大小、偏移和循环边界必须是整数，这里却是浮点数。无论在核函数里还是在启动代码里，`/` 的结果都是浮点数。
    - 改用 `//` 或 cdiv 做除法，或用 `.to(tl.int32)` 转换分块。
pointer-use:
  area: compile
  pattern: 'Unsupported ptr type|cannot cast pointer<|invalid operands of type pointer<\w+> and pointer'
  in_kernel:
    - {said: 'Did you forget to add|^AssertionError\(\)|unsupported tensor index|^IndexError', line: '\*\w+(?:\[(?!:|None)|\.shape)'}
    - {said: 'has no attribute ''(?:stride|size)''', line: '\*\w+\.'}
  example: "ValueError('Unsupported ptr type <[256], int32> in `tl.load`')"
  chapter: 2
  en:
    - A pointer taken for a tensor, or a value for a pointer
    - A tensor reaches the kernel as the address of its first element. That has no shape and cannot be indexed, and only tl.load and tl.store reach the values behind it.
    - Write `x = tl.load(x_ptr + offsets)` and `tl.store(out_ptr + offsets, x)`, with the pointer first. Pass sizes and strides as arguments.
  zh:
    - 把指针当成了张量，或把数值当成了指针
    - 张量传进核函数后只是首元素的地址：它没有形状，不能按下标访问，只有 tl.load 和 tl.store 能读写它指向的数值。
    - 写成 `x = tl.load(x_ptr + offsets)` 和 `tl.store(out_ptr + offsets, x)`，指针在前。大小和步长请作为参数传入。
mask-use:
  area: compile
  pattern: '`other` cannot be provided without `mask`|Mask must have boolean|.tt\.(?:load|store). op operand #\d must be 1-bit'
  example: "ValueError('`other` cannot be provided without `mask`')"
  chapter: 2
  en:
    - A mask is missing, or is no comparison
    - A mask is a tile of booleans, and `other` fills the lanes that it switches off.
    - Pass a comparison, as in `mask=offsets < n`.
  zh:
    - 缺少掩码，或掩码不是比较的结果
    - 掩码是由布尔值组成的分块，`other` 用来填充被它屏蔽的位置。
    - 传入比较的结果，如 `mask=offsets < n`。
bad-axis:
  area: compile
  pattern: 'invalid axis -?\d+\. Expected|axis must be 0, 1, or 2|create_reduce\(\): incompatible'
  in_kernel:
    - {said: 'Did you forget to add', line: 'tl\.(?:max|min)\(\w+, *[a-z]\w*\)'}
  example: "ValueError('invalid axis 1. Expected -1 <= axis < 1')"
  chapter: 2
  en:
    - No such axis
    - "Axes are numbered from 0: a grid has three, and a tile as many as its shape. The second argument of tl.max, tl.min and tl.sum is an axis, not a value."
    - Pass an axis that exists. For the larger or smaller of two values, use tl.maximum or tl.minimum.
  zh:
    - 没有这个轴
    - 轴从 0 开始编号：grid 有三个轴，分块的轴数由形状决定。tl.max、tl.min 和 tl.sum 的第二个参数是轴，不是数值。
    - 传入实际存在的轴。要取两个值中较大或较小的一个，请用 tl.maximum 或 tl.minimum。
bad-shape:
  area: compile
  pattern: 'arange.{1,2}s end argument must be greater|arange must fit in int32'
  in_kernel:
    - {said: '''(?:int|constexpr)'' object is not iterable', line: '(?:zeros|full|broadcast_to)\('}
  example: "ValueError(\"arange's end argument must be greater than the start argument\")"
  chapter: 2
  en:
    - A tile's shape is empty, or is no list
    - A shape is a list of positive sizes, and tl.arange needs 0 <= start < end.
    - Check the value that the launch gives the size, and write a shape in brackets, as in `tl.zeros([BLOCK_SIZE], tl.float32)`.
  zh:
    - 分块的形状为空，或者不是列表
    - 形状是由正整数组成的列表，tl.arange 则要求 0 <= start < end。
    - 检查启动时传入的大小，并给形状加上方括号，如 `tl.zeros([BLOCK_SIZE], tl.float32)`。
foreign-dtype:
  area: compile
  pattern: '.torch\.dtype. object has no attribute .(?:scalar|to_ir|is_\w+\(|name\b)'
  in_kernel:
    - {said: '''torch\.dtype'' object has no|has no attribute ''(?:scalar|to_ir)'''}
  example: "AttributeError(\"'torch.dtype' object has no attribute 'scalar'\")"
  chapter: 2
  en:
    - A dtype that is not Triton's
    - A kernel knows only Triton's types. Those of torch and NumPy, and names in quotes, mean nothing in it.
    - Write `tl.float16` and the like. For a tensor's own type, use `x_ptr.dtype.element_ty`.
  zh:
    - 用的不是 Triton 的数据类型
    - 核函数只认识 Triton 的类型，torch、NumPy 的类型和写成字符串的类型名在这里都无效。
    - 写成 `tl.float16` 等形式。要用张量自身的类型，可写 `x_ptr.dtype.element_ty`。
integer-operator:
  area: compile
  in_kernel:
    - {said: 'unexpected type (?:fp(?:16|32)|bf16)|invalid operands of type triton\.language\.\w+ and triton', line: '//|[&|^]|<<|>>'}
  chapter: 2
  en:
    - An integer operator on floats
    - "`//`, `^`, `&`, `|` and the shifts take only integers and booleans. `^` is not a power."
    - Write `tl.floor(x / y)` or `x * x`, and put each comparison in parentheses before `&` or `|`.
  zh:
    - 对浮点数使用了整数运算符
    - "`//`、`^`、`&`、`|` 和移位只接受整数和布尔值。`^` 不是乘方。"
    - 改写为 `tl.floor(x / y)` 或 `x * x`；用 `&`、`|` 连接比较时，给每个比较加上括号。
kernel-returns:
  area: compile
  pattern: 'type of return operand \d+ .{0,200}doesn.t match function result type \(.memref'
  in_kernel:
    - {said: 'type of return operand \d+ .*doesn.t match', ir: '^    tt\.return %'}
  example: "error: type of return operand 0 ('tensor<256xf32>') doesn't match function result type ('memref<256xf32>')"
  chapter: 2
  en:
    - A kernel returns a value
    - Only a helper can return a value. A launch has nowhere to put one.
    - Allocate an output tensor, pass it to the kernel, and write to it with tl.store.
  zh:
    - 核函数返回了一个值
    - 只有辅助函数才能返回值，启动核函数时没有地方接收它。
    - 先分配输出张量并传给核函数，再用 tl.store 写入。
print-tile:
  area: compile
  pattern: 'Cannot evaluate f-string containing non-constexpr'
  example: "Cannot evaluate f-string containing non-constexpr conversion values, …"
  chapter: 11
  en:
    - A tile in an f-string
    - An f-string is worked out when the kernel is compiled, and a tile has no values then.
    - Write `tl.device_print("x", x)`.
  zh:
    - f-string 里用到了分块
    - f-string 在编译时求值，而那时分块还没有数值。
    - 改写为 `tl.device_print("x", x)`。
kernel-name:
  area: compile
  pattern: 're\.search\(KERNEL_NAME_REGEX, \w+\)\.group'
  in_kernel:
    - {said: '''NoneType'' object has no attribute ''group''', line: '^def @\w*[^\x00-\x7f]'}
  chapter: 2
  en:
    - A kernel's name is not in ASCII
    - triton-ascend 3.2.0 looks for the kernel's name in its own output, and misses one with Chinese or other letters outside ASCII.
    - Rename the kernel with English letters, digits and `_`. Variables and comments may stay in Chinese.
  zh:
    - 核函数的名字含有非 ASCII 字符
    - triton-ascend 3.2.0 要从自己的输出里找出核函数的名字，名字含有中文等非 ASCII 字符时就找不到。
    - 只用英文字母、数字和 `_` 给核函数命名。变量名和注释仍然可以用中文。
dot-dtypes:
  area: compile
  pattern: 'Both operands must be same dtype'
  example: "AssertionError('Both operands must be same dtype. Got fp32 and fp16')"
  chapter: 7
  en:
    - The operands of tl.dot differ in dtype
    - tl.dot converts neither operand. The result of an earlier tl.dot, or of tl.exp, is usually float32.
    - Cast one to the other's type, as in `tl.dot(p.to(v.dtype), v)`.
  zh:
    - tl.dot 的两个操作数类型不同
    - tl.dot 不会自动转换操作数。上一次 tl.dot 或 tl.exp 的结果通常是 float32。
    - 把其中一个转成另一个的类型，如 `tl.dot(p.to(v.dtype), v)`。
text-for-number:
  area: compile
  in_kernel:
    - {said: '''str'' object has no attribute ''type'''}
  chapter: 2
  en:
    - Text where a number belongs
    - A string cannot be an operand.
    - Write the number itself, or `float("inf")` and `float("nan")`.
  zh:
    - 该用数值的地方用了字符串
    - 字符串不能作为操作数。
    - 直接写数值，或写成 `float("inf")`、`float("nan")`。
nested-launch:
  area: compile
  in_kernel:
    - {line: '@\w+\[.*\]\('}
  chapter: 2
  en:
    - A launch inside a kernel
    - Only the host launches kernels. In a kernel, another @triton.jit function is a helper.
    - Call it with no grid, as in `helper(x)`.
  zh:
    - 在核函数里启动核函数
    - 只有主机才能启动核函数。在核函数内部，其他 @triton.jit 函数只是辅助函数。
    - 调用时不要带网格，如 `helper(x)`。
recursion:
  area: compile
  in_kernel:
    - {said: 'Cannot access global variable @\w+ '}
  chapter: 2
  en:
    - A function calls itself
    - This Triton has no recursion, direct or through another helper, even where a constexpr would end it.
    - Write it as a loop. tl.static_range gives each turn its own constexpr.
  zh:
    - 函数调用了自己
    - 这个版本的 Triton 不支持递归，无论是直接递归还是经由其他辅助函数，即使递归能由 constexpr 终止也不行。
    - 改写成循环。tl.static_range 的每次迭代都有各自的 constexpr。
python-on-tile:
  area: compile
  pattern: 'unsupported tensor index|.tensor. object has no attribute|must be Tensor, not tensor|must be real number, not tensor|Did you forget to add @triton\.jit|argument must be a string.{0,200}not .tensor.|object of type .tensor. has no len|.MatMult. object has no attribute|.NoneType. object has no attribute .create_\w+'
  in_kernel:
    - {said: '^AssertionError\(\)', line: '^\s*\w+\[.*\] *[-+*/ ]*='}
  example: "ValueError('unsupported tensor index: constexpr[3]')"
  chapter: 2
  en:
    - A tile is not a torch tensor
    - A tile, or a scalar known only at run time, lacks torch's methods. It cannot be indexed, raised with `**`, multiplied with `@`, or handed to a plain Python function, such as `float`, `len`, `triton.cdiv` or those of torch, NumPy and `math`.
    - "Use the kernel's own forms: `x * x`, tl.dot, `x.to(tl.float32)`, `x.shape[0]`, tl.cdiv, tl.exp. Pick an element by loading it, with tl.where and tl.sum, or with tl.get_element."
  zh:
    - 分块不是 torch 张量
    - 分块和运行时才确定的标量都没有 torch 的那些方法，不能按下标取值，不能用 `**` 和 `@`，也不能传给普通的 Python 函数，如 `float`、`len`、`triton.cdiv` 以及 torch、NumPy、`math` 的函数。
    - 请用核函数自己的写法：`x * x`、tl.dot、`x.to(tl.float32)`、`x.shape[0]`、tl.cdiv、tl.exp。取单个元素可以单独搬入，或用 tl.where 加 tl.sum，或用 tl.get_element。
none-value:
  area: compile
  pattern: 'cannot convert None of type|unsupported operand type.{0,200}NoneType|No module named .triton\.language\.extra\.(?:cuda|hip)'
  in_kernel:
    - {said: '''NoneType'' object has no attribute ''(?:type|dtype|to|shape|handle)'''}
  example: "TypeError: cannot convert None of type <class 'NoneType'> to tensor"
  chapter: 10
  en:
    - A GPU's libdevice, or a value that is None
    - The GPU's libdevice is not here, and the functions of `triton.language.extra.libdevice` are empty and return None. So does a helper with no `return`.
    - Import libdevice from `triton.language.extra.ascend` (from 3.2.1, `triton.language.extra.cann`). Otherwise look for the helper or argument that is None.
  zh:
    - 用了 GPU 的 libdevice，或某个值是 None
    - 这里没有 GPU 的 libdevice，而 `triton.language.extra.libdevice` 里的函数都是空的，只返回 None；没写 `return` 的辅助函数也是如此。
    - 从 `triton.language.extra.ascend` 导入 libdevice（3.2.1 起为 `triton.language.extra.cann`）。如果与它无关，就查一查哪个辅助函数或参数是 None。
tile-method:
  area: compile
  in_kernel:
    - {said: 'Cannot call @ ?triton\.jit.d outside'}
  chapter: 2
  en:
    - A reduction called as a method
    - In this Triton, functions that are themselves kernels, such as sum, max, cumsum and sigmoid, fail as methods of a tile.
    - Write `tl.sum(x, 0)` in place of `x.sum(0)`.
  zh:
    - 把归约当作方法调用
    - 在这个版本的 Triton 里，sum、max、cumsum、sigmoid 等本身用核函数写成的函数，不能作为分块的方法调用。
    - 把 `x.sum(0)` 改写为 `tl.sum(x, 0)`。
newer-triton:
  area: compile
  pattern: '\b(?:sum|cumsum|max|min|dot|load|store|range|softmax|sort|where)\(\) got an unexpected keyword argument .(?:dtype|flatten|warp_specialize|disallow_acc_multi_buffer|disable_licm|dim|keep_dims).|input_precision == tf32'
  example: "TypeError: sum() got an unexpected keyword argument 'dtype'"
  chapter: 10
  en:
    - An option that this Triton lacks
    - triton-ascend follows Triton 3.2. The option belongs to a later Triton, to torch or to NVIDIA's GPUs.
    - Leave it out. For `dtype`, cast the operand first; for `dim` write `axis`; for tf32, Ascend's nearest is `input_precision="hf32"`.
  zh:
    - 这个 Triton 没有该选项
    - triton-ascend 基于 Triton 3.2，而这个选项属于更新的 Triton、torch 或 NVIDIA GPU。
    - 去掉它。`dtype` 改为先转换操作数的类型，`dim` 改写为 `axis`；昇腾上最接近 tf32 的是 `input_precision="hf32"`。
call-arguments:
  area: compile
  pattern: 'TypeError\(.\w+\(\) (?:got an unexpected keyword|got multiple values|missing \d+ required|takes (?:from )?\d+ )'
  else_in_kernel:
    - {said: '\(\) (?:got an unexpected keyword|got multiple values|missing \d+ required|takes (?:from )?\d+ )'}
  example: "TypeError(\"load() got an unexpected keyword argument 'maks'\")"
  chapter: 2
  en:
    - A call does not fit its function
    - A keyword is misspelt, or an argument is missing or one too many.
    - Give the function the arguments that it declares.
  zh:
    - 调用与函数的声明不符
    - 关键字拼错了，或者参数少了、多了。
    - 按函数的声明传入参数。
slice-api:
  area: compile
  pattern: 'has no attribute .(?:insert_slice|extract_slice|get_element|compile_hint|parallel|multibuffer|sync_block\w*|sub_vec_id|cann|ascend).|No module named .triton\.(?:language\.extra|extension)|cannot import name .\w+. from .triton\.language'
  example: "module 'triton.language' has no attribute 'insert_slice'"
  chapter: 11
  en:
    - An extension has moved between releases
    - triton-ascend 3.2.1 moved Ascend's extensions out of `triton.language`.
    - On 3.2.0 write `tl.extract_slice` and `triton.language.extra.ascend.libdevice`. From 3.2.1 import them from `triton.language.extra.cann.extension` and `triton.language.extra.cann.libdevice`.
  zh:
    - 扩展接口在不同版本中位置不同
    - triton-ascend 3.2.1 把昇腾扩展移出了 `triton.language`。
    - 3.2.0 写作 `tl.extract_slice` 和 `triton.language.extra.ascend.libdevice`；3.2.1 起改从 `triton.language.extra.cann.extension` 和 `triton.language.extra.cann.libdevice` 导入。
later-triton-name:
  area: compile
  pattern: 'module .triton(?:\.language)?. has no attribute .(?:constexpr_function|set_allocator|knobs|make_tensor_descriptor)\b|cannot import name .(?:constexpr_function|knobs). from .triton|No module named .triton\.(?:experimental|knobs)'
  example: "AttributeError: module 'triton.language' has no attribute 'constexpr_function'"
  chapter: 10
  en:
    - Code written for a later Triton
    - triton-ascend 3.2 follows Triton 3.2, and this name came later. The line is often in a package that is imported, not in your kernel.
    - Use a release of that package which supports Triton 3.2, or a triton-ascend that follows a later Triton.
  zh:
    - 代码是为更新的 Triton 写的
    - triton-ascend 3.2 基于 Triton 3.2，而这个名字是之后才加入的。出错的那一行往往在导入的某个包里，而不在你的核函数里。
    - 换用该包支持 Triton 3.2 的版本，或换用基于更新 Triton 的 triton-ascend。
global-variable:
  area: compile
  pattern: 'Cannot access global variable'
  example: 'NameError("Cannot access global variable SCALE from within @jit''ed function. …")'
  chapter: 2
  en:
    - An ordinary global in a kernel
    - A kernel sees only its arguments, constexpr globals and other @triton.jit functions.
    - Pass the value as an argument, define it as `NAME = tl.constexpr(value)`, or, if it is a function, decorate it with @triton.jit.
  zh:
    - 核函数用到了普通全局变量
    - 核函数只能访问自己的参数、constexpr 全局量和其他 @triton.jit 函数。
    - 把它作为参数传入，或定义成 `NAME = tl.constexpr(value)`；如果它是函数，请加上 @triton.jit。
not-constexpr:
  area: compile
  pattern: 'arguments must be of type tl\.constexpr|must have type .constexpr|must be a constexpr|expected .{0,200}constexpr|static_range \w+ value is not a constexpr'
  in_kernel:
    - {said: 'Did you forget to add', line: 'next_power_of_2\('}
  example: "ValueError: arange's arguments must be of type tl.constexpr"
  chapter: 2
  en:
    - A tile's size is not known when compiling
    - Shapes are fixed at compile time, and this one comes from a run-time value.
    - "Declare the parameter, or a size worked out from it, as `NAME: tl.constexpr`, and mask the part past the real length."
  zh:
    - 分块大小在编译期未知
    - 形状必须在编译期确定，而这里用的是运行时的值。
    - "把该参数（或由它算出的大小）声明为 `NAME: tl.constexpr`，超出实际长度的部分用掩码屏蔽。"
tile-too-large:
  area: compile
  pattern: 'exceeds triton maximum tensor numel|less than or equal to TRITON_MAX_TENSOR_NUMEL'
  example: "ValueError('numel (2097152) exceeds triton maximum tensor numel (1048576)')"
  chapter: 4
  en:
    - A tile past Triton's limit
    - No tile may have more than 1,048,576 elements, and UB holds far fewer.
    - Make the tile smaller. If the kernel has no loop along that axis, add one over sub-blocks.
  zh:
    - 分块超过 Triton 的上限
    - 单个分块最多 1,048,576 个元素，而 UB 能容纳的还要少得多。
    - 缩小分块。如果该维度上还没有核内切分，再加一层循环处理子块。
loop-type:
  area: compile
  pattern: 'Loop-carried variable|initial value for .\w+. is of type|[Mm]ismatched type for \w+ between then'
  example: "AssertionError('Loop-carried variable total has initial type fp32 but is re-assigned to <[128], fp32> in loop! …')"
  chapter: 2
  en:
    - A variable changes type in a loop or branch
    - A variable keeps one dtype and shape through a loop or an `if`.
    - Start it with the type that it will have, as in `tl.zeros([BLOCK_SIZE], tl.float32)`, or cast the new value with `.to`.
  zh:
    - 变量在循环或分支中改变了类型
    - 变量在整个循环或 `if` 中必须保持同一种数据类型和形状。
    - 初始化时就用最终的类型，如 `tl.zeros([BLOCK_SIZE], tl.float32)`，或用 `.to` 转换新值。
shape-mismatch:
  area: compile
  pattern: 'Cannot (?:make_shape_compatible|broadcast)|cannot be block type if pointer|not compatible for matmul|Both inputs must be either 2D or 3D|cannot change total number of elements|permute dims must have the same length'
  example: "ValueError('Cannot make_shape_compatible: incompatible dimensions at index 0: 64 and 128')"
  chapter: 2
  en:
    - Shapes do not match
    - The operands, or a pointer and its mask or value, do not broadcast to one shape; or a tile lacks the shape that tl.dot, tl.trans or tl.reshape needs.
    - Make rows `[:, None]` and columns `[None, :]`, and give a mask the shape of its pointers.
  zh:
    - 形状不匹配
    - 操作数之间，或指针与它的掩码、数值之间，无法广播成同一个形状；或者分块的形状不符合 tl.dot、tl.trans、tl.reshape 的要求。
    - 行下标用 `[:, None]`，列下标用 `[None, :]`，并让掩码与指针的形状一致。
operand-dtype:
  area: compile
  pattern: '(?:Unexpected|Expected) dtype|only supports? \[?.?(?:fp|bf|u?int|float|integer)|arg type does not match|op operand #\d+ must be|don.t support cast|[Uu]nsupported (?:data ?type|dtype|element type|[lr]hs dtype)|unexpected type|invalid operands of type|does not support (?:fp|bf|u?int)|failed to verify that operand|must have the same type|not support(?:ed)? (?!double dtype).{0,200}(?:dtype|data ?type|element type|uint)'
  else_in_kernel:
    - {ir: 'arith\.(?:div|rem|shr)ui.*tensor'}
    - {ir: '^\s*}\) : \(tensor<\S*xi1>'}
  example: "ValueError: Expected dtype ['bf16', 'fp16', 'fp32', 'fp8e4nv', 'fp8e5'] but got int32"
  chapter: 11
  en:
    - An operation does not take this dtype
    - The NPU's operations take fewer types than a GPU's; booleans, unsigned and 64-bit types are the usual gaps.
    - Cast the operands with `.to(tl.float32)` or `.to(tl.int32)` first, and the result back.
  zh:
    - 该操作不支持这种数据类型
    - NPU 各操作支持的类型比 GPU 少，缺的通常是布尔、无符号和 64 位类型。
    - 先用 `.to(tl.float32)` 或 `.to(tl.int32)` 转换操作数，算完再转回去。
unknown-name:
  area: compile
  pattern: 'NameError\(?.{0,3}\w+ is not defined|module .triton\.language\S*. has no attribute'
  example: "NameError('offests is not defined')"
  chapter: 2
  en:
    - A name that the kernel does not know
    - The name is misspelt, is set only inside a branch or loop, or is not part of this Triton release.
    - Check the spelling, and give the variable a value before the branch or loop. Use `tl` functions, not torch's.
  zh:
    - 核函数中出现未知的名字
    - 名字拼错了，或者只在分支、循环内部赋过值，或者当前 Triton 版本没有它。
    - 检查拼写，并在分支或循环之前给变量赋初值；请用 `tl` 的函数，不要用 torch 的。
launch-option:
  area: compile
  pattern: 'Keyword argument \w+ was specified but unrecognised'
  at_launch: true
  example: "KeyError: 'Keyword argument BLOCK was specified but unrecognised'"
  chapter: 9
  en:
    - An unknown keyword in the launch
    - The keyword is neither a parameter of the kernel nor an option of the Ascend back end.
    - Correct its spelling, or remove it if it is a GPU option such as maxnreg.
  zh:
    - 启动时传入了未知的关键字
    - 这个关键字既不是核函数的参数，也不是昇腾后端的选项。
    - 改正拼写；如果是 maxnreg 之类的 GPU 选项，直接删掉。
option-value:
  area: compile
  at_launch: true
  pattern: 'bishengir-compile: for the --(?!target)[\w-]+ option:'
  example: "bishengir-compile: for the --enable-auto-multi-buffer option: 'on' is invalid value for boolean argument! Try 0 or 1"
  chapter: 9
  en:
    - A launch option has a value that the compiler does not take
    - The option is passed on to the compiler as the flag that the message names.
    - Give it True or False if it is a switch, and otherwise a value that `bishengir-compile --help` lists for that flag; or leave it out.
  zh:
    - 编译器不接受启动选项的取值
    - 这个选项会作为报错中提到的那个参数传给编译器。
    - 开关类选项请传 True 或 False，其他选项请从 `bishengir-compile --help` 为该参数列出的取值中选择；也可以不传。
buffer-released:
  area: compile
  unexplained: true
  pattern: 'The buffer memory has been released and cannot be used'
  example: "LLVM ERROR: The buffer memory has been released and cannot be used again!"
  chapter: 11
  en:
    - The compiler loses a tile in a run-time loop
    - This is a fault of the compiler, whose plan of UB frees a tile that is used later. It has been reported for a run-time `while` loop that carries tiles, followed by a store under an `if`; and for a tile chosen in an `if` between nested loops.
    - "Look first at a `while` loop: try a `for` with a fixed number of turns and tl.where. Turn an `if` around a store into the store's mask. No cure is confirmed, so report the kernel to triton-ascend."
  zh:
    - 编译器在运行时循环中丢失了分块
    - 这是编译器的缺陷：它规划 UB 时，提前释放了之后还要用的分块。已有的报告，一例是运行时 `while` 循环携带分块、其后又在 `if` 里搬出；另一例是在嵌套循环之间的 `if` 里选择分块。
    - 先检查 `while` 循环：试着改成固定次数的 `for` 加 tl.where。包住 tl.store 的 `if` 可以改成掩码。目前还没有确认有效的办法，请把核函数报告给 triton-ascend。
static-assert:
  area: compile
  else_in_kernel:
    - {line: 'static_assert\('}
  chapter: 11
  en:
    - The kernel's own tl.static_assert failed
    - The kernel's author rules out these constexprs or types.
    - Launch it with values that meet the condition.
  zh:
    - 核函数自己的 tl.static_assert 没有通过
    - 核函数的作者不允许使用这样的 constexpr 或类型。
    - 改用满足该条件的值启动。
compile-time:
  area: compile
  chapter: 9
  en:
    - Compiling does not finish
    - tl.static_range is unrolled in full, and the compiler's time grows faster than the code.
    - Use range for long loops.
  zh:
    - 编译迟迟不结束
    - tl.static_range 会被完全展开，而编译时间比代码量增长得更快。
    - 较长的循环请用 range。

# Launching
grid-limit:
  area: launch
  says: ["{kernel} is launched with {programs} programs, and an NPU takes at most {most}."]
  pattern: 'grid should be less than 65536|coreDim[ =]+\d{5,}|value \d{5,} for parameter (?:coreDim|blockDim|numBlocks)|(?:coreDim|blockDim).{0,200}(?:UINT16_MAX|greater than 65535)'
  example: 'RuntimeError: grid should be less than 65536! You can try "export TRITON_ALL_BLOCKS_PARALLEL=1" to avoid this problem.'
  chapter: 10
  en:
    - More than 65535 programs
    - The limit is on the product of the grid's axes, not on each.
    - Launch one program a core and loop over the work inside it. TRITON_ALL_BLOCKS_PARALLEL=1 lifts the limit for programs that do not depend on their order.
  zh:
    - program 数超过 65535
    - 上限针对的是 grid 各维的乘积，而不是单独某一维。
    - 把 grid 固定为物理核数，在核内循环处理。若各 program 与执行顺序无关，也可设置 TRITON_ALL_BLOCKS_PARALLEL=1 解除限制。
grid-zero:
  area: launch
  says: ["{kernel} is launched on a grid of {grid}."]
  pattern: 'value 0 for parameter (?:coreDim|blockDim|numBlocks)|(?:coreDim|blockDim)[ =]+0\b'
  example: "Invalid_Argument(EE1003): KernelLaunch failed because value 0 for parameter coreDim is invalid."
  chapter: 10
  en:
    - An empty grid
    - An empty input gave a grid with no programs. A GPU does nothing; triton-ascend 3.2.0 passes it to the runtime, which can abort.
    - Return before the launch when the input is empty, as in `if x.numel() == 0`.
  zh:
    - 空 grid
    - 输入为空，grid 里一个 program 也没有。GPU 会直接跳过；triton-ascend 3.2.0 却把它交给运行时，可能导致进程中止。
    - 输入为空时在启动前返回，例如先判断 `if x.numel() == 0`。
launch-arguments:
  area: launch
  pattern: 'dynamic_func\(\) (?:missing|got|takes)|Cannot call @triton\.jit.d outside|Pointer argument must be either uint64'
  example: "TypeError: dynamic_func() missing 1 required positional argument: 'BLOCK_SIZE'"
  chapter: 2
  en:
    - The launch does not fit the kernel
    - The grid is missing or is no tuple, or the arguments are not those that the kernel declares.
    - Launch as `kernel[(programs,)](arguments, BLOCK_SIZE=size)`.
  zh:
    - 启动方式与核函数不符
    - 没有给出 grid，grid 不是元组，或者实参与核函数的声明不一致。
    - 按 `kernel[(programs,)](arguments, BLOCK_SIZE=size)` 的形式启动。
source-encoding:
  area: launch
  pattern: 'OSError: could not get source code|Non-UTF-8 code starting with|SyntaxError: (?:\(unicode error\) .utf-8. codec|invalid or missing encoding)'
  example: "OSError: could not get source code"
  chapter: 1
  en:
    - The kernel's source cannot be read
    - "The file is probably not in UTF-8: Chinese comments saved as GBK do this. Triton reads each kernel's text from its file, so a kernel typed at Python's prompt or passed to `exec` fails too."
    - "Save the file as UTF-8, or make `# coding: gbk` its first line."
  zh:
    - 读不出核函数的源码
    - 文件多半不是 UTF-8 编码，例如中文注释被存成了 GBK。Triton 要从文件里读取核函数的源码，所以在 Python 提示符下输入或交给 `exec` 的核函数也会这样失败。
    - "把文件另存为 UTF-8，或在第一行写上 `# coding: gbk`。"
host-tensor:
  area: launch
  pattern: 'cannot be accessed from Triton \(cpu tensor|Expected all tensors to be on the same device'
  example: "ValueError: Pointer argument (at 0) cannot be accessed from Triton (cpu tensor?)"
  chapter: 2
  en:
    - A tensor is on the host
    - A kernel can reach only the device's memory. Later releases of triton-ascend say so; 3.2.0 does not check, and passes the host's address to the core.
    - Create every tensor with `device="npu"`, or move it with .npu().
  zh:
    - 张量还在 Host 侧
    - 核函数只能访问设备内存。较新的 triton-ascend 会直接报错；3.2.0 不做检查，会把 Host 地址原样传给核。
    - 创建张量时都写上 `device="npu"`，或用 .npu() 搬到设备上。
device-memory:
  area: launch
  names: [out of memory, OOM, 显存不足]
  pattern: 'NPU out of memory|error code is 207001'
  example: "RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB"
  chapter: 11
  en:
    - The board's memory is full
    - Tensors that are still referenced, or another user's process, hold the HBM.
    - Look at `npu-smi info`. Drop references that a list or a notebook's outputs keep, or use smaller shapes.
  zh:
    - Device 内存不足
    - HBM 被仍有引用的张量或其他用户的进程占满了。
    - 用 `npu-smi info` 查看占用；释放列表或 Notebook 输出中保留的引用，或减小形状。

# Running
align-transpose:
  area: run
  pattern: 'UB address.{0,200}not align|errorStr:.{0,160}(?:unaligned|misaligned|not aligned)|unaligned (?:UB|address|access)'
  example: "errorStr: The UB address accessed by the VEC instruction is not aligned."
  chapter: 10
  en:
    - An unaligned access in UB
    - Vector instructions need addresses that are multiples of 32 bytes. It has been reported after transposes and slices of tiles with a short last axis. A pass on `cpu` does not rule it out.
    - Pad the last axis of each tile to a multiple of 32 bytes and mask the rest; then bisect by storing intermediate tiles.
  zh:
    - UB 访问未对齐
    - 向量指令要求地址是 32 字节的整数倍。已有报告多见于对尾轴很短的分块做转置或切片之后。在 `cpu` 上通过并不能排除这种问题。
    - 把每个分块的尾轴补齐到 32 字节的整数倍，多出的部分用掩码屏蔽；再逐步搬出中间结果，二分定位。
ub-address:
  area: run
  pattern: '(?i)ub address out of bounds'
  example: "errorStr: VEC instruction error: the ub address out of bounds."
  chapter: 11
  en:
    - An access outside UB
    - An instruction used an address outside the core's own memory. The compiler chooses these addresses, unless an index or offset for tl.gather, tl.extract_slice or tl.insert_slice is out of range.
    - Check those indices, masked-off lanes included. If there are none, try another tile size, and report the kernel to triton-ascend.
  zh:
    - UB 访问越界
    - 某条指令用到的地址超出了核自己的存储。这些地址由编译器决定，除非 tl.gather、tl.extract_slice 或 tl.insert_slice 的下标、偏移越界。
    - 检查这些下标，被屏蔽的位置也不例外。如果没有用到它们，就换一个分块大小试试，并把核函数报告给 triton-ascend。
core-timeout:
  area: run
  pattern: '(?i)(?:aicore|aivec|vector core|AI Core) (?:execution )?time[sd]? ?out|(?:error code(?: is|:)|result =) ?5070(?:14|34)'
  example: "[Error]: Vector core execution timed out."
  chapter: 11
  en:
    - The kernel does not finish
    - A loop never ends, or one program waits for another that has no core to run on.
    - Check the bounds of each loop. Never spin on a flag when the grid has more programs than the chip has cores.
    - "`npulab run` stops at a loop that seems endless."
  zh:
    - 核函数迟迟不结束
    - 循环没有终点，或者某个 program 在等待另一个还没分到核的 program。
    - 检查每个循环的边界。program 数多于核数时，不要自旋等待标志位。
    - "`npulab run` 会在疑似死循环处停下。"
out-of-bounds:
  area: run
  names: [out of bounds, 越界]
  pattern: 'vector core exception|ai ?core exception|(?:aivec|aivector|aicore) error|(?:vector core|aicore) execution is abnormal|MTE instruction is out of range|DDR address.{0,200}out of range|MPU address access is invalid|(?:error code(?: is|:)|result =) ?5070(?:15|35)|Aicore kernel execute failed'
  example: "errorStr: The DDR address of the MTE instruction is out of range.\n… execute failed, reason=[vector core exception]"
  chapter: 11
  en:
    - An access outside a tensor
    - A core faulted, most often on an address outside a tensor. A mask is missing or wrong, an int32 offset has wrapped, a tensor is still on the host, or a mask is not a plain bound, so that the compiled load takes the whole tile. Launches are asynchronous, so the traceback may name a later line.
    - Run the script with `npulab profile --target cpu`, which checks the accesses of both the source and the compiled code, and names the line. On the board, set ASCEND_LAUNCH_BLOCKING=1.
  zh:
    - 访问越界
    - 某个核发生异常，多半是地址超出了张量：掩码缺失或写错、int32 偏移溢出、张量还在 Host 上，或掩码不是简单的边界条件，编译后搬入了整个分块。启动是异步的，回溯指向的可能是后面的某一行。
    - 用 `npulab profile --target cpu` 运行脚本，它会同时检查源码和编译结果中的访问，并指出行号。上板时设置 ASCEND_LAUNCH_BLOCKING=1。
debug-variable:
  area: run
  beside: [align-transpose, ub-address, core-timeout, out-of-bounds, wrong-values, earlier-launch]
  pattern: '\b(?:LLVM_EXTRACT_DI_LOCAL_VARIABLES|TRITON_DEBUG|TRITON_ENABLE_SANITIZER)\W{1,4}(?:1|[Tt]rue)\b|TRITON_DISABLE_LINE_INFO\W{1,4}(?:0|[Ff]alse)\b'
  chapter: 11
  en:
    - A debugging variable is set
    - It changes how the kernel is compiled. With LLVM_EXTRACT_DI_LOCAL_VARIABLES=1, a correct tl.sum has been reported to fault, and to run without it.
    - Unset the variable, delete ~/.triton/cache and run again, before you look for a fault in the kernel.
  zh:
    - 设置了调试用的环境变量
    - 它会改变核函数的编译方式。有报告称，设置 LLVM_EXTRACT_DI_LOCAL_VARIABLES=1 后，正确的 tl.sum 也会触发异常，去掉后则运行正常。
    - 先取消该变量、删除 ~/.triton/cache 再运行一次，然后再排查核函数。
past-the-view:
  area: run
  chapter: 11
  en:
    - A kernel goes past the view that it was given
    - It was passed one row, such as `t[0]`, and goes on into the rest of `t`. That is sound where the row only stands for the first address, and a fault where a mask is missing.
    - If it is meant, pass the whole tensor. If not, mask the lanes past the end.
  zh:
    - 核函数越过了传入的视图
    - 传入的是其中一行（如 `t[0]`），核函数却继续访问了 `t` 的其余部分。若这一行只是用来表示首地址，则没有问题；若是漏了掩码，就是错误。
    - 如果是有意为之，请传入整个张量；否则用掩码屏蔽末尾之后的元素。
block-past-shape:
  area: run
  chapter: 11
  en:
    - A block pointer passes its shape
    - A block pointer's `shape` is only obeyed on the axes in `boundary_check`. On any other, a block that overhangs reads or overwrites the next row or head.
    - Add that axis to `boundary_check`, and give a load `padding_option="zero"`.
  zh:
    - 块指针超出了自己的形状
    - 块指针的 `shape` 只对 `boundary_check` 里列出的轴生效。在其他轴上，超出的部分会读到或覆盖下一行、下一个头的数据。
    - 把该轴加入 `boundary_check`；读取时再加上 `padding_option="zero"`。
output-never-written:
  area: run
  chapter: 11
  en:
    - Part of an output is never written
    - A tensor from `torch.empty` keeps whatever was in its memory wherever the grid, a loop or a mask falls short.
    - Round the grid up with `triton.cdiv`, and loop where a program has more than one tile.
  zh:
    - 输出有一部分从未被写入
    - 对 `torch.empty` 分配的张量，grid、循环或掩码没有覆盖到的地方会保留内存中残留的值。
    - 用 `triton.cdiv` 对 grid 向上取整；一个 program 要处理多个分块时加上循环。
mask-lower-bound:
  area: run
  pattern: 'expected offsets to be non-negative'
  example: "error: expected offsets to be non-negative, but got -32"
  chapter: 11
  en:
    - A mask's lower bound is not obeyed
    - For a mask on a shifted index, such as `offsets - lag >= 0`, the compiler can load the whole tile and select afterwards, so the transfer starts before the tensor.
    - Keep the addresses themselves inside the tensor. Shift the stores rather than the loads, or pad the tensor in front.
  zh:
    - 掩码的下界没有生效
    - 对 `offsets - lag >= 0` 这类作用在平移后下标上的掩码，编译器可能先搬入整个分块再做选择，搬运因此从张量之前开始。
    - 让地址本身始终落在张量内：平移搬出的地址而不是搬入的地址，或在张量前面补一段。
mask-no-other:
  area: run
  chapter: 6
  en:
    - Padding reaches the result
    - Masked-off lanes of a load with no `other` hold zero today and anything in later releases, and a reduction counts them.
    - "Pass the reduction's neutral value: `other=0.0` for a sum, `-float(\"inf\")` for a maximum, `float(\"inf\")` for a minimum."
  zh:
    - 填充值混进了结果
    - 搬入时没有给 `other`，被屏蔽的位置目前是 0，在后续版本里可能是任意值，而归约会把它们算进去。
    - "传入归约的单位元：求和用 `other=0.0`，最大值用 `-float(\"inf\")`，最小值用 `float(\"inf\")`。"
mask-wrong-other:
  area: run
  chapter: 6
  en:
    - The fill value changes a reduction
    - Masked-off lanes take part in a reduction. A 0 can win a maximum, and is no longer 0 after `x - mean` or `exp`.
    - Fill with what the reduction ignores, or apply `tl.where(mask, x, 0)` just before a sum.
  zh:
    - 填充值改变了归约结果
    - 被屏蔽的位置也参与归约：0 可能成为最大值，经过 `x - mean` 或 `exp` 之后也不再是 0。
    - 填入不影响归约的值，或者在求和前先做 `tl.where(mask, x, 0)`。
narrow-sum:
  area: run
  chapter: 11
  en:
    - A sum overflows its own type
    - In this Triton `tl.sum` keeps its operand's type, so a sum of booleans is 0 or 1.
    - Cast first, as in `tl.sum(mask.to(tl.int32))`.
  zh:
    - 求和超出了自身类型的范围
    - 在这个版本的 Triton 里，`tl.sum` 沿用操作数的类型，所以布尔值求和只会得到 0 或 1。
    - 先转换类型，例如 `tl.sum(mask.to(tl.int32))`。
offset-int32:
  area: run
  chapter: 11
  en:
    - An offset wraps in int32
    - Program ids, tl.arange and small integer arguments are int32, so a product past 2³¹ wraps before any later cast.
    - Widen an operand first, as in `row.to(tl.int64) * stride`.
  zh:
    - 偏移量在 int32 中溢出
    - program 编号、tl.arange 和较小的整数参数都是 int32，乘积超过 2³¹ 时，还没等到后面的类型转换就已经溢出。
    - 先把操作数加宽，如 `row.to(tl.int64) * stride`。
store-race:
  area: run
  chapter: 11
  en:
    - Two programs store to one address
    - Programs run in no fixed order, so the value that stays is a matter of chance.
    - Give each program its own part of the output, or use tl.atomic_add and its kin.
  zh:
    - 两个 program 写同一个地址
    - program 的执行顺序不固定，最终留下哪个值不确定。
    - 让每个 program 只写输出中属于自己的部分，或改用 tl.atomic_add 等原子操作。
load-race:
  area: run
  chapter: 11
  en:
    - A program reads what another stores
    - Programs run in no fixed order, so the read may come before the store or after it.
    - Write to a separate output, or split the work into two launches.
  zh:
    - 一个 program 读取了另一个 program 写入的数据
    - program 的执行顺序不固定，读取可能发生在写入之前，也可能在之后。
    - 把结果写到单独的输出里，或把工作拆成两次启动。
atomic-return:
  area: run
  chapter: 10
  en:
    - An atomic's returned values repeat
    - When many lanes add to one address, the compiler runs them one at a time. On CANN 8.5.0 the sum has been reported right and the returned old values wrong. On `cpu` they are all distinct, so a pass there proves nothing.
    - Reduce the tile first, and add one scalar. For a place for each lane, add tl.cumsum of the tile to what that one atomic returns.
  zh:
    - 原子操作的返回值重复
    - 多个元素向同一个地址累加时，编译器会让它们逐个执行。有报告称，在 CANN 8.5.0 上总和正确，返回的旧值却不对。在 `cpu` 上返回值各不相同，所以通过了也不能说明问题。
    - 先对分块做归约，再原子地加上一个标量。如果每个元素都需要自己的序号，就用这一次原子操作的返回值加上分块的 tl.cumsum。
inexact-int-division:
  area: run
  chapter: 5
  en:
    - Integer division is inexact above 2²⁴
    - The compiler turns `//` on an int32 tile into a float32 division. This is read from its output; it has not been seen on a board.
    - Keep the dividend below 2²⁴, divide a scalar rather than a tile, or use a shift.
  zh:
    - 整数除法超过 2²⁴ 后不精确
    - 编译器把 int32 分块上的 `//` 变成了 float32 除法。这一点是从编译结果中读出的，尚未上板验证。
    - 让被除数小于 2²⁴，或改为对标量做除法，或改用移位。

# Right, but slow
scalar-int64:
  area: speed
  chapter: 5
  en:
    - A line runs an element at a time
    - The vector unit lacks some integer operations, such as an int64 compare or a remainder. The compiler says nothing, and loops on the scalar unit.
    - Index in int32, or compare in float32, which is exact up to 2²⁴. The finding `scalar-fallback` names the line and the operation.
  zh:
    - 某一行退化为标量运算
    - Vector 单元不支持部分整数运算，如 int64 比较和取余。编译器不会提示，而是改用 Scalar 单元循环执行。
    - 下标用 int32，或转成 float32 再比较（不超过 2²⁴ 时是精确的）。诊断项 `scalar-fallback` 会指出是哪一行、哪种运算。
bf16-multiply:
  area: speed
  chapter: 11
  en:
    - bfloat16 arithmetic is no faster than float32
    - The compiler casts bfloat16 to float32, computes, and casts back. Triton's stock interpreter also gives nonsense for it, though the kernel is right.
    - "Cast once after the load, and once before the store: bfloat16 saves transfers, not arithmetic."
    - Check values with `npulab run`, not TRITON_INTERPRET=1.
  zh:
    - bfloat16 运算并不比 float32 快
    - 编译器会先把 bfloat16 转成 float32，算完再转回去。此外，即使核函数没有错，Triton 自带的解释器算 bfloat16 也会得出毫无意义的结果。
    - 搬入后转换一次，搬出前再转换一次；bfloat16 省的是搬运，不是运算。
    - 检查数值请用 `npulab run`，不要用 TRITON_INTERPRET=1。

# With no board
too-large:
  area: emulator
  chapter: 1
  en:
    - Too large to interpret
    - The interpreter runs programs one after another on the CPU, so it refuses very large grids and tensors.
    - Check values on a smaller shape, and time the large one with `values=False` or `--no-values`.
  zh:
    - 规模太大，无法解释执行
    - 解释器在 CPU 上逐个运行 program，因此会拒绝过大的 grid 和张量。
    - 用较小的形状检查数值，大形状则加上 `values=False` 或 `--no-values` 只计时。
endless-loop:
  area: emulator
  chapter: 11
  en:
    - A loop seems endless
    - Its body never changes its condition, or it waits for a program that runs later.
    - Check the condition, and the step of the loop.
  zh:
    - 循环似乎没有尽头
    - 循环体从未改变循环条件，或者它在等待一个更晚才运行的 program。
    - 检查循环的条件和步长。
not-emulated:
  area: emulator
  chapter: 1
  en:
    - This needs a board
    - Most of torch_npu's fused operators are CANN's own code, which the emulator does not have. Nor has it what came after triton-ascend 3.2.0 and needs a later front end.
    - Write the reference with plain torch operators, or run this part on a board.
  zh:
    - 这一步必须上板
    - torch_npu 的融合算子大多是 CANN 自己的实现，模拟器里没有；triton-ascend 3.2.0 之后新增、需要更新前端的功能也没有。
    - 用普通的 torch 算子写参考实现，或把这部分上板运行。

# Profiling
msprof-first:
  area: profiler
  pattern: 'No profiling data matched|not selected via --kernel-name|No profiling data dumped|Profiling results are empty'
  example: "No profiling data matched --kernel-name=sigmod_kernel. All kernels were filtered out or no matching dump was generated."
  chapter: 3
  en:
    - msprof took no kernel, or the wrong one
    - "`--kernel-name` matches by prefix and letter case. Without it msprof takes the first operator launched, and it exits 0 even when nothing matched."
    - Pass the @triton.jit function's name, and check `Op Name` in OpBasicInfo.csv. The log's "skipped" lines show the names that ran.
  zh:
    - msprof 没采到核函数，或采错了
    - "`--kernel-name` 按前缀匹配且区分大小写。不指定时 msprof 采集第一个启动的算子；即使什么都没匹配到，退出码也是 0。"
    - 传入 @triton.jit 函数的名字，并核对 OpBasicInfo.csv 中的 `Op Name`。日志里带 "skipped" 的行列出了实际运行过的名字。
prof-permission:
  area: profiler
  pattern: '(?<!to be )(?:writable|written) by (?:any )?(?:group|other)|path permission check failed|(?:[Oo]utput dir|path\b.{0,200}) is not writable|owner of path .{0,200} is neither root|current owner have inconsistent permissions|(?:--output|output path|PROF_|_ascend_pt).{0,200}(?:[Pp]ermission denied|Read-only file system)'
  example: "The path permission check failed: …"
  chapter: 3
  en:
    - The profiler refuses its folder
    - The profiler writes to the working folder, which must be yours, writable, free of symbolic links, and not writable by others.
    - Make one with `mkdir -m 750 ~/prof`, and work there or pass it as `--output`.
  zh:
    - Profiling 工具拒绝使用输出目录
    - 采集结果默认写入当前目录；该目录必须属于你、可写、不含符号链接，且其他人不可写。
    - 用 `mkdir -m 750 ~/prof` 新建一个目录，在其中运行，或通过 `--output` 指定。
prof-unparsed:
  area: profiler
  pattern: '[Pp]rofiling data (?:pars\w+ failed|cannot be parsed)|offline parsing interface|Failed to get acl to npu flow|Export CANN Profiling data faile'
  example: "Profiling data parse failed. Please check"
  chapter: 3
  en:
    - The profile was collected but not parsed
    - The folder holds raw data and no tables. Parsing failed, or cannot run in a daemon process.
    - Run `torch_npu.profiler.profiler.analyse("FOLDER")`, or `msprof --export=on --output=FOLDER`, on the board.
  zh:
    - 数据已采集但尚未解析
    - 目录里只有原始数据，没有表格：解析失败了，或者在守护进程中无法解析。
    - 在 NPU 所在的机器上执行 `torch_npu.profiler.profiler.analyse("FOLDER")` 或 `msprof --export=on --output=FOLDER`。
trace-path:
  area: profiler
  pattern: 'output_path, which must be a json file'
  example: "Invalid parameter output_path, which must be a json file."
  chapter: 3
  en:
    - The trace's path does not end in .json
    - torch_npu's export_chrome_trace takes only a file whose name ends in `.json`. It refuses `.json.gz`, which torch itself takes.
    - Export to a name such as trace.json, and compress it afterwards.
  zh:
    - trace 的路径不是以 .json 结尾
    - torch_npu 的 export_chrome_trace 只接受以 `.json` 结尾的文件名，连 torch 本身支持的 `.json.gz` 也不接受。
    - 导出为 trace.json 这样的文件名，之后再压缩。
msprof-source:
  area: profiler
  pattern: '(?:[Kk]ernel )?missed debug_line|[Nn]o debug.?(?:line|info)|lack.{0,20}debug.?(?:line|info)'
  example: "Failed to parse pc to code, maybe kernel missed debug_line information."
  chapter: 3
  en:
    - The simulator shows no source
    - triton-ascend 3.2.0 compiles without line information by default.
    - Set TRITON_DISABLE_LINE_INFO=0 and delete ~/.triton/cache. The `npu-sim` target sets it for you.
  zh:
    - 仿真结果里看不到源码
    - triton-ascend 3.2.0 默认不生成行号信息。
    - 设置 TRITON_DISABLE_LINE_INFO=0 并删除 ~/.triton/cache。`npu-sim` 目标会自动设置。
host-bound:
  area: profiler
  chapter: 3
  en:
    - Triton looks slow on small tensors
    - A host timer measures Python and the launch, which take longer than a small kernel does.
    - Compare device times from msprof or `npulab.trace`, and treat launch cost as a separate figure.
  zh:
    - 小张量上 Triton 显得很慢
    - Host 侧计时测到的是 Python 和下发开销，它们比小核函数本身还长。
    - 比较 msprof 或 `npulab.trace` 给出的设备耗时，启动开销另算。

# Given only when nothing above matches
launcher-build:
  area: environment
  last_resort: true
  pattern: 'Failed to compile \S*(?:npu_utils|launcher|precompiled)'
  example: "RuntimeError: Failed to compile …/launcher_cxx11abi1.cxx, error: …"
  chapter: 1
  en:
    - triton-ascend's launcher does not build
    - triton-ascend builds a small C++ module against CANN and torch_npu, and that failed. The C++ compiler's message says why; the kernel is not at fault.
    - Delete ~/.triton/cache, and check with `npulab doctor` that triton-ascend, CANN and torch_npu fit together.
  zh:
    - triton-ascend 的启动代码编译失败
    - triton-ascend 要基于 CANN 和 torch_npu 编译一个小的 C++ 模块，这一步失败了。原因请看 C++ 编译器的报错；问题不在核函数。
    - 删除 ~/.triton/cache，并用 `npulab doctor` 检查 triton-ascend、CANN 和 torch_npu 是否配套。
machine-code:
  area: environment
  last_resort: true
  pattern: 'Failed to compile BiShengLIR for device'
  example: "error: Failed to compile BiShengLIR for device"
  chapter: 1
  en:
    - The last step of compiling failed
    - The kernel passed the compiler's checks, and CANN's `bisheng` then failed to make machine code of it. Suspect tools from different releases before the kernel.
    - Check with `npulab doctor` that triton-ascend and CANN fit together, and that only one CANN is on the path.
  zh:
    - 编译的最后一步失败了
    - 核函数已经通过了编译器的检查，随后 CANN 的 `bisheng` 却没能生成机器码。请先怀疑各工具的版本不一致，再怀疑核函数。
    - 用 `npulab doctor` 检查 triton-ascend 与 CANN 是否配套，并确认路径上只有一套 CANN。
root-alloc:
  area: compile
  last_resort: true
  pattern: 'Unsupported (?:op|user) for (?:finding the )?root alloc|Failed to propagate memory scope'
  unexplained: true
  example: "error: 'hivm.hir.load' op Unsupported op for finding the root alloc."
  chapter: 11
  en:
    - A tile cannot be traced to one buffer
    - The compiler must give every tile one place on the chip, and has lost track of this one. Reports involve a tile chosen at run time, and functions of Triton's library that reshape a tile, such as tl.sort.
    - Choose values with tl.where, not with `if`; make conditions constexpr where you can; and try a later CANN.
  zh:
    - 无法确定分块所在的缓冲区
    - 编译器必须给每个分块确定唯一的片上位置，而它追踪不到这个分块的来历。已有报告涉及在运行时选择分块，以及 tl.sort 等会改变分块形状的库函数。
    - 用 tl.where 选值，不要用 `if`；条件尽量写成 constexpr；也可以换用更新的 CANN。
language-rule:
  area: compile
  else_in_kernel:
    - {said: '^(?:Value|Assertion|NotImplemented|ZeroDivision)Error: \S+ \S+ ', line: '^\s'}
  chapter: 2
  en:
    - Triton's front end refuses a line
    - The line breaks a rule of the language, which the message states.
    - Change the line as the message asks.
  zh:
    - Triton 前端拒绝了某一行
    - 这一行违反了语言的规则，报错信息里已经写明。
    - 按报错信息的要求修改这一行。
compiler-crash:
  area: compile
  last_resort: true
  pattern: 'Stack dump|PLEASE submit a bug report|LLVM ERROR|UNREACHABLE executed|Assertion `.*'' failed|(?:bishengir|triton-adapter-opt).*died with <Signals'
  unexplained: true
  example: "PLEASE submit a bug report to … and include the crash backtrace."
  chapter: 11
  en:
    - The compiler crashed
    - "The cause is unknown: the compiler stopped without a diagnosis, which is a fault of its own."
    - Write the lines that fail in another way, and report them to triton-ascend. Unusual dtypes, and pointers or masks carried through loops and branches, are the usual triggers.
    - "`npulab run SCRIPT` needs no board, and finds the fewest lines that fail in the same way."
  zh:
    - 编译器崩溃
    - 原因不明：编译器没给出诊断就退出了，这是它自身的缺陷。
    - 把出错的几行换一种写法，并报告给 triton-ascend。常见的诱因是少见的数据类型，以及在循环或分支间传递的指针和掩码。
    - "`npulab run SCRIPT` 不需要 NPU，并且能找出仍以同样方式失败的最少几行。"
compile-error:
  area: compile
  last_resort: true
  pattern: 'CompilationError|CompileTimeAssertionFailure|UnsupportedLanguageConstruct|Failed to run BiSheng[H]?IR|failed to legalize operation|\[Convert\w+\] encounters error|PassManager::run failed|loc\(.*\): error:|(?:bishengir-compile|triton-adapter-opt).*returned non-zero'
  unexplained: true
  example: "[ERROR] Failed to run BiShengIR pipeline"
  chapter: 11
  en:
    - The compiler refuses the kernel
    - The cause is unknown to npulab. The compiler's first message is the best clue; those after it follow from it.
    - Simplify the lines that fail, or write them in another way.
    - "`npulab run SCRIPT` needs no board, and finds the fewest lines that fail in the same way."
  zh:
    - 编译器拒绝了核函数
    - npulab 不知道原因。编译器的第一条报错是最好的线索，后面的都由它引起。
    - 简化出错的几行，或者换一种写法。
    - "`npulab run SCRIPT` 不需要 NPU，并且能找出仍以同样方式失败的最少几行。"
no-valid-config:
  area: compile
  last_resort: true
  pattern: 'No valid triton configs'
  example: "RuntimeError: No valid triton configs. NoneType: None"
  chapter: 9
  en:
    - The autotuner has no configuration left
    - "Every configuration failed to compile, and the last one's error follows in the log. `NoneType: None` in its place means that there was none to try."
    - List at least one triton.Config yourself, with small tiles, and launch the kernel once without the autotuner to see its error.
  zh:
    - 自动调优没有可用的配置
    - "所有配置都编译失败了，日志里随后给出的是最后一个的报错。如果那里写的是 `NoneType: None`，说明根本没有配置可试。"
    - 自己至少列出一个分块较小的 triton.Config，并去掉自动调优单独启动一次，查看它的报错。
wrong-values:
  area: run
  last_resort: true
  pattern: 'Tensor-likes are not (?:close|equal)'
  example: "AssertionError: Tensor-likes are not close!"
  chapter: 11
  en:
    - The values differ from the reference
    - A few wrong elements at the end of a row point to a mask or its `other`; whole wrong rows to a stride; small errors everywhere to a float16 sum; and results that vary to a race.
    - Find which elements differ. If only a board gets it wrong, try another tile size, and suspect the compiler.
    - The warnings of `npulab run` name silent faults and their lines.
  zh:
    - 结果与参考值不符
    - 行末个别元素出错，多半是掩码或 `other` 的问题；整行出错，查步长；处处都有小误差，查是否用 float16 累加；每次结果不同，则是数据竞争。
    - 先看是哪些元素不对。如果只有上板才出错，可以换一个分块大小试试，问题也许出在编译器。
    - "`npulab run` 的警告会指出不报错的问题及其行号。"
earlier-launch:
  area: run
  last_resort: true
  pattern: 'The Inner error is reported as above'
  example: "RuntimeError: The Inner error is reported as above. The process exits for this inner error, and the current working operator name is …"
  chapter: 11
  en:
    - An earlier launch failed
    - Launches are asynchronous, so this error belongs to an earlier one, and the traceback shows only where it was noticed. CANN's own message is higher up in the log.
    - Run again with ASCEND_LAUNCH_BLOCKING=1, and explain the whole of that output.
  zh:
    - 先前的某次启动失败了
    - 启动是异步的，这个错误属于更早的某次启动，回溯显示的只是发现它的位置。CANN 自己的报错在日志更靠前的地方。
    - 设置 ASCEND_LAUNCH_BLOCKING=1 重新运行，再把完整的输出交给 `npulab explain`。
backend-load:
  area: environment
  last_resort: true
  pattern: 'Failed to load the backend extension: torch_npu'
  example: "RuntimeError: Failed to load the backend extension: torch_npu."
  chapter: 1
  en:
    - torch cannot load torch_npu
    - torch imports torch_npu by itself, and that import failed. The reason is in the exception above this one; importing triton before torch has caused it too.
    - Run `python -c "import torch, torch_npu"` and read its first error, or run `npulab doctor`. Import torch before triton.
  zh:
    - torch 无法加载 torch_npu
    - torch 会自动导入 torch_npu，而这次导入失败了。请看它上面的那个异常；先导入 triton、后导入 torch 也曾引起这个错误。
    - 执行 `python -c "import torch, torch_npu"` 并查看第一条报错，或运行 `npulab doctor`。请先导入 torch，再导入 triton。
prof-rows:
  area: profiler
  last_resort: true
  pattern: 'in (?:do_bench_npu|collect_single|_collect_prof_result|collect_files)\b'
  chapter: 3
  en:
    - do_bench_npu miscounts
    - It expects one profiler row a call. A call that launches several kernels, or none, gives part of the time, `inf` or an IndexError.
    - Time the call with `npulab.trace`, which sums its kernels.
  zh:
    - do_bench_npu 统计有误
    - 它假定每次调用只对应一行性能数据。一次调用启动多个核函数或一个都没启动时，会得到部分耗时、`inf` 或 IndexError。
    - 改用 `npulab.trace` 计时，它会把一次调用的所有核函数加起来。
