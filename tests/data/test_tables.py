import csv
import io
import json
from dataclasses import asdict

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.data import grid, reading
from core.data.reading import Question, Reading
from core.data.tables import TableOptions, attribute_table, read_table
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
        ("PK\x03\x04 a workbook", "damaged"),
        ("%PDF-1.4", "not a table"),
        ("<html><table><tr><td>1", "web page"),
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


def test_a_total_under_a_general_name_is_pointed_out_in_a_real_file(real_data):
    result = read_table(real_data / "messy/belitung_timur_status_gizi_no_header.csv")
    assert "Row 8 (“Kabupaten”)" in result.notes[-1]


@pytest.mark.parametrize(
    ("last", "pointed_out"),
    [
        ("Sultra,44.37,9.755", True),
        ("Provinsi Sultra,14,3", True),
        (",14,3", True),
        ("Buton,14,3", False),
    ],
)
def test_a_total_that_is_not_called_one_is_kept_and_pointed_out(last, pointed_out):
    result = read(CLEAN + last)
    assert len(result.data) == 4
    assert any("Row 5" in note and "total" in note for note in result.notes) == pointed_out


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        (["3201190.0", "3201200"], ["3201190", "3201200"]),
        (["3201190,00", "3201200,00"], ["3201190", "3201200"]),
        (["74.09", "74.1"], ["74.09", "74.10"]),
        (['="0101"', '="0102"'], ["0101", "0102"]),
    ],
)
def test_codes_that_passed_through_a_spreadsheet_are_restored(cells, codes):
    assert column(*cells, header="kode")[0] == codes


def test_full_width_digits_are_digits():
    assert column("２１．５", "3")[0] == [21.5, 3]


def test_rounded_codes_are_pointed_out():
    assert "rounded" in column("3,20119E+09", "3,2012E+09", header="kode")[1]


def test_what_was_left_out_is_listed_by_line():
    result = read("Title\n\n" + CLEAN.replace("3.5", "belum") + "Total,1,2\n")
    assert result.set_aside[["Line", "Why", "Text"]].to_numpy().tolist() == [
        [1, "Above the data", "Title"],
        [7, "Total", "Total 1 2"],
    ]
    assert result.strays.to_numpy().tolist() == [[5, "wasting", "belum"]]
    assert result.lines.tolist() == [4, 5, 6]


def test_a_kept_row_is_known_by_its_label_in_another_file():
    labels = tuple(read(CLEAN + "Total Jaya,1,2\n").set_aside["Label"])
    later = read(CLEAN.replace("Muna", "Total Jaya") + "Total,5,6\n", keep_rows=labels)
    assert later.data["area"].tolist() == ["Wolio", "Total Jaya", "Bima"]


def test_the_header_can_be_corrected():
    assert len(read(CLEAN, header_rows=0).data) == 4
    assert list(read("area,1,2\nA,3,4\nB,5,6\n", header_rows=1).data) == ["area", "1", "2"]
    assert read("a,b,c\nx,1,2\n" + CLEAN, header_line=3).data.to_dict("list") == EXPECTED
    with pytest.raises(InputError, match="no rows"):
        read(CLEAN, header_line=9)


def test_a_group_ends_where_the_group_above_it_does():
    text = "area,Stunting,,Weighed,\n,Boys,,,\n,n,%,n,%\nA,1,2.5,3,4.5\nB,5,6.5,7,8.5\n"
    assert list(read(text, header_rows=3).data)[2:] == ["Stunting Boys %", "Weighed n", "Weighed %"]


def test_types_separator_and_encoding_can_be_corrected():
    assert column("12", "13", text_columns=("value",))[0] == ["12", "13"]
    assert column("007", "12", number_columns=("value",))[0] == [7, 12]
    assert list(read("a;b,c\nx;1,2\ny;3,4\n", separator=",").data) == ["a;b", "c"]
    content = io.BytesIO(CLEAN.replace("Muna", "Ош").encode("cp1251"))
    assert read_table(content, TableOptions(encoding="Windows-1251")).data["area"][1] == "Ош"
    with pytest.raises(InputError, match="not a known encoding"):
        TableOptions(encoding="zip")


def test_options_survive_json():
    options = TableOptions(sheet="2024", header_rows=2, text_columns=("kode",))
    assert {TableOptions(**json.loads(json.dumps(asdict(options))))} == {options}


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(grid, "MAX_ROWS", 3)
    assert len(read(CLEAN).data) == 3
    with pytest.raises(InputError, match="limit of 3 rows"):
        read(CLEAN + "Buton,1,2\n")


def test_a_boundary_files_attributes_are_a_table():
    given = {"kode": [7401.0, 7402.0], "rate": ["1,5", "-"], "n": ["1.033", "878"], "x": [None] * 2}
    layer = gpd.GeoDataFrame(given, geometry=gpd.points_from_xy([0, 1], [0, 1]))
    expected = {"kode": ["7401", "7402"], "rate": [1.5, np.nan], "n": ["1.033", "878"]}
    data = attribute_table(Reading(layer, (), "areas.gpkg")).data
    pd.testing.assert_frame_equal(data, pd.DataFrame(expected))
