"""With no values, kernels leave their outputs unset. Finds the estimates that depend on those."""

import dataclasses
from typing import Any

import torch
from torch.multiprocessing.reductions import StorageWeakRef
from torch.overrides import TorchFunctionMode

from npulab import compiler
from npulab.compiler.steering import floats_steer
from npulab.figures.wording import listed
from npulab.language import _
from npulab.launching import capture, functions
from npulab.launching.launch import Launch
from npulab.launching.tensors import storage_id
from npulab.results import Finding, Profile
from npulab.targets import Target

RULE = "steered-by-unset"
_REPLACES = ("zero_", "fill_", "copy_", "random_", "normal_", "uniform_")
_TO_PYTHON = ("item", "tolist", "__int__", "__index__")
_ESTIMATES_CHAPTER = 3


class Skipped(TorchFunctionMode):
    """While active, follows unset tensors through torch's functions too."""

    def __init__(self) -> None:
        super().__init__()
        # By storage: a reference that keeps its id from reuse, and the kernel that would set it.
        self._unset: dict[int, tuple[Any, str]] = {}
        # The kernel whose integers the script has read since the last launch.
        self._read_by_script: str | None = None

    def _source(self, tensor: Any) -> str | None:
        return self._unset.get(storage_id(tensor), (None, None))[1]

    def _leave_unset(self, tensor: Any, kernel: str) -> None:
        if storage_id(tensor) not in self._unset:
            self._unset = {key: held for key, held in self._unset.items() if not held[0].expired()}
            self._unset[storage_id(tensor)] = StorageWeakRef(tensor.untyped_storage()), kernel

    def __torch_function__(
        self, function: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        result = function(*args, **(kwargs or {}))
        if self._unset and not capture.inside_launch():
            with torch._C.DisableTorchFunctionSubclass():
                self._follow(function, args, kwargs or {}, result)
        return result

    def _follow(self, function: Any, args: tuple, kwargs: dict[str, Any], result: Any) -> None:
        name, given = (
            functions.name_of(function),
            [*functions.tensors_in([*args, *kwargs.values()])],
        )
        if name.endswith("_like") or name.startswith("new_") or not given:
            return
        first = given[0]
        if name in _REPLACES and first.nbytes == first.untyped_storage().nbytes():
            self._unset.pop(storage_id(first), None)
        if kernel := next(filter(None, map(self._source, given)), None):
            if name in _TO_PYTHON and first.dtype in (torch.int32, torch.int64):
                self._read_by_script = kernel
            written = functions.written_by(function, args, kwargs)
            for tensor in functions.tensors_in([result, written]):
                self._leave_unset(tensor, kernel)

    def checked(self, profile: Profile, launch: Launch, target: Target) -> Profile:
        """With a warning if it read what is unset. Call it before `skip`."""
        unset = {n: by for n in profile.steered_by if (by := self._source(launch.arguments[n]))}
        floats = {name for name in unset if launch.arguments[name].is_floating_point()}
        if floats and not floats_steer(launch, target.chip):
            unset = {name: kernel for name, kernel in unset.items() if name not in floats}
        if unset:
            message = _(
                "This estimate follows the values in {names}, which depend on {kernels}. Kernels "
                "were not run, so those are not the real values, and the time may be far off.",
                names=listed(list(unset)),
                kernels=listed(list(dict.fromkeys(unset.values()))),
            )
        elif self._read_by_script:
            message = _(
                "Just before this launch the script read integers that depend on {kernel}, which "
                "was not run. If they set the grid or an argument, the time may be far off.",
                kernel=self._read_by_script,
            )
        else:
            return profile
        fix = _("Profile without --no-values or values=False, or make those values with torch.")
        at = launch.source[0]
        found = Finding(RULE, "warning", message, fix, at.line, at.file, chapter=_ESTIMATES_CHAPTER)
        return dataclasses.replace(profile, findings=(*profile.findings, found))

    def skip(self, launch: Launch, target: Target) -> None:
        self._read_by_script = None
        for name, access in compiler.compile_launch(
            launch, target.chip, target.cann
        ).access.items():
            if access != "read":
                self._leave_unset(launch.arguments[name], launch.name)
