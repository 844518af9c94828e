import numpy as np
import pandas as pd
import pytest

from core.data.draft import Draft
from core.data.reading import Reading
from core.data.roles import propose_roles
from core.data.tables import read_table
from core.errors import InputError
from tests.data.test_preparation import problems


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    columns = ["stunting", "water", "poverty", "schooling"]
    return pd.DataFrame(rng.uniform(1, 40, (60, 4)), columns=columns).assign(
        area=[f"Area {i}" for i in range(60)],
        setting=["urban", "rural", "rural"] * 20,
        n=rng.integers(12, 900, 60),
    )


def draft_of(table):
    return Draft().with_table(Reading(table, (), "t.csv"))


USUAL = ("water", "poverty", "schooling", "setting")


@pytest.mark.parametrize(
    "header", ["n", "Children measured", "Jumlah Balita yang Diukur", "sample_size", "N (2022)"]
)
def test_a_head_count_is_preselected_for_no_role(table, header):
    roles = propose_roles(table.rename(columns={"n": header}))
    assert (roles.predictors, roles.weight) == (USUAL, None)


def test_the_share_of_children_weighed_is_a_predictor(table):
    header = "Balita ditimbang (%)"
    assert header in propose_roles(table.rename(columns={"n": header})).predictors


def test_parents_bands_indices_and_many_categories_are_not_preselected(table):
    table = table.assign(
        Kabupaten=["Muna", "Buton"] * 30,
        parent=np.repeat(["Muna", "Buton", "Wolio"], 20),
        soil=list("abcdef") * 10,
        level=np.where(table["stunting"] > 20, "high", "low"),
        total=table["water"] + table["poverty"] + table["schooling"],
        Skor=np.arange(60) % 7,
        points=np.arange(60) % 7 * 10,
    )
    assert propose_roles(table).predictors == USUAL


def test_predictors_that_determine_the_response_stay_preselected(table):
    table["stunting"] = table["water"] + table["poverty"]
    assert propose_roles(table).predictors == USUAL


def test_the_food_security_indices_are_not_preselected(real_data):
    roles = propose_roles(read_table(real_data / "areas/indonesia_fsva2022_kabkota.csv").data)
    assert len(roles.predictors) == 8 and not {"IKP", "Komposit"} & set(roles.predictors)


def test_spellings_of_a_category_are_merged_and_reported(table):
    clean = draft_of(table).dataset()
    typed = table.copy()
    typed.loc[[0, 1], "setting"] = ["Urban", " RURAL\u00a0"]
    draft = draft_of(typed)
    assert draft.dataset().fingerprint == clean.fingerprint
    assert "“Urban” as “urban”" in draft.notes()[0]
    assert typed.loc[0, "setting"] == "Urban"


def test_a_rare_category_is_pointed_out_and_too_many_are_refused(table):
    table.loc[0, "setting"] = "urbn"
    draft = draft_of(table.assign(clinic=[f"Clinic {i % 31}" for i in range(60)]))
    assert "“urbn” (1)" in problems(draft.with_roles(predictors=["setting"]))
    with pytest.raises(InputError, match="31 categories"):
        draft.with_roles(predictors=["clinic"]).dataset()


def test_rows_are_modelled_estimated_or_left_out_with_the_reason(table):
    table["n"] = [0, np.nan, *table["n"][2:]]
    table.loc[[2, 3], "setting"] = [None, "island"]
    table.loc[[3, 4], "stunting"] = np.nan
    dataset = (
        draft_of(table).with_roles(predictors=["setting", "n"]).with_roles(weight="n").dataset()
    )
    assert dataset.categorical_predictors == ["setting"] and not dataset.numeric_predictors
    reasons = ["n (zero)", "n", "setting", "stunting", "stunting"]
    assert dataset.left_out["Missing values"].tolist() == reasons
    assert np.flatnonzero(dataset.estimable).tolist() == [4]
    np.testing.assert_array_equal(dataset.weights, table["n"])


def test_the_fingerprint_follows_weights_and_categories(table):
    tables = [table, table.assign(n=table["n"] + 1), table.assign(setting=["urban", "rural"] * 30)]
    prints = {draft_of(t).with_roles(weight="n").dataset().fingerprint for t in tables}
    assert len(prints | {draft_of(table).dataset().fingerprint}) == 4


def test_a_huge_weight_is_pointed_out_and_a_negative_one_refused(table):
    table.loc[7, "n"] = 999_999
    assert "Area 7" in problems(draft_of(table).with_roles(weight="n"))
    table.loc[7, "n"] = -1
    with pytest.raises(InputError, match="below zero for Area 7"):
        draft_of(table).with_roles(weight="n").dataset()
