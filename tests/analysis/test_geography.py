from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.geography import study_geography
from core.analysis.geography_tables import geography_findings, geography_tables
from core.analysis.map_style import MapStyle
from core.analysis.settings import BY_VALUES, Settings
from core.clustering.held_out import AVERAGE, CLUSTERS, LINEAR, MARSBC, NEARBY
from core.figures.estimates import ESTIMATED, estimate_layers
from tests.analysis.conftest import first_rows

TWO = Settings(most_clusters=2)


def studied(dataset, settings=TWO):
    analysis = AreaAnalysis(dataset, settings, fit_areas(dataset, settings))
    return analysis, study_geography(analysis)


@pytest.fixture(scope="module")
def measured(province):
    rows = province.complete
    table = province.table[rows].reset_index(drop=True)
    return replace(province, table=table, polygon=province.polygon[rows])


def test_the_stated_error_is_the_error_made_when_each_value_is_hidden_in_turn(measured):
    response, parts = measured.roles.responses[0], []
    truth = measured.table[response]
    for turn in range(6):
        table = measured.table.assign(**{response: truth.mask(truth.index % 6 == turn)})
        parts.append(studied(replace(measured, table=table))[1].estimates)
    made = pd.concat(parts).set_index("Row")
    error = np.sqrt(((made["Estimate"] - truth) ** 2).mean())
    assert error == pytest.approx(made["Typical error"].mean(), rel=0.2)


def test_estimates_are_marked_and_leave_measured_values_alone(measured):
    table, response = measured.table.copy(), measured.roles.responses[0]
    hidden = np.arange(0, len(table), 6)
    table.loc[hidden, response] = np.nan
    analysis, found = studied(replace(measured, table=table))
    made = found.estimates
    assert made["Row"].tolist() == hidden.tolist()

    (layer,) = (build() for build in estimate_layers(analysis, found, MapStyle()).values())
    assert np.flatnonzero(layer.marked).tolist() == hidden.tolist()
    assert layer.hover["Source"].str.startswith(ESTIMATED).equals(table[response].isna())
    assert layer.values.drop(hidden).tolist() == table[response].dropna().tolist()
    shown = {t.name: t.frame for t in geography_tables(analysis, found)}["estimates"]
    assert shown["Area"].tolist() == measured.names[hidden].tolist()


def test_estimates_stay_positive_and_say_what_is_wrong_with_them(measured):
    table, roles = measured.table.copy(), measured.roles
    response, predictor = roles.responses[0], measured.numeric_predictors[0]
    table[response] = table[predictor] + 1 + np.sin(np.arange(len(table)))
    table["Kind"] = np.where(np.arange(len(table)) % 2, "urban", "rural")
    table.loc[:2, response] = np.nan
    table.loc[0, predictor], table.loc[1, predictor], table.loc[2, "Kind"] = -500, np.nan, "island"
    roles = replace(roles, responses=(response,), predictors=(predictor, "Kind"))
    made = studied(replace(measured, table=table, roles=roles))[1].estimates
    assert made["Estimate"][0] == 0 and made["Estimate"][1:].isna().all()
    assert f"outside the measured range: {predictor}" in made["Note"][0]
    assert f"lacks {predictor}" in made["Note"][1]
    assert "Kind “island”" in made["Note"][2]


def test_without_boundaries_clusters_are_mixed_by_size(measured):
    analysis, found = studied(replace(measured, boundaries=None, polygon=measured.polygon * 0 - 1))
    assert found.comparison.methods == (AVERAGE, LINEAR, MARSBC, CLUSTERS)
    assert [t.name for t in geography_tables(analysis, found)] == ["held_out_error"]
    assert "Without boundaries" in geography_findings(analysis, found)[-1]
    assert estimate_layers(analysis, found, MapStyle()) == {}


@pytest.mark.parametrize(
    ("rows", "settings", "words"),
    [
        (17, TWO, "residuals do not clearly lower the error"),
        (31, TWO, "cannot carry 2 clusters"),
        (60, replace(TWO, grouping=BY_VALUES), "not found by their models"),
    ],
)
def test_clusters_are_left_out_where_they_cannot_be_compared(measured, rows, settings, words):
    analysis, found = studied(first_rows(measured, rows), settings)
    assert found.comparison.methods == (AVERAGE, LINEAR, MARSBC, *NEARBY)
    assert words in " ".join(geography_findings(analysis, found))


@pytest.mark.parametrize("rows", [3, 7])
def test_too_few_areas_get_a_reason(measured, rows):
    analysis, found = studied(first_rows(measured, rows))
    assert "at least" in geography_findings(analysis, found)[0]
    assert geography_tables(analysis, found) == []


def test_a_constant_response_has_no_pattern_and_spoils_no_other(measured):
    first, *others = measured.roles.responses
    found = studied(replace(measured, table=measured.table.assign(**{first: 7.0})))[1]
    assert {pattern.response for pattern in found.patterns} == set(others)
    assert found.comparison.relative_error(
        found.comparison.winner
    ) < found.comparison.relative_error(AVERAGE)
