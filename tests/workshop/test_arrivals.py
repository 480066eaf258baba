"""A class as it arrives: each thing in the folder gets a row or a reason."""

import io
import json
import os
import tarfile
import zipfile

import pytest

from labs import learner
from npulab.course.grading import arrivals, submissions, trees
from npulab.course.labs import catalogue

SCALE, CROP = (catalogue.find(name).notebook for name in ("scale", "crop"))
A, B = (learner.answered(name).encode() for name in ("scale", "crop"))
CODE = catalogue.find("scale").solution.encode()
WORKSPACE = {SCALE: A, CROP: B}
BOTH = ["scale", "crop"]


def zipped(files, encoding=None, method=zipfile.ZIP_DEFLATED):
    """With `encoding`, the names are in it and the zip does not say so, as on Windows."""
    buffer, names = io.BytesIO(), {}
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for number, (name, data) in enumerate(files.items()):
            if encoding:
                stand_in = str(number).ljust(len(name.encode(encoding)), "#")
                names[stand_in.encode()], name = name.encode(encoding), stand_in
            archive.writestr(name, data)
    whole = buffer.getvalue()
    for stand_in, name in names.items():
        whole = whole.replace(stand_in, name)
    return whole


def tarred(files, encoding="utf-8"):
    buffer = io.BytesIO()
    with tarfile.open(
        None, "w:gz", buffer, format=tarfile.GNU_FORMAT, encoding=encoding
    ) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            if isinstance(data, str):
                info.type, info.linkname, data = tarfile.SYMTYPE, data, b""
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def under(folder, files):
    return {f"{folder}{name}": data for name, data in files.items()}


def packed(name, **more):
    manifest = json.dumps({"format": 1, "learner": name} | more)
    return zipped({"submission.json": manifest, **WORKSPACE})


@pytest.fixture
def arrive(tmp_path):
    def arrive(files):
        for name, data in files.items():
            (tmp_path / "class" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "class" / name).write_bytes(data)
        (tmp_path / "scratch").mkdir()
        hand_ins, skipped = arrivals.sort(
            tmp_path / "class", tmp_path / "scratch", tmp_path / "out"
        )
        return list(map(submissions.inventory, hand_ins)), skipped

    return arrive


def rows(inventories):
    return sorted(
        (one.submission.learner, [name for name, some in one.candidates.items() if some])
        for one in inventories
    )


MOODLE = "_assignsubmission_file"
CHECKOUT = {"_toc.yml": b"", "solutions/04_sigmoid/gelu.py": b"def gelu(x): pass"}
ONE_LEARNER = {
    "a workspace in a folder": under("li/workspace/", WORKSPACE),
    "a lab's folder": under("li/02_first_kernels/", {"scale.ipynb": A, "crop.ipynb": B}),
    "loose notebooks": {"li/第一题.ipynb": A, "li/第二题.ipynb": B},
    "copies": {"li/scale.ipynb": A, "li/scale_fast.ipynb": A, "li/old/crop.ipynb": B},
    "a folder an exercise": {"li/scale/a.ipynb": A, "li/crop/a.ipynb": B},
    "signed notebooks": {"li_scale.ipynb": A, "li-crop.ipynb": B},
    "a notebook beside a workspace": {f"li/workspace/{SCALE}": A, "li/crop.ipynb": B},
    "a tar": {"li.tar.gz": tarred(under("./", WORKSPACE))},
    "a tar called zip": {"li.ZIP": tarred(WORKSPACE)},
    "a checkout": {"li.zip": zipped(under("npulab/", CHECKOUT | under("workspace/", WORKSPACE)))},
    "backslashes": {
        "li.zip": zipped({f"C:/w/{k}".replace("/", "\\"): v for k, v in WORKSPACE.items()})
    },
    "a Mac's zip": {"li.zip": zipped(WORKSPACE | under("__MACOSX/", {"labs/._scale.ipynb": b"x"}))},
    "updates": {"li.zip": zipped({SCALE: A, f"updates/{CROP}": B})},
    "an old zip inside": {"li.zip": zipped(WORKSPACE | {"li.zip": packed("older")})},
    "a zip in a zip": {"a.zip": zipped({"b.zip": packed("li")})},
    "a zip a lab": {"li/lab2.zip": zipped({"a.ipynb": A}), "li/lab3.zip": zipped({"a.ipynb": B})},
    "Moodle": {f"Li Ming_12{MOODLE}/x.zip": packed("li")},
    "Moodle, flat": under(f"li_12{MOODLE}_", {"a.zip": zipped({SCALE: A}), "b.ipynb": B}),
    "Canvas": {"li_1001_5001_a.ipynb": A, "li_1001_5002_b.ipynb": B},
    "Blackboard": under(
        "Lab 2_li_attempt_2026-03-01-09-30-00", {"_a.ipynb": A, "_b.ipynb": B, ".txt": b""}
    ),
    "Moodle, handed in twice": under(
        f"li_12{MOODLE}/", {"a.zip": zipped({SCALE: A}), "a (1).zip": packed("li")}
    ),
    "Moodle, signed root": {f"li_12{MOODLE}/root.zip": packed("root")},
    "Chaoxing, signed jovyan": {"li.zip": zipped({"li.doc": b"", "jovyan.zip": packed("jovyan")})},
    "two experiments": under(
        "li/", {"scale.ipynb": A, "scale_fast.ipynb": A, "scale_slow.ipynb": A, "crop.ipynb": B}
    ),
    "a notebook and its modules": under(
        "li/", {"a.ipynb": A, "kernels.py": CODE, "lib/more.py": CODE, "b.ipynb": B}
    ),
    "a damaged manifest": {"li.zip": zipped(WORKSPACE | {"submission.json": "{"})},
}


