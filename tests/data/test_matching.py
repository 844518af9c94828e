import numpy as np
import pandas as pd
import pytest

from core.data.boundaries import read_boundaries
from core.data.dataset import attributes
from core.data.keys import fold
from core.data.matching import KeyPair, join, propose_keys
from core.data.tables import read_table

CODE, NAME = KeyPair("code", "code"), KeyPair("name", "name")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("74.01", "7401"),
        ("0101", "101"),
        ("3201190.0", "3201190"),
        ("BAU-BAU", "Baubau"),
        ("Kec. Muná", "muna"),
        ("Kabupaten Bima", "Bima"),
    ],
)
def test_spellings_of_one_key_agree(one, other):
    assert fold(one) == fold(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("74.01", "74.10"),
        ("1.11", "11.1"),
        ("IDN.1.11", "IDN.11.1"),
        ("Kota Bima", "Kabupaten Bima"),
        ("Kabaena", "aena"),
        ("पुणे", "पाणी"),
    ],
)
def test_different_keys_stay_apart(one, other):
    assert fold(one) != fold(other)


def test_the_report_lists_both_sides(squares):
    table = pd.DataFrame({"code": [7403, 7409, np.nan, 7401]})
    joined = join(table, squares(code=["74.01", "74.02", "74.03"]), CODE)
    assert joined.polygon.tolist() == [2, -1, -1, 0]
    assert joined.unmatched_rows["Key"].to_dict() == {1: "7409", 2: ""}
    assert joined.unmatched_polygons["Key"].tolist() == ["74.02"]


def test_a_code_that_became_a_number_finds_its_polygon(squares):
    table = pd.DataFrame({"code": [74.1, 74.01]})
    assert join(table, squares(code=["74.01", "74.10"]), CODE).polygon.tolist() == [1, 0]


def test_a_recurring_name_is_reported_not_guessed(squares):
    table = pd.DataFrame({"name": ["Bima", "BIMA", "Muna", "Wolio"]})
    joined = join(table, squares(name=["Bima", "Muna", "Muna", "Wolio"]), NAME)
    assert joined.polygon.tolist() == [-1, -1, -1, 3]
    assert joined.unmatched_rows["Reason"].str.split().str[1].tolist() == ["rows"] * 2 + [
        "polygons"
    ]


@pytest.mark.parametrize("keys", [CODE, NAME])
def test_polygons_that_share_a_code_are_one_area(squares, keys):
    layer = squares(code=["11", "12", "11"], name=["Muna", "Bima", "Muna"])
    joined = join(pd.DataFrame({"code": ["12", "11"], "name": ["Bima", "Muna"]}), layer, keys)
    assert joined.boundaries.geometry[joined.polygon].map(lambda s: s.area).tolist() == [1, 2]


def test_a_code_is_doubted_when_the_name_is_another_polygons(squares):
    names = ["Buton", "Muna", "Kolaka", "Konawe"]
    layer = squares(code=["71", "72", "73", "74"], name=names)
    table = pd.DataFrame({"code": ["71", "72", "74"], "name": ["Kolaka", "Muna", "Konawee"]})
    joined = join(table, layer, CODE)
    assert joined.polygon.tolist() == [-1, 1, 3]
    assert "Buton" in joined.unmatched_rows["Reason"][0]
    assert joined.renamed["Name in the boundaries"].to_dict() == {2: "Konawe"}


def test_a_code_tells_a_city_from_the_regency_of_its_name(squares):
    layer = squares(code=["5206", "5272"], name=["Kabupaten Bima", "Kota Bima"])
    table = pd.DataFrame({"code": ["5272", "5206"], "name": ["Bima", "Bima"]})
    assert join(table, layer, CODE).polygon.tolist() == [1, 0]


def test_row_numbers_are_not_proposed_as_keys(squares):
    layer = squares(OBJECTID=[1, 2, 3], WADMKC=["Muna", "Bima", "Wolio"])
    table = pd.DataFrame({"No": [1, 2, 3], "Kecamatan": ["Wolio", "Mona", "Buton"]})
    assert propose_keys(table, layer) == KeyPair("Kecamatan", "WADMKC")
    assert propose_keys(table[["No"]], layer) is None


def test_ranks_and_stray_namesakes_are_not_proposed_as_keys(squares):
    layer = squares(census=[*range(40, 0, -1)], name=[f"District {i}" for i in range(40)])
    names = ["District 3", *(f"Province {i}" for i in range(39))]
    table = pd.DataFrame({"name": names, "position": [*range(1, 31), *range(1, 11)]})
    assert propose_keys(table, layer) is None


def test_indian_districts_join_by_their_code(real_data):
    table = read_table(real_data / "areas/india_nfhs5_districts.csv").data
    layer = read_boundaries(real_data / "boundaries/india_districts_2011.zip").data
    keys = propose_keys(table, layer)
    joined = join(table, layer, keys)
    placed = joined.polygon >= 0
    assert (placed.sum(), len(joined.unmatched_rows)) == (639, 68)
    assert layer["geo_id"][joined.polygon[placed]].tolist() == table["geo_id"][placed].tolist()


def test_codes_of_the_other_national_system_put_no_row_on_a_wrong_polygon(real_data):
    ours = read_boundaries(real_data / "boundaries/sultra_kecamatan_bps2020.zip").data
    theirs = read_boundaries(real_data / "boundaries/indonesia_kabkota_kemendagri2025.gpkg").data
    table = attributes(ours)[["kode_kab", "kabupaten"]].drop_duplicates(ignore_index=True)
    joined = join(table, theirs, KeyPair("kode_kab", "kode"))
    assert joined.unmatched_rows["Reason"].str.contains("belongs to").sum() == 6
    assert propose_keys(table, theirs) == KeyPair("kabupaten", "nama")
