"""The commands of `./course`."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from npulab.bootstrap import ROOT, Refusal, jupyter, machine, say, words
from npulab.bootstrap.environment import Environment

WELCOME = "/lab/tree/chapters/00_welcome.ipynb"

USAGE = """\
usage: ./course COMMAND [ARGUMENTS]

  build   run every chapter and write the site to _build/html
  lab     open JupyterLab on your own copy of the notebooks, in workspace/ (--lang zh for Chinese)
  test    run the tests; arguments go to pytest
  setup   only install (--hub adds JupyterHub, --dev that and the test tools)
  ...     any other npulab command, such as doctor, profile or check

The first use installs everything into .venv."""

USAGE_ZH = """\
用法：./course 命令 [参数]

  build   运行所有章节，把站点写到 _build/html
  lab     在 workspace/ 里生成你自己的 Notebook，并打开 JupyterLab（中文版加 --lang zh）
  test    运行测试，参数会传给 pytest
  setup   只安装（--hub 加装 JupyterHub，--dev 再加装测试工具）
  ...     其他任何 npulab 命令，例如 doctor、profile、check

首次使用时会把所需的一切安装到 .venv。"""


def _extras(command: str, arguments: list[str]) -> set[str]:
    if command == "test" or (command == "setup" and "--dev" in arguments):
        return {"book", "dev", "hub"}
    return {"book", "hub"} if command == "setup" and "--hub" in arguments else {"book"}


def _set_up_engine(npulab: str, arguments: list[str]) -> int:
    return subprocess.run([npulab, "setup", *arguments], stdout=sys.stderr).returncode


def _write_workspace(npulab: str, workspace: Path, lang: str | None) -> int:
    line = [npulab, "init", str(workspace), *(["--lang", lang] if lang else [])]
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True)
    # Its last line says to run `jupyter lab`, which is not on the user's PATH and starts anyway.
    for report in done.stdout.splitlines()[:-1]:
        print(report, flush=True)
    return done.returncode


def _language_of(workspace: Path) -> str:
    """`npulab init` has just written this file."""
    return str(json.loads((workspace / ".npulab" / "workspace.json").read_bytes())["lang"])


def _run(command: str, arguments: list[str]) -> int:
    language = argparse.ArgumentParser(prog="./course", add_help=False, allow_abbrev=False)
    language.add_argument("--lang", choices=("en", "zh"))
    chosen, others = language.parse_known_args(arguments)
    if chosen.lang:
        os.environ["NPULAB_LANG"] = chosen.lang
    machine.require_supported_system()
    machine.enter_cann()
    environment = Environment(Path(os.environ.get("NPULAB_VENV") or ROOT / ".venv").resolve())
    is_new = environment.ensure(_extras(command, arguments))
    npulab = str(environment.folder / "bin" / "npulab")
    # Otherwise `import torch` loads torch_npu, which fails where no board answers.
    os.environ.setdefault("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
    if command == "setup":
        return _set_up_engine(npulab, [word for word in others if word not in ("--dev", "--hub")])
    if is_new and _set_up_engine(npulab, []):
        say(
            "Estimates and lab checks need the engine. `./course setup` tries again.",
            "估算和实验检查需要引擎。运行 `./course setup` 可以重试。",
        )

    os.environ["PATH"] = f"{environment.folder / 'bin'}{os.pathsep}{os.environ.get('PATH', '')}"
    line = [npulab, command, *arguments]
    if command == "test":
        if ROOT not in (Path.cwd(), *Path.cwd().parents):
            os.chdir(ROOT)
        line = [environment.python, "-m", "pytest", *arguments]
    elif command == "lab":
        workspace = ROOT / "workspace"
        # Later, JupyterLab restores the tabs that the learner left open.
        first_page = [] if workspace.exists() else [f"--LabApp.default_url={WELCOME}"]
        status = _write_workspace(npulab, workspace, chosen.lang)
        if status:
            return status
        os.chdir(workspace)
        # A borrowed board usually logs one in as root. Jupyter still asks for its token.
        as_root = ["--allow-root"] if os.geteuid() == 0 else []
        ours = jupyter.options(_language_of(workspace), os.environ.get("SHELL") or "sh")
        line = [environment.python, "-m", "jupyterlab", *as_root, *first_page, *ours, *others]
    return os.execv(line[0], line)


def main(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(words(USAGE, USAGE_ZH))
        return 0 if argv else 2
    try:
        return _run(argv[0], argv[1:])
    except (Refusal, OSError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        say("Interrupted. Run this again to go on from here.", "已中断。重新运行即可继续。")
        return 130
