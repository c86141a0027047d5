"""What the user has said about a table: which columns to read, and what they mean."""

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from math import inf
from typing import Any, Self

import numpy as np

from listrep.helpers.arguments import Argument, RefusalError
from listrep.helpers.checks import MAX_ARMS
from listrep.tables.cells import as_text, folded, shown

CHOICES = {
    "holds": ("means", "rates", "percents", "sums", "outcomes"),
    "blank": ("zero", "missing"),
    "decimal": (".", ","),
}
_NEEDS = {"trials": "arm", "subjects": "arm"} | dict.fromkeys(["sd", "se", "holds"], "subjects")
_EXCLUDES = {
    "trials": ("subjects", "subject", "success"),
    "subjects": ("subject",),
    "success": ("sd", "se", "holds"),
    "sd": ("se",),
}
# A refusal suggests no more than so many words at a time.
MOST_WORDS = 100
Words = tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of ``read_arms``, checked, and what a running trial adds to them.

    Args:
        subject: The column of ids.
        labels: The trial's arms.
        reward_range: The least and the greatest outcome that is possible.
        enrolled: The ids that the trial knows. Any other that reads "Total" is queried.
    """

    subject: str = ""
    arm: Words = ()
    reward: Words = ()
    trials: str = ""
    subjects: str = ""
    sd: str = ""
    se: str = ""
    holds: str = ""
    success: Words = ()
    failure: Words = ()
    missing: Words = ()
    blank: str = ""
    skip: Words = ()
    as_is: Words = ()
    sheet: str = ""
    decimal: str = ""
    encoding: str = ""
    labels: Sequence[str] = ()
    reward_range: tuple[float, float] = (-inf, inf)
    enrolled: Container[str] = ()

    @classmethod
    def of(cls, arguments: dict[str, Any], **trial: Any) -> Self:
        kinds = {field.name: field.type for field in fields(cls)}
        lists = {name for name, kind in kinds.items() if kind == Words}
        given: dict[str, Any] = {}
        for name, value in arguments.items():
            if name not in kinds:
                raise TypeError(f"{name} is no argument for reading a table")
            if value is not None:
                words = _words(name, value)
                if len(words) > 1 and name not in lists:
                    raise ValueError(f"{name} must be one name, got {shown(value)}")
                if words[0] not in CHOICES.get(name, words):
                    raise ValueError(f"{name} must be one of {CHOICES[name]}, got {value!r}")
                given[name] = words if name in lists else words[0]
        for name in given:
            if (needed := _NEEDS.get(name, name)) not in given:
                raise refusal("", f"<{name}> must come with <{needed}>")
            for other in given.keys() & _EXCLUDES.get(name, ()):
                raise refusal("", f"<{name}> must not come with <{other}>")
        request = cls(**given, **trial)
        declared = request.success, request.failure, request.missing
        for these, those in combinations([{*map(folded, some)} for some in declared], 2):
            for word in these & those:
                raise ValueError(f"{word!r} must be only one of success, failure and missing")
        if not 1 <= len(request.reward) <= (1 if request.keys else MAX_ARMS):
            remedy = "<reward> must name one column or, with no <arm>, one for each of up to "
            raise refusal("", f"{remedy}{MAX_ARMS:,} arms")
        return request

    @property
    def keys(self) -> list[str]:
        """The columns that say whose result a row holds."""
        return [name for name in (self.subject, *self.arm) if name]

    @property
    def measured(self) -> list[str]:
        """The outcomes' columns, then any spread's, then any that counts the subjects."""
        return [*self.reward, *filter(None, [self.sd, self.se, self.trials, self.subjects])]

    @property
    def declared(self) -> Words:
        return self.success + self.failure + self.missing

    @property
    def tallied(self) -> bool:
        """Whether a row holds an outcome and how many subjects had it."""
        return bool(self.subjects and (self.success or self.holds == "outcomes"))

    @property
    def names(self) -> list[str]:
        return self.keys + self.measured


def _words(name: str, value: object) -> Words:
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else [*value]
    if not all(isinstance(item, str | int | float | np.generic) for item in items):
        raise TypeError(f"{name} must be a name or a list of names, got {shown(value)}")
    words = tuple(map(as_text, items))
    if not words or not all(words):
        raise ValueError(f"{name} must not be blank, got {shown(value)}")
    return words


def refusal(problem: str, remedy: str, **values: str | Sequence[str]) -> RefusalError:
    """In the remedy, <holds=sums> is an argument, and <skip> one whose value is in values."""
    parts: list[str | Argument] = [problem]
    for text, name, literal in re.findall(r"([^<]+)|<(\w+)(?:=(.+?))?>", remedy):
        value = literal or values.get(name)
        parts.append(text or Argument(name, value[0] if value and len(value) == 1 else value))
    return RefusalError(*parts)
