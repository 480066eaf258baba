"""Stubs of the frameworks that the projects plug into. Nothing of Triton or the NPU is stubbed.

Any name in them can be imported, subclassed or used as a decorator. The few that a kernel's
launcher really calls are written out. Some tests compare with vLLM's own kernels or references:
given vLLM's source, those modules are the real ones.
"""

import importlib
import logging
import sys
import types
from pathlib import Path
from typing import Any

import torch

from npulab.system import modules

FRAMEWORKS = {"vllm", "sglang", "transformers", "compressed_tensors", "torchair", "torchvision"}
FRAMEWORKS |= {"numba", "msgspec", "zmq", "modelscope", "huggingface_hub", "mooncake", "xgrammar"}
FRAMEWORKS |= {"tokenizers", "uvloop"}
FROM_VLLM = {
    "vllm._custom_ops",
    "vllm.model_executor.layers.mamba.gdn.base",
    "vllm.model_executor.layers.mamba.mamba_utils",
    "vllm.model_executor.layers.rotary_embedding.mrope",
    "vllm.model_executor.layers.utils",
    "vllm.third_party.flash_linear_attention.ops.l2norm",
    "vllm.utils.math_utils",
    "vllm.utils.torch_utils",
    "vllm.v1.kv_cache_interface",
    "vllm.v1.core.sched.output",
    "vllm.v1.utils",
    "vllm.v1.worker.mamba_utils",
    "vllm.v1.outputs",
    "vllm.v1.sample.ops.penalties",
    "vllm.v1.sample.ops.topk_topp_sampler",
    "vllm.v1.worker.gpu.block_table",
}


class _Kind(type):
    def __getattr__(cls, name: str) -> Any:
        if name != "__post_init__" and name.startswith(
            ("__", "_pytest", "_fixture", "_is_", "_abc", "_field")
        ):
            raise AttributeError(name)
        return _anything(name)

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if "stub" in vars(cls) and len(args) == 1 and callable(args[0]):
            return args[0]
        return super().__call__(*args, **kwargs)

    def __getitem__(cls, item: Any) -> Any:
        return cls

    def __iter__(cls) -> Any:
        return iter(())


def _anything(name: str) -> Any:
    members = {
        "stub": True,
        "__init__": lambda self, *args, **kwargs: vars(self).update(kwargs),
        "__call__": lambda self, decorated=None, *args, **kwargs: decorated,
    }
    return _Kind(name, (), members)


def _register_operator(op_name: str, op_func: Any, mutates_args: Any = (), **rest: Any) -> None:
    setattr(torch.ops.vllm, op_name, op_func)


def _written() -> dict[str, dict[str, Any]]:
    import triton

    platform = _anything("Platform")
    platform.device_type = platform.device_name = "npu"
    platform.is_cuda = platform.is_rocm = platform.is_cpu = platform.is_xpu = lambda: False
    platform.is_cuda_alike = platform.is_tpu = lambda: False
    sizes = {"cdiv": triton.cdiv, "next_power_of_2": triton.next_power_of_2}
    return {
        "vllm": {"__version__": "0.0.0"},
        "vllm.config": {"get_current_vllm_config": lambda: None},
        "transformers": {"__version__": "5.0.0"},
        "transformers.utils": {"is_torch_npu_available": torch.npu.is_available},
        "vllm.envs": {"VLLM_BATCH_INVARIANT": False},
        "vllm.logger": {"logger": _anything("logger"), "init_logger": _anything},
        "vllm.logging_utils": dict.fromkeys(
            ("ColoredFormatter", "NewLineFormatter"), logging.Formatter
        ),
        "vllm.platforms": {"current_platform": platform},
        "vllm.triton_utils": {
            "HAS_TRITON": True,
            "triton": triton,
            "tl": triton.language,
            "tldevice": importlib.import_module("triton.language.extra.libdevice"),
        },
        "vllm.utils.math_utils": sizes,
        "vllm.utils.platform_utils": {
            "num_compute_units": lambda device=0: torch.npu.get_device_properties().cube_core_num,
            "is_pin_memory_available": lambda: False,
        },
        "vllm.utils.torch_utils": {"direct_register_custom_op": _register_operator},
        "vllm.v1.attention.backends.utils": {"PAD_SLOT_ID": -1},
        "sglang.srt.utils": {"is_npu": lambda: True},
    }


def install(vllm: Path | None) -> None:
    written = _written()

    def fill(module: types.ModuleType) -> None:
        def missing(name: str) -> Any:
            if name.startswith("__") and not name.startswith("__version"):
                raise AttributeError(name)
            if (child := f"{module.__name__}.{name}") in written.keys() | FROM_VLLM:
                return importlib.import_module(child)
            return vars(module).setdefault(name, _anything(name))

        if vllm and module.__name__ in FROM_VLLM:
            path = vllm / f"{module.__name__.replace('.', '/')}.py"
            module.__file__, module.__package__ = str(path), module.__name__.rpartition(".")[0]
            exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
        vars(module).update({"__getattr__": missing, **written.get(module.__name__, {})})

    modules.supply(lambda name: fill if name.partition(".")[0] in FRAMEWORKS else None, first=True)
    for name in ("torchair.fx_summary", "torchair.npu_fx_compiler"):
        importlib.import_module(name)
    # What the projects' own builds would have made: a file of settings, and Ascend C libraries.
    built = sys.modules["vllm_ascend._build_info"] = types.ModuleType("_build_info")
    built.__device_type__ = "A2"
    torch.ops.load_library = lambda path: None
