"""Whether the kernels read all of an input, which the value of a maximum cannot show."""

import inspect
from typing import Any

import numpy as np
import torch

from npulab.course.labs.spec import Spec
from npulab.course.labs.trial import Trial
from npulab.course.labs.verdicts import Verdict, failure
from npulab.emulator import remote
from npulab.language import _
from npulab.launching.tensors import storage_id


def objection(spec: Spec, trial: Trial) -> Verdict | None:
    given = inspect.signature(spec.reference).bind(*trial.arguments).arguments
    for name in spec.reads_all:
        unread = ~_elements_read(given[name], trial)
        if unread.any():
            message = _(
                "{count} of the {total} elements of `{name}` are never read. The first is {first}.",
                count=int(unread.sum()),
                total=unread.numel(),
                name=name,
                first=f"{name}{unread.nonzero()[0].tolist()}",
            )
            return failure(message, "unread")
    return None


def _elements_read(tensor: Any, trial: Trial) -> Any:
    """A kernel may be given any view of the tensor, so the reads are gathered by byte."""
    read = np.zeros(tensor.untyped_storage().nbytes(), bool)
    for launch in trial.launches:
        for (place, direction), bits in remote.outcome(launch, launch, "stop").touched.items():
            argument, width = place.split("/")
            view = launch.arguments[argument]
            if direction == "read" and storage_id(view) == storage_id(tensor):
                rest = read[view.storage_offset() * view.element_size() :]
                marks = np.unpackbits(bits).view(bool).repeat(int(width))[: len(rest)]
                rest[: len(marks)] |= marks
    first_bytes = torch.from_numpy(read[:: tensor.element_size()].copy())
    return first_bytes.as_strided(tensor.shape, tensor.stride(), tensor.storage_offset())
