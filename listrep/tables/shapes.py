"""The shapes of table: a row is one subject, or stands for many by a count, a mean or a sum."""

import re
from dataclasses import replace
from decimal import MAX_PREC, ROUND_UP, Context, Decimal, localcontext
from fractions import Fraction
from math import ceil, floor

import numpy as np

from listrep.helpers.arrays import Floats, Integers
from listrep.rewards.sums import Sums
from listrep.tables import doubts
from listrep.tables.cells import folded, shown
from listrep.tables.numerals import TRUTH, Numbers, read_numbers
from listrep.tables.outcomes import as_meant
from listrep.tables.request import refusal
from listrep.tables.results import Rows
from listrep.tables.rows import arms_of_rows, drop_all_but_data
from listrep.tables.table import OR_SKIP, Table

# Floats count exactly up to here.
MAX_SUBJECTS = 10**15

# Rounding a mean upwards keeps a variance from falling below 0.
_UPWARDS = Context(prec=34, rounding=ROUND_UP)
_LOST_DIGITS = re.compile(r"\d[.,]\d+[eE]\+\d+")


def rows_of(table: Table) -> Rows:
    request = table.request
    drop_all_but_data(table)
    if not (len(table) or request.labels):
        raise ValueError(f"there are no results below {table.name_row(table.header.number)}")
    doubts.query_named_totals(table)
    labels, arms = arms_of_rows(table)
    columns = read_numbers(table, as_meant(table))
    values = np.concatenate([column.values for column in columns[: len(request.reward)]])
    rows = Rows(
        labels=tuple(labels),
        arms=arms,
        place=lambda row: table.place(row % len(table)),
        ids=_ids(table) if request.subject else None,
        values=values,
        n_blank=int(np.isnan(values).sum()),
    )
    if len(table) and (request.trials or request.subjects):
        rows = _many_subjects(table, rows, columns)
    elif len(table):
        doubts.query_subjects(table, arms, columns)
        for column in columns:
            _require_within(table, column.name, column.values)
    for arm, label in enumerate(() if request.labels else labels):
        if not len(rows.by_arm[arm]):
            first = rows.place(int(np.argmax(arms == arm)))
            remedy = ". To leave it out, add <skip>" * (len(request.arm) == 1)
            raise refusal(f"{first}: arm {shown(label)} has no outcomes", remedy, skip=label)
    return rows


def _ids(table: Table) -> list[str]:
    ids, name = table[table.request.subject], table.request.subject
    table.refuse(ids == "", name, "names no subject", OR_SKIP)
    lost = [bool(_LOST_DIGITS.fullmatch(i)) and i not in table.request.enrolled for i in ids]
    cause = "has lost digits to a spreadsheet: format the column as text, and enter it again"
    table.refuse(np.array(lost, bool), name, cause)
    return list(ids)


def _require_within(table: Table, name: str, values: Floats) -> None:
    low, high = table.request.reward_range
    cause = f"is outside the trial's range of outcomes, {low:g} to {high:g}"
    remedy = ". Mend it or, if it stands for a missing outcome, add <missing>"
    table.refuse((values < low) | (values > high), name, cause, remedy)


def _many_subjects(table: Table, rows: Rows, columns: list[Numbers]) -> Rows:
    request, (given, *spread, size) = table.request, columns
    sizes, missing = size.values, np.isnan(given.values)
    unfit = (sizes < 0) | (sizes % 1 > 0) | (bool(size.unit) & (sizes > 0))
    table.refuse(unfit, size.name, "is not a count: a whole number, 0 or more")
    table.refuse(np.nancumsum(sizes) > MAX_SUBJECTS, "", "passes 10^15 subjects, the limit")
    # Exports and pivot tables often leave a zero blank, so the user must say.
    name, blank = size.name, np.isnan(sizes) & ~missing
    if not request.tallied:
        table.refuse(blank & (given.values != 0), name, "stands beside a result", OR_SKIP)
        declared = table.where([*map(folded, request.missing)].__contains__, given.name)
        name, blank = given.name, missing & (sizes > 0) & ~declared
    remedy = ". If it is, add <blank=zero>; to leave such rows out, add <blank=missing>"
    table.refuse(blank & (not request.blank), name, "may be a zero", remedy)
    n_blank = int(np.nansum(sizes[missing])) if request.tallied else rows.n_blank
    counts = np.where(missing, 0, np.nan_to_num(sizes)).astype(np.int64)
    rows = replace(rows, sizes=counts, n_blank=n_blank)
    if request.trials:
        return _successes(table, rows, given, counts)
    if request.holds != "sums":
        doubts.query_codes(table, given)
    if not request.tallied:
        return _means(table, rows, given, counts, spread)
    doubts.query_subtotals(table, rows, counts * given.values)
    _require_within(table, given.name, given.values)
    return replace(rows, values=np.where(counts > 0, given.values, np.nan))


