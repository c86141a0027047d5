import csv
import io
import statistics

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import listrep as lr
from tests.tables.support import CLEAN, COUNTS, EXPECTED, ROWS, WIDE, summary, xlsx

pytestmark = pytest.mark.filterwarnings("error")


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "crlf": CLEAN.replace("\n", "\r\n") + "\x1a",
    "cr": CLEAN.replace("\n", "\r"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
    "decomposed accent": CLEAN.replace("é", "e\u0301", 1),
    "title": '"Pilot" study; arm, by day\n\n,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n , ,\n"),
    "spaces": CLEAN.replace(",", " ,\xa0"),
    "header case": CLEAN.replace("arm,y", "ARM, Y "),
    "quotes": CLEAN.replace("1,Café", '"one,\n""1""", "Café" '),
    "thousands": CLEAN.replace("1234.5", '"$1,234.50"').replace("-", "−"),
    "european thousands": "arm;y\nCafé;1,5\nB;,25\nCafé;1.234,5 €\nB;-3",
    "spaced thousands": CLEAN.replace("1234", "１\u202f234"),
    "colour codes": CLEAN.replace("2,B", "2,\x1b[32mB\x1b[0m"),
    "joined files": CLEAN.replace("3,Café", "\ufeffid,arm,y\n3,Café"),
    "ragged": CLEAN.replace("y\n", "y,note\n").replace("-3", "-3,,,"),
    "workbook": xlsx(data=ROWS),
    "untidy workbook": xlsx(
        notes=[["arm"]],
        data=[
            [],
            ["Pilot"],
            *([None, *row] for row in ROWS[:4]),
            [],
            [None, "B ", "-3", "note"],
        ],
        old=ROWS[:2],
        hidden=["old"],
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(form, read):
    assert summary(read(SAVED[form])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("arm,y\nA,Yes\nA,no\nB,TRUE\nB,1\nB,falsch\nB,0", {}, {"A": (2, 0.5), "B": (4, 0.5)}),
        (
            "arm,y\nA,Cured\nA,none\nNone,none",
            {"success": "cured"},
            {"A": (2, 0.5), "None": (1, 0)},
        ),
        ("arm,y\nA,4\nA,5\nA,1", {"success": [4, 5.0]}, {"A": (3, 2 / 3)}),
        ("arm,y\nA,50%\nA,0\nA,25 %", {}, {"A": (3, 0.25)}),
        ("arm,y\nA,1.125", {}, {"A": (1, 1.125)}),
        ("arm\ty\nA\t1.125", {}, {"A": (1, 1.125)}),
        ("arm;y\nA;1,125", {"decimal": ","}, {"A": (1, 1.125)}),
        ("arm;y\nA;1,125\nA;0,875", {}, {"A": (2, 1)}),
        ("arm,y\nДа,1".encode("cp1251"), {"encoding": "cp1251"}, {"Да": (1, 1)}),
        ("arm,y,n\nA,1,10\nB,3,4\nA,4,10\nB,0,0", COUNTS, {"A": (20, 0.25), "B": (4, 0.75)}),
        ('arm,y,n\nA,500,"2,000"', COUNTS, {"A": (2000, 0.25)}),
        ("arm;y;n\nA;500;2.000", COUNTS, {"A": (2000, 0.25)}),
        ("day,a,B\nMon,1,0\nTue,2,0.5", WIDE, {"A": (2, 1.5), "B": (2, 0.25)}),
        ("A\n0,5\n1,5", {"arm": None, "reward": "A"}, {"A": (2, 1)}),
        (
            "arm,dose,y\nB,2,1\nA,2,0\nB,1,0\nB,2,0",
            {"arm": ["arm", "dose"]},
            {"B / 2": (2, 0.5), "A / 2": (1, 0), "B / 1": (1, 0)},
        ),
        ("arm,y\nTotal knee,1\nHalf knee,0", {}, {"Total knee": (1, 1), "Half knee": (1, 0)}),
        ("arm,y\nTotal,1\nB,0\nTotal,1\nTotal,1", {}, {"Total": (3, 1), "B": (1, 0)}),
        ("arm,y\narm,y\nleg,y\narm,n", {}, {"arm": (2, 0.5), "leg": (1, 1)}),
        (
            "treatment,died\ntreatment,died\ntreatment,lived\ncontrol,lived",
            {"arm": "treatment", "reward": "died", "success": "lived"},
            {"treatment": (2, 0.5), "control": (1, 1)},
        ),
        (
            xlsx(s=[["arm", "y"], [1.0, True], ["1", 0], [2.5, False]]),
            {},
            {"1": (2, 0.5), "2.5": (1, 0)},
        ),
        (xlsx(one=ROWS[:2], two=ROWS), {"sheet": "Two"}, EXPECTED),
    ],
    ids=lambda value: "xlsx" if isinstance(value, bytes) else None,
)
def test_shapes_and_outcomes(content, options, expected, read):
    assert list(summary(read(content, **options)).items()) == list(expected.items())


def test_counts_give_the_same_summary_as_their_subjects(read):
    for results in (
        read("arm,y,n\nA,1,4\nB,1,1", **COUNTS),
        read("arm,y\nA,0\nA,1\nB,1\nA,0\nA,0"),
    ):
        np.testing.assert_equal(results.variances, [0.25, np.nan])
        assert (results.lowest, results.highest, results.binary) == (0, 1, True)


@pytest.mark.parametrize(
    ("content", "options", "n_blank", "message"),
    [
        ("arm,y\nA,1\n\nA,\nA,NA\nA,#DIV/0!\nA", {}, 4, "4 blank outcomes, the first in row 4"),
        ("arm,y\nA,won\nA, ", {"success": "won"}, 1, "1 blank outcome, in row 3"),
        ("arm,y,n\nA,5,5\nA,,", COUNTS, 1, "1 blank outcome"),
        ("A,B\n1,1\n1,", WIDE, 1, "in row 3"),
        (xlsx(s=[[], ["arm", "y"], ["A", 1], ["A", "#N/A"]]), {}, 1, "row 4 of sheet 's'"),
    ],
    ids=range(5),
)
def test_blanks_are_counted_and_never_read_as_zero(content, options, n_blank, message, read):
    with pytest.warns(UserWarning, match=message):
        results = read(content, **options)
    assert (results.n_blank, results.means.min()) == (n_blank, 1)


def test_a_long_cell_in_an_unread_column_does_no_harm(read):
    assert summary(read(f"arm,y,note\nA,1,{'x' * 200_000}\nA,0,")) == {"A": (2, 0.5)}


def test_a_quoted_cell_keeps_its_spaces(read):
    assert read('arm,y\n"say ""hi"" , now" ,1').labels == ('say "hi" , now',)


def test_frames():
    frame = pd.read_csv(io.StringIO(CLEAN))
    for form in (frame, frame.set_index("arm"), frame.astype({"arm": "category"})):
        assert summary(lr.read_arms(form, arm="arm", reward="y")) == EXPECTED
    nullable = pd.DataFrame({0: pd.array([True, None], "boolean"), 1: [0.0, 1.0]}, ["p", "q"])
    with pytest.warns(UserWarning, match=r"the frame: skipped 1 .* row 1 \(index 'q'\)"):
        assert summary(lr.read_arms(nullable, reward=nullable.columns)) == {
            "0": (1, 1),
            "1": (2, 0.5),
        }
    assert lr.read_arms(frame, arm="arm", reward="y", skip="row 0").means[1] == 1234.5
    odd = frame.assign(id=[[1], [2], {}, None], day=pd.to_datetime(["2024-05-01", None] * 2))
    assert summary(lr.read_arms(odd, arm="arm", reward="y")) == EXPECTED
    with pytest.raises(TypeError, match="path must be"):
        lr.read_arms([[1]], reward="y")


@given(
    st.lists(
        st.tuples(st.sampled_from(["A", 'b,;"\t|c', "é"]), st.floats(-1e20, 1e20)), min_size=1
    ),
    st.sampled_from([",.", ";,", "\t,", "|."]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_what_the_csv_module_writes_is_read_back(read, subjects, marks, encoding):
    rows = [(arm, f"{value:.16e}".replace(".", marks[1])) for arm, value in subjects]
    csv.writer(text := io.StringIO(), delimiter=marks[0]).writerows([("arm", "y"), *rows])
    results = read(text.getvalue().encode(encoding))
    assert results.counts.sum() == len(subjects)
    for label, mean, variance in zip(
        results.labels, results.means, results.variances, strict=True
    ):
        values = [value for arm, value in subjects if arm.replace("\t", " ") == label]
        assert mean == statistics.fmean(values)
        if len(values) > 1:
            assert variance == pytest.approx(
                statistics.variance(values), abs=1e-12 + 1e-28 * mean**2, rel=1e-9
            )
