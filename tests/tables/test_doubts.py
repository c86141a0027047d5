"""What could change a mean is refused, and the refusal's last words settle it."""

import argparse
import shlex

import numpy as np
import pytest

from listrep.cli import reading
from listrep.helpers.arguments import Argument, RefusalError
from tests.tables.support import COUNTS, WIDE, summary, xlsx

pytestmark = pytest.mark.filterwarnings("error")

MEANS, CURED = {"subjects": "n"}, {"success": "cured"}
TWO_WEEKS = "Mon,A,10,50\nTue,A,12,50\nWeek,A,22,100\nMon,B,20,50\nTue,B,18,50\nWeek,B,38,100"

# A table, its arguments, what the refusal names, and then each answer with its right result.
DOUBTS = {
    "frequency table": (
        "arm,y,Freq\nA,cured,30\nA,ill,170\nB,cured,60\nB,ill,140",
        CURED,
        "column 'Freq'",
        ({"subjects": "Freq"}, {"A": (200, 0.15), "B": (200, 0.3)}),
        ({"as_is": "Freq"}, {"A": (2, 0.5), "B": (2, 0.5)}),
    ),
    "frequencies under any title": (
        "arm,y,Anzahl\nA,1,3\nA,0,7\nB,1,6\nB,0,4",
        {},
        "column 'Anzahl'",
        ({"subjects": "Anzahl", "holds": "outcomes"}, {"A": (10, 0.3), "B": (10, 0.6)}),
    ),
    "frequencies by site, with no row for a zero": (
        "site,arm,y,n\nP,A,cured,3\nP,A,ill,5\nP,B,ill,9\nQ,A,ill,2\nQ,B,cured,1",
        CURED,
        "column 'n'",
        (MEANS, {"A": (10, 0.3), "B": (10, 0.1)}),
    ),
    "frequencies between ruled lines": (
        "\n---|---|---\n".join(["arm|y|n", "A|1|3", "A|0|7", "B|1|6", "B|0|4", ""]),
        {},
        "column 'n'",
        (MEANS | {"holds": "outcomes"}, {"A": (10, 0.3), "B": (10, 0.6)}),
    ),
    "a blank frequency": (
        "arm,y,n\nA,cured,\nA,ill,5\nB,cured,1\nB,ill,3",
        CURED | MEANS,
        "row 2",
        ({"blank": "zero"}, {"A": (5, 0), "B": (4, 0.25)}),
    ),
    "one row for each arm": (
        "arm,Unique visitors,y\nA,100,7%\nB,200,9%",
        {},
        "column 'Unique visitors'",
        ({"subjects": "Unique visitors"}, {"A": (100, 0.07), "B": (200, 0.09)}),
    ),
    "blank clicks": (
        "arm,n,y\nred,50,5\nred,450,\nblue,250,10\nblue,250,10",
        COUNTS,
        "row 3",
        ({"blank": "zero"}, {"red": (500, 0.01), "blue": (500, 0.04)}),
        ({"blank": "missing"}, {"red": (50, 0.1), "blue": (500, 0.04)}),
    ),
    "sums": (
        "arm,revenue,n\nA,3712.40,5000\nB,3920.10,5000\nA,3480.75,5000\nB,4015.00,5000",
        {"reward": "revenue", **MEANS},
        "may hold sums",
        ({"holds": "sums"}, {"A": (10_000, 0.719315), "B": (10_000, 0.79351)}),
    ),
    "a title with a percent sign": (
        "arm,loss (%),n\nA,3.1,40\nB,4.4,40",
        {"reward": "loss (%)", **MEANS},
        r"column 'loss \(%\)'",
        ({"holds": "means"}, {"A": (40, 3.1), "B": (40, 4.4)}),
        ({"holds": "percents"}, {"A": (40, 0.031), "B": (40, 0.044)}),
    ),
    "a percent sign in a row of units": (
        "arm,n,y\n,,%\nA,8000,2.9",
        MEANS,
        "row 2",
        ({"skip": "(blank)"}, {"A": (8000, 2.9)}),
    ),
    "units below a column for each arm": (
        "A,B\nkg,kg\n1,2\n3,5",
        WIDE,
        "row 2",
        ({"skip": "kg"}, {"A": (2, 2), "B": (2, 3.5)}),
    ),
    "counts given as means": (
        "arm,n,y\nA,30,7",
        MEANS,
        "give trials='n'",
        ({"holds": "means"}, {"A": (30, 7)}),
    ),
    "means given as counts": (
        "arm,n,y,sd\nA,28,7,2",
        COUNTS,
        "give subjects='n'",
        ({"as_is": "y"}, {"A": (28, 0.25)}),
    ),
    "a typo in the first row": (
        "arm,y\nthird,12?\nA,1\nA,2\nB,3\nB,4",
        {},
        r"row 2: '12\?'",
        ({"skip": "third"}, {"A": (2, 1.5), "B": (2, 3.5)}),
    ),
    "a doubtful word in the first row": (
        "arm,y\nthird,cured?\nA,cured\nA,ill\nB,ill\nB,ill",
        CURED,
        r"row 2: 'cured\?'",
        ({"failure": ["cured?", "ill"]}, {"third": (1, 0), "A": (2, 0.5), "B": (2, 0)}),
    ),
    "a low code": (
        "arm,y\nA,120\nA,130\nA,-99\nB,110\nB,115",
        {},
        "row 4: '-99'",
        ({"missing": "-99"}, {"A": (2, 125), "B": (2, 112.5)}),
        ({"as_is": "-99"}, {"A": (3, 151 / 3), "B": (2, 112.5)}),
    ),
    "a high code": (
        "arm,y\nA,5\nB,2\nA,70\nB,999.0",
        {},
        "row 5",
        ({"missing": "999"}, {"A": (2, 37.5), "B": (1, 2)}),
    ),
    "several other words": (
        "arm,y\nA,cured\nA,pending\nA,ill\nB,cured\nB,ill",
        CURED,
        r"\['pending', 'ill'\]",
        ({"failure": ["pending", "ill"]}, {"A": (3, 1 / 3), "B": (2, 0.5)}),
    ),
    "a word that is left over": (
        "arm,y\nA,cured\nA,away\nA,ill",
        CURED | {"failure": "ill"},
        "row 3: 'away'",
        ({"missing": "away"}, {"A": (2, 0.5)}),
    ),
    "one other word, which is no failure": (
        "arm,y\nA,cured\nA,Pending",
        CURED,
        "row 3",
        ({"missing": "Pending"}, {"A": (1, 1)}),
    ),
    "subtotals": (
        "day,arm,y,n\n" + TWO_WEEKS,
        COUNTS,
        "row 4: it adds up",
        ({"skip": "Week"}, {"A": (100, 0.22), "B": (100, 0.38)}),
        ({"as_is": "Week"}, {"A": (200, 0.22), "B": (200, 0.38)}),
    ),
    "a total in any language": (
        "arm,n,y\nYhteensä,400,3.3%\nA,200,3.1%\nB,200,3.4%",
        MEANS,
        "row 2: it adds up",
        ({"skip": "Yhteensä"}, {"A": (200, 0.031), "B": (200, 0.034)}),
    ),
    "a total among frequencies": (
        "arm,y,n\nA,cured,3\nA,ill,7\nA,Total,10\nB,cured,6\nB,ill,4\nB,Total,10",
        CURED | MEANS,
        "row 4: 'Total'",
        ({"skip": ["row 4", "row 7"]}, {"A": (10, 0.3), "B": (10, 0.6)}),
    ),
    "subtotals of frequencies": (
        "day,arm,y,n\nMon,A,cured,3\nMon,A,ill,7\nTue,A,cured,2\nTue,A,ill,8\n"
        "Week,A,cured,5\nWeek,A,ill,15",
        CURED | MEANS,
        "row 6: it adds up",
        ({"skip": "Week"}, {"A": (20, 0.25)}),
    ),
    "a subtotal of one row": (
        "day,arm,y,n\n" + TWO_WEEKS + "\nMon,C,5,20\nWeek,C,5,20",
        COUNTS,
        "row 4: it adds up",
        ({"skip": "Week"}, {"A": (100, 0.22), "B": (100, 0.38), "C": (20, 0.25)}),
    ),
    "a total with no arm": (
        "day,arm,y\nMon,A,1\nMon,B,2\nTotal,,3",
        {},
        "row 4: 'Total'",
        ({"skip": "Total"}, {"A": (1, 1), "B": (1, 2)}),
    ),
    "a name like a total": (
        "kind,arm,y\nAML,A,1\nALL,B,0\nAML,B,1\nCML,A,1",
        {},
        "row 3: 'ALL'",
        ({"as_is": "ALL"}, {"A": (2, 1), "B": (2, 0.5)}),
    ),
    "a header that reads like a subject": (
        "arm,cured\nA,cured\nA,ill\narm,cured\nA,ill\nA,ill",
        CURED | {"reward": "cured"},
        "row 4: it repeats the header",
        ({"skip": "arm"}, {"A": (4, 0.25)}),
        ({"as_is": "arm"}, {"A": (4, 0.25), "arm": (1, 1)}),
    ),
    "a closing mean": (
        "A,B\n1,0\n0,1\n1,1\n\n0.67,0.67",
        WIDE,
        "row 6: it is the mean",
        ({"skip": "row 6"}, {"A": (3, 2 / 3), "B": (3, 2 / 3)}),
    ),
    "a closing statistic": (
        "id,A,B\n1,5,6\n2,7,9\nSD,1.4,2.1",
        WIDE,
        "row 4: 'SD'",
        ({"skip": "SD"}, {"A": (2, 6), "B": (2, 7.5)}),
    ),
    **{
        f"NA beside {other}": (
            f"arm,y\nNA,1\n{other},0",
            {},
            "row 2: 'NA'",
            ({"as_is": "NA"}, {"NA": (1, 1), other: (1, 0)}),
            ({"skip": "NA"}, {other: (1, 0)}),
        )
        for other in ("EU", "UK")
    },
    "two spellings": (
        "arm,y\nA,1\na,0",
        {},
        "row 3",
        ({"as_is": "a"}, {"A": (1, 1), "a": (1, 0)}),
    ),
    "two spellings in a combined arm": (
        "arm,dose,y\nA,75,1\nA,75.0,0",
        {"arm": ["arm", "dose"]},
        "row 3: '75.0' in column 'dose'",
        ({"as_is": "75.0"}, {"A / 75": (1, 1), "A / 75.0": (1, 0)}),
    ),
    "a subtotal in another case": (
        "site,arm,y\nNorth,A,3\nNorth,A,4\nTotal north,A,7",
        {},
        "row 4: 'Total north'",
        ({"skip": "Total north"}, {"A": (2, 3.5)}),
    ),
    "statistics below each of many blocks": (
        "id,A,B\n" + "1,5,6\n2,7,9\nSD,1.4,2.1\nN,2,2\n" * 4,
        WIDE,
        "row 4: 'SD'",
        ({"skip": ["SD", "N"]}, {"A": (8, 6), "B": (8, 7.5)}),
    ),
    "a stray quotation mark": (
        'arm,y,note\nA,1,ok\nA,0,"\nB,1,"\nB,0,z',
        {},
        "row 3",
        ({"as_is": "row 3"}, {"A": (2, 0.5), "B": (1, 0)}),
    ),
}


