import io
import re
import warnings
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from listrep.tables import aligned, delimited, reading, table, workbook
from tests.tables.support import CLEAN, COUNTS, EXPECTED, ROWS, WIDE, summary, xlsx

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("T\n" + CLEAN, {"arm": "arms"}, "no column 'arms': row 2 has .*did you mean 'arm'"),
        ("arm,y,y\nA,1,0", {}, "row 1: columns 2 and 3 are both named 'y'"),
        (CLEAN, {"arm": "Y"}, "asked for twice"),
        (
            "T\n\narm,y,n\nA,1,2\n\nB,3,2",
            COUNTS,
            "row 6: '3' .* from 0 to its trials",
        ),
        ("arm,y,n\nA,1,", COUNTS, "row 2: the blank in column 'n'"),
        ("arm,y,n\nA,0.5,2", COUNTS, "row 2: '0.5' in column 'y' is not a whole number"),
        ("arm,y,n\nA,100%,2", COUNTS, "not a whole number"),
        ("arm,y,n\nA,1,1e19", COUNTS, r"row 2: it passes 10\^15"),
        ("arm,y\nA,1\nB,1\na,0", {}, "row 4: 'a' .* only in form from 'A' in row 2"),
        ("arm,y\n1,1\n1.0,0", {}, "row 3: '1.0' .* only in form"),
        ("arm,y,n\nA,1,2\nB,1,2\nGrand Total,2,4", COUNTS, "row 4: 'Grand Total' .*totals row"),
        ("arm,y\nA,1\nA,1\nA Total,2", {}, "row 4: 'A Total' .* looks like a totals row"),
        ("day,arm,y,n\n1,A,1,2\nTotal:,A,1,2", COUNTS, "row 3: 'Total:'"),
        (",A,B\n1,1,0\nMean,1,0", WIDE, "row 3: 'Mean'"),
        ("A,B\n1,0\n1,1\n0,0\n2,1", WIDE, "row 5: it adds up the rows above"),
        ("arm,y\nA,1\n,1", {}, "row 3: the blank in column 'arm' names no arm"),
        ("arm,y\nA,1\nSource: us", {}, "row 3: arm 'Source: us' has no outcomes"),
        ("arm,y\nA,1\ny,arm\n0,A", {}, "row 3: it repeats the header"),
        ('arm,y\n"A\nA",1\nB,high', {}, r"row 3: 'high' .* not a number.*success="),
        ("sep=;\narm;y\nA;inf", {}, r"row 2: 'inf'"),
        ("arm,y\nA,1e999", {}, "too large"),
        ("arm,y\nA,won", {"success": "win"}, r"'won' .* is not \['win'\], nor is any"),
        ("arm,y\nA,1\nA,0,5", {}, "row 3: it has 3 cells, but the header has 2"),
        ('arm,y,note\nA,1,\nA,1,"open\nA,0,', {}, "row 3: a quotation mark is left open"),
        ("arm;y\nA;1,234", {}, "row 2: .* 1234 with decimal='.' and 1.234 with"),
        ("arm\ty\nA\t987\nA\t1.234", {}, "row 3: .*two readings"),
        ("arm;y\nA;1,5\nA;2.5", {}, "row 3: '2.5' .* another decimal mark than '1,5' in row 2"),
        ("arm,y\nA,12%\nA,15", {}, "row 3: '15' .* not on the same scale as '12%'"),
        ("arm,y\nA,$1\nA,£1", {}, "same scale"),
        ("arm,y\nA,yes\nA,2", {}, "same scale"),
        ("arm,y\n" + "".join(f"{n},1\n" for n in range(1001)), {}, "1,001 arms"),
        ("", {}, "empty"),
        ("arm,y\n\n", {}, "no results"),
        (CLEAN.encode("utf-16")[:-1], {}, "cut short"),
        (CLEAN, {"encoding": "klingon"}, "encoding must be"),
        (CLEAN, {"sheet": "s"}, "not a workbook"),
        (bytes(range(256)), {}, "neither text nor"),
        (b"\xd0\xcf\x11\xe0", {}, "old xls"),
        (xlsx(s=ROWS)[:-40], {}, "damaged"),
        (xlsx(), {}, "empty"),
        (xlsx(one=ROWS, two=ROWS), {}, "sheets 'one' and 'two' .* sheet="),
        (xlsx(one=ROWS), {"sheet": "two"}, "sheet must be one of"),
        (
            xlsx(s=[*ROWS, *[[]] * 2000, {"XFD": 1}]),
            {},
            "sheet 's' reaches to column XFD and row 2006",
        ),
        ("x\n" * 200 + CLEAN, {}, "header must be in the first 200 rows"),
        ("x\n" * 300 + "arm y\nA 1", {}, "header must be in the first 200 rows"),
        (xlsx(s=[["x"]] * 250 + ROWS), {}, "header must be in the first 200 rows"),
        (xlsx(s=ROWS[:1]), {}, "no results .* sheet 's'"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_is_wrong_or_ambiguous_is_refused_by_row_and_cause(
    content, options, message, read
):
    with pytest.raises(ValueError, match=f"pilot.csv: .*{message}"):
        read(content, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"reward": ["a", "b"]},
        {"reward": None},
        {"arm": ""},
        {"arm": print},
        {"decimal": ";"},
        {"holds": "medians", "subjects": "n"},
        {"holds": "sums"},
        {"trials": "n", "arm": None},
    ],
)
def test_a_bad_argument_is_named(options, read):
    with pytest.raises((ValueError, TypeError), match=f"^{next(iter(options))}=? must"):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (reading, "MAX_FILE_BYTES", CLEAN),
        (table, "MAX_ROWS", CLEAN),
        (table, "MAX_CELLS", CLEAN),
        (delimited, "MAX_LINE", CLEAN),
        (aligned, "MAX_LINES", CLEAN.replace(",", " ")),
        (workbook, "MAX_UNPACKED_BYTES", xlsx(data=ROWS)),
    ],
    ids=range(6),
)
def test_past_a_limit_the_file_is_refused(module, limit, content, read, monkeypatch):
    monkeypatch.setattr(module, limit, 3)
    with pytest.raises(ValueError, match="which is the limit"):
        read(content)


