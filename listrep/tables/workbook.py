"""xlsx workbooks, read by python-calamine."""

import io
import re
import zlib
from collections import Counter
from itertools import islice, pairwise
from typing import TYPE_CHECKING
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from listrep.tables.cells import folded, shown
from listrep.tables.header import Header, find_header
from listrep.tables.request import Request, refusal
from listrep.tables.table import MAX_CELLS, Table

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

MAX_UNPACKED_BYTES = 500 * 10**6
MAX_TEXT_BYTES = 10**9

# A cell that has only a colour is <c …/> or <c …></c>.
_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^>/]*>(?=\s*<[^/])""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]|\Z")
_USE_OF_SHARED_TEXT = re.compile(rb""" t=["']s["'][^>]*>\s*<(?:\w+:)?v>\s*(\d+)\s*<""")
# A program that writes a formula stores no result or 0, and asks for all to be computed.
_TO_COMPUTE = re.compile(rb"""fullCalcOnLoad=["'](?:1|true)""")
_BARE_FORMULA = re.compile(rb' r="([A-Z]+)\d+"[^>]*><f[^<]*</f>(?:<v>0?</v>|<v ?/>)?</c>')
_TOO_BULKY = f"unpacks to more than {MAX_UNPACKED_BYTES / 1e6:g} MB, which is the limit"
_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, KeyError, ElementTree.ParseError)


def read_workbook(data: bytes, request: Request) -> Table:
    from python_calamine import CalamineError

    try:
        sheet, header, uncomputed = _chosen_sheet(data, request)
    except (CalamineError, *_DAMAGE) as error:
        raise ValueError(f"it is damaged, or is not an xlsx workbook ({error})") from None
    title, left = sheet.name, sheet.start[1] if sheet.start else 0
    rows = islice(sheet.iter_rows() if sheet.height else (), header.number, None)
    table = Table(request, header, rows, lambda number: f"row {number} of sheet {title!r}")
    for name in request.names:
        if left + header.position(name, title) + 1 in uncomputed:
            doubt = "seems to have formulas that were never computed"
            table.ask(name, doubt, "open the workbook in a spreadsheet program, and save it")
    return table


def _chosen_sheet(data: bytes, request: Request) -> tuple["CalamineSheet", Header, set[int]]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    archive, wanted = _Archive(data), request.sheet
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    titles = [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    if wanted:
        titles = [about.name for about in sheets if folded(about.name) == folded(wanted)]
    if not titles:
        names = shown([about.name for about in sheets])
        raise ValueError(f"sheet must be one of {names}, got {wanted!r}")
    remedy = ", or choose another sheet with <sheet>" if len(titles) > 1 else ""
    uncomputed, headers = {title: archive.inspect(title, remedy) for title in titles}, {}
    for title in titles:
        sheet = None  # two large sheets may not fit in memory at once
        sheet = book.get_sheet_by_name(title)
        headers[title] = find_header(sheet.iter_rows() if sheet.height else (), request.names)
    fit = [title for title in titles if headers[title].fits]
    if len(fit) > 1:
        problem = f"sheets {fit[0]!r} and {fit[1]!r} both have these columns"
        raise refusal(problem, ": choose one, as with <sheet>", sheet=fit[0])
    best = max(titles, key=headers.__getitem__)
    if sheet is None or sheet.name != best:
        del sheet
        sheet = book.get_sheet_by_name(best)
    return sheet, headers[best], uncomputed[best]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**power) for power, letter in enumerate(letters[::-1]))


class _Archive:
    """A look at the sizes, since calamine ends the process if memory runs out."""

    def __init__(self, data: bytes) -> None:
        self.zip = ZipFile(io.BytesIO(data))
        parts = {name.lower().replace("\\", "/"): name for name in self.zip.namelist()}
        if "xl/workbook.xml" not in parts:
            raise ValueError("it is an archive but no xlsx workbook: save it as CSV or xlsx")
        common = [parts[name] for name in parts if re.fullmatch(r"xl/\w+\.xml|.*\.rels", name)]
        if sum(self.zip.getinfo(part).file_size for part in common) > MAX_UNPACKED_BYTES:
            raise ValueError(f"it {_TOO_BULKY}: save the table as CSV")
        links = ElementTree.fromstring(self.zip.read(parts["xl/_rels/workbook.xml.rels"]))
        targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
        book, texts = self.zip.read(parts["xl/workbook.xml"]), parts.get("xl/sharedstrings.xml")
        self.sheets = {
            sheet.get("name"): parts.get(re.sub("^/?(xl/)?", "xl/", targets.get(value, "")), "")
            for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id")
        }
        starts = _SHARED_TEXT.finditer(self.zip.read(texts) if texts else b"")
        self.text_sizes = dict(enumerate(b.start() - a.start() for a, b in pairwise(starts)))
        self.to_compute = bool(_TO_COMPUTE.search(book))

    def inspect(self, title: str, remedy: str) -> set[int]:
        """Refuse a sheet that passes a limit, or give its columns of uncomputed formulas."""
        part, sheet = self.sheets[title], f"sheet {title!r}"
        if self.zip.getinfo(part).file_size > MAX_UNPACKED_BYTES:
            raise refusal(f"{sheet} {_TOO_BULKY}: save the table as CSV", remedy)
        letters, height, uses, bare = {b"A"}, 1, Counter[bytes](), set[bytes]()
        with self.zip.open(part) as xml:
            piece = b""
            while more := xml.read(2**18):
                piece = piece[-200:] + more  # so that every cell is whole in some piece
                if cells := _FILLED_CELL.findall(piece):
                    columns, rows = map(set, zip(*cells, strict=True))
                    letters, height = letters | columns, max(height, *map(int, rows))
                uses.update(_USE_OF_SHARED_TEXT.findall(piece))
                if self.to_compute and b"</f>" in piece:
                    bare.update(_BARE_FORMULA.findall(piece))
        if _column_number(last := max(letters, key=_column_number)) * height > MAX_CELLS:
            problem = f"{sheet} reaches to column {last.decode()} and row {height}, past the "
            problem += f"limit of {MAX_CELLS:,} cells: delete any stray cell far from the table"
            raise refusal(problem, remedy)
        # A workbook keeps a repeated text once, but each of its cells gets a copy.
        if sum(self.text_sizes.get(int(at), 0) * n for at, n in uses.items()) > MAX_TEXT_BYTES:
            problem = f"{sheet} holds over {MAX_TEXT_BYTES / 1e9:g} GB of text, counting a "
            problem += "repeated text each time, which is the limit: delete any long notes"
            raise refusal(problem, remedy)
        return set(map(_column_number, bare))
