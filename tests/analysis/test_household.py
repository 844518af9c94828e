from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency
from sklearn.metrics import confusion_matrix

from core.analysis.household import HouseholdView, analyse_households
from core.analysis.household_areas import MEAN_RISK, bare_dataset, place_areas
from core.analysis.household_findings import household_findings, household_notes
from core.analysis.household_scoring import score_households, scored_rows
from core.data.draft import Draft
from core.data.household_roles import offer_columns, propose_choices, weight_hints
from core.data.households import HouseholdTable, load_families
from core.errors import InputError
from core.export.household import chart_files
from core.figures.charts import Axis, Chart, Marks, Panel
from core.figures.web_chart import web_chart

RESPONSE = "At risk of stunting"


@pytest.fixture(scope="module")
def table():
    data = load_families().data.iloc[::5].reset_index(drop=True)
    data["Survey weight"] = np.random.default_rng(0).uniform(1, 5, len(data))
    return HouseholdTable(data, "families.csv")


@pytest.fixture(scope="module")
def analysis(table):
    return analyse_households(table, propose_choices(table))


def test_the_confusion_matrix_is_that_of_the_weighted_held_out_risks(table, analysis):
    y, weight = table.data[RESPONSE] == "Yes", table.data["Survey weight"]
    flagged = analysis.study.held_out[analysis.model] >= 0.3
    expected = confusion_matrix(y, flagged, sample_weight=weight / weight.mean()).ravel()
    counts = replace(analysis, view=HouseholdView(threshold=0.3)).counts
    assert counts[["cleared", "false alarms", "missed", "found"]].tolist() == pytest.approx(
        expected
    )


def test_association_is_cramers_v(table, analysis):
    counts = pd.crosstab(table.data["Floor"], table.data["Welfare"]).to_numpy()
    expected = np.sqrt(chi2_contingency(counts).statistic / counts.sum() / 2)
    assert analysis.association.loc["Floor", "Welfare"] == pytest.approx(expected)


@pytest.mark.parametrize("boundaries_alone", [False, True])
def test_each_area_gets_its_own_mean_and_small_ones_none(table, analysis, boundaries_alone):
    dataset = Draft.of_sample().dataset()
    dataset = bare_dataset(dataset.boundaries, "map.zip") if boundaries_alone else dataset
    risk, weight = (
        score_households(analysis, table).risks[analysis.model],
        table.data["Survey weight"],
    )
    area = table.data["Area code"]
    means = 100 * (risk * weight).groupby(area).sum() / weight.groupby(area).sum()
    expected = dataset.table["Code"].astype(str).map(means[area.value_counts().sort_index() >= 25])
    assert 0 < expected.count() < len(expected)
    np.testing.assert_allclose(place_areas(analysis, dataset).values[MEAN_RISK], expected)


def test_households_from_elsewhere_are_not_mapped(analysis):
    places = "7" + analysis.areas.places
    with pytest.raises(InputError, match="Too few values"):
        place_areas(
            replace(analysis, areas=replace(analysis.areas, places=places)),
            Draft.of_sample().dataset(),
        )


def test_mean_risk_joins_the_area_table_without_changing_the_models(analysis):
    dataset = Draft.of_sample().dataset()
    values = place_areas(analysis, dataset).values[MEAN_RISK].to_numpy()
    changed = Draft.of_sample().with_column(MEAN_RISK, values).dataset()
    np.testing.assert_array_equal(changed.table[MEAN_RISK], values)
    assert changed.fingerprint == dataset.fingerprint


