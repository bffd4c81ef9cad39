"""A file as people have it reads like a clean one, or the message says what to do."""

import gzip
import json
import os
from datetime import UTC, datetime

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from app.files.layout import Layout
from app.files.ratings import load_ratings
from app.files.ratings_file import RatingsFile
from app.files.rows import CHUNK
from posterior.errors import InputError
from tests.support.files import as_csv, saved

NOON = 1_706_702_400  # 2024-01-31T12:00:00Z
ROWS = [("007", "é", 4.5, NOON), ("7", "10", 1.0, NOON + 1), ("7", "映画", 3.0, NOON + 2)]
EXPECTED = [(*row[:3], row[3] * 10**6) for row in ROWS]
CLEAN = as_csv(ROWS)
HEADER, BODY = CLEAN.split("\n", 1)
NAMES = HEADER.split(",")


def read(path, **layout):
    """The good rows, and the (line, column) of the others."""
    file = RatingsFile(path, Layout(**layout), None)
    rows = [row for columns in file.read() for row in zip(*columns, strict=True)]
    rows = [(*row[:3], None if row[3] == file.moment else row[3]) for row in rows]
    return rows, [fault[:2] for fault in file.table.rejections.first]


FORMS = {
    "clean": CLEAN,
    "no header": BODY,
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "the same with no header": BODY.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("4.5", '"4,5"'),
    "tabs": BODY.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": BODY.replace(",", "  "),
    "MovieLens": BODY.replace(",", "::"),
    "padded": " " + CLEAN.replace(",", " , ").replace("\n", "\xa0\n "),
    "padded quotes": CLEAN.replace("007,", ' "007" ,'),
    "mark, CRLF and a blank line": "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n",
    "CR": CLEAN.replace("\n", "\r").rstrip(),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "titles": f"sep=,\nRatings, all of them\nExported,2024-02-01\n,,,\n{CLEAN}",
    "a title and no header": f"Ratings\n\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n,,,\n  \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "other names": f"Customer ID,PRODUCT-ID,Stars (1-5),Rated at\n{BODY}",
    "typed names": f"user_id:token,item_id:token,rating:float,timestamp:float\n{BODY}",
    "a repeated header": CLEAN.replace("\n7,10", f"\n{HEADER}\n7,10"),
    "a header sorted to the end": f"{BODY}{HEADER}\n",
    "other columns in any order": as_csv(
        [(1, t, r, '"Good,\n""very"""', i, "Ann", u) for u, i, r, t in ROWS],
        ",date,score,review,movieId,user_name,userId",
    ),
    "JSON Lines": "\n".join(json.dumps(dict(zip(NAMES, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_like_a_clean_file(tmp_path, form):
    assert read(saved(tmp_path, FORMS[form])) == (EXPECTED, [])


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "tags": [["a"], None],
        "user_id": [2**62 + 1, 7],
        "item_id": [10.0, None],
        "rating": pa.array([0.1, 1], pa.float32()),
        "timestamp": pa.array([NOON * 10**9, None], pa.timestamp("ns", "Asia/Tokyo")),
    }
    parquet.write_table(pa.table(columns), path := tmp_path / "file")
    assert read(path) == ([(str(2**62 + 1), "10", 0.1, NOON * 10**6)], [(2, "item_id")])


@pytest.mark.parametrize("form", ["Parquet", "JSON Lines"])
def test_ids_in_a_column_of_floats_keep_their_digits_or_are_refused(tmp_path, form):
    def with_items(*items):
        rows = [{"user_id": "u", "item_id": item, "rating": 4} for item in items]
        if form == "JSON Lines":
            return saved(tmp_path, "\n".join(map(json.dumps, rows)))
        parquet.write_table(pa.Table.from_pylist(rows), path := tmp_path / "file")
        return path

    rows, faults = read(with_items(9780306406157.0, float("nan")))
    assert (rows, faults) == ([("u", "9780306406157", 4, None)], [(2, "item_id")])
    with pytest.raises(InputError, match="lost digits"):
        read(with_items(float(2**53 + 3)))


def test_a_column_of_years_is_not_taken_for_unix_time(tmp_path):
    path = saved(tmp_path, as_csv([("u", "i", 4, 2019), ("u", "j", 4, 2020)]))
    with pytest.raises(InputError, match="--date-format %Y"):
        read(path)
    assert (
        read(path, date_format="%Y")[0][0][3] == datetime(2019, 1, 1, tzinfo=UTC).timestamp() * 1e6
    )


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "file.xlsx"
    book.active.append(["Notes", "on this export"])
    sheet = book.create_sheet("Data")
    for row in (["Ratings"], [], NAMES, [7, 10.0, 4.5, datetime(2024, 1, 31, 12)], [7, "#N/A", 1]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(path)
    expected = ([("007", "10", 4.5, NOON * 10**6)], [(5, "item_id")])
    assert read(path) == expected

    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match=r"'Data Copy'.*--sheet"):
        read(path)
    assert read(path, sheet="data") == expected


def test_a_json_key_may_first_appear_on_any_line(tmp_path):
    plain = '{"user": 123456789012345678901234, "item": 1, "rating": 4}\n'
    last = '{"user": {"id": 1}, "item": 1, "rating": 4}\n\n[\n{"ts": 5, "user": 1, "item": 1, '
    rows, faults = read(saved(tmp_path, plain * CHUNK + last + '"rating": "2"}'))
    assert (rows[0], rows[-1]) == (
        ("123456789012345678901234", "1", 4, None),
        ("1", "1", 2, 5 * 10**6),
    )
    assert faults == [(CHUNK + 1, "user"), (CHUNK + 3, None)]


def test_lines_are_counted_as_an_editor_counts_them(tmp_path):
    filler = "u,i,4,\n" * CHUNK
    text = (
        'Title\n\nuser,item,rating,review\nu,i,4,"two\r\nlines"\nu,i,x,\n\nu,i,4,"a"b\n'
        f"{filler}u,,4,\nu,i,4,5,6\nu,i\nu,i,nan,\nu,i,1e999,\n..,i,4,\n{'u' * 257},i,4,\nu,i,4\n"
    )
    rows, faults = read(saved(tmp_path, text))
    columns = ["item", None, "rating", "rating", "rating", "user", "user"]
    assert faults == [(6, "rating"), (8, None), *enumerate(columns, CHUNK + 9)]
    assert len(rows) == CHUNK + 2


@pytest.mark.parametrize("ids", [("7.0", "1246.0"), ("7", "1,246"), ("7", "1\xa0246")])
def test_ids_that_were_saved_as_numbers_are_not_taken_on_trust(tmp_path, ids):
    path = saved(tmp_path, "".join(f"u;{item};4\n" for item in ids))
    with pytest.raises(InputError, match="--ids numbers"):
        read(path)
    assert [row[1] for row in read(path, ids="numbers")[0]] == ["7", "1246"]
    assert tuple(row[1] for row in read(path, ids="text")[0]) == ids


def test_ids_that_lost_digits_are_not_merged(tmp_path):
    with pytest.raises(InputError, match=r"line 2.*lost digits"):
        read(saved(tmp_path, "u,12,4\nu,9.78044E+12,4\nu,9.78044E+12,5"))


def test_ids_that_only_resemble_numbers_are_kept(tmp_path):
    ids = ["7", "007", "7.0", "1.234", "1E+05"]
    rows, _ = read(saved(tmp_path, "".join(f"u,{item},4\n" for item in ids)))
    assert [row[1] for row in rows] == ids


def test_quotes_keep_the_spaces_of_an_id(tmp_path):
    assert read(saved(tmp_path, '" a , b " , x y ,4\n'))[0] == [(" a , b ", "x y", 4, None)]


@pytest.mark.parametrize(
    ("content", "message", "layout"),
    [
        (
            f"who,what,mark,at\n{BODY}",
            "'who', 'what'.*--user-column",
            {"user_column": "who", "item_column": "2", "timestamp_column": "AT"},
        ),
        (
            as_csv([(*r, 1) for r in ROWS], "user,item,stars,ts,score"),
            "'stars', 'score'.*--rating-column",
            {"rating_column": "stars"},
        ),
        (
            as_csv([(u, i, t, r) for u, i, r, t in ROWS], ""),
            "no header.*--rating-column",
            {"rating_column": "4", "timestamp_column": "3"},
        ),
        (
            f"0,1,2,3\n{BODY}",
            "--header",
            {
                "header": True,
                "user_column": "1",
                "item_column": "2",
                "rating_column": "3",
                "timestamp_column": "4",
            },
        ),
        (CLEAN.replace(",", "~"), "--separator", {"separator": "~"}),
        (CLEAN.encode("utf-16-le"), "--encoding", {"encoding": "utf-16-le"}),
        (CLEAN.encode("gb18030"), "line 2, column item_id.*--encoding", {"encoding": "gb18030"}),
    ],
    ids=["names", "rivals", "order", "numbered", "separator", "no mark", "encoding"],
)
def test_a_doubtful_file_names_the_option_that_settles_it(tmp_path, content, message, layout):
    path = saved(tmp_path, content)
    with pytest.raises(InputError, match=message):
        load_ratings(path, Layout())
    assert read(path, **layout) == (EXPECTED, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no ratings"),
        (HEADER, "holds no ratings"),
        (CLEAN.replace("7,10", '7,"10'), "opens on line 3 is not closed"),
        (gzip.compress(CLEAN.encode())[:-10], "cut short"),
        (b"PAR1 and no more", "cut short"),
        (b"PK\x03\x04 and no more", "xlsx"),
        (b"\xd0\xcf\x11\xe0", "Save it as .xlsx"),
        ('[\n {"user": 1}]', "one object a line"),
    ],
    ids=["empty", "header", "quote", "gzip", "Parquet", "zip", "xls", "array"],
)
def test_a_broken_file_is_refused_even_when_bad_rows_are_skipped(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        load_ratings(saved(tmp_path, content), Layout(skip_bad_rows=True))


def test_a_pipe_is_refused_rather_than_half_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="regular file"):
        read(tmp_path / "pipe")


def times_of(tmp_path, *cells, **layout):
    rows, faults = read(saved(tmp_path, as_csv(("u", "i", 4, f'"{c}"') for c in cells)), **layout)
    return [row[3] and datetime.fromtimestamp(row[3] / 1e6, UTC) for row in rows], faults


@pytest.mark.parametrize(
    "cell",
    [
        *(NOON, f"{NOON}.0", NOON * 10**3, NOON * 10**6, NOON * 10**9, "20240131120000"),
        *("2024-01-31T12:00:00Z", "2024-01-31 12:00", "2024-01-31T17:30:00+0530"),
        *("2024-01-31 12:00:00 UTC", "2024-01-31 07:00:00 -0500", "2024/1/31 12:00"),
        *("31.01.2024 12:00", "31/01/2024 12:00:00", "1/31/24 12:00 PM", "31-Jan-24 12:00"),
        *("January 31st, 2024 at 12:00 p.m.", "Wed, 31 Jan 2024 13:00:00 +0100"),
        "Wed Jan 31 12:00:00 +0000 2024",
    ],
)
def test_usual_spellings_of_a_time(tmp_path, cell):
    assert times_of(tmp_path, cell, cell) == ([datetime(2024, 1, 31, 12, tzinfo=UTC)] * 2, [])


@pytest.mark.parametrize(
    "cell", ["soon", "2024-02-30", "31/31/2024", "2999-01-01", "1850-01-01", "2024-01-31 12:00 EST"]
)
def test_an_impossible_time_is_a_bad_row(tmp_path, cell):
    assert times_of(tmp_path, "", "NULL", cell) == ([None, None], [(4, "timestamp")])


def test_any_date_in_the_file_settles_the_order_of_day_and_month(tmp_path):
    doubtful = ["01/02/2024"] * (CHUNK + 1)
    assert times_of(tmp_path, *doubtful, "13/02/2024")[0][0].month == 2
    assert times_of(tmp_path, *doubtful, "02/13/2024")[0][0].month == 1


@pytest.mark.parametrize(
    ("cells", "date_format"),
    [
        (["01/02/2024"], "day-first"),
        (["02/01/2024", "13/01/2024", "01/13/2024"], "month-first"),
        (["45323"], "excel"),
        (["24/02/01", "01/24/02"], "%y/%m/%d"),
    ],
)
def test_a_doubtful_time_is_not_guessed(tmp_path, cells, date_format):
    with pytest.raises(InputError, match=r"line 2, column timestamp.*--date-format"):
        times_of(tmp_path, *cells, skip_bad_rows=True)
    times, _ = times_of(tmp_path, *cells, date_format=date_format)
    assert times[0] == datetime(2024, 2, 1, tzinfo=UTC)


def load_values(tmp_path, values, **layout):
    rows = ((number, "i", value) for number, value in enumerate(values))
    return load_ratings(saved(tmp_path, as_csv(rows, "user,item,rating")), Layout(**layout))


STARS = [1, 2, 3, 4, 5] * 40


@pytest.mark.parametrize(
    ("values", "stray"),
    [
        *[(STARS, stray) for stray in (0, -1, 3.5, 6, 10, 44, 1e12)],
        (STARS[:6], 50),
        ([*range(1, 8)] * 30, 77),
        ([number / 7_000 for number in range(7_000)], 55),
    ],
)
def test_a_stray_value_does_not_stretch_the_scale(tmp_path, values, stray):
    with pytest.raises(InputError, match=f"on line {len(values) + 2}\\. .*--scale"):
        load_values(tmp_path, [*values, stray])


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([2, 3, 5], "1:5:1"),
        ([2.5, 3], "0.5:5:0.5"),
        ([*STARS, *[0] * 20], "0:5:1"),
        ([*range(1, 11)] * 30 + [0], "0:10:1"),
        ([*range(2, 8)] * 30 + [1], "1:7:1"),
        ([number / 7_000 for number in range(9_000)], "0:2"),
    ],
)
def test_a_rare_value_that_belongs_is_no_stray(tmp_path, values, scale):
    assert str(load_values(tmp_path, values).scale) == scale


def test_times_are_not_taken_for_ratings(tmp_path):
    with pytest.raises(InputError, match="--rating-column"):
        load_values(tmp_path, range(NOON, NOON + 9))


def test_skipped_rows_are_listed_when_training_from_a_file(tmp_path, capsys):
    assert len(load_values(tmp_path, [4, 44, 5], scale="1:5:1", skip_bad_rows=True)) == 2
    assert "line 3" in capsys.readouterr().err
