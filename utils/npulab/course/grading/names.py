"""What the name of a file or a folder says about whose it is."""

import re

from npulab.course.grading import trees
from npulab.course.labs import catalogue, work

# What learning platforms put before each of a learner's files. `who` is one learner's, and `rest`
# is the file's own name.
MOODLE = re.compile(
    r"(?P<who>(?P<name>.+)_\d+)_assignsubmission_(?:file|onlinetext)(?:_(?P<rest>.*))?"
)
BLACKBOARD = re.compile(
    r"(?P<who>.+_(?P<name>[^_]+)_attempt_\d{4}(?:-\d\d){5})(?:_(?P<rest>.+)|\.txt)"
)
CANVAS = re.compile(r"(?P<who>(?P<name>[^\W\d_]+)(?:_LATE|_late)?_\d{3,})_\d{3,}_(?P<rest>.+)")

# Containers, boards and clouds give everyone these, and `pack` signs with the login by default.
_SHARED_LOGINS = r"root|admin(istrator)?|user|learner|jovyan|ubuntu|ma[ _-]user|hwhiaiuser"
_NOBODYS = re.compile(
    r"\b(copy\d*|final|new(er)?|old|mine|backup|draft|updates|chapters|untitled\d*|answers?|src"
    rf"|solved|workspace|npulab|notebooks?|labs? ?\d*|v\d+|{_SHARED_LOGINS})\b"
    r"|副本|最终版?|终版|备份|草稿|未命名\d*|实验\d*"
)


def is_a_shared_login(name: str) -> bool:
    return bool(re.fullmatch(_SHARED_LOGINS, name, re.IGNORECASE))


def owner(name: str) -> str:
    """The `li` of `li_row_max.ipynb`."""
    stem = trees.stem_of(name)
    exercise = work.named_in(stem)
    labs = [f"({lab.name[:3]})?{lab.name[3:]}" for lab in catalogue.labs()]
    for known in [exercise.name, *labs] if exercise else labs:
        stem = re.sub(known.replace("_", "[ _-]"), "", stem, flags=re.IGNORECASE)
    return stem.strip(" _-.")


def is_somebodys(name: str) -> bool:
    words = re.sub(r"\(\d+\)|[\W_]", " ", owner(name).lower())
    return bool(_NOBODYS.sub("", words).strip())
