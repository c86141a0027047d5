"""Files as survey tools, laboratories, databases and statistics programs write them."""

import io
import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import listrep as lr
from tests.tables.support import WIDE, summary, xlsx

pytestmark = pytest.mark.filterwarnings("error")

DOSES = {"low dose": (2, 2.0), "high dose": (2, -4.0)}
BODY = "low dose,1.5\nhigh dose,-3.5\nlow dose,2.5\nhigh dose,-4.5\n"
FRAME = pd.read_csv(io.StringIO("arm,y\n" + BODY))
IMPORT_IDS = '"{""ImportId"":""arm""}","{""ImportId"":""QID7""}"\n'

PRINTED = {
    "R, write.table": """\
"arm" "y"
"1" "low dose" 1.5
"2" "high dose" -3.5
"3" "low dose" 2.5
"4" "high dose" -4.5
""",
    "R, named rows and escapes": r""""note" "arm" "y"
"ann" "said \"no\" twice" "low dose" 1.5
"bob" "" "high dose" -3.5
"cy" NA "low dose" 2.5
"di" "it's" "high dose" -4.5
""",
    "R, tabs": '"arm"\t"y"\n'
    + "".join(f'"{n}"\t{row}\n' for n, row in enumerate(BODY.replace(",", "\t").splitlines())),
    "R, semicolons and a title": 'Pilot\n"arm";"y"\n'
    + "".join(f'"{n}.";{row}\n' for n, row in enumerate(BODY.replace(",", ";").splitlines())),
    "R, print": """\
> print(trial[, c("arm", "y")])
        arm    y
1  low dose  1.5
2 high dose -3.5
3  low dose  2.5
4 high dose -4.5
""",
    "R, print with no row names": """\
 id       arm    y
  1  low dose  1.5
  2 high dose -3.5
  3  low dose  2.5
  4 high dose -4.5
""",
    "R, arms first": """\
       arm    y
  low dose  1.5
 high dose -3.5
  low dose  2.5
 high dose -4.5
""",
    "R, print with named rows": """\
                arm    y
ann lee    low dose  1.5
bob ray   high dose -3.5
cy         low dose  2.5
diana fox high dose -4.5
""",
    "R, the end of a matrix": """\
      arm         y
 [8,] "low dose"  "  1.5"
 [9,] "high dose" " -3.5"
[10,] "low dose"  "  2.5"
[11,] "high dose" " -4.5"
""",
    "R, write.fwf": """\
arm       y    site
low dose   1.5 St Ives
high dose -3.5
low dose   2.5 York
high dose -4.5 York
""",
    "knitr and a tibble": """\
## # A tibble: 4 × 2
##   arm           y
##   <chr>     <dbl>
## 1 low dose    1.5
## 2 high dose  -3.5
## 3 low dose    2.5
## 4 high dose  -4.5
""",
    "Stata": """\
. list arm y, separator(2)

     +------------------+
     |       arm      y |
     |------------------|
  1. |  low dose    1.5 |
  2. | high dose   -3.5 |
     |------------------|
  3. |  low dose    2.5 |
  4. | high dose   -4.5 |
     +------------------+
""",
    "ragged gaps": "bed no  arm  y\n1  low dose  1.5\n2   high dose   -3.5\n"
    "3  low dose  2.5\n44  high dose  -4.5",
    "single spaces": 'arm y\n"low dose" 1,5\n"high dose" -3,5\n'
    '"low dose" 2,5\n"high dose" -4,5',
    "psql": """\
    arm    |  y
-----------+------
 low dose  |  1.5
 high dose | -3.5
 low dose  |  2.5
 high dose | -4.5
(4 rows)
""",
    "fenced": f"```csv\narm,y\n{BODY}```",
    "pandas": FRAME.to_string(),
    **{style: FRAME.to_markdown(tablefmt=style) for style in ("pipe", "psql", "simple", "rst")},
}


@pytest.mark.parametrize("form", PRINTED)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_print_out_reads_as_its_data(form, ending, read):
    assert summary(read(PRINTED[form].replace("\n", ending))) == DOSES


def test_a_title_with_a_space_is_one_cell_if_it_is_asked_for(read):
    assert summary(read("arm weight gain\nA 1\nA 2", reward="Weight gain")) == {"A": (2, 1.5)}


def test_names_that_differ_only_in_digits_are_not_taken_for_the_header(read):
    assert summary(read("1 2\n3 4\n5 9", arm=None, reward=["1", "2"]))["2"] == (2, 6.5)


