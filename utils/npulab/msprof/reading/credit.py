"""The note that lies beside published tables, so that they are never read as the user's own."""

import dataclasses
import json
from dataclasses import dataclass

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.launches import Launches
from npulab.msprof.reading.sources import Source

FILE_NAME = "published.json"


@dataclass(frozen=True)
class Credit:
    source: str
    chip: str | None = None

    @property
    def text(self) -> str:
        return json.dumps({"published_in": self.source, "chip": self.chip}, indent=1) + "\n"

    def given_to(self, part: Launches) -> Launches:
        profiles = tuple(
            dataclasses.replace(p, provenance="published", tools={**p.tools, "source": self.source})
            for p in part.trace
        )
        note = _("Some of the rows and columns published in {source}.", source=self.source)
        trace = dataclasses.replace(part.trace, profiles=profiles, notes=(note, *part.trace.notes))
        return Launches(trace, part.epoch)


def read(file: Source) -> Credit | None:
    """None for someone else's file of this name."""
    if '"published_in"' not in file.head:
        return None
    try:
        fields = json.loads(file.head)
        return Credit(str(fields["published_in"]), fields["chip"] and str(fields["chip"]))
    except (ValueError, KeyError, TypeError):
        raise InputError(
            _("{file} is damaged, so the source of these figures is unknown.", file=file),
            _("Write the folder again with `npulab.published_folder`."),
        ) from None
