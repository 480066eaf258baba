"""Arithmetic and views: operations that give a value and do nothing else."""

from collections.abc import Callable
from typing import Any

from npulab.model import memrefs, scalars
from npulab.model.ir import Operation, Value
from npulab.model.scope import Body, Scope
from npulab.model.slicing import Need

# Nothing is left of these in machine code.
_FREE = ("arith.index_cast", "arith.trunci", "arith.ext", "hivm.hir.pointer_cast")
_DIVISIONS = ("arith.divsi", "arith.divui", "arith.remsi", "arith.remui", "arith.floordivsi")
# Assumed: no timing of the scalar unit's divider is published.
_OPERATIONS_PER_DIVISION = 12


def add(operation: Operation, body: Body, scope: Scope) -> None:
    """Counts the operation toward the scalar unit's time, and computes it if that is needed."""
    results, operands = operation.results, scope.resolved(operation.operands)
    need = max(scope.needs[result] for result in results)
    # The program repeats itself a great deal, and the last stage of the compiler would not.
    text = operation.text.rpartition(" loc(")[0]
    expression = (operation.name, text, need, results[0] in scope.fixed, *operands)
    if earlier := body.expressions.get(expression):
        scope.aliases.update(zip(results, scope.resolved(earlier), strict=True))
        return
    body.expressions[expression] = results
    body.operations += _cost(operation, operands, scope)
    if not any(map(scope.is_needed, results)):
        return

    compute, read, values = _function(operation, scope), scope.reader(operands), scope.values
    first = results[0]

    def evaluate() -> None:
        values[first] = compute(*read())

    def evaluate_all() -> None:
        values.update(zip(results, compute(*read()) or [None] * len(results), strict=True))

    action = evaluate if len(results) == 1 else evaluate_all
    if len(results) == 1 and len(operands) == 2 and scalars.is_arithmetic(operation):
        action = _binary(scalars.meaning(operation, scope.run.module), values, first, *operands)
    if operation.name == "arith.andi":
        action = _masking(action, values, first, *operands)
    if scope.fixed.issuperset(operands):
        action()
        scope.fixed.update(results)
    else:
        actions = body.actions
        if body.varying is not None and body.varying.isdisjoint(operands):
            actions = body.before
            body.hoisted.add(operation)
        actions.append(action)
        if need >= Need.SHAPE:
            _note_choices(operation, actions, scope)


def _binary(
    function: scalars.Function | None, values: dict[Value, Any], result: Value, *operands: Value
) -> Callable[[], None]:
    """Most operations are of this kind, so the guard is written out to save three calls."""
    left, right = operands

    def evaluate() -> None:
        a, b = values[left], values[right]
        try:
            values[result] = None if a is None or b is None or not function else function(a, b)
        except (ArithmeticError, ValueError):
            values[result] = None

    return evaluate


def _masking(
    evaluate: Callable[[], None], values: dict[Value, Any], result: Value, *operands: Value
) -> Callable[[], None]:
    """What a mask turns off is known to be off, whatever the other operand holds."""
    left, right = operands

    def masked() -> None:
        evaluate()
        if values[result] is None and 0 in (values[left], values[right]):
            values[result] = 0

    return masked


def _is_constant(value: Value) -> bool:
    return value.owner.name == "arith.constant"


def _cost(operation: Operation, operands: list[Value], scope: Scope) -> int:
    name = operation.name
    if name.startswith(_FREE) or all(map(_is_constant, operands)):
        return 0
    if name in memrefs.OPERATIONS:
        return 0 if scope.fixed.issuperset(operands) else 1
    divides = ("div" in name or "rem" in name) and not _is_constant(operands[-1])
    return _OPERATIONS_PER_DIVISION if divides else 1


def _function(operation: Operation, scope: Scope) -> scalars.Function:
    if operation.name in memrefs.OPERATIONS:
        return memrefs.OPERATIONS[operation.name](operation)
    if operation.name == "arith.select" and operation.results[0].type.is_memref:
        return lambda condition, a, b: b if condition == 0 else a
    single = len(operation.results) == 1
    return _guarded(scalars.meaning(operation, scope.run.module) if single else None)


def _note_choices(operation: Operation, actions: list[Callable[[], object]], scope: Scope) -> None:
    """Puts on the tape which way the operation went, or that a size had to be guessed."""
    tape, module = scope.run.tape, scope.run.module
    if operation.name == "memref.subview":
        if sizes := operation.operands[memrefs.address_operands(operation).stop :]:
            read, place = scope.reader(sizes), module.place(operation)
            actions.append(lambda: tape.unfollowed.add(place) if None in read() else None)
    elif scalars.is_arithmetic(operation) and not scope.needs.is_regular(operation):
        choice = scalars.decision(operation, module) if len(operation.results) == 1 else None
        if choice:
            read, decide, note = scope.reader(operation.operands), _guarded(choice), tape.decisions
            actions.append(lambda: note.append(decide(*read())))
        if operation.name in _DIVISIONS:

            def note_remainder() -> None:
                dividend, divisor = read()
                if dividend is not None and divisor:
                    tape.remainders.append((dividend % divisor, abs(divisor)))

            actions.append(note_remainder)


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
