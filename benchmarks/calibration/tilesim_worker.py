"""Runs in the Python that has msopmodeling. Reads a request a line, and answers each on a line."""

import contextlib
import importlib.util
import json
import logging
import signal
import sys
import time
from pathlib import Path


class OutOfTime(BaseException):
    pass


def stop(*_details):
    raise OutOfTime


def main():
    home = Path(importlib.util.find_spec("tilesim").submodule_search_locations[0])
    sys.path.insert(0, str(home))
    from api.operator_api.op_latency_predict import op_latency_predict

    logging.disable()
    signal.signal(signal.SIGVTALRM, stop)
    for line in sys.stdin:
        request, start = json.loads(line), time.process_time()
        request["accelerator"] = str(home / "core/config/arc_config" / request["accelerator"])
        signal.setitimer(signal.ITIMER_VIRTUAL, float(sys.argv[1]))
        try:
            with contextlib.redirect_stdout(sys.stderr):
                result = op_latency_predict(request)[0]
        except OutOfTime:
            result = {"error": "out of time"}
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        answer = {key: result.get(key) for key in ("latency", "component_latency", "error")}
        print(json.dumps(answer | {"seconds": time.process_time() - start}), flush=True)


if __name__ == "__main__":
    main()
