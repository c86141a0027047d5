"""Numbers as they are written in different countries. What could be two numbers is refused."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from listrep.helpers.arrays import Floats
from listrep.tables.cells import BLANKS, Cell, as_text
from listrep.tables.table import OR_SKIP, Table, each

# Squares of larger numbers would overflow.
MAX_MAGNITUDE = 1e100

# Spreadsheets save true and false in the language of their menus.
_TRUTHS = dict.fromkeys("true t yes y wahr vrai verdadero vero waar".split(), 1.0)  # noqa: SIM905
_TRUTHS |= dict.fromkeys("false f no n falsch faux falso onwaar".split(), 0.0)  # noqa: SIM905
# Typeset minus signs, and the full-width forms of East Asian keyboards.
_TO_ASCII = dict.fromkeys(map(ord, "−–‐‑"), ord("-")) | {c + 0xFEE0: c for c in range(33, 127)}
# Accountants write −2 as (2), $(2) or 2-.
_DEBIT = re.compile(r"(\W{0,2})\( ?([^()+-]+?) ?\)(\W{0,2})|([^()+-]*\d) ?-")
# A short cut for the commonest numbers. Three decimals could be a group of thousands.
_PLAIN = re.compile(r"-?[0-9]+\.(?:[0-9]{4,}|[0-9]{1,2})")
_UNIT = re.compile(r"^([+-]?)([$€£¥₹]) ?| ?([$€£¥₹%])$")
_NUMERAL = {
    point: re.compile(
        rf"[+-]?(?=[{point}]?\d)(?:\d*|[1-9]\d{{0,2}}([{group} '’])\d{{3}}(?:\1\d{{3}})*)"
        rf"(?:[{point}]\d*)?(?:e[+-]?\d{{1,4}})?",
        re.ASCII,
    )
    for point, group in (".,", ",.")
}
_BLANK, TRUTH = "_", "?"
_READINGS = [(".", float), (",", float), ("unit", "U1")]


def _value(text: str, point: str) -> float:
    """The number that ``text`` is with this decimal mark, or NaN."""
    if not (match := _NUMERAL[point].fullmatch(text)):
        return np.nan
    return float((text.replace(match[1], "") if match[1] else text).replace(",", "."))


def _read(cell: Cell) -> tuple[float, float, str]:
    """The cell with a decimal point, and with a decimal comma; and its unit or its kind."""
    if not isinstance(cell, str):
        number = float(cell) if abs(cell) <= MAX_MAGNITUDE else np.inf
        return number, number, ""
    if _PLAIN.fullmatch(cell):
        return float(cell), np.nan, ""
    text = cell.casefold()
    if text in BLANKS:
        return np.nan, np.nan, _BLANK
    if text in _TRUTHS:
        return _TRUTHS[text], _TRUTHS[text], TRUTH
    text, unit, sign = text if text.isascii() else text.translate(_TO_ASCII), "", 1
    if (debit := _DEBIT.fullmatch(text)) and not text.startswith(("+", "-")):
        sign, text = -1, "".join(debit.groups(""))
    if match := _UNIT.search(text):
        unit = match[2] or match[3]
        text = text[: match.start()] + (match[1] or "") + text[match.end() :]
    return sign * _value(text, "."), sign * _value(text, ","), unit


def numbers_in(cell: Cell) -> set[float]:
    """Every number that a cell could be. A word or a blank has none."""
    *values, unit = _read(cell)
    return {float(f"{v / 100:.15g}") if unit == "%" else v for v in values if not np.isnan(v)}


class Numbers(NamedTuple):
    """A column's numbers, with NaN for a blank."""

    name: str
    values: Floats
    unit: str
    cells: Iterable[Cell]
    mark: str

    def decimals(self) -> int:
        """The most decimal places that any cell shows. 3.5% has three."""
        places = [0]
        for cell in set(self.cells):
            text, mark = as_text(cell).lower(), self.mark if isinstance(cell, str) else "."
            if found := re.search(rf"(?:[{mark}](\d+))?(?:e([+-]?\d+))?\W*$", text):
                places.append(len(found[1] or "") - int(found[2] or 0))
        return min(max(places), 100) + 2 * (self.unit == "%")


