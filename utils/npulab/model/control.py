"""Branches and loops, as closures."""

from collections.abc import Callable
from typing import Any

from npulab.model import fallbacks, loops
from npulab.model.ir import Operation
from npulab.model.memrefs import View
from npulab.model.scope import Body, Scope
from npulab.model.slicing import Need
from npulab.model.steps import Site, Step
from npulab.model.survey import Visit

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
            compile_region(region, Body(fallback=body.fallback, place=body.place)),
            scope.reader([region.yielded[n] for n in passing]),
        )
        for region in operation.regions
    ]
    lengths = [sum(1 for _ in region.walk()) for region in operation.regions]
    test, values, tape = scope.reader(operation.operands), scope.values, scope.run.tape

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


def _for(
    operation: Operation, outer: Body, scope: Scope, compile_region: Compiler
) -> Callable[[], None]:
    region, module = operation.regions[0], scope.run.module
    place = module.place(operation) or outer.place
    body = Body(operations=_OPERATIONS_PER_ITERATION, place=place)
    last = None
    if found := fallbacks.element_loop(operation):
        body.fallback, body.place = found[0], module.place(found[1]) or place
        last = Step(Site("scalar", body.place), fallback=body.fallback, elements=1)
    execute = compile_region(region, body, last)

    passing = scope.needed(region.arguments[1:])
    counter, *arguments = [region.arguments[0], *(region.arguments[1 + n] for n in passing)]
    results = [operation.results[n] for n in passing]
    bounds = scope.reader(operation.operands[:3])
    initial = scope.reader([operation.operands[3 + n] for n in passing])
    yielded = scope.reader([region.yielded[n] for n in passing])
    values, tape, contents = scope.values, scope.run.tape, scope.run.contents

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

    return _remembering(loop, operation, scope)


def _remembering(
    loop: Callable[[], None], operation: Operation, scope: Scope
) -> Callable[[], None]:
    """Blocks and tiles of an irregular sequence often run the very same inner loop."""
    inside = [operation, *operation.regions[0].walk()]
    steering = [
        value
        for value in scope.resolved([operand for each in inside for operand in each.operands])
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

    return lambda: loops.trace_while(tape, iterate, initial(), place)


OPERATIONS = {"scf.if": _if, "scf.for": _for, "scf.while": _while}
