import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import reading
from core.data.reading import Question
from core.data.tables import TableOptions, read_table
from core.errors import InputError

CLEAN = "area,stunting,wasting\nWolio,21.5,4.25\nMuna,13.1,3.5\nBima,9.75,2\n"
EXPECTED = {
    "area": ["Wolio", "Muna", "Bima"],
    "stunting": [21.5, 13.1, 9.75],
    "wasting": [4.25, 3.5, 2],
}


def read(text, encoding="utf-8", **options):
    return read_table(io.BytesIO(text.encode(encoding)), TableOptions(**options))


def column(*cells, header="value", **options):
    rows = [f"Area {i};{cell}" for i, cell in enumerate(cells)]
    result = read("\n".join([f"area;{header}", *rows]), **options)
    return result.data[header].tolist(), " ".join(result.notes)


@given(
    hundredths=st.lists(st.integers(-(10**8), 10**8), min_size=2, max_size=8),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([".", ".,", ",", ",.", ",\xa0"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    suffix=st.sampled_from(["", "%"]),
    dressed=st.booleans(),
)
def test_one_table_saved_in_many_forms_gives_the_same_values(
    hundredths, separator, marks, encoding, line_end, suffix, dressed
):
    expected = {
        "code": [f"0{i}1" for i in range(len(hundredths))],
        "area": [f"Muná, part {i}" for i in range(len(hundredths))],
        "rate": [value / 100 for value in hundredths],
    }
    local = str.maketrans({".": marks[0], ",": marks[1:]})
    cells = [f"{rate:,.2f}".translate(local) + suffix for rate in expected["rate"]]
    rows = [list(expected), *zip(expected["code"], expected["area"], cells, strict=True)]
    if dressed:
        rows = [["Rates, 2022"], [], *rows, ["", "Total", "5"], [], ["Source: health office"]]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows(rows)
    assert read(text.getvalue(), encoding).data.to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "reported"),
    [
        ("Nutrition by area\n\n" + CLEAN, "Nutrition by area"),
        ("Year:,2022\nOffice:,Dinkes\n\n" + CLEAN, "Dinkes"),
        ("sep=,\n" + CLEAN, "sep="),
        (",Outcomes,\n" + CLEAN, "Outcomes"),
        (CLEAN.replace("Wolio", ",%,%\nWolio"), "row 2"),
        (CLEAN.replace("Wolio", ",,kg\nWolio"), "row 2"),
        (CLEAN.replace("Wolio", ",-,-\nWolio"), "row 2"),
        (CLEAN.replace("Wolio", "(1),(2),(3)\nWolio"), "row 2"),
        (CLEAN.replace("Bima", "area,stunting,wasting\nBima"), "row 4"),
        (CLEAN + "JUMLAH,44.35,9.75\n", "JUMLAH"),
        (CLEAN + "Sumber: BPS, 2022\n", "Sumber"),
        (CLEAN + ",,\nProvisional figures,,\n", "Provisional"),
    ],
)
def test_what_surrounds_the_data_is_set_aside_and_reported(text, reported):
    result = read(text)
    assert result.data.to_dict("list") == EXPECTED
    assert reported in " ".join(result.notes)


def test_a_clean_file_has_no_notes():
    assert read(CLEAN).notes == ()


def test_first_and_last_areas_without_values_are_kept():
    data = read(CLEAN.replace("Wolio", "Buton,-,-\nWolio") + "Kolaka,,\n").data
    assert data["area"].tolist() == ["Buton", "Wolio", "Muna", "Bima", "Kolaka"]
    assert data["stunting"].isna().tolist() == [True, False, False, False, True]


def test_an_absent_header_costs_no_row():
    data = read("Wolio;21,5;4,25\nMuna;13,1;3,5\nBima;9,75;2\n").data
    assert data.T.to_numpy().tolist() == list(EXPECTED.values())


def test_years_can_be_headers_and_values():
    assert list(read("area,2021,2022\nA,1.5,2\nB,3,4\n").data) == ["area", "2021", "2022"]
    assert len(read("A,2021,1.5\nB,2022,3\nC,2022,4\n").data) == 3


def test_two_header_rows_are_combined():
    data = read("area,Stunting,,Wasting,\n,n,%,n,%\nA,1,2.5,3,4.5\nB,5,6.5,7,8.5\n").data
    assert list(data) == ["area", "Stunting n", "Stunting %", "Wasting n", "Wasting %"]


