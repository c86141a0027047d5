"""From a file or a frame to its rows, and to each arm's summary."""

import os
import warnings
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from listrep.helpers.arguments import RefusalError
from listrep.helpers.safe_files import read_at_most
from listrep.tables.cells import folded, shown
from listrep.tables.delimited import read_text
from listrep.tables.header import HEADER_ROWS, Header
from listrep.tables.request import Request
from listrep.tables.results import ArmResults, Rows
from listrep.tables.shapes import rows_of
from listrep.tables.table import Table
from listrep.tables.workbook import read_workbook

MAX_FILE_BYTES = 200 * 10**6

Words = str | float | Sequence[str | float] | None


def read_arms(
    path: str | os.PathLike[str] | Any,
    *,
    arm: str | Sequence[str] | None = None,
    reward: str | Sequence[str],
    trials: str | None = None,
    subjects: str | None = None,
    sd: str | None = None,
    se: str | None = None,
    holds: str | None = None,
    success: Words = None,
    failure: Words = None,
    missing: Words = None,
    blank: str | None = None,
    skip: Words = None,
    as_is: Words = None,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> ArmResults:
    """Read each arm's results from a text file, an xlsx workbook or a pandas frame.

    Anything wrong or in doubt raises a ValueError that names it, and the argument to add.

    Args:
        path: The file, of up to 200 MB and 5 million rows, or the frame.
        arm: The column that names each row's arm, or several whose combination does.
        reward: The column of outcomes. With no ``arm``, a list with a column for each arm.
        trials: The column of numbers of subjects, where ``reward`` counts their successes.
        subjects: The same, where ``reward`` is their mean or, with ``success``, their outcome.
        sd: With ``subjects``, the column of the subjects' standard deviations.
        se: In its place, the column of the means' standard errors.
        holds: With ``subjects``, what ``reward`` is: ``"means"``, ``"rates"``, ``"percents"``,
            ``"sums"`` or ``"outcomes"``.
        success: The outcome that counts as 1, or a list of them.
        failure: Those that count as 0.
        missing: Those that stand for a missing outcome, such as -99.
        blank: Whether a blank is ``"zero"`` or ``"missing"``.
        skip: Rows to leave out, each as ``"row 4"``, by its arm or by its first cell.
        as_is: Rows, values or columns that were queried, and are data.
        sheet: The workbook's sheet, if more than one has these columns.
        decimal: ``"."`` or ``","``, if the numbers leave it in doubt.
        encoding: The text's encoding, if it is neither Unicode nor Windows-1252.
    """
    rows = read(path, {name: value for name, value in locals().items() if name != "path"})
    if rows.n_blank and not (blank or missing is not None):
        first = rows.place(int(np.isnan(rows.values).argmax()))
        outcomes = "outcomes, the first" if rows.n_blank > 1 else "outcome,"
        warning = f"{_name(path)}: skipped {rows.n_blank:,} blank {outcomes} in {first}"
        warnings.warn(warning, stacklevel=2)
    return rows.summary()


def read(path: Any, arguments: dict[str, Any], **trial: Any) -> Rows:
    """The rows of a pilot, or of a running trial, which may have none. See :class:`Request`."""
    request, name = Request.of(arguments, **trial), _name(path)
    reader = _read_file if isinstance(path, str | os.PathLike) else _read_frame
    try:
        return rows_of(reader(path, request))
    except ValueError as error:
        raise RefusalError.prefixed(f"{name}: ", error) from None
    except MemoryError:
        raise ValueError(f"{name}: it does not fit in memory: give counts or means") from None


def _name(path: Any) -> str:
    if not isinstance(path, str | os.PathLike) and not hasattr(path, "itertuples"):
        raise TypeError(f"path must be a file's name or a pandas frame, got {shown(path)}")
    return str(os.fspath(path)) if isinstance(path, str | os.PathLike) else "the frame"


def _read_file(path: Any, request: Request) -> Table:
    data = read_at_most(Path(path).expanduser(), MAX_FILE_BYTES)
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, request)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError("it is an old xls workbook, or has a password: save it as CSV or xlsx")
    if request.sheet:
        raise ValueError(f"it is not a workbook, so it has no sheet {request.sheet!r}")
    return read_text(data, request)


def _read_frame(frame: Any, request: Request) -> Table:
    # The index comes first, as it does when printed: groupby leaves the arms there.
    titles = ["" if name is None or name in frame else name for name in frame.index.names]
    titles, asked = [*titles, *frame.columns], set(map(folded, request.names))
    for at, title in enumerate(titles):
        if isinstance(title, tuple):  # agg names a column ("y", "mean")
            titles[at] = next((part for part in title[::-1] if folded(part) in asked), title)

    def column(at: int) -> list[object]:
        own = at - frame.index.nlevels
        cells = (frame.index.get_level_values(at) if own < 0 else frame.iloc[:, own]).array
        if own >= 0 and folded(titles[at]) not in asked | {""}:
            cells = cells[:HEADER_ROWS]  # the rest would never be looked at
        return list(np.where(cells.isna(), "", np.asarray(cells.astype(object))))

    def name_row(number: int) -> str:
        index = frame.index[number : number + 1].tolist()
        named = f" (index {index[0]!r})" if index and index != [number] else ""
        return f"row {number}{named}" if number >= 0 else "its header"

    rows = zip_longest(*map(column, range(len(titles))), fillvalue="")
    return Table(request, Header(titles, -1, request.names), rows, name_row)
