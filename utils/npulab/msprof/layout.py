"""Tables as the profilers lay them out on disk, with the habits that a reader must know."""

import csv
import io
from collections.abc import Sequence
from pathlib import PurePosixPath

# A real folder's name has the time of the run and some random letters where these have zeros.
_STAMP = "0" * 14
_PLACES = {
    "msprof": f"PROF_000001_{_STAMP}000_PUBLISHED/mindstudio_profiler_output/{{table}}_{_STAMP}",
    "msprof op": f"OPPROF_{_STAMP}_PUBLISHED/{{table}}",
    "msprof op simulator": f"OPPROF_{_STAMP}_PUBLISHED/simulator/{{core}}/{{core}}_{{table}}",
    "torch_npu.profiler": "published_ascend_pt/ASCEND_PROFILER_OUTPUT/{table}",
}


def place(tool: str, table: str, core: str | None) -> PurePosixPath:
    return PurePosixPath(_PLACES[tool].format(table=table, core=core) + ".csv")


def text(tool: str, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    # Every line of `msprof op` ends in a comma.
    end = [""] if tool == "msprof op" else []
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n")
    writer.writerow([*columns, *end])
    for row in rows:
        writer.writerow([*(_cell(*pair) for pair in zip(columns, row, strict=True)), *end])
    return written.getvalue()


def _cell(column: str, value: str) -> str:
    if column.endswith("Start Time(us)"):
        return f"{value}\t"
    return f'"{value}"' if column.endswith("Shapes") and value != "N/A" else value
