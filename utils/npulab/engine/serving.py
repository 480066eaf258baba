"""A worker's own side: it runs jobs until its host goes."""

import os
import pickle
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

from npulab.errors import NpulabError, our_work


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # tl.static_print must not write into the answers.
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        for part in _parts(*pickle.load(sys.stdin.buffer)):
            sys.stdout.flush()
            pickle.dump(part, answers, protocol=5)
            answers.flush()


def _parts(job: str, arguments: tuple[Any, ...], variables: dict[str, str]) -> Iterator[Any]:
    os.environ.update(variables)
    try:
        with our_work():
            yield from pkgutil.resolve_name(job)(*arguments)
    except NpulabError as error:
        yield {"raised": error}
    yield None
