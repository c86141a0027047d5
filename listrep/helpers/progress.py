"""The progress bar of long work. Setting TQDM_DISABLE=1 in the environment hides it."""

import sys
from collections.abc import Iterable
from typing import NoReturn, TypeVar

from tqdm import tqdm

_QUIET_SECONDS = 1.5

Item = TypeVar("Item")


def progress_bar(total: int, unit: str, shown: bool) -> "tqdm[NoReturn]":
    """A bar for a terminal or a notebook, which appears once the work has proved long."""
    if not (shown and _is_watched()):
        return tqdm(disable=True)
    return tqdm(total=total, unit=f" {unit}", delay=_QUIET_SECONDS, leave=False)


def with_progress(items: Iterable[Item], unit: str) -> Iterable[Item]:
    """The same for items whose number is not known: it counts them as they pass."""
    if not _is_watched():
        return items
    return tqdm(items, unit=f" {unit}", delay=_QUIET_SECONDS, leave=False)


def _is_watched() -> bool:
    in_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return bool(sys.stderr and (in_notebook or sys.stderr.isatty()))