def _successes(table: Table, rows: Rows, given: Numbers, sizes: Integers) -> Rows:
    name, wins, size = given.name, given.values, table.request.trials
    remedy = "give <subjects> in place of <trials>, with <holds=sums> or <holds=means>"
    unfit = (wins < 0) | (wins % 1 > 0) | (wins > sizes) | (given.unit not in ("", TRUTH))
    cause = "is not a whole number from 0 to its trials. If the column has means or sums, "
    table.refuse(unfit & ~np.isnan(wins), name, cause, remedy, subjects=size)
    beside_sd = any("sd" in doubts.hints(title) for title in table.header.titles)
    if beside_sd or doubts.hints(name) & {"mean", "rate", "money"}:
        table.ask(name, "seems to hold means or sums", remedy, subjects=size)
    doubts.query_subtotals(table, rows, wins)
    for outcome, seen in (0, wins < sizes), (1, wins > 0):
        _require_within(table, name, np.where(seen, outcome, np.nan))

    def add_up(some: Integers) -> Sums:
        return Sums.of_successes(int(sizes[some].sum()), int(wins[some].sum()))

    rates = wins / np.where(sizes, sizes, np.nan)
    return replace(rows, values=rates, binary=True, add_up=add_up)


def _means(
    table: Table, rows: Rows, given: Numbers, sizes: Integers, spread: list[Numbers]
) -> Rows:
    holds = table.request.holds
    in_percent = holds == "percents" and given.unit != "%"
    if not (holds or spread):
        doubts.query_meaning(table, given, sizes)
    values = given.values / 100 if in_percent else given.values
    # The most by which a printed mean is off: half of its last digit.
    slack = Decimal("0.5").scaleb(-given.decimals() - 2 * in_percent) * (holds != "sums")
    means = values / np.where(sizes, sizes if holds == "sums" else 1, np.nan)
    outside, rates = (means < 0) | (means > 1), holds in ("rates", "percents")
    orphans = (holds == "sums") & (sizes == 0) & (np.abs(values) > 0)
    table.refuse(orphans, given.name, "has no subjects", OR_SKIP)
    table.refuse(outside & rates, given.name, "is no rate, which would be from 0 to 100%")
    doubts.query_subtotals(table, rows, means * sizes, float(slack))
    _require_within(table, given.name, means)
    variances = np.full(len(table), np.nan)
    if spread and not rates:
        variances = _variances(table, spread[0], given, means, sizes, float(slack))
    # That guess may serve a plan, but must not make a trial's intervals pass for exact.
    binary = rates or not (holds or spread or table.request.labels or outside.any())

    def one_row(n: int, value: float, variance: float) -> tuple[Decimal, Decimal, Decimal]:
        """Its total, squares and rounding. A cell is the decimal that it shows, not a float."""
        total, rounding = Decimal(f"{value:.15g}") * (1 if holds == "sums" else n), n * slack
        if rates and ceil(total - rounding) == floor(total + rounding):
            total, rounding = Decimal(ceil(total - rounding)), Decimal(0)  # 33.3% of 30 is 10
        scatter = (n - 1) * Decimal(f"{variance:.15g}") if n > 1 else 0
        return total, total * _UPWARDS.divide(total, n) + scatter, rounding

    def add_up(some: Integers) -> Sums:
        with localcontext(prec=MAX_PREC):
            each = map(one_row, *(part[some].tolist() for part in (sizes, values, variances)))
            total, squares, rounding = (Decimal(sum(part)) for part in zip(*each, strict=True))
        count, known = int(sizes[some].sum()), None if squares.is_nan() else Fraction(squares)
        if binary:
            return Sums.of_successes(count, Fraction(total), Fraction(rounding))
        return Sums(count, Fraction(total), known, None, Fraction(rounding))

    return replace(rows, values=means, binary=binary, add_up=add_up)


def _variances(
    table: Table, spread: Numbers, given: Numbers, means: Floats, sizes: Integers, slack: float
) -> Floats:
    request, name, printed = table.request, spread.name, spread.values
    if request.sd and "no sd" in doubts.hints(name):
        doubt = "seems to hold something other than the subjects' standard deviations"
        remedy = "convert it or, for standard errors, give <se> in place of <sd>"
        table.ask(name, doubt, remedy, se=name)
    table.refuse(printed < 0, name, "is negative, as no standard deviation is")
    if (spread.unit == "%") != (given.unit == "%"):
        table.refuse(printed > 0, name, "is not on the same scale as its mean")
    factor, (low, high) = sizes if request.se else 1, request.reward_range
    if np.isfinite([low, high]).all():
        least = np.maximum(printed - 0.5 / 10.0 ** spread.decimals(), 0) ** 2 * factor
        mean = means + np.clip((low + high) / 2 - means, -slack, slack)
        most = (mean - low) * (high - mean) * sizes / np.maximum(sizes - 1, 1)
        cause = f"is too large for outcomes from {low:g} to {high:g} with that mean"
        table.refuse((least > most * (1 + 1e-9)) & (sizes > 1), name, cause)
    return np.asarray(printed**2 * factor)