@pytest.mark.parametrize("mark", " \t")
def test_row_numbers_need_no_title(mark, read):
    results = read("arm y\n1 A 4\n2 B 3\n3 A 6".replace(" ", mark))
    assert summary(results) == {"A": (2, 5), "B": (1, 3)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("arm y\nlow dose 1\nhigh dose 2", "row 2: spaces part it into 3 cells"),
        ("arm x y\nA 1 2\nB 1", "row 3: spaces part it into 2 cells"),
        ("id,arm,y\n1,A,0,5\n2,B,1,5", "row 2: it has 4 cells"),
        ("arm  yy\nA  1", "no column 'y': row 1 has .'arm', 'yy'"),
        ("   arm y\n1:   A 1\n---\n9:   B 2", "row 3: the print-out leaves rows out"),
        ("  arm y\n1 A   1\n# ℹ 90 more rows", "row 3: the print-out leaves rows out"),
        (pd.concat([FRAME] * 3).to_string(max_rows=4), "row 4: the print-out leaves rows out"),
    ],
)
def test_an_unclear_print_out_is_refused(text, message, read):
    with pytest.raises(ValueError, match=message):
        read(text)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["A", "low dose", "high dose", "drug b", "10 mg a day", "placebo"]),
            st.integers(-2000, 2000),
            st.sampled_from(["York", "St Ives", "x"]),
        ),
        min_size=7,
    ),
    st.permutations(["arm", "y", "site"]),
    st.sampled_from(["plain", "simple", "pipe"]),
    st.booleans(),
)
def test_any_printed_frame_reads_as_the_frame(read, rows, order, style, index):
    frame = pd.DataFrame(rows, columns=["arm", "y", "site"])[order]
    expected = summary(lr.read_arms(frame, arm="arm", reward="y"))
    assert summary(read(frame.to_markdown(tablefmt=style, index=index))) == expected


@pytest.mark.parametrize(
    "headings",
    [
        "Which dose,Weight change\n" + IMPORT_IDS,
        IMPORT_IDS,
        "arm,How much did your weight change?\n",
        "Response,Open-Ended Response\n",
        ",kg\n",
    ],
)
def test_headings_below_the_header_are_no_subjects(headings, read):
    text = "arm,y\n" + headings + BODY
    assert summary(read(text)) == DOSES
    frame = pd.read_csv(io.StringIO(text))
    assert summary(lr.read_arms(frame, arm="arm", reward="y")) == DOSES


def test_a_survey_of_words_gains_no_arm(read):
    answers = [["ad", "Sure"], ["mail", "Never"], ["ad", "Never"], ["mail", "Never"]]
    expected = {"ad": (2, 0.5), "mail": (2, 0)}
    book = xlsx(s=[["arm", "y"], ["Channel", "Would you come back?"], *answers])
    assert summary(read(book, success="sure")) == expected
    assert summary(read(book, arm="channel", reward="Would you come back?", success="sure"))


def test_the_titles_of_a_question_with_several_parts(read):
    text = "arm,Pick any,,Rate us,\nResponse,Mail,Phone,Price,Taste\n"
    text += "A,Mail,,1,4\nB,,Phone,2,3\nA,Mail,Phone,3,5\nB,Mail,,4,1"
    assert summary(read(text, reward="Taste")) == {"A": (2, 4.5), "B": (2, 2)}
    with pytest.warns(UserWarning, match="skipped 1 blank"):
        assert read(text, reward="Pick any", success="Mail").labels == ("A", "B")


def test_a_subject_is_no_second_row_of_titles(read):
    with pytest.raises(ValueError, match="there is no column 'cured'"):
        read("arm,y\nA,cured\nB,ill", reward="cured", success="cured")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (",10,Grand total\nA,1", "row 2: it has 3 cells.* skip='row 2'"),
        ("mg,0-10\n5,1\n5,2", "row 2: .* a heading or a note, add skip='mg'"),
        ("A,1\nB,2\n合計,3", "row 4: .* totals row"),
    ],
)
def test_a_row_that_is_no_subject_is_named(rows, message, read):
    with pytest.raises(ValueError, match=message):
        read("arm,y\n" + rows)


def test_questions_below_a_column_for_each_arm(read):
    text = "A,B\nHow good is A?,How good is B?\n1,2\n3,5"
    assert summary(read(text, **WIDE)) == {"A": (2, 2), "B": (2, 3.5)}


@pytest.mark.parametrize(
    "text",
    [
        "    arm  y\n 100 mg 10\n 200 mg  5",
        "arm    site y\n100 mg York 10\n200 mg Ely  5",
        "##      arm  y\n## 1 100 mg 10\n## 2 200 mg  5",
        "          y    arm\nFiat     10 100 mg\nMazda RX  5 200 mg",
    ],
)
def test_a_gap_inside_a_column_parts_no_cells(text, read):
    assert summary(read(text)) == {"100 mg": (1, 10), "200 mg": (1, 5)}


@pytest.mark.parametrize(
    "rows", ["A,high\nB,1\nC,2", "A,high\nA,1\nB,2\nB,1", "C,12 kg\nA,1\nA,2\nB,1\nB,1"]
)
def test_a_mistake_in_the_first_row_is_no_heading(rows, read):
    with pytest.raises(ValueError, match=r"row 2: .* is not a number"):
        read("arm,y\n" + rows)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        *[(cell, -2.5) for cell in ("(2.5)", "( 2,5 )", "($2.50)", "$ (2.50)", "2.5-", "–2.5")],
        ("(1,234.5)", -1234.5),
        ("(5%)", -0.05),
        ("(5)%", -0.05),
    ],
)
def test_negatives_as_accountants_write_them(cell, value, read):
    assert read(f"arm;y\nA;{cell}").means == [value]


