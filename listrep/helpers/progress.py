"""The progress bar of long work. Setting TQDM_DISABLE=1 in the environment hides it."""

import sys
from typing import NoReturn

from tqdm import tqdm

_QUIET_SECONDS = 1.5


def progress_bar(total: int, unit: str, shown: bool) -> "tqdm[NoReturn]":
    """A bar for a terminal or a notebook, which appears once the work has proved long."""
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    if not (shown and sys.stderr and (in_notebook or sys.stderr.isatty())):
        return tqdm(disable=True)
    return tqdm(total=total, unit=f" {unit}", delay=_QUIET_SECONDS, leave=False)
