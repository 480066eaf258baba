"""Triton source to TTIR and linalg. All of the compiler's use of Triton's private interfaces.

This runs in a worker of the engine, where the stand-in's patches cannot reach.
"""

import ast
import subprocess
import traceback
from collections.abc import Iterator
from typing import Any

from npulab.compiler import spelling
from npulab.compiler.locations import stand_in_file
from npulab.errors import KernelError
from npulab.launching import later_releases
from npulab.launching.kernel_source import FunctionSource, Rebuilt


def lower(program: dict[str, Any], chip_name: str) -> Iterator[dict[str, Any]]:
    """Yields each stage as it is reached, since the next can crash the process, and after an
    error `failure`: its text and line."""
    sources = tuple(FunctionSource(**function) for function in program["functions"])
    try:
        yield from _stages(sources, program, chip_name)
    except subprocess.CalledProcessError as error:
        yield {"failure": {"text": error.stderr.decode(errors="replace")}}
    except Exception as error:
        *_outer, (frame, _line) = traceback.walk_tb(error.__traceback__)
        in_npulab = frame.f_globals.get("__name__", "").startswith("npulab.")
        if in_npulab and not isinstance(error, KernelError | ImportError):
            raise
        yield {"failure": _describe(error, sources)}


def _stages(
    sources: tuple[FunctionSource, ...], program: dict[str, Any], chip_name: str
) -> Iterator[dict[str, Any]]:
    from triton._C.libtriton import ir
    from triton.backends.ascend import compiler as ascend
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    later_releases.install()
    rebuilt = Rebuilt(sources, [stand_in_file(number) for number in range(len(sources))])
    target = GPUTarget("npu", chip_name, 0)
    backend = ascend.AscendBackend(target)
    wanted = {name: rebuilt.decode(value) for name, value in program["options"].items()}
    options = backend.parse_options(wanted | {"debug": False})
    passed_over = {*later_releases.LACKED_OPTIONS, *later_releases.IDLE_OPTIONS}
    later = {name: wanted[name] for name in later_releases.COMPILER_OPTIONS if name in wanted}
    for name in wanted.keys() - vars(options).keys() - passed_over - later.keys():
        said = f"Keyword argument {name} was specified but unrecognised"
        meant = spelling.nearest(name, [*vars(options), *rebuilt.kernel.arg_names])
        yield {"failure": {"text": said} | meant}
        return

    signature = dict(program["signature"])
    constants = {name: rebuilt.decode(value) for name, value in program["constants"].items()}
    # The vendor's own code works out the attributes, from values with the launch's properties.
    likenesses = [
        constants[name] if name in constants else 16 if name in program["divisible_by_16"] else 3
        for name in rebuilt.kernel.arg_names
    ]
    attributes = backend.get_attrs_descriptor(rebuilt.kernel.params, likenesses)

    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    module = ASTSource(rebuilt.kernel, signature, constants, attributes).make_ir(
        options, backend.get_codegen_implementation(), backend.get_module_map(), context
    )
    yield {"ttir": str(module)}
    metadata = {"hash": "npulab", "target": target, **vars(options)}
    module = ascend.make_ttir(module, metadata, options)
    yield {"ttir": str(module)}
    linalg = ascend.ttir_to_linalg(module, metadata, options, named_ops=True)
    linalg, metadata = ascend._parse_linalg_metadata(linalg, metadata)
    chosen = {name: value for name, value in vars(options).items() if isinstance(value, int | str)}
    yield {"linalg": linalg, "options": chosen | later}


def _describe(error: BaseException, sources: tuple[FunctionSource, ...]) -> dict[str, Any]:
    """The innermost cause, at the innermost line that the learner wrote."""
    texts = [source.text for source in sources]
    failure: dict[str, Any] = {}
    cause: BaseException | None = error
    while cause is not None:
        text, node = getattr(cause, "src", None), getattr(cause, "node", None)
        # Triton rewrites `x += y` into nodes that have no line, around those that do.
        inside = ast.walk(node) if isinstance(node, ast.AST) else ()
        line = next((part.lineno for part in inside if hasattr(part, "lineno")), None)
        if text in texts and line:
            failure["place"] = [texts.index(text), line]
        if not hasattr(cause, "error_message"):
            failure["text"] = f"{type(cause).__name__}: {cause}"
        elif cause.error_message:
            failure["text"] = str(cause.error_message)
        cause = cause.__cause__
    said = failure.get("text", type(error).__name__)
    return failure | {"text": said} | spelling.hints(said, sources)