def typed(answer):
    """The answer as flags, and as the command line reads them back."""
    flags = shlex.split(" ".join(Argument(*item).as_flag() for item in answer.items()))
    reading.add_arguments(parser := argparse.ArgumentParser())
    return reading.given(parser.parse_args(flags))


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_is_refused_until_the_user_settles_it(doubt, read):
    content, options, cause, *answers = DOUBTS[doubt]
    with pytest.raises(RefusalError, match=cause) as refusal:
        read(content, **options)
    assert isinstance(refusal.value.parts[-1], Argument)
    for answer, expected in answers:
        for item in answer.items():
            assert {Argument(*item).as_flag(), f"--{item[0]}"} & {
                part.as_flag() for part in refusal.value.parts if isinstance(part, Argument)
            }
        results = read(content, **options | typed(answer))
        assert summary(results) == {arm: pytest.approx(row) for arm, row in expected.items()}


@pytest.mark.parametrize(
    "text",
    [
        ",arm,y,n\n0,A,1,10\n1,A,0,20\n2,,,\n3,B,1,14\n4,B,0,7\n5,,,\n6,C,0,30",
        "arm,n,y,n\nA,10,4.2,\nB,12,5.1,",
        "n,{0}arm,y\n10,{0}A,1\n20,{0}A,0\n14,{0}B,1\n7,{0}B,0\n30,{0}C,0".format("x," * 60),
    ],
    ids=["numbered blank rows", "a repeated title", "a wide table"],
)
def test_untidiness_hides_no_column_of_counts(text, read):
    with pytest.raises(RefusalError, match="column 'n' seems to say how many"):
        read(text)