@pytest.mark.parametrize("cell", ["(-2)", "-(2)", "(2", "2-3", "12 (6.1)", "12 ± 6", "<(2)"])
def test_other_brackets_and_dashes_are_refused(cell, read):
    with pytest.raises(ValueError, match=r"row 2: .* is not a number. A cell holds one"):
        read(f"arm;y\nA;{cell}")


@pytest.mark.parametrize("blank", [".", ".a", ".Z", "._"])
@pytest.mark.parametrize("options", [{}, {"success": "1"}])
def test_a_full_stop_is_a_blank(blank, options, read):
    with pytest.warns(UserWarning, match="skipped 1 blank outcome, in row 3"):
        assert summary(read(f"arm,y\nA,1\nA,{blank}\nA,0", **options)) == {"A": (2, 0.5)}


@pytest.mark.parametrize(
    "arm", ["NA", "n/a", "#N/A", "NaN", "nan", "NULL", "<NA>", ".", "#REF!", "(not set)"]
)
def test_a_word_for_a_blank_is_no_arm(arm, read):
    with pytest.raises(ValueError, match=r"row 3: .* names no arm"):
        read(f"arm,y\nA,1\n{arm},0\nB,1")
    assert read(f"arm,y\nA,1\n{arm},NA\nB,1").labels == ("A", "B")


def test_a_placebo_needs_no_dose(read):
    text = "arm,dose,y\nplacebo,NA,1\ndrug,5,0\nplacebo,NA,0\n"
    assert read(text, arm=["arm", "dose"]).labels == ("placebo / NA", "drug / 5")
    with pytest.raises(ValueError, match="row 5: 'NA' in column 'dose' names no arm"):
        read(text + "drug,NA,1", arm=["arm", "dose"])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *[
            ("Usual care", f"Usual{end}")
            for end in (" care.", " care,", "-care", "_care", "care")
        ],
        ("Usual care", "'Usual care'"),
        ("Usual care", "Ｕｓｕａｌ care"),
        ("Usual care", "Usu\xadal care"),
        ("Usual care", "Usual саre"),
        ("10 mg", "10mg"),
        ("Café", "Cafe"),
        ("nurse's", "nurse’s"),
        ("1", "01"),
    ],
)
def test_labels_that_differ_by_a_slip_are_refused(one, other, read):
    with pytest.raises(ValueError, match=r"row 3: .* differs only in form from .* in row 2"):
        read(f"arm;y\n{one};1\n{other};0")


@pytest.mark.parametrize(
    "labels",
    [
        ("A", "A+", "A-", "A*", "A'", "Ä"),
        ("1", "-1", "1.5", "15", "1-5", "1.50", ".5", "5"),
        ("Buy now", "Buy now!", "Buy now?"),
        ("dose 1", "dose -1"),
        ("Na", "K", "None", "-"),
    ],
)
def test_labels_that_differ_on_purpose_are_kept(labels, read):
    assert read("arm;y\n" + "".join(f"{label};1\n" for label in labels)).labels == labels


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-32"])
def test_short_files_are_decoded_rightly(encoding, read):
    rng, words = random.Random(0), ["é", "ü", "€", "µg", "’s", "ÆØÅ", "°C", "×2", "Größe", "B"]
    for _ in range(40):
        labels = rng.sample(words, rng.randint(1, 3))
        text = "arm,y" + "".join(f"\r\n{label},1" for label in labels * rng.randint(1, 3))
        assert read(text.encode(encoding)).labels == tuple(labels)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_late_in_a_long_file(encoding, read):
    text = "arm,y\n" + "A,1\n" * 3000 + "Café,0\n" + "A,1\n" * 10
    assert read(text.encode(encoding)).labels == ("A", "Café")


@pytest.mark.parametrize("note", ["、。".encode("shift_jis"), "très".encode("mac_roman")])
def test_another_code_page_does_no_harm_in_an_unused_column(note, read):
    assert summary(read(b"arm,y,note\nA,1," + note + b"\nA,0,")) == {"A": (2, 0.5)}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_with_no_mark_is_asked_about(encoding, read):
    data = ("arm,y\n" + BODY).encode(encoding)
    with pytest.raises(ValueError, match=f"add encoding='{encoding}'$"):
        read(data)
    assert summary(read(data, encoding=encoding)) == DOSES


def test_two_encodings_do_not_split_an_arm(read):
    with pytest.raises(ValueError, match=r"row 3: 'Café' .* differs only in form"):
        read("arm,y\nCafé,0\n".encode() + "Café,1".encode("cp1252"))


def test_a_named_encoding_survives_a_stray_byte(read):
    assert read("arm,y,note\n薬,1,".encode() + b"\xe9", encoding="utf-8").labels == ("薬",)
