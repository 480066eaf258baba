"""The `cuda` target: device times measured on an NVIDIA GPU, with upstream Triton."""

import dataclasses
import importlib.util
import re
import statistics
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from npulab import session
from npulab.errors import CompileError, KernelError, SetupError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.results import Finding, Location, Profile, Trace
from npulab.targets.support import checks, repeats
from npulab.targets.support.protocol import Outcome, Target

TIMED_CALLS = 21
# triton-ascend's launch options that upstream Triton refuses.
ASCEND_OPTIONS = frozenset(
    """
    allow_fp8e4nv cluster_dims compile_mode compile_on_910_95 disable_auto_inject_block_sync
    enable_auto_bind_sub_block enable_hivm_auto_cv_balance enable_linearize enable_nd2nz_on_vector
    enable_persistent enable_select_analysis enable_warp_specialization force_simt_only
    force_simt_template inject_barrier_all inject_block_all kernel_name
    limit_auto_multi_buffer_of_local_buffer limit_auto_multi_buffer_only_for_local_buffer
    llvm_version multibuffer num_buffers_warp_spec num_consumer_groups optimize_epilogue
    parallel_mode reg_dec_producer reg_inc_consumer set_workspace_multibuffer stream sync_solver
    tile_mix_cube_loop tile_mix_vector_loop unit_flag
    """.split()  # noqa: SIM905
)


def require_gpu(device: int) -> None:
    """Makes `device` the current GPU."""
    import torch

    if importlib.util.find_spec("triton.backends.ascend"):
        raise SetupError(
            _("The Triton installed here is triton-ascend, which cannot run on a GPU."),
            _("Use a second environment, with the CUDA build of torch and its own Triton."),
        )
    if not torch.cuda.is_available():
        raise SetupError(
            _("torch {version} finds no NVIDIA GPU.", version=torch.__version__),
            _("Check that `nvidia-smi` lists one, and that torch is a CUDA build."),
        )
    if not 0 <= device < (count := torch.cuda.device_count()):
        raise SetupError(
            _("There is no GPU {device}: torch finds {count}.", device=device, count=count),
            _("Choose a device from 0 to {last}.", last=count - 1),
        )
    torch.cuda.set_device(device)


class _Gpu(capture.Runner):
    device = "cuda"
    foreign_options = ASCEND_OPTIONS

    def run(self, call: capture.KernelCall) -> tuple[Any, list[Finding]]:
        try:
            return super().run(call)
        except Exception as error:
            if explained := _explain(call.launch, error):
                raise explained from None
            raise


class Cuda(Target):
    name = "cuda"
    traces = True

    def start(self) -> capture.Runner:
        require_gpu(self.device)
        return _Gpu()

    def describe(self) -> str:
        return _("Target cuda: kernels run on an NVIDIA GPU, and times are measured there.")

    def check_grid(self, launch: Launch) -> None:
        """An NPU's limits are not a GPU's."""

    def profile(self, launches: Sequence[Launch]) -> list[Outcome]:
        """The median device time of each launch."""
        with session.using(session.Session(self, self.start())), capture.unwatched():
            return [_outcome(launch) for launch in launches]

    def trace(self, call: Callable[[], Any]) -> Trace:
        with session.using(session.Session(self, self.start())):
            rows, launches = repeats.typical_call(call, _record, TIMED_CALLS)
        profiles = []
        for row in rows:
            ours = _fields(launches.pop(0)) if launches and launches[0].name == row.kernel else {}
            profiles.append(dataclasses.replace(row, **ours))
        return dataclasses.replace(rows, profiles=tuple(profiles))


TARGET = Cuda


def _outcome(launch: Launch) -> Outcome:
    if min(launch.grid) < 1:
        return checks.empty_grid(launch)
    try:
        rows = [row for row in _repeated(launch) if row.kernel == launch.name]
    except KernelError as error:
        return error
    except Exception as error:
        if explained := _explain(launch, error):
            return explained
        raise
    if not rows:
        raise _nothing_recorded()
    duration = statistics.median(row.duration_us or 0.0 for row in rows)
    return dataclasses.replace(rows[0], duration_us=duration, start_us=None, **_fields(launch))


