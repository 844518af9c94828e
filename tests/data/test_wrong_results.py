"""Files and clicks that could put a wrong number on an area without a word."""

import geopandas as gpd
import pandas as pd
import pytest
from shapely import box

from core import InputError, read_boundaries, read_table
from core.data import preparation, step_hints
from core.data.draft import Draft
from core.data.matching import MatchPlan, join, match_rows, near_matches, propose_plan
from core.data.reading import Question
from core.data.suggestions import is_strong
from tests.data.test_preparation import draft_of, problems
from tests.data.test_table_formats import xlsx
from tests.data.test_tables import column, read

NAME = MatchPlan("name", "name")


def test_keys_are_proposed_again_once_a_long_table_is_wide(real_data):
    draft = Draft().with_table(read_table(real_data / "messy/jatim_status_gizi_long.xlsx"))
    layer = read_boundaries(real_data / "boundaries/indonesia_kabkota_kemendagri2025.gpkg")
    draft = draft.with_boundaries(layer).with_step(
        preparation.PickPeriod("periode_update", "2019-S2")
    )
    indicator, value = step_hints.indicator_column(draft.data), step_hints.value_column(draft.data)
    areas = step_hints.area_columns_of(draft.data, indicator, value)
    draft = draft.with_step(preparation.Spread(tuple(areas), indicator, value))
    placed = draft.joined.polygon[draft.joined.polygon >= 0]
    assert draft.joined.boundaries["kode_prov"][placed].astype(str).tolist() == ["35"] * 24
    assert "3572, 3571, 3573, 3574, 3575, 3576, 3577" in problems(draft)  # Each is used twice.


def test_repeated_codes_are_reported_where_names_are_the_key():
    draft = draft_of(kode=list("12344"), area=list("ABCDE"), stunting=[1.5, 2, 3, 4, 5])
    assert "uses these more than once: 4." in problems(draft)


def test_a_plan_that_places_no_row_is_not_proposed(squares):
    assert propose_plan(pd.DataFrame({"name": ["Muna"] * 2}), squares(name=["Muna"])) is None


def test_names_that_could_all_be_cities_still_get_a_plan(squares):
    layer = squares(name=["Kota Bima", "Kabupaten Bima"])
    assert propose_plan(pd.DataFrame({"name": ["Bima"]}), layer) == NAME


def test_a_merged_area_is_not_named_after_one_piece(squares):
    layer = squares(code=["35", "35", "36"], name=["Pacitan", "Kediri", "Serang"])
    joined = join(pd.DataFrame({"code": ["36"]}), layer, MatchPlan("code", "code", None, "name"))
    assert joined.boundaries["name"].tolist() == ["Pacitan, Kediri", "Serang"]


def test_codes_without_names_are_asked_about_or_noted(squares):
    table = pd.DataFrame({"code": ["7401", "7402"]})
    layer = squares(code=["74.01", "74.02"], name=["Kolaka", "Konawe"])
    plan = propose_plan(table, layer)
    joined = join(table, layer, plan)
    assert "Kolaka" in joined.conflict and joined.polygon.tolist() == [-1, -1]
    kept = join(table, layer, plan.confirming(joined.pairs(joined.pairing.disputed)))
    assert (kept.conflict, kept.polygon.tolist()) == ("", [0, 1])
    assert "code alone: 2" in join(table, layer.assign(code=table["code"]), plan).notes[0]


def test_a_nameless_row_waits_while_another_code_is_disputed(squares):
    table = pd.DataFrame({"code": ["71", "72"], "name": ["Buton", None]})
    layer = squares(code=["71", "72"], name=["Kolaka", "Konawe"])
    assert match_rows(table, layer, MatchPlan("code", "code", "name", "name")).tolist() == [-1, -1]


