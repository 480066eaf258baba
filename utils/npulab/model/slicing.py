"""Finds the few values of a program on which its time depends. The rest is never computed."""

import enum

from npulab.model import affine, library, memrefs
from npulab.model.ir import Module, Operation, Value
from npulab.model.library import cube


class Need(enum.IntEnum):
    NONE = 0
    # Computed, to know which memory is touched, but its changes do not change the time.
    ADDRESS = 1
    # Decides a trip count, a branch or a size. Of a view: its sizes and strides.
    SHAPE = 2
    # Of a view: the data in it decides such a thing, and so its address does.
    CONTENT = 3


class Slice:
    def __init__(self, function: Operation, module: Module) -> None:
        self._module = module
        self._grid = function.regions[0].arguments[-3:]
        self._needs: dict[Value, Need] = {}
        self._workspace = next(
            (v for v in function.regions[0].arguments[2:3] if v.type.is_memref), None
        )
        # Views whose address does not matter, and whose layout their type gives.
        self.static: dict[Value, memrefs.View] = {}
        # The loads through which control depends on data that has been in the vector unit or UB.
        self.reads_ub: set[Operation] = set()
        self._pending: list[tuple[Value, Need]] = []
        for operation in function.regions[0].walk():
            self._seed(operation)
        self._settle()

    def __getitem__(self, value: Value) -> Need:
        return self._needs.get(value, Need.NONE)

    @property
    def tells_sub_blocks_apart(self) -> bool:
        """Whether the two vector cores of a mix kernel may take different steps."""
        needs = self._needs.items()
        return any(n > Need.ADDRESS and "get_sub_block_idx" in v.owner.name for v, n in needs)

    def depends_on_axis(self, axis: int) -> bool:
        """Whether blocks that differ along one axis of the grid may take different steps."""
        return any(
            value.owner.name == "hivm.hir.get_block_idx"
            or (self._grid[axis] in value.owner.operands[1:2] and self.is_regular(value.owner))
            for value, need in self._needs.items()
            if need > Need.ADDRESS
        )

    def is_regular(self, operation: Operation) -> bool:
        """Program ids and the choice between two buffers: the surveys follow both themselves."""
        if operation.name == "affine.apply":
            return affine.is_parity(self._module.affine_map(operation))
        if operation.name != "arith.remsi" or operation.operands[1] not in self._grid:
            return False
        source = operation.operands[0].owner
        while source.name in ("arith.divsi", "arith.trunci"):
            source = source.operands[0].owner
        return source.name == "hivm.hir.get_block_idx"

    def _want(self, values: list[Value], need: Need) -> None:
        self._pending += [(value, need) for value in values]

    def _seed(self, operation: Operation) -> None:
        name, operands = operation.name, operation.operands
        if name == "func.call":
            self._want([value for value in operands if value.type.is_memref], Need.SHAPE)
            callee = operation.callee
            for position in library.timed_scalars(callee, len(operands)):
                parity = callee.startswith("mma") and position - len(operands) == cube.LOOP_COUNT
                self._want([operands[position]], Need.ADDRESS if parity else Need.SHAPE)
        elif name in ("memref.load", "memref.store"):
            where = operands[name == "memref.store" :]
            self._want(where if where[0].type.space == "gm" else [], Need.ADDRESS)
        elif name == "scf.for":
            self._want(operands[:3], Need.SHAPE)
        elif name in ("scf.if", "scf.condition") or name.endswith(("_flag", "_set", "_wait")):
            self._want(operands[:1], Need.SHAPE)

    def _settle(self) -> None:
        while self._pending:
            value, need = self._pending.pop()
            if need > self[value] and not self._settles_by_type(value):
                self._needs[value] = need
                self._follow(value, need)

    def _settles_by_type(self, value: Value) -> bool:
        if value in self.static:
            return True
        root = value
        while (
            root.type.space == "gm"
            and root.owner.name.startswith("memref.")
            and root.owner.operands
        ):
            root = root.owner.operands[0]
        if root.type.space == "gm" and root is not self._workspace:
            return False
        if view := memrefs.from_type(value.type):
            self.static[value] = view
        return view is not None

    def _follow(self, value: Value, need: Need) -> None:
        operation = value.owner
        name, operands = operation.name, operation.operands
        if operation.regions:
            self._want(_sources(value), need)
        elif name == "memref.load":
            if need >= Need.SHAPE:
                if operands[0].type.space != "gm":
                    self.reads_ub.add(operation)
                self._want(operands, Need.CONTENT)
        elif self.is_regular(operation):
            self._want(operands, Need.ADDRESS)
        elif value.type.is_memref and name != "arith.select":
            moving = memrefs.address_operands(operation) if need == Need.SHAPE else ()
            for position, operand in enumerate(operands):
                self._want([operand], Need.ADDRESS if position in moving else need)
        else:
            self._want(operands, need)


def _sources(value: Value) -> list[Value]:
    """The values that flow into a result or an argument of a loop or a branch."""
    operation, regions = value.owner, value.owner.regions
    if operation.name == "scf.if":
        return [region.yielded[operation.results.index(value)] for region in regions]
    if operation.name == "scf.for":
        carried = regions[0].arguments[1:]
        if value is regions[0].arguments[0]:
            return []
        at = (carried if value in carried else operation.results).index(value)
        return [operation.operands[3 + at], regions[0].yielded[at], carried[at]]
    if operation.name == "scf.while":
        if value in regions[0].arguments:
            at = regions[0].arguments.index(value)
            return [operation.operands[at], regions[1].yielded[at]]
        at = (operation.results if value in operation.results else regions[1].arguments).index(
            value
        )
        return [regions[0].yielded[1 + at]]
    return []