@pytest.mark.parametrize("files", ONE_LEARNER.values(), ids=ONE_LEARNER)
def test_one_learners_work_is_one_row(arrive, files):
    assert rows(arrive(files)[0]) == [("li", BOTH)]


SEVERAL = {
    "zips in a folder": {"monday/a.zip": packed("li"), "monday/b.zip": packed("wang")},
    "one unpacked where it lay": under(
        "monday/",
        {
            "submission.json": b'{"format": 1, "learner": "li"}',
            "z.zip": packed("wang"),
            **WORKSPACE,
        },
    ),
    "a download": {
        "all.zip": zipped(
            {
                f"x/li_1{MOODLE}/a.zip": zipped(WORKSPACE),
                f"x/wang_2{MOODLE}/a.zip": zipped(WORKSPACE),
            }
        )
    },
    "folders in a tar": {"all.tgz": tarred(under("li/", WORKSPACE) | under("wang/", WORKSPACE))},
    "loose folders": under(
        "a/",
        {
            f"{who}/{n}.ipynb": d
            for who in ("li", "wang")
            for n, d in zip(BOTH, (A, B), strict=True)
        },
    ),
    "signed notebooks": under(
        "a/",
        {
            f"{who}_{n}.ipynb": d
            for who in ("li", "wang")
            for n, d in zip(BOTH, (A, B), strict=True)
        },
    ),
}


@pytest.mark.parametrize("files", SEVERAL.values(), ids=SEVERAL)
def test_several_learners_are_never_one_row(arrive, files):
    assert rows(arrive(files)[0]) == [("li", BOTH), ("wang", BOTH)]


CLASSES = {
    "a class and a student's number": {"cs_2101_7001_li.ipynb": A, "cs_2101_7002_wang.ipynb": A},
    "the same, packed": {"cs_2101_7001_a.zip": packed("li"), "cs_2101_7002_b.zip": packed("wang")},
    "Python files": {"li.py": CODE, "wang.py": CODE},
    "Python files in folders": {"li/homework.py": CODE, "wang/homework.py": CODE},
    "a folder and a notebook": {"li/a.ipynb": A, "wang.ipynb": A},
    "one who did not sign": {f"{who}.ipynb": A for who in ("li", "wang", "zhao", "scale")},
}


@pytest.mark.parametrize("files", CLASSES.values(), ids=CLASSES)
def test_a_class_in_an_archive_has_a_row_for_each_thing(arrive, files):
    inventories, _skipped = arrive({"all.zip": zipped(files)})
    assert len({one.submission.learner for one in inventories}) == len(files)
    assert all(one.candidates["scale"] for one in inventories)


def test_one_learners_two_zips_do_not_hide_that_a_class_is_canvass(arrive):
    files = {f"li_1001_500{n}_{n}.zip": zipped(WORKSPACE) for n in (1, 2)}
    for who in ("wang_1002", "zhao_1003"):
        files |= {f"{who}_5003_a.ipynb": A, f"{who}_5004_b.ipynb": B}
    assert rows(arrive(files)[0]) == [(who, BOTH) for who in ("li", "wang", "zhao")]


def test_a_workspace_given_as_the_class_is_one_row_beside_those_put_into_it(arrive):
    files = {".npulab/workspace.json": b"{}", "chapters/a.ipynb": b"", "mine/scale.py": CODE}
    files |= {f"updates/{CROP}": B, "li.zip": packed("li"), f"wang/{SCALE}": A}
    assert rows(arrive(files)[0]) == [("class", BOTH), ("li", BOTH), ("wang", ["scale"])]


@pytest.mark.parametrize("names", [("1", "2"), ("01", "02"), ("student1", "student2")])
@pytest.mark.parametrize("form", ["{}.ipynb", "{}/scale.ipynb", "{}_scale.ipynb"])
def test_learners_known_by_a_number_are_told_apart(arrive, names, form):
    files = {"all.zip": zipped({form.format(name): A for name in names})}
    assert rows(arrive(files)[0]) == [(name, ["scale"]) for name in names]


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("names", [("张三", "李四"), ("王芳", "赵強")])
def test_chinese_names_are_read_as_they_were_meant(arrive, encoding, names):
    files = {f"{name}/作业.ipynb": A for name in names}
    on_disk = {os.fsdecode("陈静.ipynb".encode(encoding)): A}
    archives = {"a.zip": zipped(files, encoding), "b.tgz": tarred(files, encoding)}
    assert [who for who, _ in rows(arrive(archives | on_disk)[0])] == sorted([*names * 2, "陈静"])


