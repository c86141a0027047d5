"""Text files, in the dialects that spreadsheets and statistics programs save."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from listrep.tables import aligned
from listrep.tables.cells import as_text
from listrep.tables.header import HEADER_ROWS, Header, find_header
from listrep.tables.request import Request, refusal
from listrep.tables.table import SKIP_OR_KEEP, Table

MAX_LINE = 2_000_000
# A file of one column has none of these. The first then wins, and leaves "0,5" whole.
_DELIMITERS = "\t;,|"
_ENCODINGS = ["utf-8", "cp1252", "latin-1"]
_QUOTE_IT = "a cell that holds the separator needs quotation marks"


def read_text(data: bytes, request: Request) -> Table:
    # The limit is the whole process's, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    text, names, marks = _decoded(data, request.encoding), request.names, _DELIMITERS
    _require_short_lines(text)
    if declared := re.match(r'"?sep=(.)"?[;,\t ]*(\r\n?|\n)', text, re.IGNORECASE):
        text, marks = text[declared.end() :], declared[1]
    top = text[: 4 * MAX_LINE]
    headers = {mark: find_header(_loose_rows(_lines(top), mark), names) for mark in marks}
    mark, header = max(headers.items(), key=lambda item: item[1])
    if not header.fits:
        spaced = aligned.find_spaced_header(_lines(top), names)
        if spaced.fits or header.n_filled < 2 <= spaced.n_filled:
            return aligned.read_aligned(_lines(text), spaced, request)
    # Between commas, an extra cell with no quotation marks is more often half of a number.
    if mark == "\t" or re.search(r'[\r\n]"\d+[.:]?"', top):
        below = islice(_loose_rows(_lines(top), mark), header.number, 2 * HEADER_ROWS)
        header.allow_for_row_numbers(filter(None, below))
    return Table(request, header, _rows(text, mark, header, request), delimiter=mark)


def _decoded(data: bytes, encoding: str) -> str:
    from bs4.dammit import UnicodeDammit

    try:
        if encoding or not data:  # the library logs a complaint about an empty file
            text = data.decode(encoding or "utf-8", "backslashreplace")
        else:
            text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    except (LookupError, UnicodeError):
        raise ValueError(f"encoding must be a name like 'cp1251', got {encoding!r}") from None
    if "\0" in text:
        problem = "it is cut short, or is neither text nor xlsx: save it as CSV or xlsx"
        guess = "utf-16-le" if data[0] else "utf-16-be"
        raise refusal(problem, ". If it is UTF-16, add <encoding>", encoding=guess)
    return text.lstrip("\ufeff")


def _require_short_lines(text: str) -> None:
    """A line is cut into cells all at once, which takes many times its own room."""
    start = 0
    while (stop := start + MAX_LINE + 1) <= len(text):
        if (end := max(text.rfind(mark, start, stop) for mark in "\r\n")) < 0:
            line = 1 + max(text.count(mark, 0, start) for mark in "\r\n")
            raise ValueError(
                f"line {line} is longer than {MAX_LINE:,} characters, which is the limit"
            )
        start = end + 1


def _lines(text: str) -> io.TextIOWrapper:
    """StringIO would take four bytes for each character."""
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")


def _loose_rows(lines: Iterable[str], mark: str) -> Iterator[list[str]]:
    """The rows as far as they can be read, for a delimiter that may be the wrong one."""
    with suppress(csv.Error):
        yield from csv.reader(lines, delimiter=mark, skipinitialspace=True)


def _rows(text: str, mark: str, header: Header, request: Request) -> Iterator[list[str]]:
    """The rows below the header. Unlike a title, they must be well formed."""
    # The csv module takes spaces after a closing quote for a mistake.
    edge = rf"[^{re.escape(mark)}\r\n]"
    if re.search(rf'"[ \xa0]++(?!{edge})', text):
        text = re.sub(rf'(?<!{edge})( *+"(?:[^"]++|"")*+")[ \xa0]*+(?!{edge})', r"\1", text)
    lines, number, width, line = _lines(text), header.number, len(header.titles), 0
    list(islice(_loose_rows(lines, mark), number))
    reader = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            number, line, fault = number + 1, line + 1, ""
            if reader.line_num > line:
                line, parts = reader.line_num, filter(None, mark.join(row).splitlines())
                if width > 1 and [part.count(mark) for part in parts][:2] == [width - 1] * 2:
                    fault = "a stray quotation mark seems to join it to the next row"
            if len(row) != width:
                if any(map(as_text, row[width:])):
                    fault = f"it has {len(row)} cells, but the header has {width}: {_QUOTE_IT}"
                row += [""] * (width - len(row))  # some programs leave out the last blanks
            if fault and (place := f"row {number}") not in request.skip + request.as_is:
                raise refusal(f"{place}: {fault}", SKIP_OR_KEEP, skip=place, as_is=place)
            yield row
    except csv.Error:
        fault = "a quotation mark is left open or misplaced"
        raise ValueError(f"row {number + 1}: {fault}") from None
