"""A short search, for a launch whose findings other settings might cure."""

import dataclasses
import functools
import time
from pathlib import Path

from npulab import storage
from npulab.diagnose import diagnose
from npulab.diagnose.tried import CURED_BY_SETTINGS
from npulab.launching.launch import Launch
from npulab.results import Profile, Trial
from npulab.system import cache, variables
from npulab.targets import Target
from npulab.targets.cpu import Cpu
from npulab.targets.support.trials import Reference
from npulab.tuning.search import Search
from npulab.tuning.tuner import other_grid

SECONDS_VARIABLE = "NPULAB_TRIAL_SECONDS"
_SECONDS, _MOST_TRIES = 15.0, 5
# The emulator would not get through more in that time.
_MOST_BYTES = 2**27


class Trials:
    """Those of one call or script, which share its seconds."""

    def __init__(self) -> None:
        self._left = variables.number(SECONDS_VARIABLE, _SECONDS)
        # What was found earlier costs no time, so it is looked up after the seconds are spent too.
        self._is_on = self._left > 0
        self._made: dict[tuple[str, float | None], Trial | None] = {}

    def add_to(self, profile: Profile, launch: Launch, target: Target) -> Profile:
        """`launch` has not run yet."""
        key = launch.likeness, profile.duration_us
        if key not in self._made and self._is_on:
            began = time.monotonic()
            self._made[key] = _trial(profile, launch, target, began + self._left)
            self._left -= time.monotonic() - began
        trial = self._made.get(key)
        return dataclasses.replace(profile, trial=trial) if trial else profile


@functools.cache
def _our_code() -> str:
    """The search and the rules. The launch's own estimate stands for the model and the compiler."""
    package = Path(__file__).parents[1]
    files = sorted(f for part in ("tuning", "diagnose") for f in (package / part).rglob("*.py"))
    return cache.code_digest(files)


def _trial(profile: Profile, launch: Launch, target: Target, deadline: float) -> Trial | None:
    rules = {finding.rule for finding in diagnose(profile).findings} & CURED_BY_SETTINGS
    if not rules or sum(use.size_bytes or 0 for use in profile.tensors) > _MOST_BYTES:
        return None
    freed = other_grid(launch, target) or launch
    facts = (
        launch.fingerprint(),
        str(freed.launcher.grid) * (freed is not launch),
        profile.duration_us,
    )
    entry = cache.entry("estimates", ("trial", _our_code(), facts, target.chip, target.cann))
    if (saved := cache.recall(entry)) is not None:
        return Trial(**saved | {"remaining": tuple(saved["remaining"])}) if saved else None
    if time.monotonic() >= deadline:
        return None
    model = Cpu(target.chip, target.cann)
    # Half of the time is kept for the emulator.
    searching_until = (time.monotonic() + deadline) / 2
    search = Search(freed, model, Reference(launch, deadline), searching_until, _MOST_TRIES)
    search.run()
    if trial := _gain(search, profile, launch):
        cache.remember(entry, {"remaining": [], **storage.plain(trial), "settings": trial.settings})
    elif not (search.cut_short or search.unchecked):
        cache.remember(entry, {})
    return trial


def _gain(search: Search, profile: Profile, launch: Launch) -> Trial | None:
    best, freed = search.best, search.launch
    if (
        not (best.profile and best.launch)
        or best.us >= (profile.duration_us or 0)
        or not search.agrees(best)
    ):
        return None
    changed = {n: v for n, v in best.settings.items() if v != launch.constexprs.get(n)}
    grid = (
        str(freed.launcher.grid)
        if freed is not launch and best.launch.grid != launch.grid
        else None
    )
    remaining = tuple(sorted({finding.rule for finding in diagnose(best.profile).findings}))
    return Trial(changed, best.us, remaining, grid) if changed or grid else None
