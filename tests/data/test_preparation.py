import numpy as np
import pandas as pd
import pytest

from core import InputError, read_table
from core.data import step_hints
from core.data.checks import data_problems
from core.data.counts import count_columns
from core.data.direction import lower_is_worse
from core.data.draft import Draft
from core.data.matching import propose_plan
from core.data.preparation import (
    AddUp,
    CorrectCell,
    FillDown,
    JoinTable,
    PickPeriod,
    Rate,
    Rename,
    Rescale,
    SetAside,
    Spread,
)
from core.data.reading import Reading


def draft_of(**columns):
    return Draft().with_table(Reading(pd.DataFrame(columns), (), "table.csv"))


def problems(draft):
    return "\n".join(problem.sentence for problem in data_problems(draft.dataset()))


@pytest.fixture
def clinics():
    return draft_of(
        clinic=list("abcde"),
        area=["Wolio", "WOLIO ", "Muna", None, None],
        short=[10.0, 20.0, 5.0, 1.0, np.nan],
        measured=[100.0, 200.0, 0.0, 10.0, 20.0],
    )


def test_rows_add_up_by_area_and_a_gap_is_not_taken_for_zero(clinics):
    draft = clinics.with_step(FillDown(("area",))).with_step(
        AddUp(("area",), ("short", "measured"))
    )
    np.testing.assert_array_equal(draft.data[["short", "measured"]], [[30, 300], [np.nan, 30]])
    assert "Left out “clinic”" in draft.prepared.sentences[1]


def test_rows_without_an_area_are_not_left_out_of_a_sum(clinics):
    with pytest.raises(InputError, match="“area” is empty in 2 of the rows.*Fill names down"):
        clinics.with_step(AddUp(("area",), ("short", "measured")))


@pytest.mark.parametrize(("third", "short"), [("Jumlah", [3, 4, 8]), ("All", [3, 4, 7])])
def test_an_area_that_lists_its_own_total_is_not_counted_twice(third, short):
    draft = draft_of(area=["Wolio"] * 3 + ["Muna"] * 3, sex=["L", "P", third] * 2, short=short * 2)
    with pytest.raises(InputError, match="counted twice"):
        draft.with_step(AddUp(("area",), ("short",)))


def test_small_counts_that_happen_to_add_up_are_no_totals():
    areas, cases = np.repeat(["Wolio", "Muna", "Bima"], 3), [1, 1, 0, 0, 1, 1, 2, 1, 1]
    draft = draft_of(area=areas, village=list("abcdefghi"), unit=["Jumlah"] * 9, cases=cases)
    assert draft.with_step(AddUp(("area",), ("cases",))).data["cases"].tolist() == [2, 2, 4]


def test_a_new_name_brings_no_new_guess_at_the_roles():
    before = Draft.of_sample()
    after = before.with_step(Rename("Stunting", "Prevalensi 2024")).roles
    assert after.responses == ("Prevalensi 2024", "Wasting")
    assert after.predictors == before.roles.predictors


def test_a_renamed_coverage_is_still_worse_when_lower():
    draft = draft_of(area=list("abc"), fully_vaccinated=[50.5, 70, 90])
    assert lower_is_worse(draft.with_step(Rename("fully_vaccinated", "x")).roles) == ["x"]


def test_a_renamed_column_keeps_its_role_also_when_that_is_undone(clinics):
    draft = clinics.with_roles(responses=("measured",)).with_step(Rename("measured", "Children"))
    assert draft.dataset().values["Children"].tolist() == [100, 200, 0, 10, 20]
    assert draft.without_step(0).roles.responses == ("measured",)
    with pytest.raises(InputError, match="no column has yet"):
        draft.with_step(Rename("short", "Children"))


def test_a_rate_reports_where_it_cannot_be_made(clinics):
    draft = clinics.with_step(Rate("stunting", ("short",), ("measured",)))
    np.testing.assert_array_equal(draft.data["stunting"], [10, 10, np.nan, 10, np.nan])
    assert "nothing to divide by: c." in draft.prepared.sentences[0]


def test_a_step_undone_out_of_turn_moves_no_correction_to_another_row(clinics):
    draft = clinics.with_step(SetAside(("clinic",), ("a",)))
    draft = draft.with_step(CorrectCell(("clinic",), "c", "measured", 50.0)).without_step(0)
    assert draft.data["measured"].tolist() == [100, 200, 50, 10, 20]
    assert draft.dataset().steps == ("Changed “measured” of c from 0 to 50.",)
    assert clinics.data["measured"][2] == 0


def test_a_step_that_a_later_one_needs_cannot_be_undone(clinics):
    draft = clinics.with_steps((Rate("r", ("short",), ("measured",)), Rescale("r", 0.01)))
    with pytest.raises(InputError, match="undo that first"):
        draft.without_step(0)


