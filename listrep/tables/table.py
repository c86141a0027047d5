"""The columns that were asked for, whatever kind of file they came from."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from listrep.helpers.arrays import Mask
from listrep.helpers.progress import progress_bar
from listrep.tables.cells import BLANKS, as_cell, as_id, as_text, folded, shown
from listrep.tables.header import HEADER_ROWS, Header
from listrep.tables.request import MOST_WORDS, Request, refusal

MAX_ROWS = 5_000_000
MAX_CELLS = 30_000_000
OR_SKIP = ". Mend it or, to leave the row out, add <skip>"
SKIP_OR_KEEP = ". To leave it out, add <skip>; if it is data, add <as_is>"

Cells = NDArray[np.object_]


def each(read: Callable[[Any], object], cells: Iterable[Any], kind: DTypeLike) -> NDArray[Any]:
    """Apply ``read`` to every cell, by calling it once for each distinct one, in order."""
    distinct = defaultdict[object, int](count().__next__)
    codes = np.fromiter(map(distinct.__getitem__, cells), np.intc)
    return np.asarray(np.fromiter(map(read, distinct), kind, len(distinct))[codes])


class Table:
    """The rows below a header. ``table[name]`` is a column's cells.

    Attributes:
        top: By position, the first cells of columns, even some that were not asked for.
        margin: The name of the first column, where a totals row says what it is.
        numbers: Each row's number, as its owner sees it.
        delimiter: What parted the cells, if they came from text.
    """

    def __init__(
        self,
        request: Request,
        header: Header,
        rows: Iterator[Sequence[object]],
        name_row: Callable[[int], str] = "row {}".format,
        delimiter: str = "",
    ) -> None:
        self.request, self.header, self.delimiter = request, header, delimiter
        self.name_row, heading, titles = name_row, name_row(header.number), header.titles
        names = {header.position(name, heading): name for name in request.names}
        if len(names) < len(request.names):
            raise ValueError(f"a column is asked for twice in {shown(request.names)}")
        # A column of row names often has no title, and stands just left of the first that has.
        first = max(next(at for at, title in enumerate(titles) if title) - 1, 0)
        self.margin = names.setdefault(first, titles[first] or "(untitled)")
        pick = itemgetter(*names, first)  # twice, since one cell alone would be no tuple
        near = [at for at in sorted({*range(len(titles))[:50], *names}) if titles[at]]
        top = [([as_text(r[at]) for at in near], pick(r)) for r in islice(rows, HEADER_ROWS)]
        filled = (texts for texts, _ in top if any(texts))
        self.top = dict(zip(near, zip(*filled, strict=True), strict=False))
        picked = chain((cells for _, cells in top), map(pick, rows))
        self.columns = self._read(picked, [*names.values()])
        self.numbers = header.number + 1 + np.arange(len(self[self.margin]))

    def _read(self, rows: Iterator[Sequence[object]], names: list[str]) -> dict[str, Cells]:
        """A column keeps each distinct cell once, and so tidies it once."""
        distinct = {name: defaultdict[object, int](count().__next__) for name in names}
        codes = {name: array("i") for name in names}
        most = min(MAX_ROWS, MAX_CELLS // (width := len(self.request.names)))
        with progress_bar(0, "rows", True) as bar:
            while some := list(islice(rows, 500)):
                for name, cells in zip(names, zip(*some, strict=True), strict=False):
                    # As a key, a workbook's True would be 1, and a frame's list an error.
                    keys = cells if self.delimiter else map(as_cell, cells)
                    codes[name].fromlist(list(map(distinct[name].__getitem__, keys)))
                if len(codes[self.margin]) > most:
                    raise ValueError(
                        f"it has more than {most:,} rows, which is the limit for {width:,} "
                        "columns: give counts or means for each arm"
                    )
                bar.update(len(some))
        tidy = {name: as_id if name in self.request.keys else as_cell for name in names}
        return {n: np.fromiter(map(tidy[n], distinct[n]), object)[codes[n]] for n in names}

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, name: str) -> Cells:
        return self.columns[name]

    def place(self, row: int) -> str:
        return self.name_row(int(self.numbers[row]))

    def cite(self, rows: Mask, name: str) -> str:
        return f"{shown(as_text(self[name][rows][0]))} in {self.place(int(rows.argmax()))}"

    def where(
        self, test: Callable[[str], object], *names: str, among: Mask | bool = True
    ) -> Mask:
        """The rows whose text, in lower case, passes the test in all of these columns."""
        rows = np.full(len(self), among)
        for name in names:
            rows[rows] = each(lambda cell: bool(test(folded(cell))), self[name][rows], bool)
        return rows

    def drop(self, rows: Mask) -> None:
        if rows.any():
            self.columns = {name: column[~rows] for name, column in self.columns.items()}
            self.numbers = self.numbers[~rows]

    def named(self, words: Collection[str]) -> Mask:
        """The rows that these words name: as "row 4", by arm or id, or by their first word."""
        numbers = [int(word[4:]) for word in words if re.fullmatch(r"row \d{1,9}", word)]
        rows = np.isin(self.numbers, numbers)
        firsts = {w for w in words if any(map(str.isalpha, w)) and folded(w) not in BLANKS}
        for name in self.request.keys if words else ():
            rows |= each(lambda text: (text or "(blank)") in words, self[name], bool)
        return rows | each(firsts.__contains__, self[self.margin], bool) if firsts else rows

    def words_for(self, rows: Mask, cited: str) -> list[str]:
        """Words that name these rows and no others. A text still does when rows are added."""
        for name in [cited or self.margin, *self.request.keys, self.margin]:
            texts = [as_text(cell) or "(blank)" for cell in dict.fromkeys(self[name][rows])]
            if len(texts) <= MOST_WORDS and (self.named(texts) == rows).all():
                return texts
        return [f"row {number}" for number in self.numbers[rows][:MOST_WORDS]]

    def refuse(self, rows: Mask, name: str, cause: str, remedy: str = "", **given: Any) -> None:
        """Raise for the first of these rows, if any, citing its cell in the named column."""
        if rows.any():
            text = as_text(self[name][rows][0]) if name else ""
            cell = shown(text) if text else "the blank"
            cause = f"{cell} in column {name!r} {cause}" if name else f"it {cause}"
            words = self.words_for(rows, name) if "<skip>" in remedy else []
            given = {"skip": words, "as_is": words, "missing": text} | given
            raise refusal(f"{self.place(int(rows.argmax()))}: {cause}", remedy, **given)

    def query(self, rows: Mask, name: str, cause: str) -> None:
        """Refuse rows that may be no data, until the user has said that they are."""
        if rows.any():
            self.refuse(rows & ~self.named(self.request.as_is), name, cause, SKIP_OR_KEEP)

    def ask(self, title: str, doubt: str, remedy: str, **given: str) -> None:
        """Refuse a column that may mean something else, until the user has said otherwise."""
        if folded(title) not in map(folded, self.request.as_is):
            remedy = f". If so, {remedy}; if not, add <as_is>"
            raise refusal(f"column {title!r} {doubt}", remedy, as_is=title, **given)