def test_a_second_table_names_its_conflicting_codes():
    draft = draft_of(code=["71", "72"], name=["Buton", "Muna"], stunting=[1.5, 2.5])
    other = pd.DataFrame({"code": ["71", "72"], "name": ["Kolaka", "Muna"], "poor": [3, 4]})
    step = preparation.JoinTable(
        other, "b.csv", MatchPlan("code", "code", "name", "name"), ("poor",)
    )
    assert "“Kolaka” in the second table" in draft.with_step(step).prepared.sentences[0]


@pytest.mark.parametrize(
    ("header", "ours", "their_header", "theirs"),
    [
        ("name", "Kabupaten Kolaka", "kecamatan", "Kolaka"),
        ("name", "Kec. Kolaka", "name", "Kabupaten Kolaka"),
        ("provinsi", "JAMBI", "name", "Kota Jambi"),
    ],
)
def test_a_namesake_of_another_level_is_only_suggested(squares, header, ours, their_header, theirs):
    table, layer = pd.DataFrame({header: [ours]}), squares(**{their_header: [theirs]})
    joined = join(table, layer, MatchPlan(header, their_header))
    assert (joined.polygon.tolist(), joined.suggestions) == ([-1], {0: 0})
    assert not is_strong(joined.pairing, 0, 0)


def test_cities_are_found_by_a_suffix_and_noted_without_one(squares):
    ours = ["Bandung (Kota)", "Bekasi Kota", "Lima Puluh Kota", "JAMBI", "Bima", "Pomalaa"]
    theirs = ["Kota Bandung", "Kota Bekasi", "Kabupaten Lima Puluh Kota", "Kota Jambi"]
    layer = squares(name=[*theirs, "Kota Bima", "Kabupaten Bima", "Malaka", "Kabupaten Bandung"])
    joined = join(pd.DataFrame({"name": ours}), layer, NAME)
    assert joined.polygon.tolist() == [0, 1, 2, 3, -1, -1]
    assert joined.notes[0].endswith("check them: “JAMBI” as “Kota Jambi”.")
    assert joined.suggestions == {4: 5, 5: 6}
    assert not any(is_strong(joined.pairing, *pair) for pair in joined.suggestions.items())


def test_a_unique_name_needs_no_parent(squares):
    layer = squares(name=["Wolio", "Wabula", "Baru", "Baru"], kab=["Buton"] * 3 + ["Muna"])
    table = pd.DataFrame({"name": ["Wolio", "Wabula", "Baru"], "kab": ["Buton", None, None]})
    plan = MatchPlan("name", "name", table_parent="kab", other_parent="kab")
    assert match_rows(table, layer, plan).tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    "first", [preparation.PickPeriod("year", "2023"), preparation.SetAside(("area",), ("C",))]
)
@pytest.mark.parametrize(
    "second",
    [
        preparation.CorrectCell(("area",), "C", "stunting", 22.0),
        preparation.SetAside(("area",), ("C",)),
    ],
)
def test_undoing_moves_no_step_to_a_namesake(first, second):
    draft = draft_of(area=list("ACAC"), year=[2022, 2022, 2023, 2023], stunting=[10, 12, 20, 220])
    with pytest.raises(InputError, match="undo that first"):
        draft.with_step(first).with_step(second).without_step(0)


def test_a_table_that_has_the_right_scale_is_not_rescaled():
    draft = draft_of(area=list("AB"), stunting=[213, 150]).with_step(
        preparation.Rescale("stunting", 0.1)
    )
    later = draft.with_table(read("area,stunting\nA,21.3\nB,15.5\n"))
    assert later.data["stunting"].tolist() == [21.3, 15.5]
    assert "already has that scale" in later.notes()[0]


def test_prefixes_part_areas_only_where_their_levels_differ():
    draft = draft_of(area=["Kec. Darma", "Darma", "Kab. Bima", "Kec. Bima"], n=[10, 20, 40, 80])
    draft = draft.with_step(preparation.AddUp(("area",), ("n",)))
    assert draft.data["n"].tolist() == [30, 40, 80]
    assert "“Kec. Darma” = “Darma”" in draft.prepared.sentences[0]


