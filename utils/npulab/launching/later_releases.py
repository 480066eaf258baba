"""What triton-ascend has gained since 3.2.0, in terms of 3.2.0, which is the engine's release.

The names are those of its main branch at a84b1eb52: `third_party/ascend/language/cann`, and
`NPUOptions` in `third_party/ascend/backend/compiler.py`. In the engine they work. In a host with
another Triton they need only be importable, since a kernel travels to the engine by name.
"""

import contextlib
import enum
import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any

from npulab.errors import SetupError
from npulab.language import _
from npulab.launching.learner import learners_line
from npulab.results import Location
from npulab.system import modules

CANN = "triton.language.extra.cann"
TUNER = "triton.backends.ascend.runtime"
_OLD_LIBDEVICE = "triton.language.extra.ascend.libdevice"
_words = str.split

# Options that main hands to the compiler of an Atlas A2 or A3.
COMPILER_OPTIONS = ("disable_size_align_for_cast", "enable_ubuf_saving")
# These steer passes that the engine's front end or compilers lack. They may change the time.
LACKED_OPTIONS = _words(
    "add_auto_scheduling auto_blockify_size enable_auto_blockify enable_auto_vectorize_v2 "
    "enable_drop_unit_dims enable_flatten enable_mask_fallback_conversion enable_sync_block_lock "
    "optimize_dynamic_offset "
    # By 01ac54cb1, under their older names and their newer.
    "intra_cache_num inter_cache_num load_cache_num buf_slot_num_of_veccore "
    "buf_slot_num_of_crosscore buf_slot_num_of_gm"
)
# For the Ascend 950, or for the driver's own bookkeeping.
IDLE_OPTIONS = _words(
    "arch auto_tile_and_bind_subblock auto_vectorize_v2_max_fused_ops_num bisheng_options "
    "default_dot_input_precision deprecated_fp8_dtypes disable_fma "
    "disable_tightly_coupled_buffer_reuse enable_bishengir_simt_optimization "
    "enable_cce_vf_auto_sync enable_cce_vf_remove_membar enable_mixed_cv "
    "enable_simt_reorder_instruction enable_vf_fusion hfusion_enable_multiple_consumer_fusion "
    "mix_mode prevec_max_fused_ops_num shared_mem_dynamic_size simt_stack_limit "
    "supported_fp8_dtypes use_bytecode vf_merge_level"
)

# What 3.2.0 adds to upstream's `tl`, `tl.math` and libdevice.
_IN_TL = _words(
    "compile_hint extract_slice get_element index_select insert_slice multibuffer parallel "
    "sync_block_all sync_block_set sync_block_wait tanh"
)
_IN_MATH = _words(
    "atan atan2 div_rz finitef flip fmod ilogb isfinited isinf isnan ldexp log1p pow reciprocal "
    "relu rint round tan tanh trunc"
)
_IN_LIBDEVICE = _words(
    "abs acos acosh asin asinh atanh ceil copysign cos cosh cyl_bessel_i0 div_rn erf erfinv exp "
    "exp2 expm1 fdiv floor fma gamma hypot lgamma log log10 log2 nearbyint nextafter rsqrt "
    "signbit sin sinh sqrt sqrt_rn umulhi"
)
_MOVED_TO_EXTENSION = _words(
    "atan2 cast compile_hint extract_slice finitef flip get_element index_select_simd "
    "insert_slice isfinited multibuffer parallel sort sync_block_all"
)
# These need operations that 3.2.0's front end cannot emit, or took other arguments there.
_LACKED_IN_EXTENSION = _words(
    "copy copy_from_ub_to_l1 custom custom_semantic debug_barrier fixpipe gather_out_to_ub "
    "index_put scatter_ub_to_out scope sub_vec_id"
)
_LACKED_IN_TL = _words("bitonic_merge condition map_elementwise reduce_or slice target_info tuple")
_LACKED_IN_TRITON = "AsyncCompileMode|constexpr_function|knobs|must_use_result"
_ENUMS = {
    "CORE": "VECTOR CUBE CUBE_OR_VECTOR CUBE_AND_VECTOR",
    "MODE": "SIMD SIMT MIX",
    "PIPE": "PIPE_S PIPE_V PIPE_M PIPE_MTE1 PIPE_MTE2 PIPE_MTE3 PIPE_ALL PIPE_FIX",
    "FixpipeDMAMode": "NZ2DN NZ2ND NZ2NZ",
    "FixpipeDualDstMode": "NO_DUAL COLUMN_SPLIT ROW_SPLIT",
}
_DEFAULT_PIPES = {"cube": ("PIPE_FIX", "PIPE_MTE2"), "vector": ("PIPE_MTE3", "PIPE_MTE2")}
_LACKED = re.compile(
    r"3\.2\.0 lacks `([^`]+)`"
    rf"|module 'triton\.language' has no attribute '({'|'.join(_LACKED_IN_TL)})'"
    rf"|module '{CANN}[\w.]*' has no attribute '((?:[Aa]ffine|ascend_|SYNC_|Fixpipe|Iterator)\w+)'"
    r"|unsupported AST node type: (With)\b"
    rf"|module 'triton' has no attribute '({_LACKED_IN_TRITON})'"
    rf"|cannot import name '({_LACKED_IN_TRITON})' from 'triton'"
    r"|No module named '(triton\.knobs)"
    r"|'tensor' object has no attribute '(item)'"
    r"|histogram\(\) got an unexpected keyword argument '(mask)'"
    r"|ravel\(\) got an unexpected keyword argument '(can_reorder)'"
    r"|keyword argument '(warp_specialize|disable_licm|flatten|disallow_acc_multi_buffer)'"
)


