from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

from core import InputError
from core.analysis import tables
from core.analysis.area_card import AreaCard
from core.analysis.areas import AreaAnalysis
from core.analysis.fitting import fit_areas
from core.analysis.priority import priority_findings, priority_table
from core.analysis.profiles import profile_table
from core.analysis.project import Project
from core.analysis.settings import Settings
from core.analysis.steps import analyse
from core.analysis.verdict import describe_bands
from core.data.dataset import Roles
from core.data.direction import lower_is_worse
from core.data.labels import shortened
from core.export.contents import Contents
from core.figures.models import area_charts
from core.figures.print_chart import chart_bytes
from core.figures.web_chart import web_chart
from tests.analysis.conftest import first_rows

QUICK = Settings(most_clusters=2, replicates=19, resamples=5)


@pytest.fixture(scope="module")
def analysis(province):
    table = province.table.copy()
    table.loc[3, "Child vitamin A"] = np.nan
    roles = replace(province.roles, predictors=(*province.roles.predictors, "Setting"))
    return analyse(replace(province, table=table, roles=roles), QUICK)


def test_a_card_belongs_to_its_own_row_after_one_that_was_left_out(analysis):
    card, table = AreaCard(analysis, 10), analysis.dataset.table
    figures = card.responses().set_index("Response").loc["Stunting"]
    x = analysis.sample.encoding.apply(table.iloc[[10]])
    assert figures["Observed"] == table["Stunting"][10]
    assert figures["Expected"] == pytest.approx(analysis.fit.overall[0].equation.predict(x)[0])
    assert card.group.name == analysis.cluster_of_row[10]
    average = card.group.models[0].equation.predict(analysis.sample_of(card.group).x).mean()
    assert average + card.predictors()["Adds to Stunting"].sum() == pytest.approx(
        figures["Expected in its cluster"]
    )
    assert "lacks Child vitamin A" in AreaCard(analysis, 3).summary
    assert list(AreaCard(analysis, 3).responses()) == ["Response", "Observed", "Mean of all areas"]


def test_a_change_outside_the_data_is_flagged(analysis):
    card = AreaCard(analysis, 10)
    same = card.what_if({"Low birth weight": analysis.dataset.table["Low birth weight"][10]})
    assert (same.cautions, same.expected["Difference"].abs().max()) == ([], 0)
    for value in (-1.0, 90.0):
        assert "outside the data" in card.what_if({"Low birth weight": value}).cautions[0]
    assert (
        len(card.what_if({"Setting": analysis.sample.encoding.levels["Setting"][1]}).expected) == 2
    )


def test_a_change_that_the_model_ignores_is_explained(analysis):
    card, ignored = AreaCard(analysis, 10), []
    for column in analysis.dataset.numeric_predictors:
        scenarios = [card.what_if({column: value}) for value in (-500.0, 500.0)]
        ignored.append(not any(one.expected["Difference"].any() for one in scenarios))
        assert ("does not use" in " ".join(scenarios[0].cautions)) == ignored[-1]
    assert any(ignored) and not all(ignored)


def test_the_priority_list_has_the_areas_high_on_both_or_far_above_expected(analysis):
    frame, table = priority_table(analysis).frame, analysis.dataset.table
    values = table[["Stunting", "Wasting"]]
    high = (values >= values.quantile(0.75, interpolation="higher")).all(axis=1)
    assert set(frame["Key"][frame["Why"].str.startswith("High")]) == set(table["Code"][high])
    far = analysis.residuals[1] > 2 * np.sqrt(np.mean(analysis.residuals[1] ** 2))
    assert frame["Why"].str.contains("Wasting far").sum() == far.sum() > 0
    assert frame["Why"][0].startswith("High on all responses; ")
    worst = {table["Code"][row] for name in values for row in values[name].nlargest(5).index}
    assert set(frame["Key"][: len(worst)]) == worst


def rates(province, name, weight=None, seed=0):
    """Rates from 12 to 1,500 children, around a truth that the one predictor explains."""
    rng, table = np.random.default_rng(seed), province.table
    children = np.exp(rng.uniform(np.log(12), np.log(1500), len(table))).round().astype(int)
    truth = rng.uniform(10, 40, len(table))
    rate = 100 * rng.binomial(children, truth / 100) / children
    table = table.assign(**{name: rate}, truth=truth, children=children)
    roles = Roles("Code", "Area", (name,), ("truth",), weight)
    dataset = replace(province, table=table, roles=roles)
    return AreaAnalysis(dataset, QUICK, fit_areas(dataset, QUICK))


def test_with_weights_few_children_do_not_put_an_area_far_above_expected(province):
    small = far = 0
    for seed in range(8):
        analysis = rates(province, "Stunting", "children", seed)
        frame = priority_table(analysis).frame
        small += (analysis.dataset.table["children"] < 50).sum()
        far += (frame["Why"].str.contains("far above") & (frame["Weight: children"] < 50)).sum()
    assert 0.005 < far / small < 0.05


def test_a_rate_from_few_children_does_not_lead_the_list_even_outside_the_model(province):
    dataset = rates(province, "Stunting", "children").dataset
    table = dataset.table.copy()
    table.loc[[0, 1, 2], ["Stunting", "children", "truth"]] = [
        [50, 4, 25],
        [50, 4, np.nan],
        [60, 0, 25],
    ]
    dataset = replace(dataset, table=table)
    frame = priority_table(AreaAnalysis(dataset, QUICK, fit_areas(dataset, QUICK))).frame
    assert frame["Weight: children"][:5].min() > 4