def test_steps_and_roles_take_labelled_columns():
    labelled = {
        "area": ["Wolio", "Wolio", "Muna", "Muna", "Bima", "Bima"],
        "kind": ["stunting", "wasting"] * 3,
        "setting": ["Urban", "Urban", "Rural", "Rural", None, None],
    }
    columns = {
        k: pd.Categorical(v, ["Unused", *sorted(set(v) - {None})]) for k, v in labelled.items()
    }
    long = draft_of(**columns, value=[21.0, 5, 13, 4, 30, 9])
    assert long.with_step(preparation.AddUp(("area",), ("value",))).data["value"].tolist() == [
        26,
        17,
        39,
    ]
    assert len(long.with_step(preparation.PickPeriod("kind", "wasting")).data) == 3
    wide = long.with_step(preparation.Spread(("area", "setting"), "kind", "value"))
    wide = wide.with_step(preparation.SetAside(("area",), ("Muna",))).with_roles(
        predictors=("setting",)
    )
    wide = wide.with_step(preparation.CorrectCell(("area",), "Bima", "setting", "Coast"))
    assert wide.dataset().values.to_numpy().tolist() == [[21, 5, "Urban"], [30, 9, "Coast"]]
    levels = long.with_roles(predictors=("setting",)).dataset().values["setting"].cat.categories
    assert list(levels) == ["Rural", "Urban"]


REST = "B,1500,1400\nC,1200,1100\nD,800,700\nE,850,760\n"


@pytest.mark.parametrize(
    "first", ["2010,1999", "2010,-", "<5,<5", "belum lapor,belum lapor", "x,x"]
)
@pytest.mark.parametrize("header", ["kec,balita,ditimbang", "kec,balita,\n,L,P"])
def test_an_odd_first_row_is_still_an_area(header, first):
    assert read(f"{header}\nA,{first}\n{REST}").data["kec"].tolist() == list("ABCDE")


def test_counts_taken_for_a_header_of_years_are_pointed_out():
    assert "2010, 1999 as years" in read(f"A,2010,1999\n{REST}").notes[0]


def test_numbers_can_be_the_second_row_of_a_header():
    data = read("Kec,S,,W,\n,1,2,1,2\nA,11,12,13,14\nB,15,16,17,18\nC,12,13,14,15\n").data
    assert list(data) == ["Kec", "S 1", "S 2", "W 1", "W 2"]


def test_a_remark_does_not_make_an_area_a_total():
    text = "kec,st,ket\nA,1,ok\nB,2,jumlah belum final\nC,3,revisi\nD,4,baru\nJumlah semua,10,\n"
    assert read(text).data["kec"].tolist() == list("ABCD")


def test_withheld_numbers_leave_a_column_numeric():
    values, notes = column("<5", "<5", "13", "<5", "14")
    assert values[2::2] == [13, 14] and "row 2 (“<5”)" in notes


def test_thousands_marks_are_not_taken_for_decimals_unasked():
    cells = ("1.033", "878", "1.87", "3.004", "950")
    with pytest.raises(Question):
        column(*cells)
    values, notes = column(*cells, decimal=",")
    assert values == [1033, 878, 1.87, 3004, 950] and "row 4 (“1.87”)" in notes
    with pytest.raises(Question):
        read("a;n;rate\nA;1.033;12.5\nB;2.150;13.1\n")
    assert "“1.033”" in read_table(xlsx([["a", "n"], ["A", 1.033], ["B", 2150]])).notes[0]


def test_codes_for_missing_are_found_in_a_small_table():
    report = problems(draft_of(area=list("ABCDEFG"), stunting=[12.5, -99, 13.1, 999, 14, 15, 11]))
    assert "negative values" in report and "No prevalence is above 100%" in report
    assert "check them: B (-99), D (999)" in report


