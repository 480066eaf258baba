"""Recognises the loops in which tensor work is done an element at a time, and names the work."""

from npulab.model.ir import Operation, Value
from npulab.model.scalars import dtype_name
from npulab.model.steps import Fallback

# By the start of the operation's name. The first that a loop holds is taken to be its purpose.
_WORDS = {
    "rem": "remainder",
    "div": "divide",
    "floordiv": "divide",
    "ceildiv": "divide",
    "mul": "multiply",
    "add": "add",
    "sub": "subtract",
    "max": "maximum",
    "min": "minimum",
    "cmp": "compare",
    "sh": "shift",
    "and": "and",
    "or": "or",
    "xor": "xor",
    "abs": "abs",
    "select": "select",
    "ext": "cast",
    "trunc": "cast",
    "sitofp": "cast",
    "uitofp": "cast",
    "fpto": "cast",
}


def element_loop(loop: Operation) -> tuple[Fallback, Operation] | None:
    """What an innermost loop over single elements does, and the operation that does it."""
    body = list(loop.regions[0].walk())
    accesses = [op for op in body if op.name in ("memref.load", "memref.store")]
    # Triton's own loops count in i32 or i64, and the compiler's in `index`.
    compilers = loop.regions[0].arguments[0].type.dtype == "index"
    tensor_work = any(op.name == "func.call" and not _moves_one_element(op) for op in body)
    if not accesses or any(op.name in ("scf.for", "scf.while") for op in body):
        return None
    if tensor_work or (not compilers and any(op.name == "func.call" for op in body)):
        return None

    for operation in body:
        if operation.name == "func.call" or (operation in accesses and _is_in_gm(operation)):
            name = operation.callee or operation.name
            view = next(value for value in operation.operands if value.type.is_memref)
            word = "load" if "load" in name else "store"
            return Fallback(word, dtype_name(view.type.dtype)), operation

    loaded: set[Value] = set()
    working = []
    for operation in body:
        if operation.name == "memref.load" or loaded.intersection(operation.operands):
            loaded.update(operation.results)
            working.append(operation)
    for start, word in _WORDS.items():
        for operation in working:
            dialect, _, name = operation.name.partition(".")
            if dialect in ("arith", "math") and name.startswith(start):
                if _reads_its_own_output(accesses):
                    word = "cumsum" if word == "add" else "scan"
                return Fallback(word, dtype_name(operation.operands[-1].type.dtype)), operation
    view = next(value for value in accesses[-1].operands if value.type.is_memref)
    return Fallback("copy", dtype_name(view.type.dtype)), accesses[-1]


def _reads_its_own_output(accesses: list[Operation]) -> bool:
    stores = [op.operands[1:] for op in accesses if op.name == "memref.store"]
    loads = [op.operands for op in accesses if op.name == "memref.load"]
    return any(load[0] is store[0] and load != store for load in loads for store in stores)


def _is_in_gm(access: Operation) -> bool:
    return any(value.type.space == "gm" for value in access.operands)


def _moves_one_element(call: Operation) -> bool:
    view = call.operands[0] if call.operands else None
    while view and view.owner.name == "memref.cast":
        view = view.owner.operands[0]
    single = view is not None and set(view.type.shape or ()) == {1}
    return single and call.callee.startswith(("load_gm", "store_ubuf"))
