"""A launch's kernel at each stage of Huawei's compiler."""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from npulab.chips import Chip
from npulab.compiler import choice, clock, diagnostics, locations, memory, stages
from npulab.compiler.toolchain import Toolchain
from npulab.errors import InputError, our_work
from npulab.language import _
from npulab.launching import later_syntax
from npulab.launching.launch import Launch
from npulab.results import Buffer, KernelKind
from npulab.system.cache import cache_folder

_GENERIC_FORM = ["--mlir-print-op-generic", "--mlir-print-debuginfo"]
_ACCESS = {"0": "read", "1": "write", "2": "both"}
# A loop repeats its launches, and the cache on disk takes milliseconds to answer.
_recent: dict[Any, "Compiled"] = {}
_MOST_RECENT = 128


@dataclass(frozen=True, repr=False)
class Compiled:
    launch: Launch
    chip: Chip
    # The final HIVM in MLIR's generic form, with Python lines. Its kernel is called "kernel".
    program: str
    buffers: tuple[Buffer, ...]
    double_buffering: Literal["on", "lost", "off"]
    _tools: Toolchain
    _front: dict[str, Any]

    @property
    def version(self) -> str:
        return self._tools.version

    def _printed(self, *printing: str) -> dict[str, Any]:
        return stages.back_end(self._front, self.chip, self._tools, list(printing))

    @property
    def ttir(self) -> str:
        return locations.without_locations(self._front["ttir"])

    @property
    def linalg(self) -> str:
        return locations.without_locations(self._front["linalg"])

    @property
    def hivm(self) -> str:
        return locations.without_locations(self._printed()["program"])

    def with_lines(self, stage: Literal["ttir", "linalg", "hivm"]) -> list[tuple[int | None, str]]:
        """A stage's text, line by line, each with the number of the Python line behind it."""
        if stage == "hivm":
            module = self._printed("--mlir-print-debuginfo")["program"]
        else:
            module = self._front[stage]
        located = locations.locate_lines(module, self.launch)
        return [(at.line if at else None, text) for at, text in located]

    def after(self, pass_name: str) -> str:
        """The IR after one pass of the back end, such as "hivm-graph-sync-solver"."""
        if self._tools.is_early:
            message = _("Compiler {version} cannot print its passes.", version=self.version)
            raise InputError(message, _('Compile with cann="9.1".'))
        log = self._printed(f"--bishengir-print-ir-after={pass_name}")["log"]
        dumps = re.findall(r"^// -+// IR Dump After.*?\n(.*?^})", log, re.DOTALL | re.MULTILINE)
        if not dumps:
            raise InputError(
                _("The compiler printed nothing after a pass called {name}.", name=pass_name),
                _("`bishengir-opt --help` lists the passes."),
            )
        return str(max(dumps, key=len))

    @property
    def files(self) -> tuple[str, ...]:
        return tuple({locations.quotable(f.file): None for f in self.launch.functions})

    @property
    def ub_bytes(self) -> int:
        return memory.high_water_mark(self.buffers)

    @property
    def kind(self) -> KernelKind:
        cores = set(re.findall(r"hacc\.entry.*func_core_type<(\w+)>", self.program))
        return "vector" if cores <= {"AIV"} else "cube" if cores == {"AIC"} else "mix"

    @property
    def access(self) -> dict[str, str]:
        """Whether each pointer argument is read, written or both."""
        header = re.search(r"func\.func @.*", self._front["linalg"])
        arguments = re.split(r"%arg\d+:", header[0] if header else "")
        # The launcher's lock and workspace come first.
        kinds = (re.search(r"tensor_kind = (\d)", text) for text in arguments[3:])
        named = zip(self.launch.runtime_arguments, kinds, strict=False)
        return {name: _ACCESS[kind[1]] for name, kind in named if kind}

    def __repr__(self) -> str:
        return f"<Compiled {self.launch.name} for {self.chip.name}: .ttir, .linalg, .hivm>"


@our_work()
def compile_launch(
    launch: Launch, chip: Chip, cann: str | None = None, deadline: float | None = None
) -> Compiled:
    """Raises CompileError, or its kind MemoryOverflow. Safe to call from several threads.

    At `deadline`, a value of time.monotonic(), the compiler is stopped and OutOfTime is raised.
    What the cache holds is given even then.
    """
    tools = choice.find(cann)
    code = (launch.functions, launch.signature, launch.constants, launch.divisible_by_16)
    key = (repr((code, launch.options, stages.variables())), chip, tools, cache_folder("compiler"))
    if (known := _recent.get(key)) is None:
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        with clock.until(deadline):
            # Without the arguments, or their tensors would never be freed.
            known = _recent[key] = _compile(replace(launch, arguments={}), chip, tools)
    return replace(known, launch=launch)


def _compile(launch: Launch, chip: Chip, tools: Toolchain) -> Compiled:
    version = tools.version
    front = stages.front_end(launch.program(), chip)
    if "failure" in front:
        said = front["failure"]["text"]
        refusal = diagnostics.refusal(launch, front, said, (), version)
        raise later_syntax.lack_in(said, launch, refusal.location) or refusal
    back = stages.back_end(front, chip, tools, _GENERIC_FORM)
    buffers = memory.buffers_of(back["memory"], launch)
    if "planned" in back:
        buffers = memory.buffers_in(back["planned"], launch)
    if "program" not in back:
        raise diagnostics.refusal(launch, front, back["log"], buffers, version)

    doubling: Literal["on", "lost", "off"] = "off"
    if "enable-auto-multi-buffer to false" in back["log"]:
        doubling = "lost"
    elif any(len(buffer.offsets) > 1 for buffer in buffers):
        doubling = "on"
    # The model must not know a kernel's name.
    symbol = rf'(sym_name = "){re.escape(launch.name)}(?=(?:_mix_ai[cv]|_infer_\w+)?")'
    program = locations.restore(re.sub(symbol, r"\1kernel", back["program"]), launch)
    return Compiled(launch, chip, program, buffers, doubling, tools, front)
