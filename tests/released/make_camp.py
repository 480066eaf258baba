"""Makes `camp-0.1.0.tar.xz` with the code of release 0.1.0, which is commit 66d4a3b:

    git archive 66d4a3b | tar -x -C OLD
    PYTHONPATH=OLD/utils python tests/released/make_camp.py camp-0.1.0.tar.xz

It holds two workspaces as learners left them, and their class, packed and graded.
"""

import os
import runpy
import sys
import tarfile
import tempfile
from pathlib import Path

import nbformat

from npulab import cli
from npulab.course.labs import catalogue


def run(*arguments):
    assert cli.main(list(arguments)) == 0, arguments


def save(name, source=None, outputs=False):
    """As Jupyter saves it, with `source` in place of the starter."""
    path = name if name.endswith(".ipynb") else catalogue.find(name).notebook
    notebook = nbformat.read(path, 4)
    notebook.metadata.language_info.version = "3.11.7"
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if source:
        code[2].source = source
    if outputs:
        code[0].outputs = [nbformat.v4.new_output("stream", text="an output\n")]
    nbformat.write(notebook, path)


def check_in_the_notebook(name, source):
    script = Path(tempfile.mkdtemp()) / "cell.py"
    script.write_text(
        f"{source}\nimport npulab\nassert npulab.check({name!r})\nnpulab.hint({name!r})"
    )
    runpy.run_path(str(script))


def solution(name):
    return catalogue.find(name).solution


def main(archive):
    top = Path(tempfile.mkdtemp())
    run("init", str(top / "en"), "--lang", "en")
    os.chdir(top / "en")
    save("scale", solution("scale"), outputs=True)
    save("row_max", solution("row_max").replace('-float("inf")', "-100.0"))
    Path("labs/02_first_kernels/kernels.py").write_text(solution("crop"))
    save("crop", "from kernels import crop")
    for name in ("scale", "row_max", "crop"):
        run("check", name)
    save("add_tail", solution("add_tail"))
    for name in ("add_tail", "long_row_sum"):  # The second is never saved.
        check_in_the_notebook(name, solution(name))
    save("gelu")
    save("swiglu", outputs=True)
    save("chapters/04_sigmoid.ipynb")
    save("chapters/02_first_kernels.ipynb", "my_note = 1")
    run("pack", "--name", "english", "-o", str(top / "class/english.zip"))

    run("init", str(top / "zh"), "--lang", "zh")
    os.chdir(top / "zh")
    save("scale", solution("scale"))
    run("check", "scale")
    run("pack", "--name", "学员甲", "-o", str(top / "class/学员甲.zip"))
    run("grade", str(top / "class"), "--target", "cpu", "--lang", "en")

    def anonymous(info):
        if "__pycache__" in info.name:
            return None
        return info.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)

    with tarfile.open(archive, "w:xz") as packed:
        for name in ("en", "zh", "class"):
            packed.add(top / name, name, filter=anonymous)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
