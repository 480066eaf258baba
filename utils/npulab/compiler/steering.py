"""Whether the floats that a kernel loads can change what it does, and so its time."""

import re
from collections import defaultdict

from npulab.chips import Chip
from npulab.compiler import locations, stages
from npulab.launching.launch import Launch

_OPERATION = re.compile(r'\s*(?:(%[^=]*) = )?"?([\w.]+)"?(.*)')
_VALUE = re.compile(r"%\w+")
_GIVES_FLOATS = re.compile(r"(?:f\d+|f8\w+)>?\s*$")
# The only ways in which floats become integers or booleans.
_CROSSINGS = ("arith.cmpf", "arith.fptosi", "arith.fptoui", "tt.bitcast", "arith.bitcast")
_OPAQUE = ("tt.extern_elementwise", "tt.elementwise_inline_asm")
# These work on values and do the same work whatever the values are.
_ONLY_COMPUTE = re.compile(
    r"arith\.|math\.|tt\.(splat|broadcast|expand_dims|reshape|trans|bitcast)"
)


def floats_steer(launch: Launch, chip: Chip) -> bool:
    """True unless the TTIR shows that no address, mask, branch or loop depends on a float."""
    front = stages.front_end(launch.program(), chip)
    if "linalg" not in front:
        return True
    users, waiting = defaultdict(list), []
    for line in locations.without_locations(front["ttir"]).splitlines():
        if match := _OPERATION.fullmatch(line):
            results, name, rest = _VALUE.findall(match[1] or ""), match[2], match[3]
            carried = [] if _GIVES_FLOATS.search(rest) and name != "arith.cmpf" else results
            for position, operand in enumerate(_VALUE.findall(rest)):
                harmless = _ONLY_COMPUTE.match(name) or (name, position) == ("tt.store", 1)
                users[operand].append(carried if harmless else None)
            if name in (*_CROSSINGS, *_OPAQUE) and "!tt.ptr" not in rest:
                waiting += carried
    while waiting:
        for reached in users.pop(waiting.pop(), ()):
            if reached is None:
                return True
            waiting += reached
    return False
