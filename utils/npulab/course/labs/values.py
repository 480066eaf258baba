"""Compares what a trial left behind with the reference: the result, and every input."""

import inspect
from typing import Any

import torch

from npulab.course.labs.spec import Spec
from npulab.course.labs.trial import UNWRITTEN, Trial
from npulab.course.labs.verdicts import Verdict, failure
from npulab.language import _
from npulab.launching.tensors import bytes_of, copies, is_tensor, storage_id

SHOWN = 3
# (rtol, atol): a few roundings of each type. Integers must be exact.
TOLERANCE = {torch.float32: (1e-4, 1e-5), torch.float16: (2e-3, 1e-3), torch.bfloat16: (2e-2, 1e-2)}


def objection(spec: Spec, trial: Trial) -> Verdict | None:
    afterwards = copies(trial.originals, "cpu")
    expected = spec.reference(*afterwards)
    names = inspect.signature(spec.reference).parameters
    pairs, read_only = [], set()
    for name, yours, before, after in zip(
        names, trial.arguments, trial.originals, afterwards, strict=False
    ):
        if not is_tensor(yours):
            continue
        if not torch.equal(bytes_of(before), bytes_of(after)):
            pairs.append((name, yours, after))
        elif torch.equal(bytes_of(yours).cpu(), bytes_of(before)):
            read_only.add(storage_id(yours))
        else:
            message = _("The input `{name}` was overwritten. The caller still needs it.", name=name)
            return failure(message, "input-overwritten")
    if isinstance(expected, tuple):
        if not isinstance(trial.output, tuple | list) or len(trial.output) != len(expected):
            return failure(_("It must return {count} tensors.", count=len(expected)), "wrong-shape")
        pairs += [(f"out[{i}]", trial.output[i], part) for i, part in enumerate(expected)]
    elif expected is not None:
        pairs.append(("out", trial.output, expected))
    for name, yours, wanted in pairs:
        if is_tensor(yours) and storage_id(yours) in read_only:
            return failure(_("The result is a view of an input, not a new tensor."), "input-view")
        verdict = _compare(name, yours, wanted, {**TOLERANCE, **(spec.tolerance or {})})
        if verdict:
            return verdict
    return None


def _form(value: Any) -> str:
    if not is_tensor(value):
        return type(value).__name__
    return f"{str(value.dtype).removeprefix('torch.')}{list(value.shape)}"


def _compare(name: str, yours: Any, wanted: Any, tolerance: dict[Any, Any]) -> Verdict | None:
    if _form(yours) != _form(wanted):
        message = _(
            "`{name}` is {yours}, and should be {wanted}.",
            name=name,
            yours=_form(yours),
            wanted=_form(wanted),
        )
        return failure(message, "wrong-shape")
    yours = yours.cpu()
    if wanted.is_floating_point():
        rtol, atol = tolerance[wanted.dtype]
        wrong = ~torch.isclose(yours.float(), wanted.float(), rtol, atol, equal_nan=True)
    else:
        wrong = yours != wanted
    count = int(wrong.sum())
    if not count:
        return None
    bad, good, places = yours[wrong], wanted[wrong], wrong.nonzero()
    unwritten = (bad.view(torch.uint8).reshape(count, -1) == UNWRITTEN).all(dim=1)
    lines = [
        _(
            "{count} of {total} elements differ, from {first} to {last}.",
            count=count,
            total=wanted.numel(),
            first=f"{name}{places[0].tolist()}",
            last=f"{name}{places[-1].tolist()}",
        )
    ]
    for i in range(min(count, SHOWN)):
        lines.append(
            _(
                "{place}: {yours}, expected {wanted:.6g}",
                place=f"{name}{places[i].tolist()}",
                yours=_("never written") if unwritten[i] else f"{bad[i].item():.6g}",
                wanted=good[i].item(),
            )
        )
    if unwritten.all():
        return failure("\n".join(lines), "unwritten", "wrong-values")
    blown_up = (~bad.float().isfinite() & good.float().isfinite()).any()
    return failure("\n".join(lines), *["not-finite"] * bool(blown_up), "wrong-values")