def test_a_missing_word_may_fill_its_row(read):
    text = "arm,y,sd,n\nA,4.2,1.5,30\nA,NR,NR,12\nA,NR,NR,NR"
    assert summary(read(text, sd="sd", missing="NR", **MEANS)) == {"A": (30, 4.2)}


def test_a_missing_word_leaves_one_failure(read):
    text = DOUBTS["several other words"][0]
    for options in {"missing": "pending"}, {"missing": "pending", "failure": "ill"}:
        results = read(text, **CURED, **options)
        assert (summary(results), results.n_blank) == ({"A": (2, 0.5), "B": (2, 0.5)}, 1)
    with pytest.raises(ValueError, match="'cured' must be only one of"):
        read(text, **CURED, missing="Cured")


def test_an_arm_called_na_keeps_its_blank_zeros(read):
    results = read("arm,y\nNA,1\nNA,\nEU,1\nEU,", as_is="NA", blank="zero")
    assert summary(results) == {"NA": (2, 0.5), "EU": (2, 0.5)}


def test_sums_given_as_counts_point_to_their_shape(read):
    with pytest.raises(RefusalError, match=r"row 2: .* subjects='n' .* holds='sums'"):
        read(DOUBTS["sums"][0], reward="revenue", **COUNTS)


def test_a_standard_error_is_no_standard_deviation(read):
    text = "arm,n,y,SE\nA,25,7,2"
    with pytest.raises(RefusalError, match=r"give se='SE' in place of sd=.* as_is='SE'"):
        read(text, sd="SE", **MEANS)
    assert read(text, se="SE", **MEANS).variances == [100]
    assert read(text, sd="SE", as_is="SE", **MEANS).variances == [4]


