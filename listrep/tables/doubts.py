"""What looks like data and may not be. Each check asks the user, and none changes a value."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from listrep.helpers.arrays import Floats, Integers, Mask
from listrep.helpers.grouping import members
from listrep.tables.cells import folded
from listrep.tables.numerals import Numbers, numbers_in
from listrep.tables.request import refusal
from listrep.tables.results import Rows
from listrep.tables.rows import is_known
from listrep.tables.table import Table, each

# What a title may suggest. It can raise a question, and does nothing else.
_HINTS = {
    "mean": r".*\b(?:means?|average|avg|mittelwert|moyenne)\b.*",
    "rate": r".*(?:\b(?:rates?|proportion|prop|share|percent(?:age)?|pct|ctr|cvr|cr)\b|%).*",
    "percent": r".*(?:\b(?:percent(?:age)?|pct)\b|%).*",
    "money": r".*\b(?:revenue|spen[dt]|amount|price|cost|profit|purchase|basket|paid)\b.*",
    "sum": r"(?!.*\bper\b).*\b(?:total|sum|revenue|sales|spend|spent|profit)\b.*",
    "sd": r"s ?d|st(?:d|d? ?dev)|(?:std|standard) deviation",
    "no sd": r".*\b(?:s ?e|s ?e ?m|std ?err|err|error|var|variance|ci)\b.*",
    "size": r"num|number|total|(?:sample |group )?size",
    "subjects": r"n|n total|counts?|freq(?:uency)?|(?:\w+ ){0,2}(?:obs|treated|randomi[sz]ed"
    r"|subjects|patients|participants|respondents|visitors|users|sessions|trials|impressions"
    r"|recipients)",
}
_TOTAL = re.compile(
    r"\W*(?:(?:grand |overall |sub-? ?)?total(?:s|e|es)?|totaal|sum|summe|insgesamt"
    r"|gesamt(?:ergebnis|summe)?|итого|всего|[合総总][計计]|overall|pooled"
    r"|all(?: arms| groups)?|mean|average|avg|median)(?: ?\(.*\))?\W*",
    re.IGNORECASE,
)
_STATISTIC = re.compile(r"n|count|s\.?d\.?|sem?|st(?:d|dev|\. ?dev\.?)|variance|min|max")
_AFFIX = re.compile(r"^(?:sub)?total\W+|\W+(?:sub)?total$")
_NINES = [10**digits - 1 for digits in range(2, 9)]
_CODES = [*_NINES, *(-code for code in [*_NINES, 9, 77, 88, 97, 98, 99.9, 777, 888, 999.9])]
_SIZES = {"size", "subjects"}
_TWICE = "like a totals row, which would count its subjects twice"


def hints(title: str) -> set[str]:
    """What MeanGain, mean_gain or "Mean gain" suggests."""
    words = re.findall(r"[^\W_]+|%", re.sub("(?<=[a-z])(?=[A-Z])", " ", title[:100]))
    text = " ".join(words).lower()
    return {hint for hint, pattern in _HINTS.items() if re.fullmatch(pattern, text)}


def query_codes(table: Table, column: Numbers) -> None:
    """Surveys write −99 or 999, far from every real answer, where there was none."""
    values, coded = column.values, np.isin(column.values, _CODES) & (not column.unit)
    others = values[~coded & ~np.isnan(values)]
    size = np.abs(others).max(initial=0)
    far = (np.abs(values) > 5 * size) & (size > 0)
    # Amounts spent are zeros and prices, of which one may well be large.
    if "money" in hints(column.name) or (0 in others and (others % 1 > 0).any()):
        far &= values < 0
    only_negative = (values < (0 if len(others) >= 20 else -9)) & (others >= 0).all()
    codes = [f"{code:.9g}" for code in np.unique(values[coded & (far | only_negative)])]
    if codes := [code for code in codes if code not in table.request.as_is]:
        rows, cause = np.isin(values, list(map(float, codes))), "looks like a code"
        remedy = " for a missing outcome. If it is, add <missing>; if it is data, add <as_is>"
        table.refuse(rows, column.name, cause, remedy, missing=codes, as_is=codes)


def query_named_totals(table: Table) -> None:
    """A word such as "Total", where an arm or an id belongs or at the start of a row."""
    request = table.request
    # Subjects' rows may have a total for each arm, and one for all. Counts may have many.
    n_arms = max((len({*table[name]}) for name in request.arm), default=len(request.reward))
    most = len(table) - 1 if request.trials or request.subjects else min(n_arms, len(table) - 1)
    for name, cells in table.columns.items():
        if name in request.measured and not (request.subjects and request.success):
            continue
        times = Counter(cells.tolist())
        texts = [cell for cell in times if isinstance(cell, str)]
        affixed = {text for text in texts if "total" in text.lower()}
        groups = set(map(folded, texts if affixed else ()))
        for text in texts:
            # A pivot table closes arm A with "A Total". "Total knee replacement" is a name.
            closes = text in affixed and folded(text) != _AFFIX.sub("", folded(text)) in groups
            if (closes or _TOTAL.fullmatch(text)) and times[text] <= most:
                rows = (cells == text) & (not is_known(table, text))
                table.query(rows, name, f"looks {_TWICE}")


def query_subjects(table: Table, arms: Integers | None, columns: Sequence[Numbers]) -> None:
    """The doubts about a table in which each cell is said to be one subject's outcome."""
    for column in columns:
        query_codes(table, column)
    if not table.request.keys:
        _query_closing_rows(table, np.stack([column.values for column in columns]))
    elif arms is not None and not table.request.subject:
        _query_unread_counts(table, arms, columns[0])


