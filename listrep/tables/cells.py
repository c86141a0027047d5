"""One cell, as the person who typed it sees it."""

import re
import reprlib
import unicodedata
from numbers import Integral, Real

from listrep.helpers.user_text import from_sheet

#: A number that the source stored as one, or else text. An empty cell is "".
Cell = str | int | float

# "None" and "-" are not here, because they often mean that nothing happened.
BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "#n/a", "#nv", "#div/0!"}
    | {"#name?", "#null!", "#num!", "#ref!", "#value!", "#spill!", "#calc!", "#error!"}
    | {".", *(f".{letter}" for letter in "_abcdefghijklmnopqrstuvwxyz")}  # SAS and Stata
)
# Colour codes, control characters, zero-width spaces, direction marks and byte-order marks.
_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u200e\u200f\u2060\ufeff]"
    r"|[\u202a-\u202e\u2066-\u2069]"
)
_SHORT = reprlib.Repr()
_SHORT.maxstring, _SHORT.maxlist = 60, 12
shown = _SHORT.repr


def as_cell(value: object) -> Cell:
    """A plain number, or text with no stray spaces."""
    if isinstance(value, float):
        return float(value)
    if not isinstance(value, (str, bool)) and isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    text = str(value)
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def as_text(value: object) -> str:
    """With 1 where a spreadsheet keeps 1.0."""
    return f"{cell:.15g}" if isinstance(cell := as_cell(value), float) else str(cell)


def as_id(value: object) -> str:
    """The name of a subject or an arm, as it is read back from a cell."""
    return from_sheet(as_text(value))


def folded(value: object) -> str:
    """In lower case, with 1 for the 1.0 that a program writes in a column with blanks."""
    text = as_text(value).casefold().replace("−", "-")
    whole = text.endswith("0") and re.fullmatch(r"(-?\d+)[.,]00?", text)
    return whole[1] if whole else text
