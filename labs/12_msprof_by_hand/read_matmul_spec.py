from npulab.course.labs import Choice, Number, Questions

SPEC = Questions(
    {
        "PIPE": Choice(["cube", "fixpipe", "mte1", "mte2", "scalar"]),
        "CUBE_PERCENT": Number(within=0.05),
        "SLOW_CORES": Number(within=0),
        "BALANCE_GAIN": Number(within=0.03),
        "FIX": Choice(["arithmetic", "balance", "blocks", "loads"]),
    }
)
