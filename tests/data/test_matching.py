import json
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from core.data.boundaries import read_boundaries
from core.data.dataset import attributes
from core.data.keys import fold
from core.data.matching import MatchPlan, join, match_rows, plan_for, propose_plan
from tests.conftest import FIXTURES

CODE, NAME = MatchPlan("code", "code", "name", "name"), MatchPlan("name", "name")
CODE_ALONE = MatchPlan("code", "code")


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
    joined = join(table, squares(code=["7401", "7402", "7403"]), CODE_ALONE)
    assert joined.polygon.tolist() == [2, -1, -1, 0]
    assert joined.unmatched_rows["Key"].to_dict() == {1: "7409", 2: ""}
    assert joined.unmatched_polygons["Key"].tolist() == ["7402"]


def test_a_code_that_became_a_number_finds_its_polygon(squares):
    table = pd.DataFrame({"code": [74.1, 74.01]})
    assert join(table, squares(code=["74.01", "74.10"]), CODE_ALONE).polygon.tolist() == [1, 0]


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


def test_a_code_tells_a_city_from_the_regency_of_its_name(squares):
    layer = squares(code=["5206", "5272"], name=["Kabupaten Bima", "Kota Bima"])
    table = pd.DataFrame({"code": ["5272", "5206"], "name": ["Bima", "Bima"]})
    assert join(table, layer, CODE).polygon.tolist() == [1, 0]


def test_row_numbers_are_not_proposed_as_keys(squares):
    layer = squares(OBJECTID=[1, 2, 3], WADMKC=["Muna", "Bima", "Wolio"])
    table = pd.DataFrame({"No": [1, 2, 3], "Kecamatan": ["Wolio", "Mona", "Buton"]})
    assert propose_plan(table, layer) == MatchPlan("Kecamatan", "WADMKC")
    assert propose_plan(table[["No"]], layer) is None


def test_ranks_and_stray_namesakes_are_not_proposed_as_keys(squares):
    layer = squares(census=[*range(40, 0, -1)], name=[f"District {i}" for i in range(40)])
    names = ["District 3", *(f"Province {i}" for i in range(39))]
    table = pd.DataFrame({"name": names, "position": [*range(1, 31), *range(1, 11)]})
    assert propose_plan(table, layer) is None


def labels(joined):
    return {ours.key: theirs.key for ours, theirs in joined.pairs(joined.suggestions)}


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["KENDARI", "MUNA"], ["Kabupaten Muna", "Kota Kendari"], [1, 0]),
        (["Kab. Muna", "Kota Kendari"], ["KENDARI", "MUNA"], [1, 0]),
        (["Kota Bima"], ["Kabupaten Bima"], [-1]),
        (["Kab. Bima"], ["Kota Bima"], [-1]),
        (["Kota Bima"], ["Bima", "Kota Mataram"], [-1]),
        (["Bima", "Kota Bima"], ["Kota Bima", "Kabupaten Bima"], [1, 0]),
        (["Bima", "Kota Bima"], ["Kota Bima"], [-1, 0]),
        (["Bima"], ["Kota Bima", "Kabupaten Bima"], [-1]),
        (["Bima", "Mataram"], ["Kota Bima", "Bima", "Kota Mataram"], [-1, 2]),
        (["Kab. Bima", "Kota Bima", "Kota Mataram"], ["BIMA", "MATARAM"], [-1, -1, 1]),
        (["Baru", "Kota Waringin"], ["Kabupaten Kotabaru", "Kabupaten Kotawaringin"], [-1, 1]),
    ],
)
def test_cities_and_regencies_are_not_confused(ours, theirs, expected):
    table, other = pd.DataFrame({"name": ours}), pd.DataFrame({"name": theirs})
    assert match_rows(table, other, NAME).tolist() == expected


