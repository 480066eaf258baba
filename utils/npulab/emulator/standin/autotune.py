"""Autotuning with no board: configs are ranked by an estimate, and no trial computes values."""

import functools
import importlib
import inspect
import math
from collections.abc import Callable
from typing import Any

import triton
from triton.runtime.autotuner import Autotuner

from npulab import session
from npulab.emulator.standin import profiler, tiling
from npulab.emulator.standin.notes import note
from npulab.errors import CompileError, SetupError
from npulab.language import _
from npulab.launching import capture, later_releases
from npulab.launching.learner import learners_line
from npulab.launching.tensors import is_tensor
from npulab.system import modules


def _trial(tuner: Any, *args: Any, config: Any, **given: Any) -> list[float]:
    """In place of Triton's median and quantiles in ms. Of equal configs it takes the first."""
    launches = capture.launches_of(lambda: tuner.fn.run(*args, **given, **config.all_kwargs()))
    try:
        return [capture.runner().rank(launches) / 1000] * 3
    except CompileError:
        return [math.inf] * 3


def _for_each_chip(run: Callable[..., Any]) -> Callable[..., Any]:
    """One chip's winner must not be taken for another's."""

    @functools.wraps(run)
    def running(tuner: Any, *args: Any, **kwargs: Any) -> Any:
        winners = vars(tuner).setdefault("_npulab_winners", {})
        tuner.cache = winners.setdefault(session.chip(), {} if winners else tuner.cache)
        return run(tuner, *args, **kwargs)

    return running


def _profile(tuner: Any, *args: Any, **kwargs: Any) -> None:
    profiler.Profile().stop()


class AutoTilingTuner(Autotuner):
    """What `triton.autotune` gives once `triton.backends.ascend.runtime` is imported. With no
    configs it makes its own, for the constexprs that the launch leaves out."""

    def __init__(self, fn: Any, configs: Any, key: Any, hints: Any, **settings: Any) -> None:
        axes = key if isinstance(key, dict) else dict(zip("xyzwvt", key, strict=False))
        names = list(key.values() if isinstance(key, dict) else key)
        super().__init__(fn, fn.arg_names, configs, names, **settings)
        self._given = list(configs or ())
        self._generates = not configs or hints.get("auto_gen_config", False)
        hinted = (hints.get(role) or {} for role in ("split_params", "tiling_params"))
        # An axis that is reduced has an "r" before its letter.
        lengths = {axis.removeprefix("r"): name for axis, name in axes.items()}
        self._hinted = {
            parameter: lengths.get(axis.removeprefix("r"), axis)
            for role in hinted
            for axis, parameter in role.items()
        }

    def run(self, *args: Any, **kwargs: Any) -> Any:
        configs = self._generated(args, kwargs) if self._generates else []
        # The launch's own options win over a config's defaults.
        self.configs = [_Without(c, frozenset(kwargs)) for c in configs + self._given]
        return super().run(*args, **kwargs)

    def _generated(self, args: tuple, kwargs: dict[str, Any]) -> list[Any]:
        kernel, supplied = self.fn, set()
        while not isinstance(kernel, triton.JITFunction):
            supplied |= set(getattr(kernel, "values", ()))  # By `triton.heuristics`.
            kernel = kernel.fn
        given = dict(zip(self.arg_names, args, strict=False)) | kwargs
        wanted = (p.name for p in kernel.params if not p.has_default)
        missing = [name for name in wanted if name not in given and name not in supplied]
        grid = kwargs["grid"]
        try:
            sizes = tiling.candidates(
                kernel.src,
                missing,
                {name: given[name] for name in self.keys if isinstance(given.get(name), int)},
                self._hinted,
                lambda sizes: math.prod(grid(given | sizes) if callable(grid) else grid),
                max((v.element_size() for v in given.values() if is_tensor(v)), default=4),
            )
        except LookupError as unknown:
            raise SetupError(
                _("npulab's autotuner cannot tell which axis {names} divides.", names=unknown),
                _("Pass a value, list configs, or name the axes in the autotuner's hints."),
                location=learners_line(),
                fault="not-emulated",
            ) from None
        if missing:
            note(_("npulab chose the tile sizes by estimate. A board's tuner may choose others."))
        return [triton.Config(choice) for choice in sizes]


class _Without(triton.Config):
    def __init__(self, config: Any, names: frozenset[str]) -> None:
        self.__dict__ = dict(vars(config))
        self._left_out = names - config.kwargs.keys()

    def all_kwargs(self) -> dict[str, Any]:
        return {n: value for n, value in super().all_kwargs().items() if n not in self._left_out}


def autotune(
    configs: Any,
    key: Any,
    prune_configs_by: Any = None,
    reset_to_zero: Any = None,
    restore_value: Any = None,
    pre_hook: Any = None,
    post_hook: Any = None,
    *timing: Any,
    hints: Any = None,
    **more_timing: Any,
) -> Callable[[Any], AutoTilingTuner]:
    return functools.partial(
        AutoTilingTuner,
        configs=configs,
        key=key,
        hints=hints or {},
        prune_configs_by=prune_configs_by,
        reset_to_zero=reset_to_zero,
        restore_value=restore_value,
        pre_hook=pre_hook,
        post_hook=post_hook,
    )


def _fill_runtime(module: Any) -> None:
    triton.autotune = module.autotune = autotune
    module.AutoTilingTuner = AutoTilingTuner


def _fill_libentry(module: Any) -> None:
    module.libentry = lambda: lambda kernel: kernel


def _taking_ascend_options(start: Callable[..., None]) -> Callable[..., None]:
    """Upstream Triton's Config refuses them."""
    known = inspect.signature(start).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in known.values()):
        return start

    @functools.wraps(start)
    def starting(config: Any, kwargs: dict[str, Any], *args: Any, **options: Any) -> None:
        ascend = {name: options.pop(name) for name in options.keys() - known}
        start(config, kwargs | ascend, *args, **options)

    return starting


def _launch_afresh(entry: Any, *args: Any, **kwargs: Any) -> Any:
    """libentry saves host time by calling a kept binary, and there is none here."""
    return entry.fn.run(*args, **kwargs), {}


def _saving_nothing(decorator: Callable[..., Any]) -> Callable[..., Any]:
    """A later Triton's autotuner can be asked to keep its winners on disk."""

    @functools.wraps(decorator)
    def decorating(*args: Any, cache_results: bool = False, **kwargs: Any) -> Any:
        return decorator(*args, **kwargs)

    return decorating


@functools.cache
def install() -> None:
    triton.autotune = _saving_nothing(triton.autotune)
    Autotuner._bench = _trial
    Autotuner.run = _for_each_chip(Autotuner.run)
    Autotuner._profile = _profile
    triton.Config.__init__ = _taking_ascend_options(triton.Config.__init__)
    tuners = (later_releases.TUNER, f"{later_releases.TUNER}.autotuner")
    modules.supply(dict.fromkeys(tuners, _fill_runtime).get, first=True)
    modules.supply({"triton.runtime.libentry": _fill_libentry}.get)
    libentry = importlib.import_module("triton.runtime.libentry")
    if not hasattr(libentry, "LibEntry"):
        return
    libentry.LibEntry.run = _launch_afresh
    # A winner by estimate must not be saved where a board would later read it.
    libentry.LibTuner.store = libentry.LibTuner.preload = lambda tuner: None