def test_a_new_list_is_read_in_any_case_and_its_oddities_are_named(table, analysis):
    rows = table.data.dropna().head(20).reset_index(drop=True).drop(columns=RESPONSE)
    expected = score_households(analysis, HouseholdTable(rows, "new.csv")).risks
    rows["Floor"] = rows["Floor"].str.upper()
    rows.loc[0, "Sanitation"] = "Bucket"
    rows.loc[1, list(analysis.choices.levels)] = np.nan
    scores = score_households(analysis, HouseholdTable(rows, "new.csv"))
    pd.testing.assert_frame_equal(scores.risks[2:], expected[2:])
    assert scores.risks.loc[1].isna().all()
    assert "“Bucket”" in scores.notes[0]
    with pytest.raises(InputError, match="use the same codes"):
        score_households(analysis, HouseholdTable(rows.assign(Floor=1), "new.csv"))
    with pytest.raises(InputError, match="“Floor” is absent or empty in new.csv"):
        score_households(analysis, HouseholdTable(rows.drop(columns="Floor"), "new.csv"))


@pytest.fixture(scope="module")
def mothers():
    rng = np.random.default_rng(0)
    columns = {"Age": (15, 50), "Income": (100, 900), "Rooms": (1, 5), "enumerator_id": (1, 9)}
    data = pd.DataFrame({name: rng.integers(*ends, 1500) for name, ends in columns.items()})
    risk = np.where(data["Age"].between(22, 40), 0.14, 0.45)
    table = HouseholdTable(data.assign(Risk=(rng.random(1500) < risk) * 1), "mothers.csv")
    return analyse_households(table, propose_choices(table))


def test_findings_name_a_u_shape_the_floor_of_p_and_the_model_in_use(mothers):
    assert list(mothers.choices.levels) == ["Age", "Income", "Rooms"]
    assert mothers.bent == ("Age",)
    text = " ".join(household_findings(replace(mothers, view=HouseholdView("Ridge logistic"))))
    assert "straight line along “Age”" in text
    assert "p ≤ 0.005" in text
    assert "“Ridge logistic” is right for" in text


def test_an_impossible_test_is_not_reported_as_no_link(mothers):
    study = replace(mothers.study, spline=replace(mothers.study.spline, p_value=np.nan))
    assert "too few clusters to test" in household_findings(replace(mothers, study=study))[1]


def test_odd_values_in_a_short_list_are_scored_and_marked(mothers):
    def scored(age, rooms):
        table = HouseholdTable(pd.DataFrame({"Age": [age], "Income": 500, "Rooms": rooms}), "new")
        return scored_rows(mothers, table, score_households(mothers, table)).iloc[0]

    assert scored(30, 7).filter(like="Risk (%)").equals(scored(30, 4).filter(like="Risk (%)"))
    assert scored(999, 7)["Values to check"] == "Age: 999; Rooms: 7"
    assert scored(30, 4)["Values to check"] == ""


def test_a_possible_weight_and_a_predictor_outside_the_components_are_pointed_out(table):
    data = table.data.head(800).rename(columns={"Survey weight": "weight"})
    table = HouseholdTable(data, "families.csv")
    choices = replace(propose_choices(table), n_components=1, n_knots=0)
    assert "“weight”" in weight_hints(offer_columns(table), choices)[0]
    notes = " ".join(household_notes(analyse_households(table, choices)))
    assert "“weight”, so the spline can hardly see it" in notes


def test_the_area_table_names_the_codes(analysis):
    dataset = Draft.of_sample().dataset()
    frame = place_areas(analysis, dataset).table.frame
    names = dataset.names.set_axis(dataset.table["Code"].astype(str))
    assert frame["Name"].tolist() == names[frame["Area"]].tolist()


def test_noise_gives_no_finding_about_any_predictor(table):
    noise = np.random.default_rng(1).choice(["Yes", "No"], 600)
    shuffled = HouseholdTable(table.data.head(600).assign(**{RESPONSE: noise}), "noise.csv")
    text = " ".join(household_findings(analyse_households(shuffled, propose_choices(shuffled))))
    assert "no clear link" in text
    assert "differs most" not in text


def test_text_in_a_chart_stays_text():
    text = r"<b>$\oops$"
    panel = Panel([Marks("bars", [1], [0], text)], Axis(text), Axis(labels=[text]), text)
    chart = Chart("odd", text, [panel], text)
    assert chart_files(chart)[0].make().startswith(b"\x89PNG")
    assert "<b>" not in str(web_chart(chart).to_dict())
