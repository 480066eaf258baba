"""A released address: notebooks in learners' workspaces import this."""

from npulab.figures.pipes import PIPE_COLOURS

__all__ = ["PIPE_COLOURS"]
