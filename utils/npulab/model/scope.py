"""What the closures of a traced function share. A value that cannot be known is None."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from npulab.model.contents import Contents
from npulab.model.ir import Module, Operation, Place, Value
from npulab.model.reuse import Probe
from npulab.model.slicing import Slice
from npulab.model.steps import Fallback, Step
from npulab.model.survey import Tape
from npulab.model.tensors import Tensors


@dataclass
class Run:
    """What the tracers of one launch share."""

    module: Module
    tensors: Tensors
    tape: Tape
    # Set where control depends on data in UB, which is then computed too.
    contents: Contents | None = None
    # Set on the second trace, which looks only at addresses.
    probe: Probe | None = None
    unknown_operations: set[str] = field(default_factory=set)
    # Every operation that issues a step, as a measure of the code's length.
    sites: int = 0


@dataclass
class Body:
    """A region while it is being turned into closures."""

    actions: list[Callable[[], object]] = field(default_factory=list)
    # Steps and scalar operations that no action issues yet.
    steps: list[Step] = field(default_factory=list)
    operations: int = 0
    fallback: Fallback | None = None
    # The line that answers for operations that have none.
    place: Place | None = None
    # Inside no loop.
    is_outermost: bool = False
    # In a `for` loop: the values that may change between iterations, and the pure operations that
    # use none of those, which are worked out once before it.
    varying: set[Value] | None = None
    hoisted: set[Operation] = field(default_factory=set)
    before: list[Callable[[], object]] = field(default_factory=list)
    # The results of the pure operations so far, by what they compute.
    expressions: dict[tuple[Any, ...], list[Value]] = field(default_factory=dict)

    def take_operations(self) -> int:
        operations, self.operations = self.operations, 0
        return operations


@dataclass
class Scope:
    """The values of one function."""

    run: Run
    needs: Slice
    values: dict[Value, Any]
    # Those that are the same in every block, and already worked out.
    fixed: set[Value]
    # Values that are just another's: casts that change only the type, and repeated expressions.
    aliases: dict[Value, Value] = field(default_factory=dict)

    def resolved(self, operands: Sequence[Value]) -> list[Value]:
        return [self.aliases.get(operand, operand) for operand in operands]

    def reader(self, operands: Sequence[Value]) -> Callable[[], tuple[Any, ...]]:
        values, operands = self.values, self.resolved(operands)
        if len(operands) < 2:
            return lambda: tuple([values[operand] for operand in operands])
        pick = operator.itemgetter(*operands)
        return lambda: pick(values)

    def is_needed(self, value: Value) -> bool:
        return bool(self.needs[value] or self.run.contents)

    def needed(self, candidates: Sequence[Value]) -> list[int]:
        """The positions of those that are needed."""
        return [n for n, value in enumerate(candidates) if self.is_needed(value)]
