"""One launch of a kernel as plain data: all that another process needs to repeat it."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import json
import math
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from npulab.errors import KernelError
from npulab.language import _
from npulab.launching.kernel_source import Encoder, FunctionSource, Rebuilt
from npulab.launching.launcher import Launcher, resolve_grid
from npulab.launching.tensors import bytes_of, copies, is_tensor, laid_over, layout_of, storage_id
from npulab.results import Location, TensorUse


@dataclass(frozen=True)
class Launch:
    # The kernel first, then its helpers.
    functions: tuple[FunctionSource, ...]
    # Triton's type of each argument that is not a constexpr, in order: {"x_ptr": "*fp32"}.
    signature: dict[str, str]
    # Encoded constexprs, and the arguments that Triton folds in because they are 1 or None.
    constants: dict[str, Any]
    divisible_by_16: tuple[str, ...]
    options: dict[str, Any]
    grid: tuple[int, int, int]
    # The value of each argument in `signature`.
    arguments: dict[str, Any] = field(repr=False, compare=False)
    call_site: Location | None = field(default=None, compare=False)
    # The storage of each tensor argument as the caller held it; copies keep these identities.
    storages: dict[str, int] = field(default_factory=dict, repr=False, compare=False)
    # Upstream Triton only: the layout of each tensor that was passed in a TensorDescriptor.
    descriptors: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def launcher(self) -> Launcher:
        """No field, so that a copy drops it: a grid function may hold the caller's tensors."""
        known: Launcher | None = vars(self).get("_launcher")
        return known or Launcher(self.grid, self.constexprs, {})

    def launched_by(self, launcher: Launcher) -> Launch:
        vars(self)["_launcher"] = launcher
        return self

    def with_settings(self, settings: dict[str, Any], grid: Any = None) -> Launch:
        """With other constexprs or options. Heuristics follow, and so does a grid that is a
        function. `grid` takes the place of the launcher's."""
        launcher = self.launcher
        changed = {name: value for name, value in settings.items() if name in self.constexprs}
        options = self.options | {n: value for n, value in settings.items() if n not in changed}
        values = self.arguments | launcher.constexprs | changed
        try:
            for name, derive in launcher.heuristics.items():
                if name in self.constexprs and (value := derive(values)) != values[name]:
                    values[name] = changed[name] = value
            sizes = resolve_grid(grid or launcher.grid, values)
        except Exception as error:
            message = _("The launcher refuses this setting: {error}", error=repr(error))
            raise KernelError(message) from None
        constants = self.constants | {n: Encoder().encode(value) for n, value in changed.items()}
        varied = dataclasses.replace(self, constants=constants, options=options, grid=sizes)
        return varied.launched_by(
            Launcher(grid or launcher.grid, launcher.constexprs | changed, launcher.heuristics)
        )

    @property
    def name(self) -> str:
        return self.functions[0].name

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def constexprs(self) -> dict[str, Any]:
        return {n: value for n, value in self.constants.items() if n not in self.signature}

    @property
    def runtime_arguments(self) -> dict[str, Any]:
        """The arguments that the compiled kernel takes, in order."""
        return {n: value for n, value in self.arguments.items() if n not in self.constants}

    @functools.cached_property
    def source(self) -> tuple[Location, ...]:
        return tuple(line for function in self.functions for line in function.lines())

    def locate(self, file: str | None, line: int | None) -> Location | None:
        return next((at for at in self.source if (at.file, at.line) == (file, line)), None)

    def program(self) -> dict[str, Any]:
        """All that decides the compiled code, without where the text happens to stand."""
        placeless = (dataclasses.replace(f, file="", first_line=1) for f in self.functions)
        return {
            "functions": [dataclasses.asdict(function) for function in placeless],
            "signature": list(self.signature.items()),
            "constants": self.constants,
            "divisible_by_16": self.divisible_by_16,
            "options": self.options,
        }

    @functools.cached_property
    def likeness(self) -> str:
        """As `fingerprint`, at a fraction of its cost, for text that stands in the same place."""
        layouts = [
            (*layout_of(v), v.untyped_storage().nbytes(), v.is_meta) if is_tensor(v) else v
            for v in self.arguments.values()
        ]
        sharing = [list(self.storages.values()).index(s) for s in self.storages.values()]
        code = (self.functions, self.signature, self.constants, self.divisible_by_16, self.options)
        return repr((code, self.grid, layouts, sharing, self.descriptors))

    def fingerprint(self) -> str:
        """Equal for launches of the same code on the same shapes. Tensors' values are left out."""
        layout = {
            name: [tuple(v.shape), v.stride(), v.storage_offset(), v.untyped_storage().nbytes()]
            if is_tensor(v)
            else repr(v)
            for name, v in self.arguments.items()
        }
        sharing = [list(self.storages.values()).index(s) for s in self.storages.values()]
        parts = [self.program(), self.grid, layout, sharing, self.descriptors]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def tensors(self, access: dict[str, Any] | None = None) -> tuple[TensorUse, ...]:
        return tuple(
            TensorUse(
                name,
                tuple(value.shape),
                str(value.dtype).removeprefix("torch."),
                value.numel() * value.element_size(),
                (access or {}).get(name),
                self.storages.get(name),
            )
            for name, value in self.arguments.items()
            if is_tensor(value)
        )

    def profile_fields(self) -> dict[str, Any]:
        """The fields of a Profile that come from the launch, whatever times it."""
        shown = {
            name: str(next(iter(value.values())) if isinstance(value, dict) else value)
            for name, value in self.constexprs.items()
        }
        return {
            "kernel": self.name,
            "grid": self.grid,
            "constants": shown,
            "tensors": self.tensors(),
            "source": self.source,
        }

    def copied_to(self, device: Any = None, blank: Container[int] = ()) -> Launch:
        copied = copies(self.arguments.values(), device, blank)
        return dataclasses.replace(self, arguments=dict(zip(self.arguments, copied, strict=True)))

    def save(self, path: Path) -> None:
        import torch

        blank = {storage_id(v) for v in self.arguments.values() if is_tensor(v) and v.is_meta}
        arguments = self.copied_to("cpu", blank).arguments
        tensors = {name: value for name, value in arguments.items() if is_tensor(value)}
        # One byte view a storage: torch.save refuses two dtypes that share memory.
        storages = {storage_id(tensor): bytes_of(tensor) for tensor in tensors.values()}
        arguments |= {name: (storage_id(t), *layout_of(t)) for name, t in tensors.items()}
        fields = dataclasses.asdict(dataclasses.replace(self, arguments={}, call_site=None))
        torch.save({"fields": fields, "arguments": arguments, "storages": storages}, path)

    @classmethod
    def load(cls, path: Path) -> Launch:
        """The tensors come back on the CPU; `copied_to` moves them."""
        import torch

        saved = torch.load(path, weights_only=True)
        fields = saved["fields"]
        fields["functions"] = tuple(FunctionSource(**f) for f in fields["functions"])
        fields["arguments"] = {
            name: laid_over(saved["storages"][v[0]], *v[1:]) if isinstance(v, tuple) else v
            for name, v in saved["arguments"].items()
        }
        return cls(**fields)

    def bind(self) -> Any:
        """A function of no arguments that launches this again, with the Triton installed here."""
        rebuilt = Rebuilt(self.functions)
        kernel = rebuilt.kernel[self.grid]
        encoded = {**self.constexprs, **self.options}
        keywords = {**self.arguments, **{name: rebuilt.decode(v) for name, v in encoded.items()}}
        for name, layout in self.descriptors.items():
            from triton.tools.tensor_descriptor import TensorDescriptor

            keywords[name] = TensorDescriptor(keywords[name], **layout)
        return lambda: kernel(**keywords)