def test_near_matches_are_free_polygons_that_do_not_contradict(squares):
    layer = squares(name=["Poleang Timur", "Kabupaten Bima", "Kulisusu", "Wolio"])
    table = pd.DataFrame({"name": ["Poleang Barat", "Kota Bima", "Kalisusu", "Wolio", "Wolioo"]})
    joined = join(table, layer, NAME)
    assert joined.polygon.tolist() == [-1, -1, -1, 3, -1]
    assert labels(joined) == {"Kalisusu": "Kulisusu"}


def test_decisions_are_saved_by_text_and_can_be_undone(squares):
    layer = squares(name=["Kulisusu", "Wolio"])
    table = pd.DataFrame({"name": ["Kalisusu", "Wolio"]})
    joined = join(table, layer, NAME)
    plan = NAME.confirming(joined.pairs(joined.suggestions))
    saved = MatchPlan(**json.loads(json.dumps(asdict(plan))))
    assert {saved} == {plan}
    next_year = pd.DataFrame({"name": ["Wolio", "Baru", "KALISUSU"]})
    assert match_rows(next_year, layer, saved).tolist() == [1, -1, 0]
    assert plan.undoing([plan.pairs[0][0]]) == NAME


def test_a_picked_polygon_leaves_the_row_that_had_it(squares):
    layer = squares(name=["Muna", "Muna", "Wolio"], island=["North", "South", "Buton"])
    table = pd.DataFrame({"name": ["Muna", "Wolio", "Murhum"]})
    plan = NAME.confirming(join(table, layer, NAME).pairs({0: 1, 2: 2}))
    assert join(table, layer, plan).polygon.tolist() == [1, -1, 2]


def test_namesakes_are_one_area_only_if_the_user_says_so(squares):
    layer, table = squares(name=["Muna", "Wolio", "Muna"]), pd.DataFrame({"name": ["Muna"]})
    joined = join(table, layer, replace(NAME, merge_namesakes=True))
    assert joined.boundaries.geometry[joined.polygon[0]].area == 2


@pytest.mark.parametrize("form", ["columns", "{parent} - {name}", "{name} ({parent})"])
def test_a_name_never_lands_under_another_parent(squares, form):
    layer = squares(
        name=["Baru", "Baru", "Wolio", "Lasalimu"], kab=["Muna", "Buton", "Buton", "Buton"]
    )
    rows = [("Buton", "Baru"), ("Muna", "Baru"), ("Muna", "Wolio"), ("Buton", "Lasalimu")]
    table = pd.DataFrame(rows, columns=["parent", "name"])
    if form != "columns":
        table = pd.DataFrame({"area": [form.format(parent=a, name=b) for a, b in rows]})
    assert match_rows(table, layer, propose_plan(table, layer)).tolist() == [1, 0, -1, 3]


def test_a_disagreeing_name_stops_until_that_row_is_decided(squares):
    layer = squares(code=["71", "72", "73"], name=["Buton", "Muna", "Kolaka"])
    table = pd.DataFrame({"code": ["71", "72"], "name": ["Kolaka", "Muna"]})
    joined = join(table, layer, propose_plan(table, layer))
    assert "“Kolaka”" in joined.conflict and "“Buton”" in joined.conflict
    assert joined.polygon.tolist() == [-1, 1]
    disputed = joined.pairs(joined.pairing.disputed)
    ways_out = {
        CODE.confirming(disputed): [0, 1],
        CODE.leaving_off([disputed[0][0]]): [-1, 1],
        plan_for(table, layer, "name", "name"): [2, 1],
    }
    for plan, expected in ways_out.items():
        joined = join(table, layer, plan)
        assert (joined.conflict, joined.polygon.tolist()) == ("", expected)
    next_year = table.assign(name=["Kolaka", "Wolio"])
    assert join(next_year, layer, CODE.confirming(disputed)).conflict


