"""Time-outs, Ctrl-C, the lock, folders and names."""

import dataclasses
import fcntl
import os
import re
import stat
import threading

import psutil
import pytest

from board.kernels import add_launch
from npulab.errors import InputError, SetupError
from npulab.msprof.running import command, folders, lock, names
from npulab.system import cache, process


def survivors(log):
    pids = map(int, re.search(r"pids (.*)", log)[1].split())
    left = []
    for pid in pids:
        try:
            psutil.Process(pid).wait(0.5)
        except psutil.NoSuchProcess:
            pass
        except psutil.TimeoutExpired:
            left += [pid] if psutil.Process(pid).status() != psutil.STATUS_ZOMBIE else []
    return left


def is_free(device):
    with open(lock.lock_file(device)) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@pytest.fixture
def hanging(machine, monkeypatch):
    machine.play("hang")
    monkeypatch.setattr(process, "GRACE_S", 0.1)
    return machine


def test_a_time_out_ends_every_process_and_keeps_the_log(hanging):
    with pytest.raises(SetupError, match="stopped after 3 s") as caught:
        dataclasses.replace(hanging.npu, timeout_s=3).profile([add_launch(1)])
    assert survivors(caught.value.log) == []
    assert is_free(2)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_senseless_time_limit_is_refused(machine, seconds):
    with pytest.raises(InputError, match="time limit"):
        dataclasses.replace(machine.npu, timeout_s=seconds).profile([add_launch(1)])


def test_ctrl_c_ends_every_process_and_keeps_the_log(hanging, monkeypatch, capsys):
    def interrupt_once_hanging(command_line, *, log, tick, **keywords):
        def look():
            if "pids" in log.read_text():
                raise KeyboardInterrupt

        return process.run_logged(command_line, log=log, tick=look, **keywords)

    monkeypatch.setattr(command, "run_logged", interrupt_once_hanging)
    with pytest.raises(KeyboardInterrupt):
        hanging.npu.profile([add_launch(1)])
    with open(re.search(r"kept in (.*)\.\n", capsys.readouterr().err)[1]) as log:
        assert survivors(log.read()) == []
    assert is_free(2)


def test_learners_queue_for_a_device(bare):
    inside = threading.Event()

    def second_learner():
        with lock.device_lock(0):
            inside.set()

    with lock.device_lock(0), lock.device_lock(0), lock.device_lock(1):
        other = threading.Thread(target=second_learner)
        other.start()
        assert not inside.wait(0.3)
    assert inside.wait(30)
    other.join()
    assert is_free(0)


def test_any_user_can_take_the_lock_whatever_its_makers_umask(bare):
    before = os.umask(0o077)
    try:
        with lock.device_lock(0) as descriptor:
            assert fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY
    finally:
        os.umask(before)
    assert stat.S_IMODE(lock.lock_file(0).stat().st_mode) == 0o444


def test_a_lock_folder_that_is_missing_is_named(bare, monkeypatch):
    monkeypatch.setenv("NPULAB_LOCK_DIR", str(bare.root / "nowhere"))
    with pytest.raises(SetupError, match="NPULAB_LOCK_DIR"), lock.device_lock(0):
        pass


def test_only_the_newest_runs_are_kept(tmp_path, monkeypatch):
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "LIMIT_BYTES", 3500)
    for _ in range(6):
        with folders.run_folder() as folder:
            assert stat.S_IMODE(folder.path.stat().st_mode) == 0o700
            folder.log.write_text("-" * 1000)
    assert len(os.listdir(tmp_path / "runs")) == 3
    assert folder.log.exists()


LONG = "a" * 10 + "b" * 49


@pytest.mark.parametrize(
    ("reported", "owner"),
    [
        ("add", "add"),
        ("add_mix_aic", "add"),
        ("add_0_mix_aiv", "add"),
        ("add_2", "add_2"),
        ("add_2_mix_aic", "add_2"),
        ("add_v2", None),
        ("b" * 49, LONG),
        (LONG, LONG),
    ],
)
def test_whose_name_it_is(reported, owner):
    assert names.owner_of(reported, ["add", "add_2", LONG]) == owner


def test_the_filter_holds_only_what_msprof_accepts():
    assert names.kernel_filter(["add", LONG, "add"]) == f"add|{LONG}|{'b' * 49}"
    assert re.fullmatch(r"\*+_kernel\*", names.kernel_filter(["加法_kernel"]))
    assert names.kernel_filter(f"kernel_number_{n}" for n in range(100)) == "*"
