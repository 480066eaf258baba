"""Creates the virtual environment, and finishes one whose install was cut short."""

from __future__ import annotations

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from npulab.bootstrap import ROOT, Refusal, engine, machine, plans, say, words

FORMAT = 1
TORCH_INDEX = "https://download.pytorch.org/whl/cpu"


class Environment:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = str(folder / "bin" / "python")
        self._record_file = folder / engine.INSTALL_RECORD

    def ensure(self, extras: set[str]) -> bool:
        """False, at once, if all was installed already."""
        cann = None if os.environ.get("NPULAB_INSTALL") == "cpu" else machine.cann_version()
        files = [(ROOT / name).read_text("utf-8") for name in ("pyproject.toml", "constraints.txt")]
        inputs = hashlib.sha256(ascii([files, str(ROOT), cann]).encode()).hexdigest()
        if self._is_ready(inputs, extras):
            return False
        import fcntl  # Not at the top: Windows must get as far as being told what to use.

        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / "npulab-install.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self._is_ready(inputs, extras):
                extras = extras | set(self._record().get("extras", ()))
                plan = self._plan(cann)
                self._install(plan, extras)
                self._write_record(plan, inputs=inputs, extras=sorted(extras))
        return True

    def _record(self) -> dict[str, Any]:
        try:
            record = dict(json.loads(self._record_file.read_text("utf-8")))
        except (OSError, ValueError):
            return {}
        if record.get("format", 0) > FORMAT:
            raise Refusal(
                words(
                    f"{self.folder} was made by a newer npulab. Delete it to install again.",
                    f"{self.folder} 是更新版本的 npulab 创建的。删除它即可重新安装。",
                )
            )
        return record

    def _write_record(self, plan: plans.Plan, **fields: Any) -> None:
        vendor = plan.python.program if plan.inherited_folders else None
        fields.update(kind=plan.kind, vendor=vendor)
        draft = self._record_file.with_suffix(".draft")
        draft.write_text(json.dumps({"format": FORMAT, **fields}), "utf-8")
        draft.replace(self._record_file)

    def _is_ready(self, inputs: str, extras: set[str]) -> bool:
        record = self._record()
        is_complete = record.get("inputs") == inputs and extras <= set(record["extras"])
        return is_complete and os.path.exists(self.python)

    def _plan(self, cann: str | None) -> plans.Plan:
        if cann:
            # Before the first install, the user's own .venv may itself be the vendor's.
            record = self._record()
            for program in [record.get("vendor")] if record else [self.python, sys.executable]:
                python = machine.describe(program)
                plan = plans.beside_vendor(python, cann) if python else None
                if plan:
                    return plan
        stack = plans.stack_for(cann) if cann else None
        versions = stack.python if stack else machine.PYTHONS
        python = machine.describe(self.python)
        if python is None or python.version not in versions:
            python = machine.suitable_python(ROOT / ".python", versions)
        if cann and stack:
            return plans.on_bare_cann(python, cann, stack)
        return plans.without_board(python)

    def _install(self, plan: plans.Plan, extras: set[str]) -> None:
        existing = machine.describe(self.python)
        earlier = self._record().get("kind", plan.kind)
        if earlier != plan.kind or (existing and existing.version != plan.python.version):
            raise Refusal(
                words(
                    f"{self.folder} was made for another Python or CANN ({earlier}; now "
                    f"{plan.kind}).\nDelete that folder and run this again.",
                    f"{self.folder} 是为别的 Python 或 CANN 创建的（原为 {earlier}，现为 "
                    f"{plan.kind}）。\n请删除该目录后重新运行。",
                )
            )
        say(
            f"Installing into {self.folder} ({plan.kind}). This takes a few minutes, once.",
            f"正在安装到 {self.folder}（{plan.kind}）。只需安装一次，大约几分钟。",
        )
        if self._record() and "inputs" not in self._record():
            self._forget_half_installed()
        self._write_record(plan)
        self._create(plan)
        if plan.torch:
            self._install_cpu_torch(plan.torch)
        constraints = self.folder / "npulab-constraints.txt"
        constraints.write_text("\n".join(plan.constraints) + "\n", "utf-8")
        project = f".[{','.join(sorted({*plan.extras, *extras}))}]"
        wanted = (*plan.requirements, *plan.index_options)
        self._require(self._pip("-c", str(constraints), "-e", project, *wanted))
        self._restore_triton_ascend(plan.index_options)

    def _forget_half_installed(self) -> None:
        """pip writes INSTALLER after a package's files, yet counts one without it as installed."""
        for record in self.folder.glob("lib/*/site-packages/*.dist-info"):
            if not (record / "INSTALLER").exists():
                shutil.rmtree(record)

    def _create(self, plan: plans.Plan) -> None:
        packages = self.folder / "lib" / f"python{plan.python.version}" / "site-packages"
        if not os.path.exists(self.python) or not any(packages.glob("pip-*.dist-info")):
            for link in self.folder.glob("bin/python*"):
                if not link.exists():
                    link.unlink()
            command = [plan.python.program, "-m", "venv", str(self.folder)]
            if subprocess.run(command, stdout=sys.stderr).returncode:
                package = f"python{plan.python.version}-venv"
                raise Refusal(
                    words(
                        f"Python could not create {self.folder}. On Ubuntu, install {package}.",
                        f"Python 无法创建 {self.folder}。在 Ubuntu 上，请先安装 {package}。",
                    )
                )
        if plan.python.prefix == str(self.folder):
            return
        # pip finds the user's other settings by itself, but not those of a conda environment.
        settings = Path(sys.prefix) / "pip.conf"
        if settings.is_file() and not (self.folder / "pip.conf").exists():
            shutil.copyfile(settings, self.folder / "pip.conf")
        if plan.inherited_folders:
            lines = [f"import site; site.addsitedir({f!a})\n" for f in plan.inherited_folders]
            (packages / "vendor.pth").write_text("".join(lines))

    def _pip(self, *arguments: str, quiet: bool = False) -> bool:
        command = [self.python, "-m", "pip", "install", "--disable-pip-version-check", *arguments]
        # A pip set to `--user` or `--target` would install outside the environment.
        variables = {name: value for name, value in os.environ.items() if name != "PIP_TARGET"}
        errors = subprocess.DEVNULL if quiet else None
        done = subprocess.run(
            command, cwd=ROOT, env={**variables, "PIP_USER": "0"}, stdout=sys.stderr, stderr=errors
        )
        return done.returncode == 0

    def _require(self, succeeded: bool) -> None:
        if not succeeded:
            raise Refusal(
                words(
                    "pip failed; its message is above. Run this again to go on from here.\n"
                    "On a slow network, set a mirror: see docs/installing.md.",
                    "pip 安装失败，原因见上方输出。重新运行即可从中断处继续。\n"
                    "网络较慢时请配置镜像源，详见 docs/installing.md。",
                )
            )

    def _install_cpu_torch(self, version: str) -> None:
        """Asked for by its `+cpu` name: PyPI's build needs CUDA, and brings upstream Triton."""
        names = [f"torch=={version}+cpu"]
        if platform.machine() == "aarch64" and machine.numbers(version) <= (2, 9):
            names.append(f"torch=={version}")  # On Arm, PyPI's build was the CPU one until then.
        if any(self._pip("--no-deps", name, quiet=True) for name in names):
            return
        index = os.environ.get("NPULAB_TORCH_INDEX") or TORCH_INDEX
        if not self._pip("--no-deps", "--index-url", index, names[0]):
            raise Refusal(
                words(
                    f"{names[0]} could not be had from your package index or from {index}.\n"
                    "Set NPULAB_TORCH_INDEX to a mirror of PyTorch's CPU index, or PIP_FIND_LINKS "
                    "to a folder that holds the wheel, and run this again.",
                    f"无法从你的软件源或 {index} 获取 {names[0]}。\n"
                    "请把 NPULAB_TORCH_INDEX 设为 PyTorch CPU 源的镜像，"
                    "或把 PIP_FIND_LINKS 设为存放该 wheel 的目录，然后重新运行。",
                )
            )

    def _restore_triton_ascend(self, index_options: tuple[str, ...] = ()) -> None:
        for record in self.folder.glob("lib/*/site-packages/triton_ascend-*.dist-info"):
            if not machine.triton_is_intact((record / "RECORD").read_text("utf-8"), record.parent):
                name = record.stem.replace("-", "==")
                self._require(self._pip("--no-deps", "--force-reinstall", name, *index_options))
