"""What a table of results says: row by row, and for each arm."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from listrep.helpers import user_text
from listrep.helpers.arrays import Floats, Integers, read_only
from listrep.helpers.grouping import members
from listrep.rewards.resampled import Resampled
from listrep.rewards.sums import Sums


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class ArmResults:
    """Each arm's outcomes in summary, as :func:`read_arms` returns them. It shows as a table.

    Args:
        labels: The arms' names, in the order in which they first appear.
        counts: How many outcomes each arm has, blanks aside.
        totals: The sum of each arm's outcomes.
        variances: Each arm's sample variance, with divisor n − 1. It is NaN for an arm
            with a single outcome, and for a table of means with no standard deviations.
        lowest: The least outcome of any arm. A table of means gives its least mean.
        highest: The greatest outcome of any arm, or the greatest mean.
        binary: Whether every outcome is 0 or 1.
        n_blank: How many blank outcomes were skipped.
    """

    labels: tuple[str, ...]
    counts: Integers
    totals: Floats
    variances: Floats
    lowest: float
    highest: float
    binary: bool
    n_blank: int
    # Each arm's distinct outcomes, and how often each was seen.
    _seen: tuple[tuple[Floats, Integers], ...] = field(default=(), repr=False)

    @property
    def means(self) -> Floats:
        """Each arm's mean outcome."""
        return np.asarray(self.totals / self.counts)

    def bandit(self) -> Resampled:
        """A bandit whose every pull of an arm draws one of that arm's outcomes at random."""
        seen = self._seen
        if self.binary:
            wins = np.rint(self.totals).astype(np.int64)
            tallies = np.stack([self.counts - wins, wins], axis=1)
            seen = tuple((np.array([0.0, 1.0]), tally) for tally in tallies)
        if not seen:
            raise ValueError(
                "a table of means holds no outcomes to resample: "
                "use Gaussian(results.means, results.variances ** 0.5)"
            )
        outcomes, counts = zip(*seen, strict=True)
        return Resampled(outcomes, counts=counts, labels=self.labels)

    def __repr__(self) -> str:
        table = user_text.table(*self._table(user_text.short_names(self.labels)), indent="")
        return f"{table}\n{self._blanks()}".rstrip()

    def _repr_html_(self) -> str:
        names = user_text.short_names(self.labels, room=80, isolate=False)
        return user_text.html_table(*self._table(names), caption=self._blanks())

    def _table(self, names: list[str]) -> tuple[list[str], list[tuple[str, ...]]]:
        columns = {"arm": names, "subjects": [f"{count:,}" for count in self.counts]}
        if self.binary:
            columns["rate"] = [f"{rate}%" for rate in _alike(100 * self.means, digits=3)]
        else:
            columns["mean"] = _alike(self.means, digits=4)
            if np.isfinite(self.variances).any():
                columns["sd"] = _alike(np.sqrt(self.variances), digits=3)
        return list(columns), list(zip(*columns.values(), strict=True))

    def _blanks(self) -> str:
        outcomes = "outcome was" if self.n_blank == 1 else "outcomes were"
        return f"{self.n_blank:,} blank {outcomes} skipped." if self.n_blank else ""


def _alike(numbers: Floats, digits: int) -> list[str]:
    """With the same decimals: enough to show the greatest, and that they differ."""
    known = numbers[np.isfinite(numbers)]
    size, spread = np.abs(known).max(initial=0) or 1, np.ptp(known) if len(known) else 0
    finest = size / 10 ** (digits - 1)
    if spread > 1e-9 * size:
        finest = min(finest, spread / 10)
    decimals = max(0, -int(np.floor(np.log10(finest))))
    form = f",.{decimals}f" if decimals <= 10 and size < 1e15 else f".{digits}g"
    return [format(number, form) if np.isfinite(number) else "" for number in numbers]


@dataclass(frozen=True, eq=False, kw_only=True)
class Rows:
    """A table's data. With a column for each arm, every cell counts as a row.

    Args:
        arms: Each row's place in ``labels``, if the table names arms.
        place: Names a row, as its owner sees it.
        ids: Each row's subject, if the table names them.
        values: Each row's outcome or mean, with NaN where there is none.
        sizes: How many outcomes each row stands for, if that is not always one.
        add_up: Adds up some rows. With None, a row's outcomes all equal its value.
        binary: Whether the values are means of outcomes that are 0 or 1.
    """

    labels: tuple[str, ...]
    arms: Integers | None
    place: Callable[[int], str]
    ids: list[str] | None
    values: Floats
    n_blank: int
    sizes: Integers | None = None
    add_up: Callable[[Integers], Sums] | None = None
    binary: bool = False

    @cached_property
    def by_arm(self) -> list[Integers]:
        """For each arm, the rows that hold its outcomes."""
        rows = np.flatnonzero(~np.isnan(self.values))
        groups = members(np.asarray(self.arms)[rows])
        return [rows[some] for some in groups] + [rows[:0]] * (len(self.labels) - len(groups))

    def added(self, rows: Integers) -> Sums:
        return self.add_up(rows) if self.add_up else Sums.of(*self._tally(rows))

    def _tally(self, rows: Integers) -> tuple[Floats, Integers]:
        outcomes, which = np.unique(self.values[rows], return_inverse=True)
        times = np.bincount(which, None if self.sizes is None else self.sizes[rows])
        return outcomes, times.astype(np.int64)

    def summary(self) -> ArmResults:
        sums, ends = list(map(self.added, self.by_arm)), self.values[~np.isnan(self.values)]
        return ArmResults(
            labels=self.labels,
            counts=read_only(np.array([arm.count for arm in sums], np.int64)),
            totals=read_only(np.array([float(arm.total) for arm in sums])),
            variances=read_only(np.array(list(map(_variance, sums)))),
            lowest=0.0 if self.binary else float(ends.min()),
            highest=1.0 if self.binary else float(ends.max()),
            binary=self.binary or (not self.add_up and bool(np.isin(ends, (0, 1)).all())),
            n_blank=self.n_blank,
            _seen=() if self.add_up else tuple(map(self._tally, self.by_arm)),
        )


def _variance(sums: Sums) -> float:
    if sums.squares is None or sums.count < 2:
        return np.nan
    return float((sums.squares - sums.total**2 / sums.count) / (sums.count - 1))
