"""Branches and loops, as closures."""

from collections.abc import Callable
from typing import Any

from npulab.model import fallbacks, loops, memrefs
from npulab.model.ir import Operation, Value
from npulab.model.memrefs import View
from npulab.model.scope import Body, Scope
from npulab.model.slicing import Need
from npulab.model.steps import Site, Step
from npulab.model.survey import Tape, Visit

# Takes a region, its Body, and perhaps a last step; gives the closure that executes it.
Compiler = Callable[..., Callable[[], None]]

_OPERATIONS_PER_ITERATION = 2


def _if(
    operation: Operation, body: Body, scope: Scope, compile_region: Compiler
) -> Callable[[], None]:
    place = scope.run.module.place(operation) or body.place
    passing = scope.needed(operation.results)
    results = [operation.results[n] for n in passing]
    branches = [
        (
            compile_region(
                region,
                Body(fallback=body.fallback, place=body.place, is_outermost=body.is_outermost),
            ),
            scope.reader([region.yielded[n] for n in passing]),
        )
        for region in operation.regions
    ]
    lengths = [sum(1 for _ in region.walk()) for region in operation.regions]
    test, values, tape = scope.reader(operation.operands), scope.values, scope.run.tape

    def branch() -> None:
        (condition,) = test()
        if condition is None:
            tape.unfollowed.add(place)
            condition = lengths[0] >= lengths[1]
        execute, yielded = branches[not condition]
        execute()
        if results:
            values.update(zip(results, yielded(), strict=True))

    return branch


def _for(
    operation: Operation, outer: Body, scope: Scope, compile_region: Compiler
) -> Callable[[], None]:
    region, module = operation.regions[0], scope.run.module
    place = module.place(operation) or outer.place
    body = Body(operations=_OPERATIONS_PER_ITERATION, place=place, varying=set(region.arguments))
    last = None
    if found := fallbacks.element_loop(operation):
        body.fallback, body.place = found[0], module.place(found[1]) or place
        last = Step(Site("scalar", body.place), fallback=body.fallback, elements=1)
    execute = compile_region(region, body, last)
    if outer.is_outermost and any(each.name == "scf.for" for each in region.walk()):
        execute = _as_task(execute, scope.run.tape)

    passing = scope.needed(region.arguments[1:])
    counter, *arguments = [region.arguments[0], *(region.arguments[1 + n] for n in passing)]
    results = [operation.results[n] for n in passing]
    bounds = scope.reader(operation.operands[:3])
    initial = scope.reader([operation.operands[3 + n] for n in passing])
    yielded = scope.reader([region.yielded[n] for n in passing])
    values, tape, contents = scope.values, scope.run.tape, scope.run.contents
    probe = scope.run.probe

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

        if probe:
            final = probe.loop(trips, iterate, initial())
        else:
            final = loops.trace_for(tape, trips, iterate, initial(), place)
        values.update(zip(results, final, strict=True))

    actions = [*body.before, loop if probe else _remembering(loop, operation, body, scope)]

    def whole() -> None:
        tape.work += len(actions)
        for action in actions:
            action()

    return whole


def _as_task(execute: Callable[[], None], tape: Tape) -> Callable[[], None]:
    """A persistent kernel's cores do the same few tasks in many orders. Each is kept as one
    passage, so that it is counted and timed once.
    """

    def task() -> None:
        start = len(tape.trace)
        execute()
        tape.trace[start:] = [tape.repeat(tuple(tape.trace[start:]), 1)]

    return task


def _shaping(operation: Operation, scope: Scope) -> list[Value]:
    """The operands that may decide more than an address in GM."""
    if operation.regions or not operation.results or operation.name == "func.call":
        return operation.operands
    result = operation.results[0]
    if result in scope.aliases:
        return []
    if result.type.is_memref and result.type.space == "gm" and scope.needs[result] <= Need.SHAPE:
        moving = memrefs.address_operands(operation)
        return [value for n, value in enumerate(operation.operands) if n not in moving]
    is_address = not result.type.is_memref and scope.needs[result] < Need.SHAPE
    return [] if is_address and len(operation.results) == 1 else operation.operands


def _remembering(
    loop: Callable[[], None], operation: Operation, body: Body, scope: Scope
) -> Callable[[], None]:
    """Blocks and tiles of an irregular sequence often run the very same inner loop."""
    inside = [operation, *(op for op in operation.regions[0].walk() if op not in body.hoisted)]
    steering = [
        value
        for value in scope.resolved([value for each in inside for value in _shaping(each, scope)])
        if scope.needs[value] >= Need.SHAPE
    ]
    reads_data = any(
        value.owner.name == "memref.load" and value.owner in inside for value in steering
    )
    if reads_data or any(map(scope.is_needed, operation.results)):
        return loop
    owners = set(inside)
    inputs = scope.reader([v for v in steering if v.owner not in owners and v not in scope.fixed])
    tape, seen = scope.run.tape, dict[tuple[Any, ...], Visit]()

    def recall() -> None:
        key = tuple([value.layout() if type(value) is View else value for value in inputs()])
        if key not in seen or not tape.is_sampling:
            seen[key] = tape.record(loop)
        tape.trace += seen[key].trace
        tape.decisions += seen[key].decisions

    return recall


def _while(
    operation: Operation, outer: Body, scope: Scope, compile_region: Compiler
) -> Callable[[], None]:
    before, after = operation.regions
    place = scope.run.module.place(operation) or outer.place
    test = compile_region(before, Body(operations=_OPERATIONS_PER_ITERATION, place=place))
    execute = compile_region(after, Body(place=place))

    carrying = scope.needed(before.arguments)
    arguments = [before.arguments[n] for n in carrying]
    initial = scope.reader([operation.operands[n] for n in carrying])
    yielded = scope.reader([after.yielded[n] for n in carrying])
    condition = scope.reader(before.yielded[:1])
    passing = scope.needed(before.yielded[1:])
    handed = scope.reader([before.yielded[1 + n] for n in passing])
    takers = [(after.arguments[n], operation.results[n]) for n in passing]
    values, tape, contents = scope.values, scope.run.tape, scope.run.contents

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

    def probed() -> None:
        if probe:
            probe.loop(None, lambda _number, carried: iterate(carried), initial())

    probe = scope.run.probe
    return probed if probe else lambda: loops.trace_while(tape, iterate, initial(), place)


OPERATIONS = {"scf.if": _if, "scf.for": _for, "scf.while": _while}
