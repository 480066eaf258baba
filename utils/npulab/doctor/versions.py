"""Which releases fit together, from data/versions.json."""

import functools
import json
from pathlib import Path
from typing import Any

from npulab.doctor.check import Check
from npulab.language import _


@functools.cache
def _table() -> dict[str, Any]:
    path = Path(__file__).parents[1] / "data" / "versions.json"
    return dict(json.loads(path.read_text("utf-8")))


def _public(version: str) -> str:
    return version.partition("+")[0]


def _series(cann: str) -> list[str]:
    """8.5.2 and 8.5.0.alpha001 are of the same series as 8.5.0."""
    return cann.split(".")[:2]


def triton_release(version: str | None) -> dict[str, Any] | None:
    rows = _table()["triton_ascend"]
    return next((row for row in rows if row["version"] == _public(version or "")), None)


def triton_for(cann: str | None) -> str | None:
    rows = _table()["triton_ascend"]
    if cann is None:
        return str(rows[0]["version"])
    return next((r["version"] for r in rows if _series(r["cann"][0]) == _series(cann)), None)


def _torch_pairs(cann: str | None) -> list[dict[str, str]]:
    rows = [row for row in _table()["cann"] if _series(row["version"]) == _series(cann or "")]
    return [pair for row in rows for pair in row["pairs"]]


def torch_fix(cann: str | None, torch: str | None = None) -> str:
    """The pair to install for this CANN, keeping the present torch where one goes with it."""
    pairs = _torch_pairs(cann)
    if not pairs:
        return _("Install the torch and torch_npu that Ascend/pytorch lists for your CANN.")
    pair = next((p for p in pairs if p["torch"] == _public(torch or "")), pairs[0])
    return _(
        "Run `pip install torch=={torch} torch-npu=={torch_npu}`, with the CPU build of torch.",
        torch=pair["torch"],
        torch_npu=pair["torch_npu"],
    )


def triton_and_cann(triton: str, cann: str) -> Check:
    name, release, fitting = "triton-and-cann", triton_release(triton), triton_for(cann)
    pair = f"triton-ascend {triton}, CANN {cann}"
    if release is None:
        return Check(name, "note", _("{pair}: npulab has no record of this pair.", pair=pair))
    wanted = release["cann"][0]
    if cann.upper() in release["cann"]:
        return Check(name, "ok", pair)
    message = _(
        "triton-ascend {triton} is made for CANN {wanted}, and this is CANN {cann}.",
        triton=triton,
        wanted=wanted,
        cann=cann,
    )
    if _series(cann) == _series(wanted):
        return Check(name, "note", message)
    if fitting:
        fix = _("Run `pip install triton-ascend=={version}`.", version=fitting)
        return Check(name, "failure", message, fix, "cann-too-new")
    # No release is known to fit, so let the trial kernel decide.
    fix = _("If kernels fail to build, install CANN {wanted}.", wanted=wanted)
    return Check(name, "warning", message, fix, "cann-too-new")


def torch_and_cann(torch: str, torch_npu: str, cann: str | None, triton: str | None) -> Check:
    name, pair = "torch-npu", f"torch {torch}, torch_npu {torch_npu}"
    if _public(torch).split(".")[:2] != _public(torch_npu).split(".")[:2]:
        message = _("{pair}: these two must be of the same release.", pair=pair)
        return Check(name, "failure", message, torch_fix(cann, torch))
    listed = [p["torch_npu"] for p in _torch_pairs(cann)]
    # The vendor's two tables differ, and either is accepted.
    also = (triton_release(triton) or {}).get("also_torch_npu", [])
    if not listed or _public(torch_npu) in (*listed, *also):
        return Check(name, "ok", pair)
    message = _("{pair}: the vendor does not list this for CANN {cann}.", pair=pair, cann=cann)
    return Check(name, "warning", message, torch_fix(cann, torch))
