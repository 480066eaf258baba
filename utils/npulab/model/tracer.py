"""Executes one function of the program, for one block at a time, and notes the steps it issues.

The function is first turned into Python closures. Whatever is the same for every block is worked
out then, once.
"""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

from npulab.model import control, library, memrefs, pure, scalars, syncs
from npulab.model.ir import Operation, Place, Region, Value
from npulab.model.library import vector
from npulab.model.memrefs import View
from npulab.model.scope import Body, Run, Scope
from npulab.model.slicing import Need, Slice
from npulab.model.steps import Direction, Fallback, Move, Site, Step

_IGNORED = ("scf.yield", "scf.condition", "func.return", "annotation.mark", "memref.dealloc")
_ALIASES = ("memref.cast", "memref.memory_space_cast", "builtin.unrealized_conversion_cast")
_SETTINGS = ("hivm.hir.set_", "hivm.hir.dcci", "hivm.hir.get_sys_cnt", "llvm.")


class Tracer:
    def __init__(self, function: Operation, needs: Slice, arguments: Sequence[Any], run: Run):
        self._run, self._tape, self._needs = run, run.tape, needs
        region = function.regions[0]
        self._values: dict[Value, Any] = dict(zip(region.arguments, arguments, strict=True))
        if not run.contents:
            self._values.update(needs.static)
        self._scope = Scope(run, needs, self._values, set(self._values))
        self._indices = {"get_block_idx": 0, "get_sub_block_idx": 0}
        self._rest = _after_last_read(region, needs) if run.contents else []
        contents = run.contents
        self._whole = self._compile(
            region, Body(place=run.module.place(function), is_outermost=True)
        )
        run.contents = contents

    def trace(self, block: int, sub_block: int) -> None:
        self._indices.update(get_block_idx=block, get_sub_block_idx=sub_block)
        if self._run.contents:
            self._run.contents.clear()
        exhaustive = self._tape.exhaustive
        self._whole()
        self._tape.exhaustive = exhaustive

    def _compile(self, region: Region, body: Body, last: Step | None = None) -> Callable[[], None]:
        for operation in region.operations:
            if self._rest and operation is self._rest[0]:
                self._stop_following_data(body)
            self._add(operation, body)
            if body.varying is not None and operation not in body.hoisted:
                body.varying.update(set(operation.results) - self._scope.fixed)
        if body.operations or last:
            last = last or Step(Site("scalar", body.place), fallback=body.fallback)
            body.steps.append(dataclasses.replace(last, scalar_operations=body.operations))
        self._flush(body)
        actions, tape = body.actions, self._tape

        def execute() -> None:
            tape.work += len(actions)
            for action in actions:
                action()

        return execute

    def _stop_following_data(self, body: Body) -> None:
        """A bound is often worked out in UB first. The long loop after it needs no values."""
        self._run.contents = None
        self._values.update(self._needs.static | self._values)
        self._scope.fixed.update(self._needs.static)
        body.actions.append(lambda: setattr(self._tape, "exhaustive", False))

    def _flush(self, body: Body) -> None:
        if body.steps:
            steps, extend = tuple(body.steps), self._tape.trace.extend
            body.actions.append(lambda: extend(steps))
            body.steps.clear()

    def _add(self, operation: Operation, body: Body) -> None:
        name = operation.name
        if name in _ALIASES and len(operation.operands) == 1:
            if operation.results[0] not in self._scope.fixed:
                source = self._scope.resolved(operation.operands)[0]
                self._scope.aliases[operation.results[0]] = source
        elif name == "arith.constant":
            self._values[operation.results[0]] = scalars.constant(operation)
            self._scope.fixed.add(operation.results[0])
        elif scalars.is_arithmetic(operation) or name in memrefs.OPERATIONS:
            pure.add(operation, body, self._scope)
        elif name == "func.call":
            self._call(operation, body)
        elif name in syncs.OPERATIONS:
            site = self._site(operation, body)
            self._issue(body, operation.operands[:1], syncs.OPERATIONS[name](operation, site))
        elif name in ("memref.load", "memref.store"):
            self._access(operation, body)
        elif name in control.OPERATIONS:
            body.operations += 1
            if name != "scf.if":
                site = Site("scalar", self._run.module.place(operation) or body.place)
                body.steps.append(Step(site, scalar_operations=body.take_operations()))
            self._flush(body)
            body.actions.append(
                control.OPERATIONS[name](operation, body, self._scope, self._compile)
            )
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

    def _site(self, operation: Operation, body: Body) -> Site:
        self._run.sites += 1
        name = operation.callee or operation.name.rpartition(".")[2]
        place = self._run.module.place(operation)
        return Site(name, body.place if body.fallback or not place else place)

    def _issue(
        self, body: Body, operands: Sequence[Value], steps_for: Callable[..., list[Step]]
    ) -> None:
        """Issues the steps that the operands call for. Each distinct list is made once."""
        read, extend = self._scope.reader(operands), self._tape.trace.extend
        made: dict[tuple[Any, ...], list[Step]] = {}

        def steps() -> list[Step]:
            values = read()
            key = tuple([value.layout() if type(value) is View else value for value in values])
            if (found := made.get(key)) is None:
                found = made[key] = steps_for(*map(memrefs.without_address, values))
            return found

        if self._scope.fixed.issuperset(self._scope.resolved(operands)):
            body.steps += steps()
        else:
            self._flush(body)
            body.actions.append(lambda: extend(steps()))

    def _call(self, operation: Operation, body: Body) -> None:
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
            read = self._scope.reader(operands)
            body.actions.append(lambda: contents.call(site.name, read()))
        self._values.update(dict.fromkeys(operation.results))

    def _touch(
        self, body: Body, where: list[Value], direction: Direction, place: Place | None
    ) -> None:
        read, touch = self._scope.reader(where), (self._run.probe or self._run.tensors).touch
        if self._scope.resolved(where)[0] in self._needs.static:
            return
        if len(where) == 1:
            body.actions.append(lambda: touch(read()[0], direction, place))
        else:
            body.actions.append(lambda: touch(_element(read()), direction, place))

    def _access(self, operation: Operation, body: Body) -> None:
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
            stored = self._scope.reader(operation.operands)
            body.actions.append(lambda: contents.store(_element(stored()[1:]), stored()[0]))
        elif not is_store and (
            contents or (kind.space == "gm" and self._needs[operation.results[0]])
        ):
            body.actions.append(self._load(operation, site.place))
        elif not is_store:
            self._values[operation.results[0]] = None

    def _load(self, operation: Operation, place: Place | None) -> Callable[[], None]:
        read, result, tape = (
            self._scope.reader(operation.operands),
            operation.results[0],
            self._tape,
        )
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


def _after_last_read(region: Region, needs: Slice) -> list[Operation]:
    """The function's last operations, in none of which data from UB steers anything."""
    last = -1
    for number, operation in enumerate(region.operations):
        inside = (each for inner in operation.regions for each in inner.walk())
        if not needs.reads_ub.isdisjoint([operation, *inside]):
            last = number
    return list(region.operations[last + 1 :])


def _element(where: Sequence[Any]) -> View:
    view: View = where[0]
    return view.element(where[1:])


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
