from npulab.course.labs import Choice, Number, Questions

SPEC = Questions(
    {
        "KERNEL_PERCENT": Number(within=0.01),
        "CUBE_PERCENT": Number(within=0.1),
        "BLOCKS_PERCENT": Number(within=0.05),
        "CORE": Choice(["cube", "vector"]),
        "FIX": Choice(["blocks", "host", "loads", "scalar-loop"]),
    }
)