def test_a_new_table_keeps_the_steps_but_not_the_corrections(clinics):
    draft = clinics.with_steps((CorrectCell(("clinic",), "c", "short", 7.0), Rescale("short", 0.1)))
    later = draft.with_table(
        Reading(clinics.data.assign(short=[213.0, 2, 3, 4, 5]), (), "next.csv")
    )
    assert later.data["short"].tolist() == [21.3, 0.2, 0.3, 0.4, 0.5]
    assert later.notes() == ["Not repeated on this table: Changed “short” of c from 5 to 7."]


def test_spreading_refuses_repeats_and_keeps_gaps():
    draft = draft_of(
        area=["Wolio", "Wolio", "Muna", "Wolio"],
        year=[2023, 2023, 2023, 2022],
        indicator=["stunting", "wasting", "wasting", "stunting"],
        value=[21.0, 5.0, 7.0, 25.0],
    )
    spread = Spread(("area",), "indicator", "value")
    with pytest.raises(InputError, match="more than once: Wolio"):
        draft.with_step(spread)
    wide = draft.with_steps((PickPeriod("year", "2023"), spread)).data
    assert wide.fillna(0).to_numpy().tolist() == [["Wolio", 21, 5], ["Muna", 0, 7]]


def test_a_long_workbook_becomes_one_row_an_area_and_its_repeated_keys_are_reported(real_data):
    draft = Draft().with_table(read_table(real_data / "messy/jatim_status_gizi_long.xlsx"))
    assert "pick one period of “periode_update”" in step_hints.hints(draft.data, ())[0]
    draft = draft.with_step(PickPeriod("periode_update", "2019-S2"))
    indicator, value = step_hints.indicator_column(draft.data), step_hints.value_column(draft.data)
    areas = step_hints.area_columns_of(draft.data, indicator, value)
    draft = draft.with_step(Spread(tuple(areas), indicator, value))
    assert (len(draft.data), draft.data["BALITA PENDEK TB U"][0]) == (38, 3052)
    assert "Several rows share a value" in problems(draft)


def test_clinics_become_subdistrict_rates(real_data):
    draft = Draft().with_table(
        read_table(real_data / "messy/kuningan_status_gizi_puskesmas_2025.xlsx")
    )
    height = tuple(c for c in draft.data if c.startswith("TB/U") and "Outlier" not in c)
    draft = draft.with_step(
        AddUp(step_hints.larger_area(draft.data), tuple(count_columns(draft.data)))
    )
    draft = draft.with_step(Rate("Stunting (%)", height[:2], height))
    assert (len(draft.data), draft.data[height[0]].sum()) == (32, 1285)
    assert draft.data["Stunting (%)"][0] == pytest.approx(100 * 195 / 3938)
    assert draft.roles.responses[0] == "Stunting (%)"


def test_the_quality_report_finds_what_is_wrong_in_a_real_workbook(real_data):
    draft = Draft().with_table(read_table(real_data / "messy/sultra_status_gizi_kabkota.xlsx"))
    poverty = read_table(real_data / "messy/sultra_kemiskinan_kabkota.csv").data
    plan = propose_plan(draft.data, poverty)
    draft = draft.with_step(JoinTable(poverty, "poverty.csv", plan, (poverty.columns[-1],)))
    report = problems(draft)
    assert draft.data.iloc[0, -1] == 13.99
    assert report.count("is 10 times the percentage") == 4
    assert "KENDARI (312 of 312)" in report
    assert "MUNA BARAT (4,913 of 4,910)" in report
    assert "KENDARI alone turns the correlation" in report


def test_a_percentage_that_disagrees_with_its_counts_is_named_and_high_coverage_is_kept():
    rng = np.random.default_rng(0)
    measured, short = rng.integers(500, 900, 30), rng.integers(50, 200, 30)
    percent, coverage = (100 * short / measured).round(1), rng.uniform(50, 99, 30)
    percent[4], coverage[7] = 3.3, 201.7
    draft = draft_of(
        area=[f"Area {chr(65 + k // 5)}{chr(97 + k % 5)}" for k in range(30)],
        measured=measured,
        short=short,
        **{"Stunting (%)": percent, "Immunisation": coverage},
    )
    report = problems(draft)
    assert "“Stunting (%)” disagrees with “short” over “measured” in Area Ae (3.3;" in report
    assert "above 100 in Area Bc (201.7)" in report
    assert draft.dataset().table["Immunisation"].max() == 201.7


def test_twin_predictors_are_pointed_out():
    a = np.random.default_rng(0).normal(size=(2, 40))
    draft = draft_of(stunting=a[0], p=a[1], q=2 * a[1], same=np.ones(40))
    report = problems(draft.with_roles(predictors=("p", "q")))
    assert "“p” and “q” are nearly the same" in report
    assert "same value in “same”" in report