def _query_closing_rows(table: Table, columns: Floats) -> None:
    """Below a column for each arm, a spreadsheet often has totals and other statistics."""
    last, above, ends = np.arange(len(table)) == len(table) - 1, columns[:, :-1], columns[:, -1]
    if table.margin not in table.request.reward:
        named = table.where(_STATISTIC.fullmatch, table.margin)
        # Alone in many rows, N is a region or an answer.
        named &= named[-1] & (named.sum() == 1 or {*table[table.margin][named]} != {"N"})
        if len(table) <= 6:
            named |= table.where(lambda text: hints(text) & _SIZES, table.margin)
        table.query(named, table.margin, "names a statistic: in a summary, each arm has a row")
    if len(columns) < 2 or np.count_nonzero(~np.isnan(above), axis=1).min() < 3:
        return
    if np.allclose(np.nansum(above, 1), ends, 1e-9, 0) and (np.nanmax(above, 1) < ends).any():
        table.query(last, "", f"adds up the rows above, {_TWICE}")
    # To the two decimals that a spreadsheet might show.
    slack = np.minimum(0.0051, np.nanstd(above, axis=1) / 50)
    if (np.abs(np.nanmean(above, axis=1) - ends) < slack).all() and (ends % 1 > 0).any():
        table.query(last, "", "is the mean of the rows above, like a summary")


def query_subtotals(table: Table, of: Rows, totals: Floats, slack: float = 0) -> None:
    """Rows that add up others, in their subjects and in their total but for its rounding."""
    arms, sizes, totals = np.asarray(of.arms), np.asarray(of.sizes), np.nan_to_num(totals)
    amounts = np.stack([sizes, totals, np.minimum(slack * sizes, np.abs(totals) / 50)], axis=1)
    sums = np.zeros(len(table), bool)
    for rows in [np.arange(len(table)), *members(arms)]:
        for ordered in rows, rows[::-1]:
            found = list(_running_sums(amounts[ordered]))
            # Amid many small rows, one adds up its neighbours by chance.
            closing = found[-1:] == [len(rows) - 1]
            sums[ordered[found]] |= closing | (sizes[ordered[found]] >= 50)
    # An arm such as "Both" may have a row for each day, and "Week" one for each arm.
    codes = count()
    for groups in arms, each(lambda _: next(codes), table[table.margin], np.int64):
        added = np.stack([np.bincount(groups, part) for part in amounts.T], 1).astype(float)
        if np.count_nonzero(added[:, 0]) > 2:
            sums |= _adds_up(added, added.sum(axis=0) - added)[groups]
    table.query(sums, "", f"adds up other rows, {_TWICE}")


def _adds_up(rows: Floats, others: Floats) -> Mask:
    size, total, slack = rows.T
    close = np.abs(total - others[:, 1]) <= slack + others[:, 2] + 1e-12 * np.abs(total)
    # Among a few subjects, 1 of 2 and 1 of 2 are often followed by 2 of 4.
    return np.asarray((size == others[:, 0]) & close & (total != 0) & (size >= 10))


