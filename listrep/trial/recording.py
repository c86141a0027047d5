"""From a table, a dict or a call to checked results, and whether they add or replace."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from fractions import Fraction
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from listrep.helpers import checks
from listrep.helpers.arguments import Argument, RefusalError
from listrep.helpers.arrays import Floats
from listrep.rewards.sums import Sums
from listrep.tables.reading import read
from listrep.tables.results import Rows
from listrep.trial import by_arm, by_subject
from listrep.trial.ledger import Ledger
from listrep.trial.protocol import Protocol
from listrep.trial.subjects import checked_id, same_id


class Switches(NamedTuple):
    """As for ``Experiment.record``."""

    add: bool
    replace: bool
    correct: bool
    overshoot: bool


def record(ledger: Ledger, results: Any, reading: dict[str, Any], on: Switches) -> Counter[str]:
    """Take all of the results, and count those of each kind."""
    protocol = ledger.protocol
    if on.add and on.replace:
        raise RefusalError("give ", Argument("add", True), " or ", Argument("replace", True))
    if isinstance(results, Mapping):
        if reading:
            raise TypeError(f"{next(iter(reading))}= is for a table, and not for a dict")
        return _with_ids(ledger, _sheet_of(protocol, results), on)
    ends, known = (protocol.scale.low, protocol.scale.high), ledger.state.subjects
    rows = read(results, reading, labels=protocol.labels, reward_range=ends, enrolled=known)
    file = Path(results).name if isinstance(results, str | os.PathLike) else None
    try:
        values = np.nan_to_num(rows.values, nan=np.clip(0, *ends))
        _require_possible(protocol, values, lambda row: f"{rows.place(row)}: the outcome")
        if rows.ids is None:
            receipt = _without_ids(ledger, rows, file, on)
        else:
            arms = None if rows.arms is None else rows.arms.tolist()
            ids = list(map(same_id, rows.ids))
            sheet = by_subject.Sheet(ids, rows.values.tolist(), arms, rows.place, file)
            receipt = _with_ids(ledger, sheet, on)
    except ValueError as error:
        raise RefusalError.prefixed(f"{results}: " if file else "", error) from None
    if file:
        ledger.note_file(file)
    receipt["blank"] = rows.n_blank
    return receipt


def _with_ids(ledger: Ledger, sheet: by_subject.Sheet, on: Switches) -> Counter[str]:
    rows, n_unnamed = by_subject.rows_by_id(ledger, sheet), ledger.state.n_unnamed
    _require_a_choice(len(rows), by_subject.may_be_counted_already(ledger, rows), on)
    with by_arm.making_way(ledger, sheet.file) if on.replace else nullcontext():
        receipt = by_subject.take(
            ledger, sheet, rows, correct=on.correct, replace=on.replace, overshoot=on.overshoot
        )
    n_filled = np.count_nonzero(~np.isnan(sheet.outcomes))
    receipt["repeated"] = int(n_filled) - receipt["new"] - receipt["corrected"]
    receipt["withdrawn"] += n_unnamed - ledger.state.n_unnamed
    return receipt


def _without_ids(ledger: Ledger, rows: Rows, file: str | None, on: Switches) -> Counter[str]:
    if on.correct and not on.replace:
        raise RefusalError(
            "to correct results that have no ids, give all the results so far, with ",
            Argument("replace", True),
        )
    results: dict[int, by_arm.ArmRows] = {}
    for arm, own in enumerate(rows.by_arm):
        totals = map(rows.added, own.reshape(-1, 1))
        results[arm] = rows.values[own] if rows.sizes is None else list(totals)
    before = [share.count for share in ledger.state.arms]
    given = [by_arm.size(some) for some in results.values()]
    _require_a_choice(sum(given), any(before), on)
    if not on.replace:
        by_arm.add(ledger, results, on.overshoot, file=file)
        return Counter(new=sum(given))
    mended, kept = (
        by_arm.replace(ledger, results, on.overshoot, file),
        sum(map(min, before, given)),
    )
    return Counter(
        new=sum(given) - kept,
        corrected=mended,
        repeated=kept - mended,
        withdrawn=sum(before) - kept,
    )


def _require_a_choice(n_results: int, in_doubt: bool, on: Switches) -> None:
    if on.replace and not n_results:
        raise ValueError("it holds no results, and so cannot replace those recorded")
    if n_results and in_doubt and not (on.add or on.replace):
        raise RefusalError(
            "the trial cannot tell whether it has these results already, since some have no "
            "ids. If they are all new, give ",
            Argument("add", True),
            "; if they are all the results so far, give ",
            Argument("replace", True),
        )


def _sheet_of(protocol: Protocol, results: Mapping[object, object]) -> by_subject.Sheet:
    ids = list(map(checked_id, results))
    outcomes = checks.finite_array("the outcomes", list(results.values()))
    if outcomes.ndim != 1:
        raise ValueError("each subject must have one outcome")
    _require_possible(protocol, outcomes, lambda row: f"the outcome of {ids[row]!r}")
    return by_subject.Sheet(ids, outcomes.tolist(), None, lambda row: f"entry {row + 1}")


def checked_outcomes(protocol: Protocol, rewards: object) -> Floats:
    if np.ma.is_masked(rewards):
        raise ValueError("rewards has masked entries: leave them out, and they stay due")
    values = np.atleast_1d(checks.finite_array("rewards", rewards))
    if values.ndim > 1:
        raise ValueError(f"rewards must be a number or a flat list, got shape {values.shape}")
    _require_possible(protocol, values, lambda at: f"rewards[{at}]")
    return values


def checked_sums(protocol: Protocol, total: object, count: object, squares: object) -> Sums:
    scale, n = protocol.scale, checks.whole_number("count", count, 0, checks.MAX_HORIZON)
    exact = _exactly("total", total)
    if not scale.allows(Sums(n, exact, None)):
        raise ValueError(
            f"total={total} cannot come from {n:,} rewards in {scale.range_in_words}"
        )
    mean = np.clip([float(exact / max(n, 1))], scale.low, scale.high)
    _require_possible(protocol, mean, lambda _: "the mean")
    if squares is None:
        return Sums.of_total(n, exact, None, scale.is_unit)
    if not scale.allows(Sums(n, exact, given := _exactly("squares", squares))):
        raise ValueError(
            f"squares={squares} cannot be the sum of the squares of {n:,} rewards in "
            f"{scale.range_in_words} whose total is {total}"
        )
    return Sums.of_total(n, exact, max(given, exact**2 / max(n, 1)), scale.is_unit)


def _exactly(name: str, value: object) -> Fraction:
    rounded = checks.number_between(name, value, -1e300, 1e300)
    return Fraction(int(value) if isinstance(value, Integral) else rounded)


def _require_possible(protocol: Protocol, values: Floats, name: Callable[[int], str]) -> None:
    if fault := protocol.scale.fault(values, protocol.policy.horizon):
        raise ValueError(f"{name(fault[0])} is {fault[1]}")
