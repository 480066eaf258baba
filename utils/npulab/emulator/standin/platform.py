"""The chosen chip's sizes, as CANN's own Python packages give them. A real CANN's win."""

from typing import Any

from npulab.emulator.unsupported import not_emulated
from npulab.session import chip
from npulab.system import modules


def get_soc_spec(key: str) -> int | str:
    now = chip()
    family = "Ascend910_93" if now.name.startswith("Ascend910_93") else "Ascend910B"
    known: dict[str, int | str] = {
        "UB_SIZE": now.ub_bytes,
        "L1_SIZE": now.l1_bytes,
        "L0A_SIZE": now.l0a_bytes,
        "L0B_SIZE": now.l0b_bytes,
        "L0C_SIZE": now.l0c_bytes,
        "L2_SIZE": now.l2_mib * 2**20,
        "CUBE_CORE_CNT": now.cube_cores,
        "VECTOR_CORE_CNT": now.vector_cores,
        "FULL_SOC_VERSION": now.name,
        "SHORT_SOC_VERSION": family,
    }
    if key not in known:
        raise not_emulated(f"get_soc_spec({key!r})")
    return known[key]


def _fill_platform(module: Any) -> None:
    module.get_soc_spec = get_soc_spec
    module.set_current_compile_soc_info = module.te_set_version = lambda *args, **kwargs: "success"
    vars(module).update({f"{space}_SIZE": f"{space}_SIZE" for space in _SPACES})


def _fill_package(module: Any) -> None:
    for child in (name for name in _FILLERS if name.rpartition(".")[0] == module.__name__):
        __import__(child)


_SPACES = ("UB", "L1", "L2", "L0A", "L0B", "L0C")
_FILLERS: dict[str, modules.Filler] = {
    "tbe": _fill_package,
    "tbe.common": _fill_package,
    "tbe.common.platform": _fill_platform,
    "tbe.common.platform.platform_info": _fill_platform,
}


def install() -> None:
    modules.supply(_FILLERS.get)
