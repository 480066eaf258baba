"""How long diagnosing and reporting 200,000 launches takes, once they have been read."""

import random
import time

from npulab import report
from npulab.results import Pipe, Profile, TensorUse, Trace

LAUNCHES, KINDS, GOAL_S = 200_000, 400, 1.5


def training_run() -> Trace:
    rng = random.Random(0)
    tensors = [(TensorUse("input0", (n + 1, 4096), "float16"),) for n in range(KINDS)]
    profiles, clock = [], 0.0
    for n in range(LAUNCHES):
        kind, duration = n % KINDS, rng.uniform(5, 200)
        ratios = {pipe: rng.random() for pipe in ("scalar", "mte2", "vector", "mte3")}
        profiles.append(
            Profile(
                f"kernel_{kind % 80}",
                "measured",
                duration_us=duration,
                block_dim=40 + kind,
                pipes={pipe: Pipe(ratio * duration, ratio) for pipe, ratio in ratios.items()},
                kind="vector",
                start_us=clock,
                tensors=tensors[kind],
            )
        )
        clock += duration + rng.uniform(0, 80)
    return Trace(tuple(profiles))


if __name__ == "__main__":
    trace = training_run()
    for form in (report.text, report.html):
        started = time.process_time()
        form(trace)
        taken = time.process_time() - started
        print(f"{form.__name__}: {LAUNCHES} launches in {taken:.2f} s of CPU (goal: {GOAL_S} s)")
