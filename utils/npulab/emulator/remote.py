"""Runs a launch wherever the engine is. Memory goes there as bytes, and changes come back."""

import contextlib
import dataclasses
import io
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from npulab import engine, language
from npulab.emulator.limits import SECONDS_VARIABLE, check_size
from npulab.emulator.regions import Leeway
from npulab.engine import worker
from npulab.errors import CompileError, NpulabError, SetupError
from npulab.language import _
from npulab.launching import fresh
from npulab.launching.capture import KernelCall
from npulab.launching.launch import Launch
from npulab.launching.tensors import (
    as_plain,
    bytes_of,
    is_base_pointer,
    is_row,
    is_tensor,
    storage_id,
)
from npulab.results import Access, Finding


@dataclass(frozen=True)
class _Storage:
    content: bytearray

    def nbytes(self) -> int:
        return len(self.content)

    def data_ptr(self) -> int:
        return int(np.frombuffer(self.content, np.uint8).ctypes.data)


@dataclass(frozen=True)
class _Tensor:
    """As much of torch's tensor as the emulator asks for."""

    storage: _Storage
    dtype: str
    width: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    is_cpu = True

    def untyped_storage(self) -> _Storage:
        return self.storage

    def data_ptr(self) -> int:
        return self.storage.data_ptr() + self.offset * self.width

    def element_size(self) -> int:
        return self.width

    def numel(self) -> int:
        return math.prod(self.shape)

    def stride(self) -> tuple[int, ...]:
        return self.strides


class Outcome(NamedTuple):
    """A launch that has run. `touched` has packed bits, as `executor.execute_marking` gives."""

    launch: Launch
    hazards: list[Finding]
    touched: dict[Any, np.ndarray]


def hazards(launch: Launch) -> list[Finding]:
    """What a device would not show, such as a race that it happens to win. Runs on a copy."""
    return outcome(launch, launch, "stop").hazards


def outcome(
    launch: Launch, inputs: Launch, strays: str = "rows", deadline: float = math.inf
) -> Outcome:
    """Runs `launch` on a copy of the arguments of `inputs`."""
    copy = dataclasses.replace(launch, arguments=inputs.copied_to("cpu").arguments)
    leeway = Leeway(strays, _rows(launch), deadline=deadline)
    if engine.is_host():
        from npulab.emulator import executor

        return Outcome(copy, *executor.execute_marking(copy, leeway))
    return _run_in_the_engine(copy, leeway)


def _run_in_the_engine(launch: Launch, leeway: Leeway) -> Outcome:
    import torch

    answer = _ask(launch, leeway)
    for name, content in answer["changed"].items():
        bytes_of(launch.arguments[name]).copy_(torch.frombuffer(content, dtype=torch.uint8))
    for name, flags in (leeway.fresh or {}).items():
        np.asarray(flags)[:] = np.frombuffer(answer["fresh"][name], np.uint8)
    touched = {key: np.frombuffer(bits, np.uint8) for key, bits in answer["touched"].items()}
    return Outcome(launch, list(answer["hazards"]), touched)


def accesses(launch: Launch) -> list[Access]:
    """Each load and store of each program, in order. Runs on a copy."""
    if engine.is_host():
        from npulab.emulator import executor

        return executor.accesses(launch.copied_to("cpu"))
    return list(_ask(launch, None)["accesses"])


def execute(call: KernelCall, on_host: list[str]) -> list[Finding]:
    """Runs the kernel on its tensors, and gives the hazards."""
    with as_plain(), fresh.launching(call.launch) as flags:
        return _execute(call, on_host, flags)


def _execute(call: KernelCall, on_host: list[str], flags: dict[str, np.ndarray]) -> list[Finding]:
    launch = call.launch
    bases = [name for name, value in launch.arguments.items() if is_base_pointer(value)]
    leeway = Leeway(call.strays, _rows(launch), on_host, flags, bases * (call.strays != "stop"))
    if engine.is_host():
        from npulab.emulator import executor

        return executor.execute(call.function, launch, call.values, leeway)
    return _run_in_the_engine(launch, leeway).hazards


def _rows(launch: Launch) -> list[str]:
    return [name for name, value in launch.arguments.items() if is_tensor(value) and is_row(value)]


def _ask(launch: Launch, leeway: Leeway | None) -> dict[str, Any]:
    check_size(launch)
    storages: dict[int, _Storage] = {}

    def plain(t: Any) -> _Tensor:
        if storage_id(t) not in storages:
            storages[storage_id(t)] = _Storage(bytearray(bytes_of(t).cpu().numpy().data))
        layout = (t.element_size(), t.storage_offset(), tuple(t.shape), t.stride())
        return _Tensor(storages[storage_id(t)], str(t.dtype), *layout)

    arguments = {name: plain(v) if is_tensor(v) else v for name, v in launch.arguments.items()}
    passed_on = (language.VARIABLE, SECONDS_VARIABLE)
    variables = {name: os.environ.get(name, "") for name in passed_on}
    if leeway and leeway.fresh:
        # As bytes, since the engine's NumPy may be unable to read the host's pickles.
        packed = {id(flags): bytearray(flags) for flags in leeway.fresh.values()}
        leeway = leeway._replace(fresh={n: packed[id(f)] for n, f in leeway.fresh.items()})
    sent = dataclasses.replace(launch, arguments=arguments)
    answer = worker.ask(f"{__name__}:in_the_engine", sent, leeway, variables=variables)
    if answer.status is not None:
        raise SetupError(
            _("npulab's engine ended with status {status}.", status=answer.status),
            _("If memory ran out, use a smaller shape. Otherwise run `npulab doctor`."),
            log=answer.log,
        )
    print(answer.parts["printed"], end="")
    if "error" in answer.parts:
        raise answer.parts["error"]
    return answer.parts


def in_the_engine(launch: Launch, leeway: Leeway | None) -> Iterator[dict[str, Any]]:
    """With no `leeway`, the accesses."""
    from npulab.emulator import executor

    names = {id(v.storage): name for name, v in launch.arguments.items() if is_tensor(v)}
    memory = {name: launch.arguments[name].storage.content for name in names.values()}
    before = {name: bytes(content) for name, content in memory.items()}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            if leeway is None:
                answer: dict[str, Any] = {"accesses": executor.accesses(launch)}
            else:
                hazards, touched = executor.execute_marking(launch, leeway)
                # As bytes, since the host may have another numpy.
                answer = {"hazards": hazards, "touched": {k: bytes(b) for k, b in touched.items()}}
                answer["changed"] = {n: now for n, now in memory.items() if now != before[n]}
                answer["fresh"] = leeway.fresh or {}
        except executor.LanguageError as error:
            # Its class derives from one of this Triton's, which the host may lack.
            answer = {"error": CompileError(error.message)}
            vars(answer["error"]).update(vars(error))
        except NpulabError as error:
            answer = {"error": error}
    yield {**answer, "printed": printed.getvalue()}
