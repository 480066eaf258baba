"""The operations that order a core's pipes, and a cube core against its vector cores."""

from collections.abc import Callable

from npulab.model.ir import Operation
from npulab.model.steps import Action, Site, Step, Unit, set_flag, wait_flag

# Takes the operation's first operand, if it has one: a flag's number, unless that is static.
Steps = Callable[..., list[Step]]


def _unit(operation: Operation, attribute: str) -> Unit:
    name = operation.find(rf"\b{attribute} = #hivm.pipe<PIPE_(\w+)>") or ""
    return Unit.__members__.get(name, Unit.ALL)


def _numbered(operation: Operation, step: Callable[[int], Step]) -> Steps:
    static = operation.find(r"(?:EVENT_ID|static_flag_id = )(\d+)")
    return lambda number=0: [step(int(static) if static else number or 0)]


def _flag(make: Callable[[Site, Unit, Unit, int], Step]) -> Callable[[Operation, Site], Steps]:
    def steps(operation: Operation, site: Site) -> Steps:
        source, target = _unit(operation, "set_pipe"), _unit(operation, "wait_pipe")
        return _numbered(operation, lambda event: make(site, source, target, event))

    return steps


def _barrier(operation: Operation, site: Site) -> Steps:
    return lambda: [Step(site, Action.BARRIER, _unit(operation, "pipe"))]


def _signal(operation: Operation, site: Site) -> Steps:
    unit = _unit(operation, "tpipe")
    return _numbered(operation, lambda number: Step(site, Action.SIGNAL, unit, (number,)))


def _await(operation: Operation, site: Site) -> Steps:
    return _numbered(operation, lambda number: Step(site, Action.AWAIT, Unit.S, (number,)))


OPERATIONS: dict[str, Callable[[Operation, Site], Steps]] = {
    "hivm.hir.set_flag": _flag(set_flag),
    "hivm.hir.wait_flag": _flag(wait_flag),
    "hivm.hir.pipe_barrier": _barrier,
    "hivm.hir.sync_block_set": _signal,
    "hivm.hir.sync_block_wait": _await,
}
