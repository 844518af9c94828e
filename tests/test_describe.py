import statistics
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

from core.analysis import describe
from core.data.dataset import Dataset, Roles
from core.figures.explore import correlation_chart, rows_drawn, scatter_grid


def dataset_of(table):
    roles = Roles(None, "area", ("y",), tuple(table.columns.drop("y")))
    named = table.assign(area=[f"Area {row}" for row in table.index])
    return Dataset(named, roles, None, np.full(len(table), -1), "table.csv")


def related(rows=60):
    a, b, c, noise = np.random.default_rng(1).normal(size=(4, rows))
    return pd.DataFrame({"y": noise - 2 * a, "a": a, "b": 1e6 * (a + b), "c": c + 50})


def test_statistics_use_every_value_that_a_column_has():
    table = related()
    table.loc[:4, "a"] = np.nan
    described = describe.descriptive_table(dataset_of(table)).set_index("Variable")
    for name, missing in [("y", 0), ("a", 5)]:
        values = table[name].dropna().tolist()
        middle = [statistics.mean(values), statistics.stdev(values)]
        spread = [min(values), statistics.median(values), max(values)]
        expected = [60 - missing, missing, *middle, *spread]
        assert described.loc[name].drop("Role").tolist() == pytest.approx(expected)


def test_vif_equals_statsmodels():
    table = related()
    design = table.drop(columns="y").assign(intercept=1.0).to_numpy()
    expected = [variance_inflation_factor(design, column) for column in range(3)]
    assert describe.vif_table(dataset_of(table))["VIF"].tolist() == pytest.approx(expected)


def test_only_a_duplicated_predictor_has_an_infinite_vif_and_a_constant_has_none():
    table = related()
    plain = describe.vif_table(dataset_of(table))["VIF"]
    vif = describe.vif_table(dataset_of(table.assign(twin=3 * table["c"], flat=0.1)))["VIF"]
    np.testing.assert_allclose(vif, [plain[0], plain[1], np.inf, np.inf, np.nan])


def test_too_few_rows_give_no_vif():
    assert describe.vif_table(dataset_of(related(3)))["VIF"].isna().all()


def test_the_highest_area_is_named_even_if_it_lacks_a_predictor():
    table = related()
    peak = table["y"].idxmax()
    table.loc[peak, "c"] = np.nan
    brief = describe.overview(dataset_of(table), "y")
    assert (brief.highest_areas, brief.closest) == ([f"Area {peak}"], "a")
    assert brief.correlation == pytest.approx(stats.pearsonr(table["a"], table["y"]).statistic)


def test_a_predictor_is_named_only_beyond_what_chance_gives_the_best_of_several():
    named, expected = [], []
    for seed in range(60):
        table = pd.DataFrame(np.random.default_rng(seed).normal(size=(20, 4)), columns=[*"yabc"])
        table["y"] += 0.4 * table["a"]
        named.append(describe.overview(dataset_of(table), "y").closest is not None)
        expected.append(min(stats.pearsonr(table[x], table["y"]).pvalue for x in "abc") < 0.05 / 3)
    assert named == expected
    assert 0 < sum(named) < len(named)


def test_a_large_table_draws_a_sample_of_dots_but_averages_every_row():
    table = related(80_000)
    dataset = dataset_of(table)
    dots, line = scatter_grid(dataset, "y").data[:2]
    assert len(dots.x) == len(rows_drawn(dataset)) < 5000
    assert np.mean(line.y) == pytest.approx(table["y"].mean(), abs=1e-4)


def test_each_cell_of_the_heat_map_sits_under_its_own_pair():
    table = related()
    figure = correlation_chart(describe.correlation_table(dataset_of(table)))
    for row, down in enumerate(figure.layout.yaxis.ticktext):
        for column, across in enumerate(figure.layout.xaxis.ticktext[: row + 1]):
            expected = statistics.correlation(table[down].tolist(), table[across].tolist())
            assert figure.data[0].z[row][column] == pytest.approx(expected)


def with_categories():
    table = related(90)
    coast = np.select([table["a"] > 0.5, table["c"] > 50], ["hills", "island"], "plain")
    return table.assign(coast=coast, town=np.where(table["b"] > 5e5, "urban", "rural"))


def test_categories_are_counted_and_two_of_them_correlate_as_zero_and_one():
    table = with_categories()
    table.loc[0, "town"] = None
    described = describe.descriptive_table(dataset_of(table)).set_index("Variable")
    urban = table["town"].dropna() == "urban"
    row = described.loc["town = urban", ["Areas", "Missing", "Share (%)"]]
    assert row.tolist() == pytest.approx([urban.sum(), 1, 100 * urban.mean()])
    correlations = describe.correlation_table(dataset_of(table))
    assert list(correlations) == ["y", "a", "b", "c", "town = urban"]
    expected = stats.pointbiserialr(urban, table["y"][1:]).statistic
    assert correlations.loc["y", "town = urban"] == pytest.approx(expected)


def test_the_vif_of_categories_is_the_ratio_of_determinants():
    table = with_categories()
    r = pd.get_dummies(table.drop(columns="y"), drop_first=True).corr()
    own = r.columns.str.startswith("coast")
    ratio = np.linalg.det(r.loc[own, own]) * np.linalg.det(r.loc[~own, ~own]) / np.linalg.det(r)
    vif = describe.vif_table(dataset_of(table)).set_index("Predictor")["VIF"]
    assert vif["coast"] == pytest.approx(ratio**0.5)


@pytest.mark.filterwarnings("error")
def test_categories_alone_are_compared_by_their_means():
    table = with_categories()[["y", "coast"]]
    means = table.groupby("coast")["y"].mean().sort_values()
    dataset = dataset_of(table)
    assert describe.overview(dataset, "y").contrast.means.to_dict() == pytest.approx(dict(means))
    dots, bars = scatter_grid(dataset, "y").data
    assert list(bars.y) == pytest.approx(means.tolist())
    assert means.index[np.round(dots.x).astype(int)].tolist() == table["coast"].tolist()
    assert describe.vif_table(dataset)["VIF"].tolist() == pytest.approx([1])


def test_the_weighted_mean_is_that_of_repeated_rows():
    table = related(20).assign(n=np.arange(20))
    table.loc[3, "y"] = np.nan
    dataset = replace(dataset_of(table), roles=Roles(None, "area", ("y",), ("a",), "n"))
    repeated = table.loc[table.index.repeat(table["n"]), ["y", "a"]].mean()
    described = describe.descriptive_table(dataset)
    assert described["Weighted mean"][:2].tolist() == pytest.approx(repeated.tolist())
    assert describe.overview(dataset, "y").weighted_mean == pytest.approx(repeated["y"])
