"""Household files as surveys really code them, and the areas that their rows land on."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import shapely

from core import InputError, read_table
from core.analysis.household import analyse_households
from core.analysis.household_areas import area_table, bare_dataset, place_areas
from core.analysis.household_scoring import score_households
from core.data.household_roles import propose_choices
from core.data.households import HouseholdTable, select_rows
from core.data.no_answer import codes_among

OBSERVED = "Observed at risk (%)"
LABELS = {"water": {1: "Piped", 2: "Well", 3: "River"}}


def families(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    ranges = {"water": (1, 4), "education": (1, 6), "toilet": (0, 2), "age": (15, 60)}
    data = pd.DataFrame({name: rng.integers(*ends, rows) for name, ends in ranges.items()})
    logit = 0.6 * data["water"] - 0.5 * data["education"] + 0.05 * (data["age"] - 30)
    return data.assign(risk=(rng.random(rows) < 1 / (1 + np.exp(-logit))) * 1)


def analysed(data):
    table = data if isinstance(data, HouseholdTable) else HouseholdTable(data, "families.csv")
    return analyse_households(table, propose_choices(table))


def selected(data):
    table = HouseholdTable(data, "families.csv")
    return select_rows(table, propose_choices(table))


def layer(**columns):
    boxes = [shapely.box(k, 0, k + 1, 1) for k in range(len(next(iter(columns.values()))))]
    return bare_dataset(gpd.GeoDataFrame(columns, geometry=boxes, crs=4326), "map.zip")


def living_in(**columns):
    """Everyone in the first area is at risk, and nobody in the second."""
    data, count = families(), len(next(iter(columns.values())))
    place = np.arange(len(data)) % count
    data["risk"] = np.select([place == 0, place == 1], [1, 0], data["risk"])
    return analysed(data.assign(**{name: np.array(v)[place] for name, v in columns.items()}))


def test_names_overrule_codes_of_another_system():
    codes = ["7401", "7402", "7403", "7404"]
    analysis = living_in(kode_kab=codes, kabupaten=["Buton", "Muna", "Konawe", "Kolaka"])
    areas = layer(kode=codes, nama=["Kolaka", "Konawe", "Buton", "Muna"])
    assert place_areas(analysis, areas).values[OBSERVED][2:].tolist() == [100, 0]


def test_a_name_that_is_both_a_city_and_a_regency_is_not_drawn():
    analysis = living_in(wilayah=["Bogor", "Garut", "Subang", "Depok"])
    names = ["Kabupaten Bogor", "Kota Bogor", "Kabupaten Garut", "Kabupaten Subang", "Kota Depok"]
    placement = place_areas(analysis, layer(nama=names))
    assert placement.values[OBSERVED].notna().tolist() == [False, False, True, True, True]
    assert "“Bogor”. This name could be the city or the regency." in placement.notes[1]


def test_namesakes_in_two_parents_are_two_areas():
    names = {"kecamatan": ["Bone", "Bone", "Lohia", "Kahu"], "kabupaten": ["Muna", "Wajo"] * 2}
    analysis = living_in(**names, jarak_ke_kecamatan=[1, 2, 3, 4])
    areas = layer(**{column: values[::-1] for column, values in names.items()})
    assert place_areas(analysis, areas).values[OBSERVED][2:].tolist() == [0, 100]


def test_a_province_that_is_written_two_ways_divides_no_area():
    names = ["Bone", "Lohia", "Kahu", "Wolio"]
    analysis = living_in(
        kecamatan=names * 2, provinsi=np.repeat(["Sulawesi Tenggara", "Sultra"], 4)
    )
    assert place_areas(analysis, layer(kecamatan=names)).values[OBSERVED].count() == 4


def test_short_codes_count_within_their_parent_and_whole_ones_do_not():
    parents = ["Muna", "Buton"] * 4
    short = living_in(kode_kec=np.repeat(["010", "020", "030", "040"], 2), kabupaten=parents)
    assert area_table(short).frame[OBSERVED].count() == 8
    codes = ["7402010", "7402010", "7402020", "7402020", "7401010", "7401020", "7401030", "7401040"]
    assert len(area_table(living_in(kode_kec=codes, kabupaten=parents)).frame) == 6


def test_codes_for_no_answer_are_gaps_like_any_other():
    coded, blank = families(), families().astype(float)
    for column, code, rows in [("age", 999, [0, 9]), ("education", 9, [3]), ("risk", 9, [5, 6])]:
        coded.loc[rows, column], blank.loc[rows, column] = code, np.nan
    found, expected = selected(coded), selected(blank)
    pd.testing.assert_frame_equal(found.frame, expected.frame)
    assert found.y.tolist() == expected.y.tolist()
    assert "In “age”, “999” is read as no answer (2 rows)." in found.notes


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([*range(15, 50), 98, 99], [98, 99]),
        ([-9, 0, 1, 2, 3], [-9]),
        ([1, 2, 7, 9], [7, 9]),
        ([1, 2, 3, 8], []),
        ([0, 3, 6, 9], []),
        (range(100), []),
        (range(1, 10), []),
        ([-1, 0, 1], []),
        ([-2.5, -1, 0.3, 1.2], []),
        ([100, 450, 900, 999], []),
    ],
)
def test_only_a_code_that_stands_apart_means_no_answer(values, codes):
    assert codes_among(pd.Series(values)) == codes


def test_one_enormous_weight_is_refused_and_a_birth_weight_is_no_survey_weight():
    data = families().assign(bobot_lahir=np.linspace(2000, 4000.5, 600))
    assert selected(data).weight is None
    with pytest.raises(InputError, match="One row has 9,999,999 in “bobot”"):
        selected(data.assign(bobot=[9_999_999] + [100.5, 250] * 299 + [80]))


def test_a_new_list_scores_alike_as_codes_or_as_labels_and_under_capital_headers(tmp_path):
    def both_forms(data):
        pyreadstat.write_sav(data, tmp_path / "list.sav", variable_value_labels=LABELS)
        return HouseholdTable(data, "a.csv"), HouseholdTable.of(read_table(tmp_path / "list.sav"))

    new = families(40, seed=1)
    lists = [*both_forms(new), HouseholdTable(new.rename(columns=str.upper), "b.csv")]
    for analysis in map(analysed, both_forms(families())):
        first, *others = (score_households(analysis, table) for table in lists)
        for scores in others:
            pd.testing.assert_frame_equal(scores.risks, first.risks)
            assert not scores.gaps.any()


def test_a_new_list_with_codes_for_no_answer_or_shifted_codes_gets_no_wrong_risk():
    analysis, coded, blank = analysed(families()), families(60, 1), families(60, 1).astype(float)
    coded.loc[:2, ["age", "education"]], blank.loc[:2, ["age", "education"]] = 99, np.nan
    found, expected = (score_households(analysis, HouseholdTable(d, "new")) for d in (coded, blank))
    assert found.risks.filter(like="spline").equals(expected.risks.filter(like="spline"))
    assert found.odd[0] == "education: 99; age: 99"
    shifted = families(60, 1).assign(toilet=[1, 1, 2] * 20)
    with pytest.raises(InputError, match="“toilet”.*use the same codes"):
        score_households(analysis, HouseholdTable(shifted, "new"))