def _supplied() -> list[str]:
    return [n for n in (CANN, TUNER) if modules.is_supplied(sys.modules.get(n))]


def in_use() -> bool:
    """Whether a script has asked us for what only a release after 3.2.0 has."""
    return bool(_supplied())


@contextlib.contextmanager
def for_one_script() -> Iterator[None]:
    """What it imports from a later release says nothing of the code that runs after it."""
    import triton

    was_in_use, autotune = in_use(), triton.autotune
    try:
        yield
    finally:
        if not was_in_use and (packages := tuple(_supplied())):
            triton.autotune = autotune
            vars(triton.language.extra).pop("cann", None)
            for name in [name for name in sys.modules if name.startswith(packages)]:
                del sys.modules[name]


def lack_in(complaint: str, location: Location | None) -> SetupError | None:
    """For a failure of the front end that a later release would not have."""
    if not (match := _LACKED.search(complaint)):
        return None
    return lack(next(filter(None, match.groups())).replace("With", "with"), location)


def lack(name: str, location: Location | None) -> SetupError:
    return SetupError(
        _(
            "`{name}` came after triton-ascend 3.2.0, which npulab compiles with. This says "
            "nothing against the kernel.",
            name=name,
        ),
        _("Check this kernel on a board with a later release, or write this line without it."),
        location=location,
        fault="not-emulated",
    )


