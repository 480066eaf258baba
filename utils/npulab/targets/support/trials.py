"""Does a launch give the same values with other settings? Both run in the emulator, on copies."""

import contextlib
import io
import math
import time
from dataclasses import dataclass
from typing import Any

from npulab import compiler, session
from npulab.errors import KernelError, NpulabError
from npulab.launching.launch import Launch
from npulab.launching.tensors import bytes_of, is_tensor, storage_id

# Another tiling sums in another order. These are a few steps of the coarsest type in the launch.
TOLERANCES = {"float64": 1e-4, "float32": 1e-4, "float16": 4e-3, "bfloat16": 2e-2}
_ROUGHEST = 0.13


@dataclass(frozen=True)
class _Run:
    before: Launch
    after: Launch
    hazards: frozenset[tuple[str, int | None]]
    touched: dict[Any, Any]

    def covers(self, other: "_Run") -> bool:
        """A few terms that a long sum leaves out can hide in its rounding. This sees them."""
        return all(
            not (bits & ~self.touched[key] if key in self.touched else bits).any()
            for key, bits in other.touched.items()
        )


class Reference:
    """A launch that has not run yet, or a copy made before it did. `deadline` is on the clock of
    `time.monotonic`."""

    def __init__(self, launch: Launch, deadline: float = math.inf) -> None:
        self.launch, self.deadline = launch, deadline
        self._runs: list[_Run | None] = []

    def agrees(self, other: Launch) -> bool | None:
        """`other` has to compile. None where it cannot be told, or not in time."""
        if not self._runs:
            self._runs.append(self._first_telling_run(other))
        if (original := self._runs[0]) is None:
            return None
        try:
            run = self._run(other, original.before)
        except KernelError:
            return False
        except NpulabError:
            return None
        is_sound = run.hazards <= original.hazards and run.covers(original)
        return is_sound and _same_memory(original, run.after)

    def _first_telling_run(self, other: Launch) -> _Run | None:
        access = compiler.compile_launch(other, session.chip(), session.cann()).access
        for draw in ("signed", "positive", "as given"):
            try:
                run = self._run(self.launch, _telling_inputs(self.launch, access, draw))
            except KernelError:
                continue
            except NpulabError:
                return None
            written = [after[changed] for after, changed in _outputs(run).values()]
            if written and all(_is_mostly_finite(values) for values in written):
                return run
        return None

    def _run(self, launch: Launch, inputs: Launch) -> _Run:
        from npulab.emulator import limits, remote

        if time.monotonic() >= self.deadline:
            raise limits.too_large("")
        with contextlib.redirect_stdout(io.StringIO()):
            after, hazards, touched = remote.outcome(launch, inputs, deadline=self.deadline)
        grave = {(found.rule, found.line) for found in hazards if found.severity != "hint"}
        return _Run(inputs, after, frozenset(grave), touched)


def _memories(launch: Launch) -> dict[str, Any]:
    """Each storage once, flat and whole, under the name of the first argument that lies in it."""
    first: dict[int, tuple[str, Any]] = {}
    for name, tensor in launch.arguments.items():
        if is_tensor(tensor) and storage_id(tensor) not in first:
            memory = bytes_of(tensor)
            whole = memory[: len(memory) - len(memory) % tensor.element_size()]
            first[storage_id(tensor)] = name, whole.view(tensor.dtype)
    return dict(first.values())


def _telling_inputs(launch: Launch, access: dict[str, str], draw: str) -> Launch:
    """Ones, or numbers all of one sign, hide many a wrong sum, as does an output that holds an
    earlier result. Both are drawn afresh. Integers that are read may steer, so they stay."""
    import torch

    copy, generator = launch.copied_to("cpu"), torch.Generator().manual_seed(0)
    tensors = {name: value for name, value in copy.arguments.items() if is_tensor(value)}
    read = {storage_id(t) for name, t in tensors.items() if access.get(name) != "write"}
    for name, memory in _memories(copy).items():
        is_output = storage_id(tensors[name]) not in read
        if not memory.is_floating_point():
            if is_output and memory.dtype != torch.bool:
                memory.view(torch.uint8).fill_(0x5A)
        elif is_output or (draw != "as given" and _is_dull(memory)):
            # One short stretch, repeated at a prime distance, is as good and far quicker.
            drawn = torch.randn(min(len(memory), 1_000_003), generator=generator)
            drawn = (drawn.abs() + 0.1 if draw == "positive" else drawn).to(memory.dtype)
            for piece in memory.split(max(len(drawn), 1)):
                piece.copy_(drawn[: len(piece)])
    return copy


def _sample(values: Any) -> Any:
    return values[:: max(len(values) // 4099, 1) | 1].float()


def _is_dull(memory: Any) -> bool:
    """Also of memory that was never set."""
    sample = _sample(memory)
    if len(sample) < 8:
        return False  # A scale or an epsilon.
    spread = float(sample.std())
    is_plain = not (abs(float(sample.mean())) < spread < 1e6)
    return is_plain or float((sample.abs() < 1e-20).float().mean()) > 0.9


def _as_bits(memory: Any) -> Any:
    import torch

    return memory.view(getattr(torch, f"int{8 * memory.element_size()}"))


def _outputs(run: _Run) -> dict[str, tuple[Any, Any]]:
    """Each storage that the run changed, and which of its elements."""
    before = _memories(run.before)
    changes = {n: (m, _as_bits(m) != _as_bits(before[n])) for n, m in _memories(run.after).items()}
    return {name: change for name, change in changes.items() if change[1].any()}


def _is_mostly_finite(values: Any) -> bool:
    return bool(_sample(values).isfinite().float().mean() > 0.25)


def _same_memory(original: _Run, other: Launch) -> bool:
    import torch

    expected, before = _memories(original.after), _memories(original.before)
    floats = (str(memory.dtype) for memory in expected.values() if memory.is_floating_point())
    steps = (TOLERANCES.get(name.removeprefix("torch."), _ROUGHEST) for name in floats)
    tolerance = max(steps, default=0.0)
    for name, got in _memories(other).items():
        wanted = expected[name]
        if torch.equal(_as_bits(got), _as_bits(wanted)):
            continue
        if not got.is_floating_point():
            return False
        written = wanted[_as_bits(wanted) != _as_bits(before[name])].float()
        # A sum's error goes with its terms, not its result. The median ignores fills like -1e30.
        sample = _sample(written[written.isfinite() & (written != 0)])
        scale = float(sample.abs().median()) if len(sample) else 0.0
        margin = {"rtol": tolerance, "atol": 2 * tolerance * scale}
        if not torch.allclose(got.float(), wanted.float(), equal_nan=True, **margin):
            return False
    return True
