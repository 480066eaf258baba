"""The physical costs that turn steps into time. docs/model.md gives each one's source."""

from dataclasses import dataclass

from npulab.model import accuracy


@dataclass(frozen=True)
class Parameters:
    """The defaults are nominal. Cycles are the core's; what lies outside it is in nanoseconds."""

    # From the task's start to its first block, and from its last block to the task's end.
    launch_ns: float = 1000
    # One queue serves the whole chip. A block takes a turn at it to start, and a longer one if it
    # has over 64 bytes of arguments or three cores. Each signal from a cube core takes one too.
    dispatch_ns: float = 50
    long_dispatch_ns: float = 100
    handover_cycles: float = 100
    block_start_cycles: float = 300
    # A core's first block fetches the code: this long for each call and sync in it.
    code_fetch_cycles: float = 15

    call_cycles: float = 10
    ub_access_cycles: float = 5
    gm_access_ns: float = 100
    flag_cycles: float = 20
    cross_core_cycles: float = 400

    # From a vector instruction's last repeat to its result.
    vector_latency_cycles: float = 16
    # Over the tabulated rates, for bank conflicts.
    vector_slowdown: float = 1

    read_latency_ns: float = 120
    write_latency_ns: float = 84
    hbm_latency_ns: float = 100
    # One core's transfers, from and to L2.
    core_bytes_per_cycle: float = 128
    core_hbm_gb_per_s: float = 133
    row_cycles: float = 4
    cube_row_cycles: float = 4
    unaligned_row_cycles: float = 16

    # L2's bandwidth for each cube core of the chip, which its two vector cores share.
    l2_read_bytes_per_cycle: float = 110
    l2_write_bytes_per_cycle: float = 86
    # The share of HBM's peak that is reached, and the extra time that turning its bus around
    # takes when reads and writes are evenly mixed.
    hbm_efficiency: float = 0.94
    hbm_turnaround: float = 0.1


def fitted() -> Parameters:
    return Parameters(**accuracy.load().parameters)
