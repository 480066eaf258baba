"""Made-up results to draw. Their figures are chosen so that each conclusion is easy to check."""

import dataclasses
import itertools

from npulab import views
from npulab.errors import MemoryOverflow
from npulab.results import (
    Access,
    Buffer,
    Event,
    Finding,
    LineCost,
    Location,
    Pipe,
    Profile,
    TensorUse,
    Trace,
    Untimed,
)
from npulab.sweeps import Point, Sweep

KIB = 1024
AXES = {"BLOCK": [1024, 4096, 16384, 32768], "SUB": [256, 512, 1024]}
COMPILER_MESSAGE = "ub overflow, requires 1600000 bits while 1572864 bits available"


def estimated(duration_us=10.0, word="double", **changes):
    """`word` goes wherever a user's own text can."""
    texts = [
        f"def {word}(x_ptr):",
        f"    x = tl.load(x_ptr)  # {word}",
        "    tl.store(x_ptr, 2 * x)",
    ]
    source = tuple(Location("k.py", 10 + i, text) for i, text in enumerate(texts))
    profile = Profile(
        kernel=word,
        provenance="estimated",
        chip="Ascend910B3",
        kind="vector",
        duration_us=duration_us,
        band_us=(duration_us / 2, duration_us * 2),
        tools={"ascendnpu-ir": "1.2.0"},
        block_dim=100,
        ub_bytes=96 * KIB,
        double_buffering="on",
        pipes={"mte2": Pipe(6, 0.6), "vector": Pipe(4, 0.4), "mte3": Pipe(2, 0.2)},
        findings=(Finding("too-many-blocks", "warning", f"{word} has many blocks.", word, 11),),
        bytes_read=2**20,
        bytes_written=2**20,
        transfer_floor_us=2.5,
        buffers=(
            Buffer(48 * KIB, (0, 48 * KIB), word, location=source[1]),
            Buffer(16 * KIB, (0,), "4096xf32", location=source[2]),
        ),
        timeline=(
            Event("mte2", word, 0, 6, "core 0", 0, "k.py", 11),
            Event("vector", "vmul", 4, 4, "core 0", 0, "k.py", 12),
            Event("mte3", "store", 8, 2, "core 0", 0, "k.py", 12),
        ),
        lines=(LineCost("k.py", 11, 9, {"mte2": 9}), LineCost("k.py", 12, 3, {"vector": 3})),
        source=source,
    )
    return dataclasses.replace(profile, **changes)


def measured(duration_us=8.0, **changes):
    return Profile("double", "measured", "Ascend910B3", duration_us, **changes)


def overflow(word="double"):
    error = MemoryOverflow(f"{word} does not fit in UB.", word, location=Location("k.py", 11, word))
    error.compiler_message, error.compiler_version = COMPILER_MESSAGE, "ascendnpu-ir 1.2.0"
    error.required_bytes, error.available_bytes = 200_000, 192 * KIB
    error.buffers = tuple(Buffer(100_000, (at,), word) for at in (0, 100_000))
    return error


def evaluate(wanted, word="double"):
    """The largest block is refused. Otherwise bigger is faster."""
    return [
        Point(settings, error=overflow(word))
        if settings["BLOCK"] == 32768
        else Point(settings, Trace((estimated(_duration(settings), word),)))
        for settings in wanted
    ]


def _duration(settings):
    return 40960 / settings["BLOCK"] + 1024 / settings.get("SUB", 1024)


def swept(axes=AXES, word="double"):
    grid = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    return Sweep(axes, tuple(evaluate(grid, word)))


def two_launches(word="double"):
    def tensor(name, access, storage):
        return TensorUse(name, (512, 512), "float32", 2**20, access, storage)

    first = estimated(10, word, tensors=(tensor("x", "read", 1), tensor(word, "write", 2)))
    second = estimated(30, "second", tensors=(tensor("t", "read", 2), tensor("y", "write", 3)))
    return Trace((first, second), (Untimed("aten::add", 1),))


def touches(name="x_ptr", size=10, block=4):
    lanes = (range(start, start + block) for start in range(0, size, block))
    return [
        Access(
            name,
            "read",
            (i, 0, 0),
            tuple(o for o in own if o < size),
            tuple(o for o in own if o >= size),
        )
        for i, own in enumerate(lanes)
    ]


def plotted(word):
    fig, axes = views.subplots()
    axes.plot([1, 2, 4], [4, 2, 1], label=word)
    axes.set(xlabel=word, ylabel="耗时", xscale="log")
    axes.legend()
    return fig


def gallery(word="double"):
    """One of every view."""
    one = estimated(word=word)
    return {
        "summary": views.summary(one),
        "pipes": views.pipes(one),
        "timeline": views.timeline(one),
        "ub": views.ub(one),
        "blocks": views.blocks(one),
        "lines": views.lines(one),
        "floor": views.floor(one),
        "accesses": views.accesses(touches(word), {word: (10,)}),
        "compare": views.compare({word: one, "after": estimated(5), "board": measured()}),
        "operators": views.operators(two_launches(word)),
        "roofline": views.roofline({word: one}, flops=2**20),
        "curves": views.curves({word: swept(word=word)}, x="BLOCK"),
        "sweep": views.sweep(swept(word=word)),
        "diff": views.diff("a\nb", f"a\n{word}"),
        "ir": views.ir(f"a\n{word}\nb", around="a"),
        "table": views.table([{word: word, "time": one}]),
        "chip": views.chip("Ascend910B3"),
        "error": views.error(overflow(word)),
        "figure": views.figure(plotted(word), word),
    }
