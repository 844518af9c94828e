from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import mean_squared_error, r2_score

from core import FuzzyCMeans, MarsBC
from core.analysis import findings, tables
from core.analysis.areas import AreaAnalysis
from core.analysis.data_tables import data_tables
from core.analysis.fitting import fit_areas
from core.analysis.project import Project
from core.analysis.settings import BY_RESPONSES, BY_VALUES, Settings
from core.export.bundle import project_files
from tests.analysis.conftest import first_rows


def analyse(dataset, **settings):
    return AreaAnalysis(dataset, Settings(**settings), fit_areas(dataset, Settings(**settings)))


def columns(dataset):
    return (dataset.table[list(c)] for c in (dataset.roles.predictors, dataset.roles.responses))


def test_the_sample_has_two_clear_clusters(province):
    analysis = analyse(province)
    assert len(analysis.clusters) == 2
    assert analysis.clustering.mpc > 0.7
    assert not findings.cautions(analysis)
    assert all(f.name.startswith("synthetic_") for f in project_files(Project(areas=analysis)))


def test_goodness_of_fit_is_each_model_on_its_own_areas(province):
    analysis, (X, Y) = analyse(province), columns(province)
    fit = tables.fit_table(analysis).frame.set_index(["Model", "Response"])
    predicted = MarsBC().fit(X, Y).predict(X)
    together = fit.loc[("All areas", "All responses")]
    assert together["MSE"] == pytest.approx(2 * mean_squared_error(Y, predicted))
    assert together["R²"] == pytest.approx(r2_score(Y, predicted, multioutput="variance_weighted"))

    group = analysis.clusters[1]
    model, own = group.models[0], group.members
    error = mean_squared_error(Y["Stunting"][own], model.equation.predict(X[own].to_numpy().T))
    terms = len(model.equation.labels) - 1
    charge = terms + 1 + (2 if model.tuning.setting.max_interaction == 1 else 3) * terms / 2
    row = fit.loc[(group.name, "Stunting"), ["Areas", "MSE", "GCV"]]
    assert list(row) == pytest.approx([own.sum(), error, error / (1 - charge / own.sum()) ** 2])


def test_a_row_with_a_gap_is_listed_and_moves_no_other_row(province):
    table = province.table.copy()
    table.loc[5, "Child vitamin A"] = np.nan
    analysis = analyse(replace(province, table=table))
    frames = {
        t.name: t.frame for t in tables.model_tables(analysis) + data_tables(analysis.dataset)
    }
    assert frames["left_out"]["Area"].tolist() == [province.names[5]]
    clusters = frames["memberships"]["Cluster"]
    assert clusters.isna().tolist() == [row == 5 for row in range(222)]
    assert (clusters == analyse(province).cluster_of_row).mean() > 0.97


def test_a_missing_value_code_stops_the_models_and_is_named(province):
    table = province.table.copy()
    table.loc[50, "Stunting"] = 999
    analysis = analyse(replace(province, table=table))
    assert not analysis.groups
    assert f"“Stunting” is 999 in {province.names[50]}" in analysis.fit.refusal


@pytest.mark.parametrize("grouping", [BY_VALUES, BY_RESPONSES])
def test_grouping_by_values_is_fuzzy_c_means_with_a_model_for_each_group(province, grouping):
    analysis, (X, Y) = analyse(province, grouping=grouping), columns(province)
    alone = FuzzyCMeans(3, grouping == BY_RESPONSES).fit(Y if grouping == BY_RESPONSES else X)
    found = analysis.fit.selection.fits[3]
    np.testing.assert_allclose(found.membership, alone.membership_)
    own = MarsBC().fit(X, Y, alone.membership_[:, 2] ** 2).models_[0].equation
    assert found.models[2][0].equation.labels == own.labels


@pytest.mark.parametrize(
    ("rows", "said", "models"), [(17, "17 areas are too few", 1), (4, "at least 5 areas", 0)]
)
def test_a_small_table_gets_a_reason_and_keeps_its_exports(province, rows, said, models):
    analysis = analyse(first_rows(province, rows))
    assert said in findings.count_finding(analysis)
    assert len(analysis.groups) == models
    files = project_files(Project(areas=analysis))
    assert all(file.make() for file in files if file.folder in ("", "tables"))