def read_numbers(table: Table, columns: Mapping[str, Iterable[Cell]]) -> list[Numbers]:
    """Read the cells that stand for these columns, with one decimal mark."""
    request, found = table.request, []
    read = {name: each(_read, cells, _READINGS) for name, cells in columns.items()}
    for name, cells in read.items():
        words = np.isnan(cells["."]) & np.isnan(cells[","])
        if name not in request.reward:  # beside a missing outcome, any word is a blank
            cells["unit"][words & (read[request.reward[0]]["unit"] == _BLANK)] = _BLANK
        words &= cells["unit"] != _BLANK
        remedy = ". If it stands for a missing outcome, add <missing>"
        remedy += "; if the row is a heading or a note, add <skip>"
        if words.any() and re.match(r"\W*\d", table[name][words][0]):
            remedy = ". A cell holds one number, with no unit" + remedy
        elif not (request.trials or request.holds):
            remedy = ". If the outcomes are words, name the good one with <success>" + remedy
        remedy = remedy if name in request.reward else OR_SKIP
        table.refuse(words, name, "is not a number", remedy)
    mark, witness = (request.decimal, "") if request.decimal else _decimal_mark(table, read)
    for name, cells in read.items():
        values, units, blank = cells[mark], cells["unit"], cells["unit"] == _BLANK
        cause = f"has another decimal mark than {witness or repr(mark)}"
        table.refuse(np.isnan(values) & ~blank, name, cause)
        table.refuse(np.abs(values) > MAX_MAGNITUDE, name, "is too large")
        unit = "".join(units[~blank & (units != "")][:1])
        # Beside 12%, a plain 15 could be 15% or 1,500%. Zero is the same in every unit.
        plain = (units == "") & (values == 1 if unit == TRUTH else unit != "%")
        if (odd := (units != unit) & ~blank & (values != 0) & ~plain).any():
            first = table.cite(units == unit, name)
            table.refuse(odd, name, f"is not on the same scale as {first}")
        values = values / 100 if unit == "%" else values.copy()
        found.append(Numbers(name, values, unit, columns[name], mark))
    return found


def _decimal_mark(table: Table, read: dict[str, NDArray[Any]]) -> tuple[str, str]:
    """The mark, and a cell that shows it. Only the likes of 1,234 leave it in doubt."""
    for name, cells in read.items():
        if (telling := np.isnan(cells["."]) != np.isnan(cells[","])).any():
            return "," if np.isnan(cells["."][telling][0]) else ".", table.cite(telling, name)
    # Counts are whole, so a doubt among them is the easier one to settle.
    names = [*read] if table.request.trials else [table.request.subjects]
    counts = [name for name in names if name]
    for group in filter(None, [counts, [name for name in read if name not in counts]]):
        point, comma = (np.abs([read[name][mark] for name in group]) for mark in ".,")
        points, commas = (point < comma).any(), (point > comma).any()
        # Whoever writes 987 beside 1.234 may well be grouping thousands.
        bare, in_csv = (point == comma).any(), table.delimiter == ","
        if points and not commas and in_csv:
            return ".", ""
        if points != commas and group == counts:
            if bare or in_csv or (np.fmin(point, comma) % 1 > 0).any():
                return "," if points else ".", ""
        elif points and not (commas or bare or table.delimiter == ";"):
            return ".", ""
        for name, doubtful in zip(group, (point < comma) | (point > comma), strict=True):
            for cell in read[name][doubtful][:1]:
                both = f": {cell['.']:g} with <decimal=.> and {cell[',']:g} with <decimal=,>"
                table.refuse(doubtful, name, "has two readings", both)
    return ".", ""