def test_counts_of_the_undernourished_are_proposed_with_a_warning():
    counts = {"TB/U Tinggi": [3, 9], "TB/U Normal": [900, 700], "TB/U Pendek": [80, 60]}
    draft = draft_of(area=list("AB"), **counts)
    assert draft.roles.responses == ("TB/U Pendek",)
    assert "looks like a count" in step_hints.hints(draft.data, draft.roles.responses)[0]


def test_a_second_table_with_its_columns_in_another_order_is_refused(tmp_path):
    lines = ["area,stunting,wasting", "A,21,5", "B,30,7", "area,wasting,stunting", "C,6,25"]
    (tmp_path / "stacked.csv").write_text("\n".join(lines))
    with pytest.raises(InputError, match="Row 4 .* in another order"):
        read_table(tmp_path / "stacked.csv")


ROWS = ["Wolio,500,50", "Muna,537,57", "Bima,574,64", "Kabaena,611,71", "Wabula,648,78"]
HEADER = "area,measured,short"


@pytest.mark.parametrize(
    "lines",
    [
        [HEADER, *ROWS, "Sultra,2870,320"],
        [HEADER, "KAB. BUTON,1037,107", *ROWS[:2], "KAB. MUNA,1833,213", *ROWS[2:]],
        [HEADER, *ROWS[:2], "Muna Total,1000,100", *ROWS[2:]],
        ["Kode Kab,7401,Tahun", HEADER, *ROWS],
        [HEADER, *ROWS, "", ",Kepala Dinas,", ",NIP.,197001012000031001"],
        [HEADER, "1,2,5", *ROWS],
        [HEADER, "1,2,3=2/1", *ROWS],
        [HEADER, *ROWS[:2], HEADER.upper(), *ROWS[2:]],
        [HEADER, "Wolio,500*,50**", *ROWS[1:]],
    ],
)
def test_what_offices_add_around_their_rows_changes_nothing_and_is_reported(lines):
    found = read("\n".join(lines))
    pd.testing.assert_frame_equal(found.data, read("\n".join([HEADER, *ROWS])).data)
    assert found.notes


@pytest.mark.parametrize(
    "lines",
    [
        ["area,children,a,b", "Ciwaru,1310,30,400", "A,900,10,10", "B,2000,10,20", "C,700,10,10"],
        [
            "area,cases,treated",
            *(f"A{k},{n},{n}" for k, n in enumerate([2, 1, 1, 3, 1, 2, 4, 1, 3])),
        ],
        ["area,kind,n", *(f"{a},{k}" for a in "ABC" for k in ("short,30", "very,12", "both,42"))],
        ["roof,rooms", *["Baik,3", "Rusak,2", "Rusak Total,1"] * 4],
    ],
)
def test_rows_that_only_resemble_totals_are_kept(lines):
    assert len(read("\n".join(lines)).data) == len(lines) - 1


def test_a_row_that_only_happens_to_be_a_sum_can_be_kept():
    text = "\n".join([HEADER, *ROWS, "Kendari,2870,320"])
    kept = tuple(read(text).set_aside["Label"])
    assert read(text, keep_rows=kept).data["area"].iloc[-1] == "Kendari"


def test_a_second_header_in_capitals_and_another_order_is_refused():
    with pytest.raises(InputError, match="another order"):
        read("\n".join([HEADER, *ROWS[:3], "AREA,SHORT,MEASURED", *ROWS[3:]]))


def test_a_group_name_over_the_middle_of_its_columns_names_them_all():
    data = read(
        ",,Stunting,,,Wasting,\narea,L,P,All,L,P,All\nWolio,1,2,3,4,5,9\nMuna,2,2,4,1,5,6"
    ).data
    assert data.filter(like="Wasting").iloc[0].tolist() == [4, 5, 9]


@pytest.mark.parametrize(
    "counts", [["1.250", "1.34", "1.980", "2.100"], ["12,5", "13.125", "14,1", "11,2"]]
)
def test_one_slip_does_not_change_a_column_a_thousandfold(counts):
    with pytest.raises(Question, match="can mean"):
        read("area;value;rate\n" + "\n".join(f"A{k};{n};12,5" for k, n in enumerate(counts)))


