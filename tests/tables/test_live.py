"""Reading the results of a trial that is still running."""

import csv
import io
from fractions import Fraction
from functools import reduce

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from listrep.helpers.user_text import to_sheet
from listrep.rewards.sums import Sums
from listrep.tables import reading
from listrep.tables.cells import as_id
from tests.tables.support import xlsx

pytestmark = pytest.mark.filterwarnings("error")

IDS, MEANS = {"subject": "id"}, {"arm": "arm", "subjects": "n"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "results.csv"

    def read(content, labels=("A", "B"), **options):
        trial = {key: options.pop(key) for key in options.keys() & {"reward_range", "enrolled"}}
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return reading.read(path, {"reward": "y", **options}, labels=labels, **trial)

    return read


def sums(rows):
    arms = zip(rows.labels, rows.by_arm, strict=True)
    return {label: rows.added(some) for label, some in arms if len(some)}


def test_ids_come_back_as_they_were_typed(read):
    rows = read("Ward 3\nid,y\nNA,1\n007,\n\n1.1,0\n1.10,yes\nZ,1\n,NA", **IDS)
    assert (rows.ids, rows.arms) == (["NA", "007", "1.1", "1.10", "Z"], None)
    np.testing.assert_equal(rows.values, [1, np.nan, 0, 1, 1])
    assert (rows.n_blank, rows.place(0), rows.place(2)) == (1, "row 3", "row 6")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text("aNA0.17,'\"=-é #y?", min_size=1, max_size=5), min_size=1, max_size=5))
def test_any_id_that_a_cell_can_hold_comes_back(read, ids):
    ids = [name for name in ids if as_id(to_sheet(name)) == name]
    csv.writer(text := io.StringIO()).writerows([("id", "y"), *((to_sheet(i), 1) for i in ids)])
    assert read(text.getvalue(), **IDS).ids == ids


def test_a_frames_long_ids_keep_their_digits():
    index = pd.Index([10**17 + 1, None], object, name="id")
    frame = pd.DataFrame({"y": [1, None]}, index).set_flags(allows_duplicate_labels=False)
    assert reading.read(frame, IDS | {"reward": "y"}, labels=["A"]).ids == [str(10**17 + 1)]


def test_only_an_enrolled_subject_may_be_called_total(read):
    text = "id,y\n1,1\n2,1\nTotal,2"
    assert read(text, enrolled={"Total"}, **IDS).ids[-1] == "Total"
    with pytest.raises(ValueError, match=r"row 4: 'Total' .*totals row"):
        read(text, enrolled={"1", "2"}, **IDS)


def test_arms_are_spelt_as_the_trial_spells_them(read):
    labels = ["Drug", "=1+1", "NA", "Total"]
    rows = read("arm,y\n'=1+1,1\nNA,0\ntotal,1\nDRUG,1\ndrug,0", arm="arm", labels=labels)
    assert (list(rows.labels), list(rows.arms)) == (labels, [1, 2, 3, 0, 0])


def test_a_workbook_keeps_the_arm_10_percent_as_a_number(read):
    book = xlsx(s=[["arm", "y"], [0.2, 1], [0.1, 0]])
    for content in book, "arm,y\n0.2,1\n0.1,0":
        assert list(read(content, arm="arm", labels=["10%", "20%"]).arms) == [1, 0]


@pytest.mark.parametrize(
    ("cell", "label"), [("y", "1"), (1, "T"), ("1.10", "1.1"), ("1", "1,000")]
)
def test_no_other_cell_passes_for_an_arm(cell, label, read):
    with pytest.raises(ValueError, match="none of the trial's arms"):
        read(xlsx(s=[["arm", "y"], [cell, 1]]), arm="arm", labels=[label, "C"])


def test_a_column_for_each_arm(read):
    rows = read("b,a\n1,0\n,1", reward=["b", "a"])
    assert sums(rows) == {"A": Sums.of_successes(2, 1), "B": Sums.of_successes(1, 1)}
    assert rows.place(3) == "row 3"


