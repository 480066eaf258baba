"""Executes one function of the program, for one block at a time, and notes the steps it issues.

The function is first turned into Python closures. Whatever is the same for every block is worked
out then, once. A value that cannot be known is None.
"""

from __future__ import annotations

import dataclasses
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from npulab.model import fallbacks, library, loops, memrefs, scalars, syncs
from npulab.model.contents import Contents
from npulab.model.ir import Module, Operation, Place, Region, Value
from npulab.model.library import vector
from npulab.model.memrefs import View
from npulab.model.slicing import Need, Slice
from npulab.model.steps import Fallback, Move, Site, Step
from npulab.model.survey import Tape
from npulab.model.tensors import Direction, Tensors

# Nothing is left of these in machine code.
_FREE = ("arith.constant", "arith.index_cast", "arith.trunci", "arith.ext", "hivm.hir.pointer_cast")
_IGNORED = ("scf.yield", "scf.condition", "func.return", "annotation.mark", "memref.dealloc")
_ALIASES = ("memref.cast", "memref.memory_space_cast", "builtin.unrealized_conversion_cast")
_SETTINGS = ("hivm.hir.set_", "hivm.hir.dcci", "hivm.hir.get_sys_cnt", "llvm.")
# Assumed: no timing of the scalar unit's divider is published.
_OPERATIONS_PER_DIVISION = 12
_OPERATIONS_PER_ITERATION = 2


@dataclass
class Run:
    """What the tracers of one launch share."""

    module: Module
    tensors: Tensors
    tape: Tape
    # Set where control depends on data in UB, which is then computed too.
    contents: Contents | None = None
    unknown_operations: set[str] = field(default_factory=set)
    # Every operation that issues a step, as a measure of the code's length.
    sites: int = 0


@dataclass
class _Body:
    """A region while it is being turned into closures."""

    actions: list[Callable[[], object]] = field(default_factory=list)
    # Steps and scalar operations that no action issues yet.
    steps: list[Step] = field(default_factory=list)
    operations: int = 0
    fallback: Fallback | None = None
    # The line that answers for operations that have none.
    place: Place | None = None

    def take_operations(self) -> int:
        operations, self.operations = self.operations, 0
        return operations