def _repeated(launch: Launch) -> list[Profile]:
    import torch

    copy = launch.copied_to("cuda")
    run = copy.bind()
    # A counter or an index that the kernel changes would steer the next launch elsewhere.
    tensors = filter(is_tensor, copy.arguments.values())
    integers = [(t, t.clone()) for t in tensors if not t.is_floating_point()]
    run()
    changed = [(now, earlier) for now, earlier in integers if not torch.equal(now, earlier)]

    def again() -> None:
        for now, earlier in changed:
            now.copy_(earlier)
        run()

    for _turn in range(repeats.WARM_UP_CALLS):
        again()
    return _record(again, TIMED_CALLS)


def _record(call: Callable[[], Any], calls: int) -> list[Profile]:
    """All that the GPU runs during the calls, in order of start."""
    import torch
    import triton

    torch.cuda.synchronize()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*Profiler clears events")
        with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
            for _turn in range(calls):
                call()
                torch.cuda.synchronize()
    events = [e for e in profiler.events() if e.device_type == torch.autograd.DeviceType.CUDA]
    card = torch.cuda.get_device_name()
    tools = {"torch": str(torch.__version__), "triton": triton.__version__}
    return [
        Profile(
            short_name(event.name),
            "measured",
            card,
            event.time_range.elapsed_us(),
            target="cuda",
            tools=tools,
            start_us=event.time_range.start,
        )
        for event in sorted(events, key=lambda event: event.time_range.start)
    ]


def short_name(symbol: str) -> str:
    """A C++ kernel's name, without its type, namespaces, template and parameters."""
    head = re.split(r"[<(]", symbol.replace("(anonymous namespace)::", ""))[0]
    return head.removeprefix("void ").rpartition("::")[2].strip() or symbol


def _fields(launch: Launch) -> dict[str, Any]:
    fields = launch.profile_fields()
    kept = {name: str(v) for name, v in launch.options.items() if name.startswith("num_")}
    return {**fields, "constants": fields["constants"] | kept, "block_dim": launch.blocks}


def _nothing_recorded() -> SetupError:
    return SetupError(
        _("torch's profiler recorded nothing on the GPU."),
        _("Close any other profiler, and check that this machine allows CUPTI."),
    )


def _explain(launch: Launch, error: Exception) -> KernelError | None:
    """Triton's or CUDA's complaint as ours; None for an error that is not the kernel's."""
    from triton.errors import TritonError

    if isinstance(error, TritonError) or "PassManager::run failed" in str(error):
        return _refusal(launch, error)
    if isinstance(error, KeyError) and "unrecognised" in str(error):
        return KernelError(
            _("The launch does not fit {name}: {error}.", name=launch.name, error=error.args[0]),
            _("Check the spelling of the launch's keywords."),
            location=launch.call_site,
            fault="launch-arguments",
        )
    if isinstance(error, RuntimeError) and "CUDA" in str(error):
        heading = _("{kernel} failed when it ran.", kernel=launch.name)
        return KernelError(
            f"{heading}\n{str(error).splitlines()[0]}",
            _(
                "Check its grid, masks and tensor sizes. After an illegal memory access, "
                "restart Python: the GPU refuses all further work from this process."
            ),
            location=launch.call_site,
            log=str(error),
        )
    return None


def _refusal(launch: Launch, error: BaseException) -> CompileError:
    where: Location | None = launch.call_site
    # An error in a helper or in Triton's library is the cause of one at each call that led there.
    while True:
        text, line = getattr(error, "src", None), getattr(getattr(error, "node", None), "lineno", 0)
        if line and (function := next((f for f in launch.functions if f.text == text), None)):
            where = function.lines()[line - 1]
        if error.__cause__ is None:
            break
        error = error.__cause__
    said = getattr(error, "error_message", None) or str(error)
    if "power of 2" in said:
        fix = _("On a GPU each side of a tile is a power of two. Round it up, and mask the rest.")
    elif "out of resource" in said:
        fix = _("Use smaller tiles, or lower num_stages or num_warps.")
    else:
        fix = _("Correct the kernel. A GPU takes none of Ascend's extensions to the language.")
    heading = _("Triton cannot compile {kernel} for the GPU.", kernel=launch.name)
    refusal = CompileError(f"{heading}\n{said}", fix, location=where)
    refusal.compiler_message = said
    return refusal