def test_all_that_cannot_be_graded_has_its_reason(arrive, monkeypatch):
    monkeypatch.setattr(trees, "INNER", trees.Allowance(mib=1, entries=20))
    nested = packed("deep")
    for _ in range(trees.DEEPEST_ARCHIVE):
        nested = zipped({"a.zip": nested})
    locked = bytearray(packed("locked"))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    things = {
        "fine.zip": (packed("fine"), ""),
        "empty.zip": (b"", "empty or damaged"),
        "cut.zip": (packed("cut")[:500], "cannot be unpacked"),
        "cut.tgz": (tarred(WORKSPACE)[:900], "cannot be unpacked"),
        "li.rar": (b"Rar!\x1a\x07\x00", "RAR"),
        "locked.zip": (bytes(locked), "password"),
        "bzip.zip": (zipped(WORKSPACE, method=zipfile.ZIP_BZIP2), "ordinary zip"),
        "large.zip": (zipped({"a.txt": bytes(2 << 20)}), "more than 1 MiB"),
        "many.zip": (zipped({f"{n}.txt": "" for n in range(21)}), "20 files"),
        "nested.zip": (nested, "4 deep"),
        "deep.zip": (zipped({"a/" * 2000 + "scale.ipynb": A}), "16 deep"),
        "link.tgz": (tarred({"scale.ipynb": "../scale.ipynb"}), "link"),
        "photos.zip": (zipped({"a.png": ""}), "no lab notebook"),
        "broken.ipynb": (A[:100], "not a readable notebook"),
    }
    files = {name: data for name, (data, _why) in things.items()} | {"list.xlsx": b""}
    inventories, skipped = arrive({"all.zip": zipped(files), "notes.pdf": b"", ".DS_Store": b""})
    problems = {one.submission.name: one.submission.problem for one in inventories}
    assert len(problems) == len(things) and problems["all.zip/fine.zip"] == ""
    assert {n: why for n, (_, why) in things.items() if why not in problems[f"all.zip/{n}"]} == {}
    assert [thing.name for thing in skipped] == ["all.zip/list.xlsx", "notes.pdf"]


def test_no_name_in_an_archive_reaches_the_disk(arrive, tmp_path):
    strays = {"../../up.py": b"", f"{tmp_path}/absolute.py": b"", "x" * 5000 + ".py": b""}
    archives = {"a.zip": zipped(WORKSPACE | strays), "b.tgz": tarred(WORKSPACE | strays)}
    assert rows(arrive(archives)[0]) == [("a", BOTH), ("b", BOTH)]
    assert not list(tmp_path.rglob("*.py"))
    assert all(path.name.isdigit() for path in (tmp_path / "scratch").rglob("*"))


def test_a_link_in_a_folder_is_not_followed(arrive, tmp_path):
    (tmp_path / "class/wang").mkdir(parents=True)
    (tmp_path / "class/wang/labs").symlink_to("../li/labs")
    (tmp_path / "class/wang/again").symlink_to(".")
    inventories, _skipped = arrive(under("li/", WORKSPACE))
    assert rows(inventories) == [("li", BOTH), ("wang", [])]
    assert "link" in inventories[1].submission.problem


def test_language_and_nickname_are_the_learners_own(arrive):
    record = json.dumps({"format": 1, "lang": "zh", "files": {}, "nickname": "小李"}).encode()
    chinese = A.replace(b'lang=\\"en', b'lang=\\"zh')
    files = {"a/.npulab/workspace.json": record, f"a/{SCALE}": A, "b.ipynb": chinese}
    files |= {f"c{n}.zip": packed("c", nickname=v) for n, v in enumerate(["a\nb", "x" * 31, 7])}
    said = [(one.submission.lang, one.submission.nickname) for one in arrive(files)[0]]
    assert sorted(said) == [*[("en", "")] * 3, ("zh", ""), ("zh", "小李")]


def test_what_was_guessed_or_left_shut_is_said(arrive):
    files = {"a/scale.ipynb": A, "a/scale (1).ipynb": A.replace(b"4096", b"2048")}
    files |= {f"b/{SCALE}": A, "b/li.zip": packed("li")}
    files |= {f"c/{SCALE}": A, f"c/li/{SCALE}": A.replace(b"4096", b"2048")}
    assert [one.submission.notes for one in arrive(files)[0]] == [
        ["These were taken as one learner's: scale (1).ipynb, scale.ipynb."],
        ["li.zip is inside a workspace, so it was not opened."],
        [f"These were taken as one learner's: {SCALE}, li/{SCALE}."],
    ]
