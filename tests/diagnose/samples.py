"""Hand-built profiles: one healthy kernel, and for each rule a kernel with that one fault."""

from dataclasses import replace

from npulab.diagnose import diagnose
from npulab.results import (
    Buffer,
    Core,
    Evidence,
    LineCost,
    Location,
    Overrun,
    Pipe,
    Profile,
    ScalarLoop,
    TensorUse,
    Trace,
    Transfer,
)

KIB, MIB = 1024, 1024**2
FILE = "kernel.py"


def kernel(duration_us=100.0, ratios=None, **fields):
    """Streams 64 MiB in and out on a 910B3, close to its floor of 82 µs."""
    ratios = {"scalar": 0.05, "mte2": 0.9, "vector": 0.4, "mte3": 0.7} if ratios is None else ratios
    core_us = duration_us - 2
    healthy = Profile(
        "stream_kernel",
        "estimated",
        "Ascend910B3",
        duration_us,
        block_dim=40,
        ub_bytes=128 * KIB,
        pipes={pipe: Pipe(ratio * core_us, ratio) for pipe, ratio in ratios.items()},
        kind="vector",
        core_time_us=core_us,
        bytes_read=64 * MIB,
        bytes_written=64 * MIB,
        double_buffering="on",
    )
    return replace(healthy, **fields)


def load(each, run=None, **fields):
    count = 64 * MIB // each
    fields = {"argument": "x_ptr", "file": FILE, "line": 7, **fields}
    return (Transfer("read", count, count * each, run or each, 4, **fields),)


def launch(name, start_us, duration_us, **fields):
    return Profile(name, "measured", duration_us=duration_us, start_us=start_us, **fields)


def request(length, value=None, **fields):
    """A launch on a tensor of this length, whose constexpr is that length unless given."""
    source = (
        Location(FILE, 1, "def stream_kernel(x,"),
        Location(FILE, 2, "LENGTH: tl.constexpr):"),
    )
    constants = {"LENGTH": str(length if value is None else value), "TILE": "4096"}
    tensors = (TensorUse("x", (length,), "float32"),)
    return kernel(source=source, constants=constants, tensors=tensors, **fields)


def scalar_loop(operation, dtype, time_us=900.0):
    loop = ScalarLoop(operation, dtype, 65536, time_us, FILE, 12)
    return kernel(1000.0, SCALAR, scalar_loops=(loop,))


def findings(result):
    return diagnose(result).findings


def rules(result):
    return [finding.rule for finding in findings(result)]


SCALAR = {"scalar": 0.92, "mte2": 0.05, "vector": 0.03, "mte3": 0.04}
LOADING = {"scalar": 0.1, "mte2": 0.95, "vector": 0.1, "mte3": 0.15}
COMPUTING = {"scalar": 0.1, "mte2": 0.2, "vector": 0.95, "mte3": 0.1}
SERIAL = {"scalar": 0.02, "mte2": 0.3, "vector": 0.45, "mte3": 0.23}
BUFFERS = (
    Buffer(8 * KIB, (0,), "8192 × int8", location=Location(FILE, 9)),
    Buffer(80 * KIB, (0, 80 * KIB), "20480 × float32", location=Location(FILE, 7)),
)

FAULTY = {
    "too-many-blocks": kernel(
        320.0, {"scalar": 0.6, "mte2": 0.3, "vector": 0.1, "mte3": 0.15}, block_dim=8192
    ),
    "costly-line": kernel(400.0, COMPUTING, lines=(LineCost(FILE, 9, 330.0, {"vector": 330.0}),)),
    "one-row-tile": kernel(
        9000.0,
        COMPUTING,
        lines=(LineCost(FILE, 9, 7000.0, {"vector": 7000.0}),),
        buffers=(Buffer(8 * KIB, (0,), "1x256x8xf32"),),
        transfers=load(1024, 4, elementwise=True),
    ),
    "padded-tile": kernel(
        300.0,
        COMPUTING,
        buffers=(Buffer(64 * KIB, (0,), "16384xf32", location=Location(FILE, 7)),),
        transfers=load(32 * KIB),
    ),
    "too-few-blocks": kernel(400.0, block_dim=4),
    "uneven-cores": kernel(190.0, block_dim=41),
    "scalar-bound": kernel(1000.0, SCALAR),
    "scalar-fallback": scalar_loop("compare", "int64"),
    "no-overlap": kernel(180.0, SERIAL, double_buffering="off"),
    "far-from-floor": kernel(400.0, LOADING),
    "small-transfers": kernel(400.0, LOADING, transfers=load(512), ub_bytes=2 * KIB),
    "unaligned-transfers": kernel(400.0, LOADING, transfers=load(24576, 12, aligned=False)),
    "strided-transfers": kernel(400.0, LOADING, transfers=load(32768, 64)),
    "elementwise-access": kernel(1000.0, SCALAR, transfers=load(4, elementwise=True)),
    "ub-nearly-full": kernel(ub_bytes=188 * KIB, buffers=BUFFERS),
    "ub-barely-used": kernel(150.0, ub_bytes=8 * KIB),
    "double-buffering-lost": kernel(
        180.0, SERIAL, double_buffering="lost", ub_bytes=168 * KIB, buffers=BUFFERS
    ),
    "compiled-overrun": kernel(overruns=(Overrun("read", "x_ptr", -64, 191, 256, 0, FILE, 10),)),
    "too-many-handovers": kernel(
        400.0,
        {"scalar": 0.1, "mte2": 0.2, "vector": 0.3, "cube": 0.55},
        kind="mix",
        block_dim=20,
        handovers=7400,
        queue_us=395.0,
    ),
    "cube-idle": kernel(
        400.0, {"scalar": 0.1, "mte2": 0.9, "cube": 0.05}, kind="cube", block_dim=20
    ),
    "bank-conflicts": kernel(
        300.0, {"scalar": 0.1, "mte2": 0.3, "vector": 0.9, "mte3": 0.2}, bank_conflict_ratio=0.4
    ),
    "repeated-stores": kernel(
        tensors=(
            TensorUse("x", (8,), "int8", 64 * MIB, "read"),
            TensorUse("sums", (8,), "int8", MIB, "write"),
        ),
        transfers=(Transfer("write", 2048, 64 * MIB, 32 * KIB, 4, argument="sums"),),
    ),
    "low-l2-hits": kernel(l2_hit_ratio=0.05, tensors=(TensorUse("x", (8,), "int8", 16 * MIB),)),
    "impossible-counter": kernel(
        rejected=(Evidence("core_time_us", 747824.8, "op_summary.csv", "aiv_time(us)"),)
    ),
    "unknown-operations": kernel(unknown_operations=("vfancy_1d_float",)),
    "unknown-trip-count": kernel(unknown_trip_counts=(Location(FILE, 5, "while busy:"),)),
    "unknown-values": kernel(unknown_values=(Location(FILE, 5),)),
    "gaps": Trace((launch("scores", 0, 20), launch("softmax", 120, 30))),
    "format-casts": Trace(
        (launch("scores", 0, 60), launch("trans_TransData_1", 60, 40, operator_type="TransData"))
    ),
    "first-launch-slow": Trace(tuple(launch("add", None, t) for t in (9000, 31, 30, 29))),
    "recompile": Trace(tuple(map(request, (101, 157, 213, 290, 333, 418)))),
}
UNEVEN_WORK = kernel(
    200.0, cores=tuple(Core(f"block{n}.vector0", 5.0 * (n + 1) - 2) for n in range(40))
)
