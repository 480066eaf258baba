from npulab.course.labs import Choice, Number, Questions

SPEC = Questions(
    {
        "KERNEL_US": Number(within=0.02),
        "TIMES_IDEAL": Number(within=0.05),
        "PIPE": Choice(["mte2", "mte3", "scalar", "vector"]),
        "CYCLES_PER_ELEMENT": Number(within=0.1),
        "FIX": Choice(["arithmetic", "blocks", "host", "scalar-loop"]),
    }
)