class Tracer:
    def __init__(self, function: Operation, needs: Slice, arguments: Sequence[Any], run: Run):
        self._run, self._tape, self._needs = run, run.tape, needs
        region = function.regions[0]
        self._values: dict[Value, Any] = dict(zip(region.arguments, arguments, strict=True))
        self._fixed = set(region.arguments)
        self._aliases: dict[Value, Value] = {}
        self._indices = {"get_block_idx": 0, "get_sub_block_idx": 0}
        self._whole = self._compile(region, _Body(place=run.module.place(function)))

    def trace(self, block: int, sub_block: int) -> None:
        self._indices.update(get_block_idx=block, get_sub_block_idx=sub_block)
        if self._run.contents:
            self._run.contents.clear()
        self._whole()

    def _compile(self, region: Region, body: _Body, last: Step | None = None) -> Callable[[], None]:
        for operation in region.operations:
            self._add(operation, body)
        if body.operations or last:
            last = last or Step(Site("scalar", body.place), fallback=body.fallback)
            body.steps.append(dataclasses.replace(last, scalar_operations=body.operations))
        self._flush(body)
        actions = body.actions

        def execute() -> None:
            for action in actions:
                action()

        return execute

    def _flush(self, body: _Body) -> None:
        if body.steps:
            steps, extend = tuple(body.steps), self._tape.trace.extend
            body.actions.append(lambda: extend(steps))
            body.steps.clear()

    def _add(self, operation: Operation, body: _Body) -> None:
        name = operation.name
        if name in _ALIASES and len(operation.operands) == 1:
            self._aliases[operation.results[0]] = self._resolved(operation.operands)[0]
        elif name == "arith.constant":
            self._values[operation.results[0]] = scalars.constant(operation)
            self._fixed.add(operation.results[0])
        elif scalars.is_arithmetic(operation) or name in memrefs.OPERATIONS:
            self._pure(operation, body)
        elif name == "func.call":
            self._call(operation, body)
        elif name in syncs.OPERATIONS:
            site = self._site(operation, body)
            self._issue(body, operation.operands[:1], syncs.OPERATIONS[name](operation, site))
        elif name in ("memref.load", "memref.store"):
            self._access(operation, body)
        elif name in ("scf.for", "scf.while", "scf.if"):
            body.operations += 1
            if name != "scf.if":
                site = Site("scalar", self._run.module.place(operation) or body.place)
                body.steps.append(Step(site, scalar_operations=body.take_operations()))
            self._flush(body)
            control = {"scf.for": self._for, "scf.while": self._while, "scf.if": self._if}[name]
            body.actions.append(control(operation, body))
        elif (index := name.removeprefix("hivm.hir.")) in self._indices:
            result, values, indices = operation.results[0], self._values, self._indices
            body.actions.append(lambda: values.__setitem__(result, indices[index]))
        elif name not in _IGNORED:
            body.operations += 1
            if not name.startswith(_SETTINGS):
                self._run.unknown_operations.add(name)
            for result in operation.results:
                kind = result.type
                self._values[result] = memrefs.placeholder(kind) if kind.is_memref else None

    def _site(self, operation: Operation, body: _Body) -> Site:
        self._run.sites += 1
        name = operation.callee or operation.name.rpartition(".")[2]
        place = self._run.module.place(operation)
        return Site(name, body.place if body.fallback or not place else place)

    def _resolved(self, operands: Sequence[Value]) -> list[Value]:
        return [self._aliases.get(operand, operand) for operand in operands]

    def _reader(self, operands: Sequence[Value]) -> Callable[[], tuple[Any, ...]]:
        values, operands = self._values, self._resolved(operands)
        if len(operands) < 2:
            return lambda: tuple([values[operand] for operand in operands])
        pick = operator.itemgetter(*operands)
        return lambda: pick(values)

    def _is_needed(self, value: Value) -> bool:
        return bool(self._needs[value] or self._run.contents)

    def _pure(self, operation: Operation, body: _Body) -> None:
        name, results, module = operation.name, operation.results, self._run.module
        operands = self._resolved(operation.operands)
        if not name.startswith(_FREE) and any(v.owner.name != "arith.constant" for v in operands):
            divides = ("div" in name or "rem" in name) and operands[-1].owner.name != _FREE[0]
            is_folded = name in memrefs.OPERATIONS and self._fixed.issuperset(operands)
            body.operations += _OPERATIONS_PER_DIVISION if divides else not is_folded
        if not any(map(self._is_needed, results)):
            return
        need = max(self._needs[result] for result in results)
        if name in memrefs.OPERATIONS:
            compute = memrefs.OPERATIONS[name](operation)
        elif name == "arith.select" and results[0].type.is_memref:
            compute = lambda condition, a, b: b if condition == 0 else a  # noqa: E731
        else:
            compute = _guarded(scalars.meaning(operation, module) if len(results) == 1 else None)
        values, read, result = self._values, self._reader(operands), results[0]

        def evaluate() -> None:
            values[result] = compute(*read())

        def evaluate_all() -> None:
            values.update(zip(results, compute(*read()) or [None] * len(results), strict=True))

        action = evaluate if len(results) == 1 else evaluate_all
        if self._fixed.issuperset(operands):
            action()
            self._fixed.update(results)
            return
        body.actions.append(action)
        if need >= Need.SHAPE and name == "memref.subview":
            sizes = self._reader(operands[memrefs.address_operands(operation).stop :])
            guessed, place = self._tape.guessed, module.place(operation)
            body.actions.append(lambda: None in sizes() and guessed.add(place))
        elif need >= Need.SHAPE and scalars.is_arithmetic(operation):
            choice = (
                None if self._needs.is_regular(operation) else scalars.decision(operation, module)
            )
            if choice:
                decide, note = _guarded(choice), self._tape.decisions.append
                body.actions.append(lambda: note(decide(*read())))

    def _issue(
        self, body: _Body, operands: Sequence[Value], steps_for: Callable[..., list[Step]]
    ) -> None:
        """Issues the steps that the operands call for. Each distinct list is made once."""
        read, extend = self._reader(operands), self._tape.trace.extend
        made: dict[tuple[Any, ...], list[Step]] = {}

        def steps() -> list[Step]:
            key = tuple([value.layout() if type(value) is View else value for value in read()])
            if key not in made:
                made[key] = steps_for(*key)
            return made[key]

        if self._fixed.issuperset(self._resolved(operands)):
            body.steps += steps()
        else:
            self._flush(body)
            body.actions.append(lambda: extend(steps()))

    def _call(self, operation: Operation, body: _Body) -> None:
        site, operands = self._site(operation, body), operation.operands
        expand = library.expansion_of(site.name)
        if expand is None:
            self._run.unknown_operations.add(site.name)
        timed = library.timed_scalars(site.name, len(operands))
        kept = [n for n, value in enumerate(operands) if value.type.is_memref or n in timed]
        fallback, operations = body.fallback, body.take_operations()
        expanded: dict[tuple[Any, ...], list[Step]] = {}

        def steps_for(*values: Any) -> list[Step]:
            given = dict(zip(kept, values, strict=True))
            key = library.essentials(site.name, [given.get(n) for n in range(len(operands))])
            if key not in expanded:
                steps = (expand or vector.unknown)(site, key)
                expanded[key] = _dispatched(site, steps, operations, fallback)
            return expanded[key]

        self._issue(body, [operands[n] for n in kept], steps_for)
        for position, operand in enumerate(operands[:2]):
            if operand.type.space == "gm":
                self._touch(body, [operand], "write" if position else "read", site.place)
        if contents := self._run.contents:
            read = self._reader(operands)
            body.actions.append(lambda: contents.call(site.name, read()))
        self._values.update(dict.fromkeys(operation.results))

    def _touch(
        self, body: _Body, where: list[Value], direction: Direction, place: Place | None
    ) -> None:
        read, touch = self._reader(where), self._run.tensors.touch
        if len(where) == 1:
            body.actions.append(lambda: touch(read()[0], direction, place))
        else:
            body.actions.append(lambda: touch(_element(read()), direction, place))

    def _access(self, operation: Operation, body: _Body) -> None:
        """A load or store by the scalar unit."""
        is_store = operation.name == "memref.store"
        where, site = operation.operands[is_store:], self._site(operation, body)
        kind, contents = where[0].type, self._run.contents
        step = Step(site, scalar_operations=body.take_operations(), fallback=body.fallback)
        if kind.space == "gm":
            direction: Direction = "write" if is_store else "read"
            width = max(1, scalars.bits_of(kind.dtype) // 8)

            def steps_for(view: View) -> list[Step]:
                looped = body.fallback is not None
                move = Move(direction, view.argument, 1, width, width, elementwise=looped)
                return [dataclasses.replace(step, gm_accesses=1, move=move)]

            self._issue(body, where[:1], steps_for)
            self._touch(body, where, direction, site.place)
        else:
            body.steps.append(dataclasses.replace(step, ub_accesses=1))

        if is_store and contents:
            stored = self._reader(operation.operands)
            body.actions.append(lambda: contents.store(_element(stored()[1:]), stored()[0]))
        elif not is_store and (
            contents or (kind.space == "gm" and self._needs[operation.results[0]])
        ):
            body.actions.append(self._load(operation, site.place))
        elif not is_store:
            self._values[operation.results[0]] = None

    def _load(self, operation: Operation, place: Place | None) -> Callable[[], None]:
        read, result, tape = self._reader(operation.operands), operation.results[0], self._tape
        source = self._run.contents or self._run.tensors
        steers = self._needs[result] >= Need.SHAPE

        def load() -> None:
            element = _element(read())
            value = source.values(element)
            self._values[result] = None if value is None else value.item()
            if steers:
                tape.decisions.append(element.start)
                tape.steered, tape.steered_at = tape.steered + 1, place

        return load

    def _passing(self, targets: Sequence[Value]) -> list[int]:
        """The positions of the values, of those that a region takes or gives, that are needed."""
        return [n for n, target in enumerate(targets) if self._is_needed(target)]

    def _if(self, operation: Operation, body: _Body) -> Callable[[], None]:
        place = self._run.module.place(operation) or body.place
        passing = self._passing(operation.results)
        results = [operation.results[n] for n in passing]
        branches = [
            (
                self._compile(region, _Body(fallback=body.fallback, place=body.place)),
                self._reader([region.yielded[n] for n in passing]),
            )
            for region in operation.regions
        ]
        lengths = [sum(1 for _ in region.walk()) for region in operation.regions]
        test, values, tape = self._reader(operation.operands), self._values, self._tape

        def branch() -> None:
            (condition,) = test()
            if condition is None:
                tape.guessed.add(place)
                condition = lengths[0] >= lengths[1]
            execute, yielded = branches[not condition]
            execute()
            if results:
                values.update(zip(results, yielded(), strict=True))

        return branch

    def _for(self, operation: Operation, outer: _Body) -> Callable[[], None]:
        region, module = operation.regions[0], self._run.module
        place = module.place(operation) or outer.place
        body = _Body(operations=_OPERATIONS_PER_ITERATION, place=place)
        last = None
        if found := fallbacks.element_loop(operation):
            body.fallback, body.place = found[0], module.place(found[1]) or place
            last = Step(Site("scalar", body.place), fallback=body.fallback, elements=1)
        execute = self._compile(region, body, last)

        passing = self._passing(region.arguments[1:])
        counter, *arguments = [region.arguments[0], *(region.arguments[1 + n] for n in passing)]
        results = [operation.results[n] for n in passing]
        bounds = self._reader(operation.operands[:3])
        initial = self._reader([operation.operands[3 + n] for n in passing])
        yielded = self._reader([region.yielded[n] for n in passing])
        values, tape, contents = self._values, self._tape, self._run.contents

        def loop() -> None:
            start, stop, step = bounds()
            if start is None or stop is None or step is None:
                tape.guessed.add(place)
                trips = 1
            elif step <= 0 and start < stop:
                raise loops.EndlessLoop(place)
            else:
                trips = max(0, -((start - stop) // step)) if step > 0 else 0

            def iterate(number: int, carried: loops.Carried) -> loops.Carried:
                values[counter] = None if start is None else start + number * (step or 0)
                if contents:
                    contents.spend(len(region.operations))
                if not arguments:
                    execute()
                    return ()
                values.update(zip(arguments, carried, strict=True))
                execute()
                return yielded()

            final = loops.trace_for(tape, trips, iterate, initial(), place)
            values.update(zip(results, final, strict=True))

        return loop

    def _while(self, operation: Operation, outer: _Body) -> Callable[[], None]:
        before, after = operation.regions
        place = self._run.module.place(operation) or outer.place
        test = self._compile(before, _Body(operations=_OPERATIONS_PER_ITERATION, place=place))
        execute = self._compile(after, _Body(place=place))

        carrying = self._passing(before.arguments)
        arguments = [before.arguments[n] for n in carrying]
        initial = self._reader([operation.operands[n] for n in carrying])
        yielded = self._reader([after.yielded[n] for n in carrying])
        condition = self._reader(before.yielded[:1])
        passing = self._passing(before.yielded[1:])
        handed = self._reader([before.yielded[1 + n] for n in passing])
        takers = [(after.arguments[n], operation.results[n]) for n in passing]
        values, tape, contents = self._values, self._tape, self._run.contents

        def iterate(carried: loops.Carried) -> loops.Carried | None:
            values.update(zip(arguments, carried, strict=True))
            test()
            for (argument, result), value in zip(takers, handed(), strict=True):
                values[argument] = values[result] = value
            (holds,) = condition()
            if holds is None:
                tape.guessed.add(place)
            if holds != 0:
                execute()
            if contents:
                contents.spend(len(after.operations))
            return yielded() if holds else None

        return lambda: loops.trace_while(tape, iterate, initial(), place)


def _element(where: Sequence[Any]) -> View:
    view: View = where[0]
    return view.element(where[1:])


def _guarded(function: scalars.Function | None) -> scalars.Function:
    """Gives None for an unknown operand or function, and where the result is undefined."""

    def compute(*operands: Any) -> Any:
        if function is None or None in operands:
            return None
        try:
            return function(*operands)
        except (ArithmeticError, ValueError):
            return None

    return compute


def _dispatched(
    site: Site, steps: list[Step], operations: int, fallback: Fallback | None
) -> list[Step]:
    """A call's steps, with the scalar work that leads up to it."""
    first, *rest = steps or [Step(site)]
    operations += first.scalar_operations  # type: ignore[assignment]
    steps = [dataclasses.replace(first, calls=1, scalar_operations=operations), *rest]
    if fallback is None:
        return steps
    return [
        dataclasses.replace(s, fallback=fallback, move=s.move and s.move._replace(elementwise=True))
        for s in steps
    ]