def _builtin(function: Any, name: str, module: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__module__, function.__triton_builtin__ = module, True
    return function


def _lacked(name: str, module: str) -> Any:
    def refuse(*args: Any, **kwargs: Any) -> Any:
        raise NotImplementedError(f"triton-ascend 3.2.0 lacks `{name}`")

    return _builtin(refuse, name, module)


def _take(module: Any, names: list[str], *homes: str) -> None:
    """Each from the first home that has it. Upstream Triton's may have none."""
    found = [importlib.import_module(home) for home in homes]
    for name in names:
        member = next((getattr(home, name) for home in found if hasattr(home, name)), None)
        setattr(module, name, member or _lacked(name, module.__name__))


def _between_cores(name: str) -> Callable[..., None]:
    def synchronise(
        sender: Any,
        receiver: Any,
        event_id: Any,
        sender_pipe: Any = None,
        receiver_pipe: Any = None,
        _builder: Any = None,
    ) -> None:
        import triton.language as tl

        given = (tl.constexpr(pipe).value for pipe in (sender_pipe, receiver_pipe))
        pipes = tuple(pipe.name for pipe in given if pipe is not None)
        if pipes not in ((), _DEFAULT_PIPES.get(tl.constexpr(sender).value)):
            raise NotImplementedError(f"triton-ascend 3.2.0 lacks `{name}(sender_pipe=…)`")
        getattr(tl, name)(sender, receiver, event_id, _builder=_builder)

    return synchronise


def _fill_extension(module: Any) -> None:
    import triton.language as tl

    def sub_vec_num(_builder: Any = None) -> Any:
        return tl.constexpr(2)  # Vector cores to a cube core, on each chip that npulab knows.

    _take(module, _MOVED_TO_EXTENSION, "triton.language", "triton.language.math", _OLD_LIBDEVICE)
    _take(module, _LACKED_IN_EXTENSION)
    own = {name: _between_cores(name) for name in ("sync_block_set", "sync_block_wait")}
    for name, function in (own | {"sub_vec_num": sub_vec_num}).items():
        setattr(module, name, _builtin(function, name, module.__name__))
    for name, members in _ENUMS.items():
        setattr(module, name, enum.Enum(name, members, module=module.__name__))
    module.is_compile_on_910_95 = False
    module.register_custom_op = lambda operation: operation
    module.int64 = int


def _fill_libdevice(module: Any) -> None:
    import triton.language as tl

    def fast_expf(x: Any, _builder: Any = None) -> Any:
        return tl.exp(x, _builder=_builder)

    def fast_dividef(x: Any, y: Any, _builder: Any = None) -> Any:
        return tl.fdiv(x, y, _builder=_builder)

    def float_as_int(x: Any, _builder: Any = None) -> Any:
        return x.to(tl.int32, bitcast=True, _builder=_builder)

    _take(module, _IN_LIBDEVICE + _IN_MATH, _OLD_LIBDEVICE, "triton.language.math")
    # As on main, where these three are `tl.math`'s jit functions and not the chip's library's.
    _take(module, ["atan2", "isfinited", "finitef"], "triton.language.math")
    _take(module, ["flip"], "triton.language")
    for function in (fast_expf, fast_dividef, float_as_int):
        setattr(module, function.__name__, _builtin(function, function.__name__, module.__name__))


def _holding(*children: str) -> modules.Filler:
    def fill(package: Any) -> None:
        for child in children:
            importlib.import_module(f"{package.__name__}.{child}")

    return fill


def _as_extension(module: Any) -> None:
    """A later host names a function by the file that defines it, such as `extension.vec_ops`."""
    members = vars(importlib.import_module(f"{CANN}.extension"))
    vars(module).update({name: item for name, item in members.items() if name[0] != "_"})


def _fill_descriptors(module: Any) -> None:
    def refuse(*args: Any, **kwargs: Any) -> None:
        raise lack("TensorDescriptor", learners_line())

    members = {"__init__": refuse, "from_tensor": staticmethod(refuse)}
    module.TensorDescriptor = type("TensorDescriptor", (), members)


_FILLERS: dict[str, modules.Filler] = {
    CANN: _holding("libdevice", "extension"),
    f"{CANN}.libdevice": _fill_libdevice,
    f"{CANN}.extension": _fill_extension,
    **{
        f"{CANN}.extension.{part}": _as_extension
        for part in ("aux_ops", "core", "math_ops", "mem_ops", "semantic", "vec_ops")
    },
    "triton.tools.tensor_descriptor": _fill_descriptors,
    "triton.language.extra.ascend": _holding("libdevice"),
    _OLD_LIBDEVICE: lambda module: _take(module, _IN_LIBDEVICE + _IN_MATH),
}


@functools.cache
def install() -> None:
    """Adds only what this Triton lacks."""
    import triton
    import triton.language as tl

    modules.supply(_FILLERS.get)
    for home, names in ((tl, _IN_TL), (tl.math, _IN_MATH)):
        _take(home, [name for name in names if not hasattr(home, name)])

    def backend(name: str) -> Any:
        if name not in ("cann", "ascend"):
            raise AttributeError(f"module 'triton.language.extra' has no attribute {name!r}")
        return importlib.import_module(f"triton.language.extra.{name}")

    tl.extra.__getattr__ = backend
    # It names a GPU's allocator of scratch memory, which no Ascend launch asks for.
    vars(triton).setdefault("set_allocator", lambda allocator: None)
