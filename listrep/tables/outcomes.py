"""What each outcome counts as, given the words that the user declared."""

import re
from collections.abc import Iterable

from listrep.tables.cells import BLANKS, Cell, as_text, folded, shown
from listrep.tables.request import MOST_WORDS
from listrep.tables.table import Table, each

_UNSETTLED = re.compile(r"pending|awaited|unknown|missing|withdrawn|tbd|\?+|-?99+")


def as_meant(table: Table) -> dict[str, Iterable[Cell]]:
    """The measured columns, with 1, 0 or a blank in place of each declared word."""
    request = table.request
    # In a frequency table it is a blank count that may be 0, and never a blank outcome.
    zeros = request.blank == "zero" and not request.tallied
    meanings: dict[str, Cell] = dict.fromkeys(BLANKS, 0 if zeros else "")
    for words, meaning in (request.success, 1), (request.failure, 0), (request.missing, ""):
        meanings |= dict.fromkeys(map(folded, words), meaning)
    if request.success:
        meanings |= dict.fromkeys(_the_other_word(table, meanings), 0)
    columns: dict[str, Iterable[Cell]] = {name: table[name] for name in request.measured}
    for name in request.reward if request.declared or zeros else ():
        columns[name] = each(lambda cell: meanings.get(folded(cell), cell), table[name], object)
    # Papers print a standard deviation in brackets, or after a ±.
    if name := request.sd or request.se:
        columns[name] = [x.strip("()[]± ") if isinstance(x, str) else x for x in table[name]]
    return columns


def _the_other_word(table: Table, declared: dict[str, Cell]) -> list[str]:
    """Beside the successes, one other word is the failure. More need declaring."""
    request = table.request
    cells = (cell for name in request.reward for cell in dict.fromkeys(table[name]))
    spelling = {folded(cell): as_text(cell) for cell in cells}
    others = [word for word in spelling if word not in declared][:MOST_WORDS]
    seen = not spelling.keys().isdisjoint(map(folded, request.success))
    if not seen or len(others) > 1 or request.failure or any(map(_UNSETTLED.fullmatch, others)):
        words = [spelling[word] for word in others]
        cause = f"is not {shown([*request.success])}" + ("" if seen else ", nor is any outcome")
        cause += f". The words that are still undeclared are {shown(words)}"
        remedy = ". Give each to <missing> or, if all are failures, add <failure>"
        for name in request.reward:
            rows = table.where(others.__contains__, name)
            table.refuse(rows, name, cause, remedy, failure=words, missing=None)
    return others