def test_a_large_file_is_cut_to_the_tables_surroundings(squares):
    layer = squares(code=[str(100 + i) for i in range(50)])
    joined = join(pd.DataFrame({"code": ["122", "120"]}), layer, CODE_ALONE)
    assert joined.boundaries["code"][joined.polygon].tolist() == ["122", "120"]
    assert joined.unmatched_polygons["Key"].tolist() == ["121"]
    assert "47 of the 50" in joined.notes[-1]


@pytest.fixture(scope="module")
def subdistricts(real_data):
    return read_boundaries(real_data / "boundaries/sultra_kecamatan_bps2020.zip").data


@pytest.fixture(scope="module")
def regencies(real_data):
    return read_boundaries(real_data / "boundaries/indonesia_kabkota_kemendagri2025.gpkg").data


def test_the_papers_subdistricts_match_or_get_the_right_suggestion(subdistricts):
    table = pd.read_csv(FIXTURES / "paper_table_a1.csv")
    plan = propose_plan(table, subdistricts)
    joined = join(table, subdistricts, plan)
    assert (joined.polygon >= 0).sum() == 217
    assert labels(joined) == {
        "Ranometoo Barat": "Ranomeeto Barat",
        "Uesi": "Ueesi",
        "Bandoala": "Bondoala",
        "Kalisusu": "Kulisusu",
        "Wakorumba Utara": "Wakorumba",
    }
    confirmed = plan.confirming(joined.pairs(joined.suggestions))
    assert sorted(match_rows(table, subdistricts, confirmed)) == list(range(222))


def test_fsva_districts_land_in_their_own_province(real_data, regencies):
    table = pd.read_csv(real_data / "areas/indonesia_fsva2022_kabkota.csv")
    found = match_rows(table, regencies, propose_plan(table, regencies))
    assert (found >= 0).sum() == 510
    ours, theirs = table["Wilayah"][found >= 0], regencies.iloc[found[found >= 0]]
    cities = ours.str.contains("- kota |- jakarta").to_numpy()
    assert (cities == theirs["nama"].str.startswith("Kota ")).all()
    provinces = theirs.groupby(ours.str.split(" - ").str[0].to_numpy())["kode_prov"].nunique()
    assert set(provinces.index[provinces > 1]) == {"papua", "papua barat"}  # Divided in 2022.


def test_indian_districts_match_by_state_and_name_as_by_code(real_data, nfhs):
    layer = read_boundaries(real_data / "boundaries/india_districts_2011.zip").data
    truth = pd.Index(layer["geo_id"]).get_indexer(nfhs["geo_id"])
    by_code = propose_plan(nfhs, layer)
    joined = join(nfhs, layer, by_code)
    assert len(joined.pairing.disputed) == 28
    kept = by_code.confirming(joined.pairs(joined.pairing.disputed))
    assert (match_rows(nfhs, layer, kept) == truth).all()

    table = nfhs.drop(columns="geo_id")
    first = paired = propose_plan(table, layer)
    for ours, theirs in join(table, layer, first).parent_suggestions.items():
        paired = paired.pairing_parent(ours, theirs)
    for plan, count in ((first, 583), (paired, 611)):
        found = match_rows(table, layer, plan)
        assert (found >= 0).sum() == count
        assert (found == truth)[found >= 0].all()


def test_codes_of_the_other_national_system_are_caught(subdistricts, regencies):
    table = attributes(subdistricts)[["kode_kab", "kabupaten"]].drop_duplicates(ignore_index=True)
    assert "6 of 17 rows" in join(table, regencies, propose_plan(table, regencies)).conflict
    by_name = join(table, regencies, plan_for(table, regencies, "kabupaten", "nama"))
    assert (by_name.polygon >= 0).all() and len(by_name.boundaries) < 50


def test_districts_are_not_put_on_the_subdistricts_of_their_name(real_data, subdistricts):
    table = pd.read_csv(real_data / "messy/sultra_kemiskinan_kabkota.csv", sep=";")
    joined = join(table, subdistricts, propose_plan(table, subdistricts))
    assert sorted(joined.polygon) == list(range(17))
