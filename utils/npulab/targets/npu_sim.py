"""The `npu-sim` target: the vendor's simulator. It needs CANN but no board, and gives no values."""

import os
from collections.abc import Sequence

from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.msprof.running import operators
from npulab.system import cann
from npulab.targets.support import vendor_results
from npulab.targets.support.protocol import Outcome, Target

LAST_CORE_ID = 49


class Simulator(Target):
    name = "npu-sim"

    def describe(self) -> str:
        return _(
            "Target npu-sim ({chip}): times are simulated by msprof's simulator.",
            chip=self.chip.name,
        )

    def kept(self, launch: Launch) -> Launch:
        return vendor_results.kept(launch, self.chip)

    def profile(self, launches: Sequence[Launch]) -> list[Outcome]:
        options = ["op", "simulator", f"--soc-version={self.chip.name}"]
        if self.core_id is not None:
            if not 0 <= self.core_id <= LAST_CORE_ID:
                raise InputError(
                    _("The simulator has no core {core}.", core=self.core_id),
                    _("Choose one from 0 to {last}.", last=LAST_CORE_ID),
                )
            options.append(f"--core-id={self.core_id}")
        libraries = [str(cann.simulator_libraries(self.chip.name)), os.getenv("LD_LIBRARY_PATH")]
        if cann.package_version("torch-npu") is None:
            raise SetupError(
                _("The simulator needs torch_npu, which is not installed."),
                _("`npulab doctor` names the release that fits this CANN."),
            )
        mode = operators.Mode(
            options=tuple(options),
            device=0,
            # Its tables name no kernel, so a run of one is the only proof of whose they are.
            launches_a_run=1,
            seconds_a_launch=3000,
            names_its_data=False,
            variables={
                "LD_LIBRARY_PATH": os.pathsep.join(filter(None, libraries)),
                "TRITON_DISABLE_LINE_INFO": "0",
            },
        )
        results = vendor_results.measure(launches, mode, self.timeout_s, self.chip)
        labels = {"target": self.name, "provenance": "simulated", "chip": self.chip.name}
        return vendor_results.outcomes(launches, results, **labels)


TARGET = Simulator
