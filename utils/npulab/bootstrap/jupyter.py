"""The options of JupyterLab that `./course lab` and the hub share."""

from __future__ import annotations

from pathlib import Path


def options(lang: str, shell: str) -> list[str]:
    # Where its output is no terminal, Jupyter would start a login shell, which resets PATH.
    terminal = [f"--ServerApp.terminado_settings=shell_command={shell}"]
    chinese = Path(__file__).parents[1] / "data" / "jupyterlab_zh"
    return [*terminal, *([f"--LabApp.app_settings_dir={chinese}"] if lang == "zh" else [])]
