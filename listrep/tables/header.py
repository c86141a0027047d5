"""Finding the header: the first row that has every column's name."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from itertools import islice, zip_longest

from listrep.tables.cells import as_text, folded, shown

HEADER_ROWS = 200


class Header:
    """A row that may be the header."""

    def __init__(self, cells: Iterable[object], number: int, names: Sequence[str]) -> None:
        self.titles, self.number, self.names = list(map(as_text, cells)), number, names
        present = set(map(folded, self.titles))
        self.n_found = sum(folded(name) in present for name in names)
        self.n_filled, self.fits = sum(map(bool, self.titles)), self.n_found == len(names)

    def __lt__(self, other: "Header") -> bool:
        return (self.n_found, self.n_filled) < (other.n_found, other.n_filled)

    def allow_for_row_numbers(self, rows: Iterable[Sequence[str]]) -> None:
        """In R's files each row has one cell more, and begins with a number of its own."""
        width = len(self.titles) + 1
        numbers = [row[0].rstrip(".:") if len(row) == width and row[-1] else "" for row in rows]
        if all(map(str.isdigit, numbers)) and 0 < len(numbers) == len(set(numbers)):
            self.titles.insert(0, "")

    def position(self, name: str, place: str) -> int:
        if not self.n_filled:
            raise ValueError(f"it is empty, or has no header in its first {HEADER_ROWS} rows")
        spelt = str if name in self.titles else folded
        found = [at for at, title in enumerate(self.titles) if spelt(title) == spelt(name)]
        if len(found) > 1:
            columns = f"columns {found[0] + 1} and {found[1] + 1}"
            raise ValueError(f"{place}: {columns} are both named {name!r}; rename one")
        if not found:
            titles = {folded(title): title for title in self.titles if title}
            advice = f"; the header must be in the first {HEADER_ROWS} rows"
            advice = "" if self.n_found else advice
            for close in get_close_matches(folded(name), titles, n=1):
                advice = f"; did you mean {shown(titles[close])}?"
            listed = shown([*titles.values()])
            raise ValueError(f"there is no column {name!r}: {place} has {listed}{advice}")
        return found[0]


def find_header(rows: Iterable[Sequence[object]], names: Sequence[str]) -> Header:
    """The first row that has all the names, or else the likeliest row or pair of rows."""
    best = above = Header([], 0, names)
    for number, row in enumerate(islice(rows, HEADER_ROWS), start=1):
        if (this := Header(row, number, names)).fits:
            return this
        # In a header of two rows, "Arm" is merged downwards and "Outcome" spans "Mean".
        pairs = zip_longest(above.titles, this.titles, fillvalue="")
        both = Header((a if b in ("", "Response") else b for a, b in pairs), number, names)
        best, above = max(best, both if both.fits and this.n_found else this), this
    return best