def test_a_large_sheet_spoils_no_other(read):
    sheets = {"data": ROWS, "stray": [*[[]] * 2000, {"XFD": 1}]}
    assert summary(read(xlsx(**sheets), sheet="data")) == EXPECTED
    assert summary(read(xlsx(**sheets, hidden=["stray"]))) == EXPECTED
    with pytest.raises(ValueError, match=r"sheet 'stray' reaches .* sheet="):
        read(xlsx(**sheets))


def with_xml(last_rows, note=""):
    """ROWS and then some more, with shared texts, as Excel would write them."""
    texts = ["arm", "y", "Café", "B", note]

    def cell(place, value):
        shared = isinstance(value, str)
        content = texts.index(value) if shared else value
        return f'<c r="{place}" t="{"s" if shared else "n"}"><v>{content}</v></c>'

    rows = "".join(
        f'<row r="{n}">{cell(f"A{n}", arm)}{cell(f"B{n}", y)}</row>'
        for n, (arm, y) in enumerate(ROWS, start=1)
    )
    with zipfile.ZipFile(io.BytesIO(xlsx(data=[]))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = f"<worksheet><sheetData>{rows}{last_rows}</sheetData></worksheet>"
    parts["xl/worksheets/sheet2.xml"] = sheet
    items = "".join(f"<si><t>{text}</t></si>" for text in texts)
    parts["xl/sharedStrings.xml"] = f"<sst>{items}</sst>"
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return file.getvalue()


@pytest.mark.parametrize("end", ["/>", "></c>", ">\n</c>"])
def test_a_coloured_empty_cell_takes_no_room(end, read):
    far = f'<row r="1048576"><c r="AE1048576" s="0" t="n"{end}</row>'
    assert summary(read(with_xml(far))) == EXPECTED


def test_a_shared_text_counts_once_for_each_of_its_cells(read, monkeypatch):
    rows = (f'<row r="{n}"><c r="C{n}" t="s"><v>4</v></c></row>' for n in range(6, 106))
    book = with_xml("".join(rows), note="x" * 2000)
    assert summary(read(book)) == EXPECTED
    monkeypatch.setattr(workbook, "MAX_TEXT_BYTES", 150_000)
    with pytest.raises(ValueError, match=r"sheet 'data' .* counting a repeated text each time"):
        read(book)


def test_a_workbook_with_any_part_cut_short_is_read_right_or_refused(read):
    with zipfile.ZipFile(io.BytesIO(xlsx(data=ROWS))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    refused = 0
    for broken in parts:
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, data[: len(data) * 2 // 3] if name == broken else data)
        try:
            assert summary(read(file.getvalue())) == EXPECTED
        except ValueError:
            refused += 1
    assert refused


@given(st.text('AB01,;."\n\r\t %-e\ufeff', max_size=30), st.sampled_from([{}, COUNTS, WIDE]))
def test_any_text_is_read_or_refused_in_one_line(read, body, options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        try:
            outcome = read("arm,y,n,A,B\n" + body, **options)
        except ValueError as error:
            outcome = str(error)
    if isinstance(outcome, str):
        assert re.fullmatch(r".*pilot.csv: (row \d+.*|there are no results.*)", outcome)
    else:
        assert np.isfinite(outcome.means).all()