def test_formulas_that_were_never_computed_are_no_zeros(read):
    book = xlsx(s=[["arm", "x", "y"], ["A", 1, "=B2+1"], ["B", 2, "=B3+1"]])
    with pytest.raises(RefusalError, match=r"column 'y' .* never computed"):
        read(book)
    assert summary(read(book, reward="x")) == {"A": (1, 1), "B": (1, 2)}


@pytest.mark.parametrize(
    ("text", "options", "n_subjects"),
    [
        ('arm,y,note\nA,1,"dizzy,\nthen well"\nB,0,', {}, 2),
        ("A,B\n1,0\n1,0\n1,0\n1,0", WIDE, 8),
        ("who,A,B\nSD,1,0\nJK,0,1", WIDE, 4),
        ("P,1,2\n1.0,2.0,1\n5,6,4", {"arm": None, "reward": ["P", "1", "2"]}, 6),
        ("region,A,B\n" + "S,1,0\nN,0,1\n" * 10, WIDE, 40),
        (",1,2\nann,5,6\nbob,7,9", {"arm": None, "reward": ["1", "2"]}, 4),
        ("arm,y\nA,99\nA,61", {}, 2),
        ("arm,y\nA,-99\nA,61\nA,-40", {}, 3),
        ("arm,y\nA,0\nA,12.5\nB,0\nB,999", {}, 4),
        ("arm,y\nA,0\nA,0\nB,0\nB,99", {}, 4),
        ("arm,spent\nA,5\nA,12\nB,9\nB,999", {"reward": "spent"}, 4),
        ("arm,y\nA,10\nA,20\nA,30\nA,60", {}, 4),
        ("id,arm,y\n101,A,1\n102,A,0\n103,B,1\n104,B,0", {}, 4),
        ("user,arm,y,sessions\nu,A,1,4\nv,A,0,2\nw,B,1,9\nx,B,1,4\nz,A,0,1", {}, 5),
        ("arm,y,sessions\nA,1,4\nA,0,2\nB,1,9\nB,1,4\nA,0,1", {}, 5),
        ("arm,y,size\nA,1,4\nA,2,2\nB,1,9\nB,3,4\nA,4,1", {}, 5),
        ("arm,y,n\nA,1,5\nA,2,6\nA,3,11\nA,2,9", COUNTS, 31),
        ("arm,y,n\nA,0.3,50\nB,0.4,50\ncontrol,0.3,100", MEANS, 200),
        ("arm,y,n\nA,1,2\nA,1,2\nA,2,4", COUNTS, 8),
    ],
)
def test_ordinary_rows_raise_no_doubt(read, text, options, n_subjects):
    assert read(text, **options).counts.sum() == n_subjects


def test_skewed_purchases_raise_no_doubt(read):
    rng = np.random.default_rng(0)
    for _ in range(30):
        spent = (rng.random(40) < 0.2) * rng.choice([4.5, 9, 19.99, 99, 999], 40)
        text = "arm,y\n" + "".join(f"{'AB'[at % 2]},{y:g}\n" for at, y in enumerate(spent))
        assert read(text).totals.sum() == pytest.approx(spent.sum())


@pytest.mark.parametrize("success", [1, "1", "1.0"])
def test_a_number_is_a_success_however_it_is_spelt(read, success):
    results = read("arm,y\nA,1.0\nA,2.0\nB,1\nB,2", success=success)
    assert summary(results) == {"A": (2, 0.5), "B": (2, 0.5)}