def _running_sums(amounts: Floats) -> Iterator[int]:
    """Each row that adds up all those since the last such row, if they are two or more."""
    start = 0
    while len(rest := amounts[start : start + 1000 if start else None]) > 2:
        above, filled = rest.cumsum(axis=0) - rest, (rest[:, 0] > 0).cumsum()
        if not (found := _adds_up(rest, above) & (filled > 2)).any():
            return
        yield (start := start + int(found.argmax()))
        start += 1


def _query_unread_counts(table: Table, arms: Integers, reward: Numbers) -> None:
    """A table of frequencies or means also reads as one of subjects, but not rightly."""
    request, titles, outcomes = table.request, table.header.titles, table[reward.name]
    n_arms, n_outcomes = len(np.unique(arms)), len(set(outcomes))
    single, grid = 1 < n_arms == len(table), 1 < n_outcomes < len(table) == n_arms * n_outcomes
    grid = grid and len({*zip(arms, outcomes, strict=True)}) == len(table)
    # With one row for each arm, or each arm and outcome, counts under any title are suspect.
    any_title = grid and n_outcomes <= 10
    any_title |= single and not request.labels and not np.isin(reward.values, (0, 1)).all()
    for at, cells in sorted(table.top.items(), key=lambda c: not hints(titles[c[0]]) & _SIZES):
        is_read = folded(title := titles[at]) in map(folded, request.names)
        if is_read or not (any_title or hints(title) & _SIZES):
            continue
        # In a frequency table, it takes all the other columns to tell the rows apart.
        rest = [column for other, column in table.top.items() if other != at]
        tallied = len({*zip(*rest, strict=True)}) == len(cells) > max(len({*c}) for c in rest)
        tallied &= "subjects" in hints(title) and (grid or n_outcomes <= 20)
        suspect = any_title or single or tallied or hints(reward.name) & {"mean", "rate"}
        if suspect and _are_counts(cells, min(len(table), len(cells))):
            how = " <holds=outcomes>" if grid else " (or <trials>, for a count of successes)"
            remedy = "add <subjects>" + how * (not request.success)
            doubt = "seems to say how many subjects a row stands for"
            return table.ask(title, doubt, remedy, subjects=title, trials=title)


def _are_counts(cells: Sequence[str], n_rows: int) -> bool:
    """Whether a column has whole numbers, which do more than number the rows."""
    found = (numbers_in(text) for text in cells if text[-1:].isdigit())
    counts = list(map(max, filter(None, found)))
    if len(counts) < n_rows / 2 or any(n % 1 or n < 0 for n in counts):
        return False
    numbered = len(set(counts)) == len(counts) == max(counts) - min(counts) + 1
    return max(counts) > 1 and not (numbered and (len(counts) > 2 or min(counts) <= 1))


def query_meaning(table: Table, reward: Numbers, sizes: Integers) -> None:
    """Beside ``subjects``, a column holds means. Ask if it looks like anything else."""
    request, hinted, known = table.request, hints(reward.name), ~np.isnan(reward.values)
    values, sizes, doubt = reward.values[known], sizes[known], ""
    if "percent" in hinted and reward.unit != "%":
        doubt = "rates. If 3.1 stands for 3.1% of the subjects, add <holds=percents>; "
        doubt += "if 0.031 does, add <holds=rates>"
    elif "mean" in hinted:
        if not request.labels and ((values >= 0) & (values <= 1)).all():
            doubt = "the rates of a 0/1 outcome. If so, add <holds=rates>"
    elif "rate" in hinted or reward.unit == "%":
        return
    elif "sum" in hinted:
        doubt = "sums over the subjects. If so, add <holds=sums>"
    elif ((values % 1 == 0) & (values >= 0) & (values <= sizes)).all():
        doubt = "counts. If they are of successes, give <trials> in place of <subjects>; "
        doubt += "if all of a row's subjects had that outcome, add <holds=outcomes>"
    if doubt and len(values):
        remedy = f"{doubt}; if they are means, add <holds=means>"
        raise refusal(f"column {reward.name!r} may hold ", remedy, trials=request.subjects)
