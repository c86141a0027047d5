"""The rows that are certainly no data, and the arm that each of the others names."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import count

import numpy as np

from listrep.helpers.arrays import Integers, Mask
from listrep.helpers.checks import MAX_ARMS
from listrep.tables.cells import BLANKS, as_text, folded, shown
from listrep.tables.numerals import numbers_in
from listrep.tables.request import refusal
from listrep.tables.table import OR_SKIP, Table, each

# Nothing, a line that Markdown or a database rules, or a database's count of the rows.
_FURNITURE = re.compile(r"[-=+: ]*(?:--|==|:-:)[-=+: ]*|\(\d+ rows?(?: affected)?\)|```|")
_QUESTION = re.compile(r"(?!\W*\d\S* ?\S*$)\W*\w.*\?|(?:open-ended )?response")
# Pivot tables and analytics have their own words for a row that belongs to no group.
_NO_ARM = BLANKS | {"(blank)", "(missing)", "(not set)"}
# Cyrillic letters and typeset marks, and the Latin ones that they look like.
_LOOK_ALIKES = str.maketrans("авекмнорстх‘’“”‐–—", "abekmhopctx''\"\"---")
_SLIPS = re.compile(
    r"[\xad\u200c\u200d\ufe0f]|[.,;:。、 ]+$|^0+(?=\d+\W?$)"
    r"|(?<=[^\W_])[ _-]+(?=[^\W\d_])|(?<=[^\W\d_])[ _-](?=\d)"  # between words, but not numbers
)


def drop_all_but_data(table: Table) -> None:
    """What the user skips, empty rows, repeated headers and a survey's questions."""
    request = table.request
    table.drop(table.named(request.skip) | table.where(_FURNITURE.fullmatch, *request.names))
    nobodys = np.all([_unnamed(table, name) for name in request.arm], 0) & bool(request.arm)
    nobodys |= table[request.subject] == "" if request.subject else False
    table.drop(table.where(BLANKS.__contains__, *request.measured, among=nobodys))
    _drop_repeated_headers(table)
    table.drop(np.arange(len(table)) < _n_headings(table))


def _drop_repeated_headers(table: Table) -> None:
    """Files that were joined end to end repeat their header."""
    request, names, outcome = table.request, table.request.names, table.request.reward[0]
    headers = table.where([*map(folded, names)].__contains__, *names)
    headers &= np.any([table.where(folded(outcome).__eq__, n, among=headers) for n in names], 0)
    if not headers.any() or not any(map(str.isalpha, outcome)):
        return
    own = {name: table.where(folded(name).__eq__, name) for name in names}
    # Under "treatment,died" the row "treatment,died" is a subject, if others use those words.
    if own[names[0] if request.success else outcome][~headers].any():
        return
    if own[outcome][~headers].any() or folded(outcome) in map(folded, request.declared):
        return table.query(headers, "", "repeats the header, but may be a subject")
    moved = headers & ~np.all([*own.values()], axis=0)
    table.refuse(moved, "", "repeats the header, with the columns in another order")
    table.drop(headers)


def _n_headings(table: Table) -> int:
    """How many rows at the top have a survey's wording or units, and no subject or outcome."""
    for row in range(min(3, len(table))):  # Qualtrics ends its header with a row of JSON
        if any('{"ImportId":' in str(column[row]) for column in table.columns.values()):
            return row + 1
    request = table.request
    keys = [table[name] for name in request.keys if len(table) > 1 and table[name][0]]
    if len(table) < 2 or any(key[0] in key[1:] or is_known(table, key[0]) for key in keys):
        return 0
    words = {name: word for name in request.measured if (word := folded(table[name][0]))}
    # Under each title, SurveyMonkey writes "Response", the name of a part, or nothing.
    if any(key[0] == "Response" for key in keys):
        return not any(map(numbers_in, words.values()))
    for name, word in words.items():
        stem, declared = word.rstrip("? "), {*map(folded, request.declared), *BLANKS}
        if numbers_in(stem) or stem in declared or table.where(stem.__eq__, name)[1:].any():
            return 0
    # Beside no arm, these are the names of parts, or units. A % could change the values.
    units = not any(word[0].isdigit() or "%" in word for word in words.values())
    units &= bool(request.keys) and not (keys or request.success)
    return units or any(map(_QUESTION.fullmatch, words.values()))


