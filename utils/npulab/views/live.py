"""The explorer's driver on a live kernel: ipywidgets, evaluating on demand."""

from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from npulab.errors import NpulabError
from npulab.language import _
from npulab.sweeps import Point
from npulab.views import memory, positions
from npulab.views.markup import View, join, note
from npulab.views.positions import Axes, Evaluate, Position


class LiveExplorer:
    """Displays as its `widget`. A board is only used when the reader asks for it."""

    def __init__(
        self,
        axes: Axes,
        evaluate: Evaluate,
        ahead: list[Position],
        first: Position,
        measured: bool,
        code: Callable[[], object],
    ) -> None:
        self._axes = axes
        self._evaluate = evaluate
        self._measured = measured
        self._known: dict[Position, Point] = {}
        self._learn(ahead)
        self._code, self._first_code = code, code()
        self.sliders = {
            name: ipywidgets.SelectionSlider(
                options=[(str(value), i) for i, value in enumerate(values)],
                value=index,
                description=name,
                # Dragging past a value must not queue a compilation for it.
                continuous_update=measured,
                style={"description_width": f"{max(map(len, axes)) + 4}ch"},
                layout={"width": "min(36em, 96%)"},
            )
            for (name, values), index in zip(axes.items(), first, strict=True)
        }
        self.button = ipywidgets.Button(description=_("Measure"), button_style="primary")
        self.picture = ipywidgets.HTML()
        controls = [*self.sliders.values(), *([self.button] if measured else [])]
        self.widget = ipywidgets.VBox([*controls, self.picture])
        for slider in self.sliders.values():
            slider.observe(self._moved, "index")
        self.button.on_click(lambda _button: self._update(may_run=True))
        self._moved()

    @property
    def _position(self) -> Position:
        return tuple(slider.index for slider in self.sliders.values())

    def _learn(self, wanted: list[Position]) -> None:
        points = self._evaluate([positions.settings_at(self._axes, at) for at in wanted])
        for point in points:
            asked = (at for at in wanted if positions.settings_at(self._axes, at) == point.settings)
            self._known.update(dict.fromkeys(asked, point))

    def _moved(self, _change: object = None) -> None:
        self._update(may_run=not self._measured)

    def _update(self, may_run: bool) -> None:
        # An exception in a widget's callback goes to a log that no learner reads.
        try:
            self._show(self._view_here(may_run))
        except NpulabError as problem:
            self._show(memory.error(problem))
        except Exception as problem:
            self._show(memory.error(NpulabError(f"{type(problem).__name__}: {problem}")))
        except KeyboardInterrupt:
            self._show(note(_("Stopped. Move a slider to go on.")))
        finally:
            self.picture.remove_class("n-waiting")
            self.button.disabled = False

    def _view_here(self, may_run: bool) -> View:
        if self._code() != self._first_code:
            return note(
                _(
                    "The kernel or its launcher has changed since these sliders were made. "
                    "Run this cell again to time the new one."
                )
            )
        position = self._position
        if position not in self._known:
            if not may_run:
                return note(_("This setting has not been measured. Press Measure to run it."))
            self.button.disabled = True
            self.picture.add_class("n-waiting")
            self._learn([position])
        return positions.draw(self._axes, self._known, position)

    def _show(self, view: View) -> None:
        self._view = view
        self.picture.value = view.html

    def _ipython_display_(self) -> None:
        """JupyterLab shows a widget that has lost its kernel as an error, and ignores the picture
        saved with it. So a hidden copy goes before it, which the style sheet shows in that case."""
        asleep = View(join(note(_("Run this cell to move the sliders.")).body, self._view.body), "")
        hidden = f'<div class="n-asleep" style="display:none">{asleep.html}</div>'
        display({"text/html": hidden, "text/plain": ""}, raw=True)
        display(self._repr_mimebundle_(), raw=True)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        """With a still picture too, for a saved notebook that is read without its kernel."""
        bundle = self.widget._repr_mimebundle_(**options)
        return {**bundle, "text/html": self._view.html, "text/plain": repr(self)}

    def __repr__(self) -> str:
        return repr(self._view)
