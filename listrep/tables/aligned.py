"""Columns that are parted by spaces, as R writes and prints them."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise

from listrep.tables.header import HEADER_ROWS, Header
from listrep.tables.request import Request, refusal
from listrep.tables.table import OR_SKIP, Table

# Finding these columns takes several passes.
MAX_LINES = 1_000_000

_WORD = r'"(?:[^"\\]|\\.|"")*"(?!\S)|\S+'
_PHRASE = _WORD + r"(?: \S+)*"
# A ruled line, or a tibble's row of types.
_RULED = re.compile(r"[-=+_|`\s]*|(?:\s*<\w+>)+")
_ELISION = re.compile(r"\s*(?:---|(?:\.{2,3}\s*)+|.*(?:\d more rows?|omitted \d+ rows).*)")


def _unquoted(cell: str) -> str:
    quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('\\"', '"').replace('""', '"').strip() if quoted else cell


def _cells(line: str, cell: str = _WORD) -> list[str]:
    return list(map(_unquoted, re.findall(cell, line)))


def _title(names: Sequence[str]) -> str:
    """In the header, a name that was asked for is one cell even if it has a space."""
    spaced = sorted((name for name in names if " " in name), key=len, reverse=True)
    return "(?i)" + "".join(rf"{re.escape(name)}(?!\S)|" for name in spaced) + _WORD


def _plain(line: str) -> str:
    return re.sub("^#[#>] ", "", line).expandtabs().rstrip()  # knitr marks what R prints


def find_spaced_header(lines: Iterable[str], names: Sequence[str]) -> Header:
    """A title above the table may have all the names too, but among more words."""
    numbered = enumerate(islice(lines, HEADER_ROWS), start=1)
    rows = (Header(_cells(_plain(line), _title(names)), n, names) for n, line in numbered)
    empty = Header([], 0, names)
    return max(rows, key=lambda row: (row.n_found, -row.n_filled * row.fits), default=empty)


def read_aligned(lines: Iterable[str], header: Header, request: Request) -> Table:
    for name in request.names:  # a missing column is refused before the body is read
        header.position(name, f"row {header.number}")
    top, *body = map(_plain, islice(lines, header.number - 1, header.number + MAX_LINES + 1))
    if len(body) > MAX_LINES:
        limit = f"{MAX_LINES:,} lines, which is the limit where spaces part the cells"
        raise ValueError(f"it has more than {limit}: save the data as CSV")
    filled = {}
    for number, line in enumerate(body, start=header.number + 1):
        if f"row {number}" not in request.skip:
            if _ELISION.fullmatch(line):
                raise ValueError(f"row {number}: the print-out leaves rows out; save it as CSV")
            if not _RULED.fullmatch(line) and line != top:
                filled[number] = line
    header, split = _layout(top, header, filled) if filled else (header, _cells)
    numbers = range(header.number + 1, max(filled, default=0) + 1)
    rows = (split(filled[n]) if n in filled else [""] * len(header.titles) for n in numbers)
    return Table(request, header, rows)


def _layout(
    top: str, header: Header, body: dict[int, str]
) -> tuple[Header, Callable[[str], list[str]]]:
    """Lines are cut by position if the columns line up, or else at wide gaps, or at any."""
    lines, names, width = list(body.values()), header.names, len(header.titles)
    uneven = {n: found for n, line in body.items() if (found := len(_cells(line))) != width}
    if any("  " in line for line in [top, *lines]):
        spans = list(pairwise([0, *_cuts([*re.finditer(_title(names), top)], lines), None]))

        def by_position(line: str) -> list[str]:
            return [_unquoted(line[start:stop].strip()) for start, stop in spans]

        if (placed := Header(by_position(top), header.number, names)).fits:
            needed = [placed.position(name, f"row {header.number}") for name in names]
            cells = {row[at] for row in map(by_position, lines) for at in needed}
            if not any("  " in cell for cell in cells) and (uneven or all(cells)):
                return placed, by_position
        gapped = Header(_cells(top, _PHRASE), header.number, names)
        if gapped.fits and len({len(_cells(line, _PHRASE)) for line in [top, *lines]}) == 1:
            return gapped, lambda line: _cells(line, _PHRASE)
    if all(line.startswith('"') and uneven.get(n) == width + 1 for n, line in body.items()):
        header.titles.insert(0, "")
    else:
        header.allow_for_row_numbers(map(_cells, lines))
    if uneven and len(header.titles) == width:
        row, found = min(uneven.items())
        problem = f"row {row}: spaces part it into {found} cells, but the header into {width}"
        advice = " (text with a space needs quotation marks, and a blank needs NA)"
        raise refusal(problem + advice, OR_SKIP, skip=f"row {row}")
    return header, _cells


def _cuts(titles: list[re.Match[str]], body: list[str]) -> list[int]:
    """Between two titles, a gap that runs down through every line. "low dose" has one too."""
    words = {word.span() for line in body for word in re.finditer(_WORD, line)}
    gaps = set(range(titles[-1].end() + 1)).difference(*(range(*word) for word in words))
    ends = gaps.intersection(stop for _, stop in words)
    # Left of the first title, R prints a name for each row. Only "9:" or "[9,]" is indented.
    named = [line for line in body if re.match(r"\S| *\S+[:\]]", line)]
    cuts = [
        at
        for at in sorted(ends.intersection(range(titles[0].start())))
        if at + 1 in gaps or len({line[:at] for line in named}) == len(body)
    ]
    # The other gaps are inside "low dose" or, before a number, inside "Mazda RX4".
    if cuts and not any(map(str.isalpha, body[0][cuts[-1] : titles[0].end()])):
        cuts = cuts[-1:] if any(map(str.isalpha, body[0][: cuts[0]])) else cuts
    # A wide gap is best. Failing that, text that is flush right starts after the first.
    cuts, side = cuts[:1], -1 if all(title.end() in ends for title in titles) else 1
    for left, right in pairwise(titles):
        if some := gaps.intersection(range(left.end(), right.start())):
            cuts.append(max(some, key=lambda at: (at + 1 in some, side * at)))
    return cuts
