import gzip

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from bai_verify import InputError
from bai_verify.tables import read_table

CLEAN = "arm,y,note\nNA,1.5,x\nNone,-2.25,y\nCafé,1000,z\n"
FRAME = pd.DataFrame({"arm": ["NA", "None", "Café"], "y": [1.5, -2.25, 1000]})


def read(source, **options):
    return read_table(source, **{"labels": ["arm"], "numbers": ["y"]} | options)


def rows(table):
    arm = table.labels["arm"]
    return [(arm.names[code], y) for code, y in zip(arm.codes, table.numbers["y"], strict=True)]


EXPECTED = [("NA", 1.5), ("None", -2.25), ("Café", 1000)]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = Workbook()
        for title, content in sheets.items():
            sheet = book.create_sheet(title)
            for row in content:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("1.5", '"1,5"').replace("-2.25", '"-2,25"'),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("arm,y", " ARM ,Y"),
        CLEAN.replace("é", "e\u0301").replace("-", "−"),
        CLEAN.replace("x", '"two\nlines, quoted"'),
        "My pilot; spring,,\n,,\n" + CLEAN,
        '\n"A title\nof two lines"\n\nsep=,\n' + CLEAN,
        ("Title\n\n" + CLEAN).replace("\n", "\r\n"),
        "\ufeff\n\n" + CLEAN,
    ],
)
def test_text_as_people_save_it(saved, text):
    assert rows(read(saved(text))) == EXPECTED


def test_other_formats(saved, workbook, tmp_path):
    FRAME.to_parquet(tmp_path / "t.parquet")
    FRAME.to_stata(tmp_path / "t.DTA", version=118)
    book = workbook(notes=[["Read me"]], data=[["Title"], [], ["Arm ", "y"], *EXPECTED])
    packed = saved(gzip.compress(CLEAN.encode()), "t.csv.gz")
    categories = FRAME.astype({"arm": "category"})
    for source in (tmp_path / "t.parquet", tmp_path / "t.DTA", book, packed, FRAME, categories):
        assert rows(read(source)) == EXPECTED


def test_stata_gives_codes_as_numbers_and_their_names_as_labels(tmp_path):
    names = {0: "no", 1: "yes"}
    frame = pd.DataFrame({"arm": [0, 1, 1], "y": [1, 0, np.nan]})
    frame.to_stata(tmp_path / "t.dta", value_labels={"arm": names, "y": names})
    assert rows(read(tmp_path / "t.dta")) == [("no", 1), ("yes", 0)]
    assert rows(read(tmp_path / "t.dta", success={"y": "no"})) == [("no", 0), ("yes", 1)]


def test_two_sheets_with_the_columns_need_a_choice(workbook):
    path = workbook(old=[["arm", "y"], ["a", 1]], new=[["arm", "y"], ["a", 2]])
    with pytest.raises(InputError, match="'old' and 'new' both"):
        read(path)
    assert rows(read(path, sheet="new")) == [("a", 2)]


def test_a_spreadsheet_error_is_not_a_blank(workbook):
    with pytest.raises(InputError, match="row 4: y is '#DIV/0!'"):
        read(workbook(data=[["arm", "y"], ["a", 1], [], ["b", "#DIV/0!"]]))


def test_blanks_are_dropped_and_counted_by_column(saved):
    table = read(saved("arm,y,note\na,1,\n,2,x\ngone,,x\n,NA,x\nb,TRUE,x\n"))
    assert rows(table) == [("a", 1), ("b", 1)]
    assert table.labels["arm"].names == ("a", "b")
    assert (table.reading.rows_read, table.reading.blanks) == (5, {"arm": 2, "y": 2})
    with pytest.raises(InputError, match="row 6: y is 1: should be odd"):
        table.require("y", np.array([True, False]), "be odd")


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["10", "9", "-1"], (-1, 9, 10)),
        (["010", "9"], ("9", "010")),
        (["0.50", "10"], ("0.50", "10")),
        (["nan", "inf", "1"], ("1", "inf", "nan")),
        ([2.0, np.nan, 1.0], (1, 2)),
        ([1, "b", None, 1.0], ("1", "b")),
    ],
)
def test_labels_stay_as_typed(labels, names):
    assert read({"arm": labels, "y": np.ones(len(labels))}).labels["arm"].names == names