def test_an_open_last_answer_is_a_category_and_a_withheld_count_is_missing():
    assert column(*["1", "2", "3", "4+"] * 20)[0][:4] == ["1", "2", "3", "4+"]
    assert pd.isna(column(*["<5", "6", "7", "8"] * 20)[0][0])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["2024-05-12", "2024-05-13", "31.5"], "dates"),
        (["12.5 (10.1-14.2)", "13.5 (11-15)", "9.1 (7-11)"], "brackets or ranges"),
    ],
)
def test_numbers_that_became_text_say_why(cells, cause):
    assert cause in column(*cells)[1]


def names_found(ours, theirs):
    ours, theirs = pd.DataFrame(ours), pd.DataFrame(theirs)
    plan = propose_plan(ours, theirs)
    return match_rows(ours, theirs, plan).tolist() if plan else None


def test_a_column_of_kinds_tells_a_city_from_its_regency():
    bare = {"kind": ["Kota", "Kabupaten", "Kabupaten"], "name": ["Bima", "Bima", "Dompu"]}
    full = {"name": ["Kab. Dompu", "Kab. Bima", "Kota Bima"]}
    assert names_found(bare, full) == names_found(full, bare) == [2, 1, 0]
    assert names_found(full, pd.DataFrame(bare)[1:].reset_index(drop=True)) == [1, 0, -1]


def test_a_column_of_kinds_does_not_turn_subdistricts_into_cities():
    ours = {"jenis": ["Kota"] * 3, "nama": ["Wolio", "Bungi", "Lea"]}
    for header in ("kecamatan", "NAMOBJ"):
        assert names_found(ours, {header: ["Lea", "Bungi", "Wolio"]}) == [2, 1, 0]


def test_a_bare_name_is_not_given_to_the_regency_where_only_the_boundaries_mark_cities():
    theirs = {"name": ["Bogor", "Kota Bogor", "Garut"]}
    assert names_found({"name": ["Bogor", "Garut"]}, theirs) == [-1, 2]


def test_a_namesake_under_a_parent_that_the_boundaries_lack_is_not_placed():
    ours = {"Kab": ["Bone Bolango"] * 3, "Kecamatan": ["Bone", "Kabila", "Suwawa"]}
    assert names_found(ours, {"kabupaten": ["Muna"] * 2, "kecamatan": ["Bone", "Lohia"]}) is None


@pytest.mark.parametrize(
    "keys", [["01. Garut", "02. Bogor"], ["[3205] Garut", "[3201] Bogor"], ["ID3205", "ID3201"]]
)
def test_numbered_names_and_codes_with_a_country_prefix_match(keys):
    theirs = {"kode": ["3201", "3205"], "name": ["Bogor", "Garut"]}
    assert names_found({"wilayah": keys}, theirs) == [1, 0]


def test_a_second_table_joins_a_near_match_only_once_it_is_confirmed():
    ours = pd.DataFrame({"name": ["Pasarwajo", "Siontapina"]})
    theirs = pd.DataFrame({"name": ["Siotapina", "Pasar Wajo"]})
    assert match_rows(ours, theirs, NAME).tolist() == [1, -1]
    confirmed = NAME.confirming(near_matches(ours, theirs, NAME))
    assert match_rows(ours, theirs, confirmed).tolist() == [1, 0]


def test_degrees_under_a_projection_in_metres_stay_where_they_are(tmp_path):
    shapes = gpd.GeoDataFrame({"name": ["Wolio"]}, geometry=[box(122, -5, 123, -4)], crs=32751)
    shapes.to_file(tmp_path / "areas.shp")
    assert read_boundaries(tmp_path / "areas.shp").data.total_bounds.tolist() == [122, -5, 123, -4]