@pytest.mark.parametrize("rows", ["", "1,\n2,", "Record,Was it cured?\n1,"])
@pytest.mark.parametrize("options", [{}, {"success": "cured"}])
def test_a_sheet_may_have_no_results_yet(rows, options, read):
    assert np.isnan(read("id,y\n" + rows, **IDS, **options).values).all()


def test_a_row_with_no_outcome_and_no_arm_or_id_is_passed_over(read):
    assert read("id,arm,y\n1,A,1\n2,,\n,B,", arm="arm", **IDS).ids == ["1"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,y\n1,1\n,0", IDS, "row 3: the blank in column 'id' names no subject"),
        ("id,y\n1.23457E+15,1", IDS, "row 2: .* has lost digits"),
        ("id,y\n1,withdrawn\n2,1\n3,0", IDS, "row 2: 'withdrawn' .* missing='withdrawn'"),
        ("id,y\nAnn,unsure?\nBo,1", IDS | {"enrolled": {"Ann"}}, r"row 2: 'unsure\?'"),
        ("id,y\n1,cured", IDS | {"success": "curde"}, r"is not \['curde'\], nor is any"),
        ("id,y\n1,1\n2,7", IDS, "row 3: '7' .* outside the trial's range"),
        ("arm,y\nA,1\nC,0", {"arm": "arm"}, "row 3: 'C' .* none of the trial's arms"),
        ("arm,y\nA,1", {}, "name the column of subjects with subject="),
        (
            "arm,y,n,sd\nA,0.5,20,3\nB,0.4,20,0.2",
            MEANS | {"sd": "sd"},
            "row 2: '3' .* too large",
        ),
    ],
)
def test_a_bad_row_is_named(text, options, message, read):
    with pytest.raises(ValueError, match=message):
        read(text, reward_range=(0, 1), **options)


def test_a_rounded_deviation_may_pass_the_greatest(read):
    rows = read("arm,y,n,sd\nA,0.5,10,0.53", reward_range=(0, 1), sd="sd", **MEANS)
    assert sums(rows)["A"].count == 10


def test_the_first_results_may_all_be_failures(read):
    assert read("id,y\n1,ill", success="well", failure="ill", **IDS).values == [0]


F, TENTH = Fraction, Fraction(0.1)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("A,0.1\nA,3", {}, Sums(2, TENTH + 3, TENTH**2 + 9, TENTH**3 + 27)),
        ("A,3,10\nB,0,0\nA,4,5", {"trials": "n"}, Sums.of_successes(15, 7)),
        ("A,ok,3\nA,no,5", MEANS | {"success": "ok"}, Sums.of_successes(8, 3)),
        ("A,0.31,40", MEANS, Sums(40, F("12.4"), None, None, F("0.2"))),
        ("A,3%,1000000", MEANS, Sums(10**6, F(30_000), None, None, F(5000))),
        ("A,33.3%,30", MEANS | {"holds": "rates"}, Sums.of_successes(30, 10)),
        ("A,3,1000", MEANS | {"holds": "percents"}, Sums.of_successes(1000, 30, F(5))),
        ("A,10.10,3\nA,0.20,4", MEANS | {"holds": "sums"}, Sums(7, F("10.3"), None)),
        ("A,1.5,4,2\nA,3,1,", MEANS | {"sd": "s"}, Sums(5, F(9), F(30), None, F("0.25"))),
    ],
)
def test_sums_are_exact_and_carry_their_rounding(text, options, expected, read):
    rows = read("arm,y,n,s\n" + text, **{"arm": "arm"} | options)
    assert sums(rows) == {"A": expected}
    assert reduce(Sums.plus, map(rows.added, rows.by_arm[0].reshape(-1, 1))) == expected


def test_the_title_growth_rate_makes_no_counts(read):
    rows = read("arm,growth rate,n\nA,0.31,40\nB,0.42,40", reward="growth rate", **MEANS)
    assert [(arm.mean, arm.cubes) for arm in sums(rows).values()] == [
        (0.31, None),
        (0.42, None),
    ]
