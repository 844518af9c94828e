import csv
import io
import zipfile

import pandas as pd
import pytest

from core.export.files import csv_bytes, safe_name, zip_bytes


def rows_of(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1+1"])
def test_text_that_excel_would_calculate_stays_text(text, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert rows_of(csv_bytes(frame)) == [[f"'{text}"], [f"'{text}"]]
    assert frame.iloc[0, 0] == text


def test_numbers_accents_and_gaps_are_written_as_they_are():
    frame = pd.DataFrame({"Área": ['Wangi, "Wangi"', None, "-3"], "x": [-0.1, 1 / 3, None]})
    content = csv_bytes(frame)
    assert content.startswith(b"\xef\xbb\xbf")
    assert rows_of(content) == [
        ["Área", "x"],
        ['Wangi, "Wangi"', "-0.1"],
        ["", repr(1 / 3)],
        ["-3", ""],
    ]


def test_an_indonesian_excel_gets_semicolons_and_decimal_commas_but_codes_keep_their_points():
    frame = pd.DataFrame(
        {"Key": ["74.01", "a;b"], "From": ["-1.125", "Kab. A"], "x": [-0.125, None]}
    ).assign(y=pd.array([2.5, None], dtype="Float64"))
    assert csv_bytes(frame, decimal_comma=True).decode("utf-8-sig").splitlines() == [
        "Key;From;x;y",
        "74.01;-1,125;-0,125;2,5",
        '"a;b";Kab. A;;',
    ]


def test_an_index_of_names_is_written_on_request():
    frame = pd.DataFrame({"r": [1]}, index=pd.Index(["=a"], name="Variable"))
    assert rows_of(csv_bytes(frame, index=True)) == [["Variable", "r"], ["'=a", "1"]]


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("cluster_1.csv", "cluster_1.csv"),
        ("../BB/U: <5 tahun?.png", "BB_U_5_tahun.png"),
        ("CON.csv", "CON_.csv"),
        ("***.svg", "file.svg"),
        ("é" * 300 + ".csv", "é" * 60 + ".csv"),
    ],
)
def test_file_names_suit_every_system(name, safe):
    assert safe_name(name) == safe


def test_no_file_in_a_zip_overwrites_another():
    archive = zipfile.ZipFile(io.BytesIO(zip_bytes({"a/b.csv": b"1", "A?B.csv": b"2"})))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        "a_b.csv": b"1",
        "A_B_2.csv": b"2",
    }
