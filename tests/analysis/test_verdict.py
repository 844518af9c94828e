from dataclasses import replace

import numpy as np
import pytest

from core.analysis import tables
from core.analysis.project import Project
from core.analysis.settings import BY_VALUES, Settings
from core.analysis.steps import analyse
from core.export.bundle import project_files
from core.figures.clusters import map_layers

QUICK = Settings(most_clusters=3, replicates=19, resamples=10)


@pytest.fixture(scope="module")
def real(province):
    return analyse(province, QUICK)


@pytest.fixture(scope="module")
def banded(province):
    """One relationship, whose errors in stunting and wasting go together."""
    rng, table = np.random.default_rng(0), province.table.copy()
    shared = rng.normal(size=222)
    table["Stunting"] = 20 + table["Low birth weight"] + 4 * shared + rng.normal(size=222)
    table["Wasting"] = 9 + 2 * shared + rng.normal(size=222)
    return analyse(replace(province, table=table), QUICK)


def test_the_verdict_belongs_to_the_best_count(real):
    assert real.verdict.headline == "The data support 2 distinct clusters."
    assert replace(real, chosen_count=3).verdict.standing == "untested"
    assert "not been checked" in replace(real, evidence=None).verdict.headline


def test_groups_of_values_claim_nothing(province):
    analysis = analyse(province, replace(QUICK, grouping=BY_VALUES))
    assert (analysis.evidence, analysis.verdict.standing) == (None, "untested")
    assert len(analysis.stability.stays) == 222


def test_unsupported_groups_are_named_from_their_residuals(banded):
    analysis = replace(banded, chosen_count=2, uncertainty=None, geography=None)
    assert analysis.verdict.standing == "unsupported"
    assert analysis.legend_names == [
        "Band 1: on average Stunting lower than expected, Wasting lower than expected",
        "Band 2: on average Stunting higher than expected, Wasting higher than expected",
    ]


def test_the_gain_in_fit_stands_beside_what_chance_gives(real, banded):
    def gains(analysis):
        fit = tables.fit_table(analysis).frame.set_index(["Model", "Response"])
        return fit.loc[(tables.OWN_MODELS, tables.TOGETHER), ["R² gain", "By chance to"]]

    gain, chance = gains(banded)
    assert 0.2 < gain < chance < 1.3 * gain
    gain, chance = gains(real)
    assert gain > chance


def test_the_verdict_reaches_every_map_and_table_of_the_clusters(banded):
    headline, layers = banded.verdict.headline, map_layers(banded)
    for name in (
        "Clusters",
        "Clusters, uncertain areas marked",
        "Membership strength",
        "Stability",
    ):
        assert headline in layers[name]().caption
    files = {file.name: file for file in project_files(Project(areas=banded))}
    for name in ["findings.txt", *(f"{table.name}.csv" for table in tables.model_tables(banded))]:
        assert headline.encode() in files[f"synthetic_{name}"].make()


def test_a_rate_from_few_children_counts_less(province):
    table = province.table.assign(children=1200.0)
    table.loc[:14, ["Stunting", "children"]] = 70.0, 1.0
    noisy = replace(province, table=table)
    weighted = replace(noisy, roles=replace(noisy.roles, weight="children"))
    clean, plain, careful = (
        analyse(dataset, replace(QUICK, replicates=1, resamples=1)).expected[0, 15:]
        for dataset in (province, noisy, weighted)
    )
    assert np.abs(careful - clean).mean() < np.abs(plain - clean).mean() / 2