def _unnamed(table: Table, name: str) -> Mask:
    """A blank, or a program's word for one. Na is sodium."""
    parts = (part for label in table.request.labels for part in label.split(" / "))
    names = {"Na", "Nan", "Null", *parts, *table.request.as_is}
    return each(lambda text: folded(text) in _NO_ARM and text not in names, table[name], bool)


def arms_of_rows(table: Table) -> tuple[list[str], Integers | None]:
    """The arms' labels, and each row's arm. With no trial, they come in order of appearance."""
    known, names = list(table.request.labels), table.request.arm
    if not table.request.keys:
        titles = [nearest(title, known) for title in table.request.reward]
        if known and not set(titles) <= set(known):
            remedy = "name the column of subjects with <subject>, or that of arms with <arm>, "
            remedy += "or give <reward> a column that is named for each arm"
            raise refusal(f"the trial's arms are {shown(known)}: ", remedy)
        return known or titles, np.repeat([*map((known or titles).index, titles)], len(table))
    if not names:
        return known, None
    unnamed = {name: _unnamed(table, name) for name in names}
    for name, blank in unnamed.items():
        # A placebo's dose is NA in all of its rows.
        for other in (other for other in names if other != name):
            beside = each({*table[other][~blank]}.__contains__, table[other], bool)
            blank = blank & (beside | unnamed[other])
        cause = "names no arm (a merged cell fills only its first row)"
        table.query(blank | (table[name] == ""), name, cause)
    name, order = " / ".join(names), dict(zip(known, count()))
    parts = zip(*(table[name] for name in names), strict=True)
    table.columns[name] = texts = each(lambda row: " / ".join(row).strip(), parts, object)
    if (n_arms := len(set(texts))) > MAX_ARMS + len(known):
        problem = f"column {name!r} gives {n_arms:,} arms, and the limit is {MAX_ARMS:,}"
        raise ValueError(f"{problem}: does it name the subjects instead?")
    arms = each(lambda t: order.setdefault(nearest(t, known), len(order)), texts, np.int64)
    if known:
        cause = f"is none of the trial's arms, which are {shown(known)}"
        table.refuse(arms >= len(known), name, cause, OR_SKIP)
    for name in () if known else names:
        _query_near_twins(table, name)
    return list(order), arms


def nearest(text: str, known: Sequence[str]) -> str:
    """The one label that the text is but for its case, or that a spreadsheet made it from."""
    if text in known or not known:
        return text or "(blank)"
    same = [label for label in known if folded(label) == folded(text)]
    numerals = (label for label in known if not label.isalpha())  # 10% is kept as 0.1
    same = same or [x for x in numerals if [text] == [*map(as_text, numbers_in(x))]]
    return same[0] if len(same) == 1 else text or "(blank)"


def is_known(table: Table, text: str) -> bool:
    """Whether a cell names one of a running trial's arms or subjects."""
    labels = table.request.labels
    return nearest(text, labels) in labels or text in table.request.enrolled


def _query_near_twins(table: Table, name: str) -> None:
    """Whether "Control" and "control.", or 1 and 1.0, are one arm is for their owner to say."""
    seen: dict[str, str] = {}
    for text in dict.fromkeys(table[name]):
        twin = seen.setdefault(_skeleton(text), text)
        if twin != text and text not in table.request.as_is:
            cause = f"differs only in form from {table.cite(table[name] == twin, name)}"
            remedy = ". Spell them alike or, if they are two arms, add <as_is>"
            table.refuse(table[name] == text, name, cause, remedy, as_is=text)


def _skeleton(text: str) -> str:
    """What is left of a label when slips of the hand are set aside. A+ is still not A-."""
    with suppress(UnicodeError):  # rows pasted from another program may have CafÃ© for Café
        text = text.encode("cp1252").decode()
    text = folded(unicodedata.normalize("NFKC", text)).translate(_LOOK_ALIKES)
    if len(text := re.sub(r"^(['\"])(.+)\1$", r"\2", text)) > 3:
        text = re.sub("(?<=[a-z])[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
    return _SLIPS.sub("", text) or text