@pytest.mark.parametrize("seed", range(20))
def test_rates_from_many_children_are_hardly_smoothed(province, seed):
    rng, dataset = np.random.default_rng(seed), first_rows(province, 30)
    children, rate = rng.integers(600, 3000, 30), rng.normal(20, 5, 30).clip(2).round(1)
    table = dataset.table.assign(Stunting=rate, children=children)
    roles = Roles("Code", "Area", ("Stunting",), ("Low birth weight",), "children")
    dataset, settings = replace(dataset, table=table, roles=roles), Settings(most_clusters=2)
    frame = priority_table(AreaAnalysis(dataset, settings, fit_areas(dataset, settings))).frame
    np.testing.assert_allclose(frame["Smoothed Stunting"], frame["Observed Stunting"], rtol=0.1)


@pytest.mark.parametrize(
    "header",
    ["HAZ < -2 SD (%)", "% WHZ below -2", "Kekurangan vitamin A", "Never breastfed", "Coverage gap"]
    + ["Sanitasi tdk layak", "Peringkat IPM", "Incomplete immunisation", "Stunting", "x1"],
)
def test_a_word_that_may_reverse_a_good_leaves_higher_as_worse(header):
    assert lower_is_worse(Roles(None, None, (header, "BB/TB Gizi Baik"), ())) == ["BB/TB Gizi Baik"]


@pytest.mark.parametrize(
    ("name", "said", "lowest_first"),
    [
        ("Cakupan imunisasi (%)", (), True),
        ("Tanpa akses air (%)", (), False),
        ("Indicator 7", (("Indicator 7", True),), True),
        ("Vitamin A", (("Vitamin A", False),), False),
    ],
)
def test_the_priority_list_begins_at_the_end_that_shows_need(province, name, said, lowest_first):
    analysis = rates(province, name)
    dataset = replace(analysis.dataset, roles=replace(analysis.dataset.roles, lower_is_worse=said))
    frame = priority_table(replace(analysis, dataset=dataset)).frame
    worst = dataset.table[name].sort_values(ascending=lowest_first)[:3]
    assert set(worst) <= set(frame[f"Observed {name}"][:5])
    assert frame["Why"].str.contains("far below").any() == lowest_first


def test_bands_that_would_read_alike_get_their_figures():
    means = np.array([[-0.8], [0.1], [-0.5]])
    assert describe_bands(["Wasting"], means, np.ones(1)) == [
        "Wasting lower than expected [-0.8]",
        "Wasting as expected",
        "Wasting lower than expected [-0.5]",
    ]


def test_long_response_names_keep_what_tells_them_apart():
    names = [f"Persentase Balita {kind} Tahun 2024" for kind in ("Pendek (TB/U)", "Kurus (BB/TB)")]
    assert shortened(names) == ["Pendek (TB/U)", "Kurus (BB/TB)"]
    assert shortened(["Stunting (%)", "Wasting (%)"]) == ["Stunting (%)", "Wasting (%)"]


def test_predictors_that_stand_in_for_each_other_are_not_reported_as_unrelated(province):
    rng, dataset = np.random.default_rng(0), first_rows(province, 25)
    poverty = rng.normal(size=25)
    columns = {name: poverty + 0.2 * rng.normal(size=25) for name in "abcd"}
    table = dataset.table.assign(**columns, Stunting=20 + 3 * poverty + 2 * rng.normal(size=25))
    roles = Roles("Code", "Area", ("Stunting",), tuple(columns))
    analysis = analyse(replace(dataset, table=table, roles=roles), Settings(resamples=40))
    (said,) = Contents(Project(areas=analysis)).areas.answers["What goes with Stunting?"]
    assert f"higher a ({spearmanr(table['a'], table['Stunting'])[0]:+.2f})" in said


def test_the_area_furthest_above_expected_is_named_first_for_its_response(analysis):
    names, said = analysis.dataset.names[analysis.dataset.complete], priority_findings(analysis)
    for response, observed, expected in zip(
        analysis.sample.responses, analysis.sample.y, analysis.expected, strict=True
    ):
        (sentence,) = (one for one in said if one.startswith(f"Far above the {response}"))
        assert f"first: {names.iloc[np.argmax(observed - expected)]}," in sentence


def test_the_priority_list_needs_no_model(province):
    few = analyse(
        replace(
            first_rows(province, 4),
            table=province.table[:4].assign(Wasting=lambda t: t["Stunting"]),
        ),
        QUICK,
    )
    worst = province.names[province.table["Stunting"][:4].idxmax()]
    assert priority_table(few).frame["Area"].tolist() == [worst]
    assert worst in priority_findings(few)[0]


def test_names_reach_every_table_and_must_differ(analysis):
    named = replace(analysis, given_names=("Coast", " "))
    assert named.cluster_names == ["Coast", "Cluster 2"]
    assert not any("Cluster 1" in table.frame.to_csv() for table in tables.model_tables(named))
    own = named.dataset.table["Wasting"][named.cluster_of_row == "Coast"]
    assert profile_table(named).frame["Coast"][1] == pytest.approx(own.mean())
    with pytest.raises(InputError, match="its own name"):
        replace(analysis, given_names=("Cluster 2", ""))


def test_every_chart_draws_on_screen_and_in_print(analysis):
    charts = area_charts(analysis)
    assert {"validity", "profiles", "importance", "effects_Wasting"} <= {c.name for c in charts}
    for chart in charts:
        assert web_chart(chart).data
        assert b"<svg" in chart_bytes(chart, "svg")