def test_columns_of_one_name_are_both_kept():
    data = read("area,rate,rate\nA,1,2\nB,3,4\n").data
    assert data.iloc[0].to_dict() == {"area": "A", "rate": 1, "rate (column 3)": 2}


def test_total_as_a_category_is_data():
    rows = [f"{area},{part},1.5" for area in "ABCD" for part in ("Urban", "Rural", "Total")]
    assert len(read("\n".join(["area,residence,rate", *rows])).data) == 12


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("value", ["007", "120", "015"]),
        ("kode_kab", ["74.10", "74.01", "11.20"]),
        ("value", ["74.08", "74.09", "74.10"]),
        ("value", ["74.01.10", "74.01.01", "74.02.05"]),
        ("value", ["3201190101900001", "3201190101900002"]),
    ],
)
def test_codes_stay_as_written(header, cells):
    assert column(*cells, header=header)[0] == cells


def test_a_stray_word_is_reported_by_row_and_the_column_stays_numeric():
    values, notes = column("1,5", "belum ada", "n/a", "2,5", "1e999", "3", "12²")
    np.testing.assert_equal(values, [1.5, np.nan, np.nan, 2.5, np.nan, 3, np.nan])
    assert "row 3 (“belum ada”)" in notes
    assert "row 4 (“n/a”)" in notes


def test_an_ambiguous_number_is_asked_about():
    with pytest.raises(Question, match=r"row 2 .* can mean 1\.033 or 1033"):
        column("1.033", "878")
    assert column("1.033", "878", decimal=",")[0] == [1033, 878]
    assert column("1.033", "878", decimal=".")[0] == [1.033, 878]


def test_other_values_settle_an_ambiguous_number():
    assert column("1.033", "0.250")[0] == [1.033, 0.25]
    assert column("1.033", "2.400.000")[0] == [1033, 2_400_000]
    assert read("a;n;rate\nA;1.033;2,5\nB;878;3,5\n").data["n"].tolist() == [1033, 878]


def test_counts_are_not_made_decimals_on_the_word_of_another_column():
    with pytest.raises(Question):
        read("a;n;rate\nA;1.033;2.5\nB;878;3.5\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("\n\n", "is empty"),
        ("area,stunting\n", "no rows"),
        ("PK\x03\x04 a workbook", "not a text table"),
        (CLEAN.replace("13.1", "13,1"), "Row 3 .* 4 cells where 3"),
        (CLEAN.replace("Muna", '"Muna'), "quotation mark"),
        ("," * 3000 + "\n1\n", "beyond the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_missing_or_oversized_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot be opened"):
        read_table(tmp_path / "absent.csv")
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        read(CLEAN)


@given(st.text(alphabet='ab1209.,;-% "\n\t', max_size=60))
def test_any_text_is_read_or_refused(text):
    try:
        data = read(text).data
    except InputError:
        return
    assert len(data) and data.columns.is_unique


@pytest.mark.parametrize(
    ("name", "shape", "first_row"),
    [
        ("tangsel_prevalensi_stunting_kecamatan_2022", (7, 5), ["Serpong", 1.23, 1.5]),
        ("tangsel_imunisasi_kecamatan_2022", (7, 4), ["Serpong", 2966, 3036, 97.69]),
        ("sultra_kemiskinan_kabkota", (17, 4), ["BUTON", 313831, 14.41, 13.99]),
        ("provinsi_stunting_2020_2023", (38, 5), ["ACEH", 13.4]),
        ("provinsi_stunting_thousands_commas", (34, 5), ["ACEH", 415223, 33235]),
        ("belitung_timur_status_gizi_no_header", (8, 5), ["Manggar", 7.77]),
    ],
)
def test_files_from_health_offices(real_data, name, shape, first_row):
    data = read_table(real_data / "messy" / f"{name}.csv").data
    assert data.shape == shape
    assert data.iloc[0].tolist()[: len(first_row)] == first_row


def test_clean_real_files_read_as_pandas_reads_them(real_data):
    paths = [*real_data.glob("areas/*.csv"), *real_data.glob("households/*.csv")]
    assert paths
    for path in paths:
        expected = pd.read_csv(path, dtype={"ID": "str"}).dropna(axis=1, how="all")
        pd.testing.assert_frame_equal(read_table(path).data, expected)