def test_two_spellings_of_a_label_are_pointed_out():
    table = read({"arm": ["a", "A"], "y": [1, 2]})
    assert table.labels["arm"].names == ("A", "a")
    assert "both 'A' and 'a'" in table.reading.notes[0]


@pytest.mark.parametrize(("text", "mark"), [("arm\ty\na\t1,250\n", ","), ("arm;y\na;1.250\n", ".")])
def test_an_ambiguous_mark_is_not_guessed(saved, text, mark):
    with pytest.raises(InputError, match=r"row 2: .*decimals or thousands"):
        read(saved(text))
    assert rows(read(saved(text), decimal=mark)) == [("a", 1.25)]


def test_a_missing_outcome_is_not_a_failure():
    table = read({"arm": list("abcd"), "y": ["won", "lost", "NA", ""]}, success={"y": "won"})
    assert rows(table) == [("a", 1), ("b", 0)]
    with pytest.raises(InputError, match="success is 'win'"):
        read({"arm": ["a"], "y": ["won"]}, success={"y": "win"})


def test_times_sort_across_time_zones_and_day_first_dates_are_refused():
    stamps = ["2024-01-02", "2024-01-01T12:00+09:00", "2024-01-01 05:00Z"]
    for column in (stamps, pd.to_datetime(stamps, format="ISO8601", utc=True)):
        assert read_table({"t": column}, times=["t"]).numbers["t"].argsort().tolist() == [1, 2, 0]
    with pytest.raises(InputError, match=r"index 1: t is '01/02/2024'.*year first"):
        read_table({"t": ["2024-01-01", "01/02/2024"]}, times=["t"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Title\n\narm,y\na,1\n\nb,oops\n", "row 6: y is 'oops'"),
        ("arm,y\na,inf\n", "row 2: y is 'inf': should be finite"),
        ("arm,y\na,1\nb,1,5\n", "row 3 has 3 field"),
        ('arm,y\na,2.5\nb,"1,234.5"\n', "row 3: y is '1,234.5'"),
        ('arm,y\na,"1,234"\nb,2.5\n', "row 2: y is '1,234'"),
        ("arm;y\na;2,5\nb;1.234\n", "row 3: y is '1.234'"),
        ('arm,y,note\na,1,"open\nb,2,x\nc,3,x\n', "opens a quote"),
        ("id,arm,y\n1,a,1\n2,b,2\nTotal,2,3\n", "row 4 is a row of totals"),
        (
            "Title\narm;outcome;site\na;1,5;x\n",
            "no column 'y'; the columns are: arm, outcome, site",
        ),
        ("arm,y,y\na,1,2\n", "columns 2 and 3 are both"),
        ("arm,y\na,\n", r"every row has a blank \(y has 1\)"),
        ("arm,y\n", "no rows"),
        ("", "empty"),
        (CLEAN.encode("cp1252"), "not UTF-8"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content))


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.dta", "t.xls"])
def test_a_damaged_file_is_named(saved, name):
    with pytest.raises(InputError, match=name):
        read(saved(CLEAN, name))


def test_what_is_not_a_table_is_refused(tmp_path):
    for source in (tmp_path, tmp_path / "absent.csv", [1, 2], {"arm": [1], "y": [1, 2]}):
        with pytest.raises(InputError):
            read(source)


def test_a_lone_point_is_a_missing_number(tmp_path):
    (path := tmp_path / "sas.csv").write_text("arm,y\n.,1.5\na,.\nb,.5\n")
    table = read_table(path, labels=["arm"], numbers=["y"])
    assert (table.numbers["y"].tolist(), table.reading.blanks) == ([1.5, 0.5], {"y": 1})
